"""The labelling page, on good and bad connections."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotate.items.slots import choose_judging
from annotate.jobs.running import run_queued
from annotate.judging.aliases import real_item
from annotate.models import Judgment, Member, Purpose, Study
from annotate.studies.drawing import start_draw
from annotate.studies.rounds import start_round
from annotate.studies.set_aside import set_aside
from annotate.studies.setup import revise_guidelines
from nomint.tasks import TASKS
from tests.browser.judge import (
    current_labels,
    expect_finished,
    expect_saved,
    on_screen,
    open_as,
    press,
)
from tests.site.cast import compounds_table, join, label_all, make_corpus, make_study, owner_of
from tests.site.test_judging import idle

# The server commits, but the page never hears of it.
LOSE_ONE_REPLY = """() => {
    const real = fetch;
    window.fetch = async (...request) => {
        await real(...request);
        window.fetch = real;
        throw new TypeError("The connection broke");
    };
}"""


def test_a_judge_labels_undoes_skips_comments_and_changes_by_keyboard(site, page):
    judge = join(make_study(4), "judge1")
    open_as(site, page, judge)
    first = press(page, "s")
    second = on_screen(page)
    assert second != first
    page.keyboard.press("z")
    assert press(page, "o") == first
    assert press(page, "k") == second
    press(page, "?", "c")
    page.keyboard.type("so odd")
    press(page, "Enter", "x")
    press(page, "g")
    expect(page.get_by_role("dialog")).to_be_visible()
    press(page, "s", "Escape", "w")
    expect_finished(page)
    assert current_labels(judge) == ["OBJ", "", "OTHER", ""]
    assert judge.judgments.get(is_unsure=True).comment == "so odd"

    page.get_by_role("link", name="My labels").click()
    page.get_by_role("row").filter(has_text="so odd").get_by_role("link").click()
    press(page, "s")
    expect(page.get_by_role("row").filter(has_text="so odd")).to_contain_text("SUBJ")


def test_a_spanish_judge_gives_types_and_flags_on_an_accessible_spanish_page(site, new_page):
    corpus = make_corpus(TASKS["denotation"].sample.read_bytes(), "text.conllu")
    judge = join(make_study(corpus=corpus), "judge1")
    for scheme in ("light", "dark"):
        page = open_as(site, new_page(locale="es-ES", color_scheme=scheme), judge)
        expect(page.locator("#saving")).to_have_text("Todo guardado")
        for keys in (["c", "Escape"], ["l"], ["Escape", "g"]):
            press(page, *keys)
            assert Axe().run(page).response["violations"] == []
    expect(page.get_by_role("dialog")).not_to_contain_text("underspecified")
    assert page.locator("#choices button > :first-child").all_text_contents() == [
        "E evento",
        "R resultado",
        "U subespecificado",
        "L lexicalizado",
    ]
    press(page, "Escape", "l", "3")
    expect(page.locator("#last")).to_contain_text("lexicalizado (adverbial) · ")
    press(page, "n", "e")
    press(page, "r")
    expect(page.locator("#count")).to_contain_text("3 ")
    expect(page.locator("#saving")).to_have_text("Todo guardado")
    assert list(judge.judgments.order_by("pk").values_list("label", "detail")) == [
        ("lexicalized", "adverbial"),
        ("event", "nominal"),
        ("result", ""),
    ]
    page.get_by_role("link", name="Mis etiquetas").click()
    expect(page.get_by_role("table")).to_contain_text("evento (nominal)")

    press(open_as(site, page, join(make_study(), "judge1")), "g")
    expect(page.locator("[data-label=SUBJ]")).to_contain_text("SUJETO")
    expect(page.get_by_role("dialog")).to_contain_text("elige SUJETO")


@pytest.mark.slow
def test_labels_given_offline_show_as_unsent_survive_a_reload_and_arrive_once(site, page):
    judge = join(make_study(60), "judge1")
    open_as(site, page, judge)
    for _ in range(10):
        press(page, "o")
    expect_saved(page)
    page.route("**/sync", lambda route: route.abort())
    done = {press(page, "s") for _ in range(3)}
    expect(page.locator("#saving")).to_have_text("Not saved yet: 3")
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.locator("#saving")).to_have_text("Not saved yet: 3")
    assert current_labels(judge) == ["OBJ"] * 10

    page.evaluate(LOSE_ONE_REPLY)
    page.unroute_all(behavior="wait")
    expect_saved(page)
    assert on_screen(page) not in done
    assert [judgment.label for judgment in judge.judgments.all()] == ["OBJ"] * 10 + ["SUBJ"] * 3


def test_two_tabs_move_on_together_and_lose_nothing(site, page):
    judge = join(make_study(8), "judge1")
    tabs = [open_as(site, page, judge), open_as(site, page.context.new_page(), judge)]
    seen = []
    for turn in range(8):
        tab = tabs[turn % 2]
        if seen:
            expect(tab.locator("#sentence")).not_to_have_text(seen[-1])
        seen.append(press(tab, "o"))
    for tab in tabs:
        expect_finished(tab)
    assert len(set(seen)) == judge.judgments.count() == 8


@pytest.mark.slow
def test_unsent_labels_wait_for_their_own_judge_when_the_login_changes(site, page):
    study = make_study(30)
    first, second = join(study, "judge1"), join(study, "judge2")
    on_screen(open_as(site, page, first))
    Session.objects.all().delete()
    press(page, "s")
    expect(page.get_by_role("link", name="Log in again as judge1")).to_be_visible()

    other_tab = open_as(site, page.context.new_page(), second)
    press(other_tab, "o")
    expect_saved(other_tab)
    with page.expect_response(lambda response: response.status == 409):
        pass
    expect(page.locator("#saving")).to_have_text("Not saved yet: 1")
    assert Judgment.objects.count() == 1

    site.sign_in(page, first.user)
    expect_saved(page)
    assert (current_labels(first), current_labels(second)) == (["SUBJ"], ["OBJ"])


def test_a_judge_is_told_of_revised_guidelines_which_stay_text(site, page):
    study = make_study(30)
    on_screen(open_as(site, page, join(study, "judge1")))
    revise_guidelines(owner_of(study), {"en": "## New rule\n<img src=x>"}, "", based_on=1)
    press(page, "o")
    page.get_by_role("link", name="Read the new version").click()
    expect(page.get_by_role("dialog")).to_contain_text("<img src=x>")


def test_three_judges_who_answer_in_turn_give_no_label_too_many(site, new_page):
    study = make_study(12)
    pages = []
    for name in ("judge1", "judge2", "judge3"):
        pages.append(open_as(site, new_page(), join(study, name)))
        on_screen(pages[-1])
    for _ in range(12):
        for page in pages:
            if page.locator("#sentence").is_visible():
                press(page, "o")
                expect(page.locator("#saving")).to_have_text("All saved")
                expect(page.locator("[data-state=loading]")).to_be_hidden()
    assert list(Judgment.objects.values_list("standing", flat=True)) == ["counted"] * 24


def test_a_judge_who_reads_keeps_their_item_and_one_who_was_away_is_told(site, page):
    study = make_study(2, judges_per_item=1)
    judge, other = join(study, "judge1"), join(study, "judge2")
    page.clock.install()
    first = on_screen(open_as(site, page, judge))
    idle(judge, minutes=3)
    with page.expect_response("**/sync"):
        page.clock.fast_forward("00:20")
    assert len(label_all(other)) == 1

    idle(judge, minutes=3)
    assert len(label_all(other)) == 1
    assert on_screen(page) == first
    page.clock.fast_forward("00:20")
    expect(page.get_by_text("no longer needs your label")).to_be_visible()
    expect_finished(page)


def test_a_label_that_does_not_count_says_so(site, page):
    study = make_study(1, judges_per_item=1)
    judge = join(study, "judge1")
    on_screen(open_as(site, page, judge))
    page.route("**/sync", lambda route: route.abort())
    press(page, "s")
    idle(judge, minutes=3)
    label_all(join(study, "judge2"))
    page.unroute_all(behavior="wait")
    expect(page.get_by_role("alert")).to_contain_text("“thing0 observation” is kept, but does not")
    page.get_by_role("link", name="My labels").click()
    expect(page.get_by_role("table")).to_contain_text("Does not count")


def test_nothing_that_the_page_is_sent_marks_out_a_check(site, page):
    study = make_study(14, labels=["OBJ"], check_every=3, judges_per_item=1)
    set_aside(owner_of(study), Purpose.CHECK, 2)
    start_round(owner_of(study), "", "none")
    run_queued()
    with page.expect_response("**/sync") as first:
        open_as(site, page, join(study, "judge1"))
    items = first.value.json()["items"]
    real = [real_item(study, item["id"]) for item in items]
    assert study.items.filter(pk__in=real, purpose=Purpose.CHECK).count() == 2
    assert not study.items.filter(pk__in=[item["id"] for item in items]).exists()
    assert len({item["round"] for item in items}) == len(items)
    for done in range(len(items)):
        expect(page.locator("#count")).to_have_text(f"{done} done, at most {14 - done} to go")
        press(page, "o")


def test_a_page_with_no_item_follows_what_the_researcher_does(site, page):
    study = make_study(1)
    judge = join(study, "judge1")
    Member.objects.filter(pk=judge.pk).update(practice=Member.Practice.FAILED, is_judging=False)
    judge.refresh_from_db()
    page.clock.install()
    open_as(site, page, judge)
    expect(page.get_by_text("below the pass mark")).to_be_visible()
    choose_judging(judge, True)
    page.clock.fast_forward("00:20")
    press(page, "o")
    expect_finished(page)

    start_draw(owner_of(study), make_corpus(compounds_table(1)), None, 0, seed=1)
    run_queued()
    page.clock.fast_forward("00:20")
    on_screen(page)
    Study.objects.update(is_archived=True)
    page.clock.fast_forward("00:20")
    expect(page.get_by_text("This study is closed")).to_be_visible()


@pytest.mark.slow
def test_each_failure_is_named_for_what_it_is(site, page):
    corpus = make_corpus(TASKS["compounds"].sample.read_bytes(), "text.conllu")
    on_screen(open_as(site, page, join(make_study(corpus=corpus), "judge1")))
    page.route("**/context/*", lambda route: route.abort())
    press(page, "m")
    expect(page.get_by_text("More context could not be fetched")).to_be_visible()
    page.unroute_all(behavior="wait")
    press(page, "m")
    expect(page.locator("#more")).to_be_disabled()
    expect(page.get_by_text("More context could not be fetched")).to_be_hidden()

    page.route("**/sync", lambda route: route.fulfill(status=502))
    press(page, "o")
    expect(page.get_by_text("The server cannot save just now")).to_be_visible()
    assert "disk" not in page.get_by_role("alert").inner_text()
    page.route("**/sync", lambda route: route.fulfill(status=507))
    expect(page.get_by_text("disk is full")).to_be_visible()


@pytest.mark.slow
def test_every_page_sends_unsent_labels_and_logging_out_warns_of_them(site, page):
    judge = join(make_study(20), "judge1")
    on_screen(open_as(site, page, judge))
    page.route("**/sync", lambda route: route.fulfill(status=502))
    press(page, "s")
    press(page, "o")
    page.get_by_role("link", name="Studies").click()
    expect(page.get_by_role("alert")).to_contain_text("Labels not saved yet: 2.")

    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.locator(".menu summary").click()
    page.get_by_role("button", name="Log out").click()
    assert asked[0].startswith("Labels not saved yet: 2.")

    page.goto(f"{site.url}/studies/{judge.study_id}/label/mine/")
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    page.unroute_all(behavior="wait")
    expect(page.get_by_role("link", name="Change", exact=True)).to_have_count(2)
    assert current_labels(judge) == ["SUBJ", "OBJ"]
    page.locator(".menu summary").click()
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()
