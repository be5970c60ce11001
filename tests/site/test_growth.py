"""No page, and no saved label, works harder on a large study than on a small one.

Work is counted in queries and in steps of SQLite's virtual machine, which do not vary as times do.
"""

from contextlib import contextmanager

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotate.items.counts import locked
from annotate.items.slots import choose_judging, refit_all
from annotate.models import Study
from benchmarks.seeding import label_in_bulk
from tests.site.cast import compounds_table, join, label, make_corpus, make_study, owner_of, sync

pytestmark = pytest.mark.django_db

SMALL, LARGE = 600, 6000
# Each page, with the most queries that it may make.
RESEARCHERS_PAGES = {
    "/": 6,
    "/corpora/": 6,
    "/corpora/{corpus}/": 9,
    "/studies/new/": 7,
    "{study}": 14,
    "{study}items/": 9,
    "{study}items/?show=open": 8,
    "{study}items/?show=agreed": 9,
    "{study}items/?show=disputed": 9,
    "{study}items/?show=decided": 8,
    "{study}items/?show=excluded": 8,
    "{study}items/?show=waiting+for+adjudication": 9,
    "{study}items/?show=practice": 8,
    "{study}items/?show=check": 8,
    "{study}items/?show=test": 9,
    "{study}items/{item}/": 21,
    "{study}items/add/": 8,
    "{study}members/": 8,
    "{study}settings/": 7,
    "{study}guidelines/edit/": 6,
    "{study}agreement/": 11,
    "{study}agreement/{pair}/": 9,
    "{study}agreement/{pair}/?disagreements": 17,
    "{study}adjudicate/": 26,
    "{study}runs/": 16,
    "{study}assist/": 12,
    "{study}releases/": 12,
    "/api{study}items/?status=open&limit=5": 7,
    "/api{study}items/?needs_review=true&limit=5": 8,
    "/api{study}items/?purpose=check": 7,
    "/api{study}members/": 5,
}
JUDGES_PAGES = {
    "/": 8,
    "{study}label/": 6,
    "{study}guidelines/": 7,
    "{study}label/mine/": 7,
    "{study}label/mine/?show=unsure": 7,
    "{study}label/mine/?show=skipped": 7,
    "/api{study}judgments/": 5,
}


def study_of(size, finished):
    corpus = make_corpus(compounds_table(size).replace("We saw", f"All {size} saw"))
    study = make_study(corpus=corpus, judges_per_item=3)
    for number in range(3):
        join(study, f"judge{number}")
    with connection.cursor() as cursor:
        label_in_bulk(cursor, study.pk, finished)
    return Study.objects.get(pk=study.pk)


@contextmanager
def counting():
    work = {"steps": 0}

    def step():
        work["steps"] += 100

    on_sqlite = connection.vendor == "sqlite"
    with CaptureQueriesContext(connection) as queries:
        if on_sqlite:
            connection.connection.set_progress_handler(step, 100)
        yield work
        if on_sqlite:
            connection.connection.set_progress_handler(None, 0)
    work["queries"] = len(queries)


def work_of_pages(client, member, pages):
    study = member.study
    first, second = study.members.filter(user__username__startswith="judge")[:2]
    parts = {
        "study": study.get_absolute_url(),
        "corpus": study.corpora().get().pk,
        "item": study.items.order_by("position").first().pk,
        "pair": f"{study.current_round().pk}/{first.pk}/{second.pk}",
    }
    client.force_login(member.user)
    found = {}
    for page in (page for page in pages if study.vote_count or "{pair}" not in page):
        # The first visit may store figures, or note what was seen.
        client.get(page.format(**parts), follow=True)
        with counting() as found[page]:
            assert client.get(page.format(**parts), follow=True).status_code == 200, page
    return found


def has_grown(small, large):
    """A list that did not fill its page in the small study may fill it in the large one."""
    return large["queries"] > small["queries"] or large["steps"] > 1.5 * small["steps"] + 6000


def work_by_role(client, study):
    owner = owner_of(study)
    work = {"researcher": work_of_pages(client, owner, RESEARCHERS_PAGES)}
    choose_judging(owner, True)
    work["researcher who judges"] = work_of_pages(client, owner, RESEARCHERS_PAGES)
    # Judging here would add to the work of keeping them blind in the next study.
    choose_judging(owner, False)
    work["judge"] = work_of_pages(client, study.members.get(user__username="judge0"), JUDGES_PAGES)
    return {(role, page): counts for role, pages in work.items() for page, counts in pages.items()}


@pytest.mark.slow
@pytest.mark.parametrize("finished", [0, SMALL - 6, LARGE - 60], ids=["new", "begun", "99% done"])
def test_no_page_grows_with_the_study(client, finished, monkeypatch):
    monkeypatch.setattr("annotate.agreement.pairs.FEW_ANSWERS", SMALL)
    small = work_by_role(client, study_of(SMALL, min(finished, SMALL - 6)))
    large = work_by_role(client, study_of(LARGE, finished))
    grown = {key: large[key] for key in small if has_grown(small[key], large[key])}
    assert not grown
    assert not {
        (role, page): work["queries"]
        for (role, page), work in large.items()
        if work["queries"] > (JUDGES_PAGES if role == "judge" else RESEARCHERS_PAGES)[page]
    }


def test_saving_labels_takes_no_more_work_in_a_large_study_that_is_nearly_finished():
    work = []
    for study in (study_of(SMALL, 0), study_of(LARGE, LARGE - 60)):
        judge = join(study, "latecomer")
        with counting() as counted:
            queue = sync(judge)["queue"]
            for _ in range(20):
                queue = label(judge, queue[0], "OBJ")["queue"]
        work.append(counted)
    assert not has_grown(*work), work


def test_labelling_in_bulk_leaves_a_study_as_its_judges_would():
    study = study_of(60, 30)
    before = list(study.items.order_by("pk").values())
    with locked(study.pk) as tally:
        refit_all(tally, study.items.all())
    assert list(study.items.order_by("pk").values()) == before
    assert study.gold_count == study.items.with_gold().count() == 27
    assert study.review_count == study.items.filter(needs_review=True).count() == 3
    assert study.vote_count == study.current_round().judgments.count() == 90


def test_one_judges_page_does_not_read_the_others_work(client):
    found = []
    for size in (SMALL, LARGE):
        study = study_of(size, size // 2)
        judge = join(study, "latecomer")
        label(judge, sync(judge)["queue"][0], "OBJ")
        page = f"{{study}}crowd/judges/{judge.pk}/"
        found.append(work_of_pages(client, owner_of(study), [page])[page])
    assert not has_grown(*found)
