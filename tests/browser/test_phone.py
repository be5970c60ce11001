"""The labelling page on a small screen."""

from playwright.sync_api import expect

from tests.browser.judge import on_screen
from tests.site.cast import join, make_corpus, make_study

MARK_IS_CLEAR = """() => {
    const mark = document.querySelector("#marked").getBoundingClientRect();
    const choices = document.querySelector("#choices").getBoundingClientRect();
    return mark.top >= 0 && mark.bottom <= Math.min(choices.top, innerHeight);
}"""


def test_the_marked_words_show_above_the_choices_however_long_the_passage(stopped_site, page):
    long = "This sentence goes on and on. " * 30
    rows = [
        f"star,observation,{long},We saw the star observation.,",
        f"moon,observation,,We saw the moon observation.,{long}",
    ]
    corpus = make_corpus("\n".join(["modifier,head,previous,sentence,next", *rows]))
    judge = join(make_study(corpus=corpus), "judge1")
    site = stopped_site.start(workers=False)
    page.set_viewport_size({"width": 375, "height": 667})
    site.sign_in(page, judge.user).goto(f"{site.url}/studies/{judge.study_id}/label/")
    for _ in rows:
        sentence = on_screen(page)
        page.wait_for_function(MARK_IS_CLEAR)
        page.locator("[data-label=OBJ]").click()
        expect(page.locator("#sentence:visible", has_text=sentence)).to_have_count(0)
