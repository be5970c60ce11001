"""The labelling page, on good and bad connections."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotate.models import Judgment
from annotate.studies.setup import revise_guidelines
from nomint.tasks import TASKS
from tests.browser.judge import expect_finished, expect_saved, on_screen, press
from tests.site.cast import join, make_corpus, make_study, owner_of


@pytest.fixture
def site(stopped_site):
    return stopped_site.start(workers=False)


def open_as(site, page, member):
    site.sign_in(page, member.user).goto(f"{site.url}/studies/{member.study_id}/label/")
    return page


def current_labels(member):
    return list(
        member.judgments.filter(is_current=True).order_by("pk").values_list("label", flat=True)
    )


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
    press(page, "Escape", "l", "3")
    press(page, "n", "e")
    press(page, "r")
    expect(page.locator("#count")).to_contain_text("3 ")
    expect(page.locator("#saving")).to_have_text("Todo guardado")
    assert list(judge.judgments.order_by("pk").values_list("label", "detail")) == [
        ("lexicalized", "adverbial"),
        ("event", "nominal"),
        ("result", ""),
    ]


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

    # The server commits, but its reply is lost.
    page.route("**/sync", lambda route: (route.fetch(), route.abort()), times=1)
    with page.expect_event("requestfailed"):
        pass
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
