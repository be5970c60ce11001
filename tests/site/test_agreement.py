import json
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotate.adjudication.decisions import decide
from annotate.items.blindness import reveal
from annotate.items.slots import choose_judging
from annotate.jobs.running import run_queued
from annotate.measuring import figures as stored_figures
from annotate.measuring.advice import advice
from annotate.measuring.figures import study_agreement
from annotate.models import Job, Purpose, Role, Sighting
from annotate.studies.rounds import Again, start_round
from annotate.studies.set_aside import set_aside
from tests.site.cast import join, label, label_all, make_study, owner_of, sync

pytestmark = pytest.mark.django_db

NAMES = {"s": "SUBJ", "o": "OBJ", "x": "OTHER"}


def items_of(study):
    return list(study.items.regular().order_by("pk"))


def vote(study, *answers):
    """`"so."` is one judge's label for each item in turn, with a dot for none."""
    judges = [join(study, f"judge{number}") for number in range(1, len(answers) + 1)]
    for judge, letters in zip(judges, answers, strict=True):
        given = [
            {"item": item.pk, "label": NAMES[letter], "milliseconds": 1000 * (at + 1)}
            for at, (item, letter) in enumerate(zip(items_of(study), letters, strict=False))
            if letter != "."
        ]
        assert not any(sync(judge, *given)["results"])
        choose_judging(judge, False)
    return judges


def judged(*answers):
    study = make_study(len(answers[0]), judges_per_item=len(answers))
    return study, vote(study, *answers)


def oracle(*answers):
    return pytest.approx(fleiss_kappa(aggregate_raters(list(zip(*answers, strict=True)))[0]))


def headline(study):
    return study_agreement(study).latest.kappa["value"]


def open_page(client, member, name="agreement", *args, **query):
    client.force_login(member.user)
    return client.get(reverse(name, args=[member.study_id, *args]), query)


def test_k_and_the_two_way_k_match_statsmodels(client):
    study, _ = judged("ssooxxso", "sooosxso", "ssooxosx")
    figures = study_agreement(study).latest.figures
    assert figures["coefficients"]["kappa"]["value"] == oracle("ssooxxso", "sooosxso", "ssooxosx")
    assert figures["paper_kappa"]["value"] == oracle("ssoos", "sooos", "ssoos")
    assert figures["paper_kappa"]["items"] == 5
    page = open_page(client, owner_of(study)).text
    assert f"<b>{headline(study):.3f}</b>" in page
    assert "Gwet’s linearised variance" in page
    json.dumps(figures, allow_nan=False)


def test_every_empty_or_undefined_state_says_why(client):
    study = make_study(4, judges_per_item=3)
    assert "No labels yet" in open_page(client, owner_of(study)).text
    vote(study, "ooo")
    assert "No item has labels from two judges" in open_page(client, owner_of(study)).text
    vote(study, "...", "ooo", "...o")
    page = open_page(client, owner_of(study)).text
    assert "Only one label was used" in page
    assert "100.0%" in page
    assert page.count("no shared items") == 4
    assert "nan" not in page.split("<main")[1].lower()


def test_skips_and_surplus_labels_stay_out():
    study, _ = judged("ssso", "sooo")
    late = join(study, "late")
    label(late, items_of(study)[0], "OTHER")
    sync(late, {"item": items_of(study)[1].pk, "action": "skip"})
    assert late.judgments.count() == 2
    assert study_agreement(study).latest.figures["votes"] == 8


def test_a_change_of_mind_moves_k_only_while_the_judge_is_blind():
    study, (first, _) = judged("ssso", "sooo")
    items = items_of(study)
    assert headline(study) == oracle("ssso", "sooo")
    label(first, items[1], "OBJ")
    assert headline(study) == oracle("soso", "sooo")
    reveal(first, [items[2].pk])
    label(first, items[2], "OBJ")
    assert headline(study) == oracle("soso", "sooo")


def test_taking_a_hard_item_out_does_not_raise_k():
    study, _ = judged("ssso", "sooo")
    hard = items_of(study)[1]
    decide(owner_of(study), hard.pk, hard.version, "")
    assert headline(study) == oracle("ssso", "sooo")


def test_the_headline_leaves_out_items_that_a_model_chose(client):
    study = make_study(8)
    at = next(at for at, item in enumerate(items_of(study)) if item.side == "train")
    study.items.filter(pk=items_of(study)[at].pk).update(is_random=False)
    first = "sosososo"
    vote(study, first, second := first[:at] + "x" + first[at + 1 :])
    assert headline(study) == 1
    everything = open_page(client, owner_of(study), items="all").context["kappa"]
    assert everything.value == oracle(first, second)


def test_each_round_has_its_own_figures(client):
    study, _ = judged("ssso", "sooo")
    start_round(owner_of(study), "Revised", Again.ALL)
    run_queued()
    vote(study, "ssoo", "ssoo")
    pilot, revised = study_agreement(study).rounds
    assert (pilot.kappa["value"], revised.kappa["value"]) == (0, 1)
    assert open_page(client, owner_of(study)).context["kappa"].value == 1
    assert open_page(client, owner_of(study), round=pilot.round.pk).context["kappa"].value == 0


def test_each_judge_has_shares_speed_checks_and_k_without_them():
    study = make_study(8, labels=("SUBJ",), judges_per_item=3)
    set_aside(owner_of(study), Purpose.CHECK, 2)
    first, *_ = vote(study, "sssoox", "ssooox", "sooxxs")
    for item, name in zip(study.items.filter(purpose="check"), ["SUBJ", "OBJ"], strict=True):
        label(first, item, name)
    row = study_agreement(study).latest.figures["per_judge"][0]
    assert (row["judge"], row["votes"], row["seconds"]) == (first.pk, 6, 3.5)
    assert row["shares"] == pytest.approx([3 / 6, 2 / 6, 1 / 6])
    assert (row["checks_right"], row["checks"]) == (1, 2)
    assert row["kappa_without"]["value"] == oracle("ssooox", "sooxxs")


def test_a_pair_opens_its_matrix_and_then_its_items(client):
    study, (first, second) = judged("ssso", "sooo")
    owner, round_id = owner_of(study), study.current_round().pk
    pair = ("agreement_pair", round_id, second.pk, first.pk)
    assert reverse(pair[0], args=[study.pk, *pair[1:]]) in open_page(client, owner).text
    rows = open_page(client, owner, *pair).context["rows"]
    assert [[count for _, count, _ in cells] for _, cells in rows] == [
        [1, 0, 0],
        [2, 1, 0],
        [0] * 3,
    ]
    assert [str(shade) for _, _, shade in rows[1][1]] == ["4", "2", "0"]
    assert not Sighting.objects.exists()
    for query in ({"first": "OBJ", "second": "SUBJ"}, {"disagreements": 1}):
        assert open_page(client, owner, *pair, **query).context["page"].rows == items_of(study)[1:3]
    assert Sighting.objects.count() == 2


def test_a_researcher_who_judges_sees_no_vote_on_an_item_ahead_of_them(client):
    study = make_study(3, judges_per_item=3)
    first, second = vote(study, "sss", "ooo")
    researcher = join(study, "researcher", Role.RESEARCHER)
    choose_judging(researcher, True)
    done = items_of(study)[0]
    label(researcher, done, "OTHER")
    figures = open_page(client, researcher).context["figures"]
    assert figures["per_label"] is None
    assert [judge["shares"] for judge in figures["per_judge"]] == [None] * 3
    pair = ("agreement_pair", study.current_round().pk, first.pk, second.pk)
    response = open_page(client, researcher, *pair, disagreements=1)
    assert "rows" not in response.context
    assert response.context["page"].rows == [done]
    label_all(researcher)
    assert open_page(client, researcher).context["figures"]["per_label"]


def test_judges_and_other_studies_are_kept_out(client):
    study, (first, second) = judged("so", "so")
    pair = ("agreement_pair", study.current_round().pk, first.pk, second.pk)
    for page in (["agreement"], ["agreement_import"], pair):
        assert open_page(client, first, *page).status_code == 403
    assert open_page(client, owner_of(make_study(2)), *pair).status_code == 404


@pytest.mark.parametrize("width", ["0", "nan", "1e-99", "wide", ""])
def test_a_width_that_makes_no_sense_gets_a_message(client, width):
    study, _ = judged("ssso", "sooo")
    assert "errorlist" in open_page(client, owner_of(study), width=width).text


def test_advice_sides_with_the_reliable_judge():
    steady = "so" * 20
    study = make_study(41, judges_per_item=4)
    vote(study, steady + "s", steady + ".", steady + ".", "ssoo" * 10 + "o")
    last = items_of(study)[-1].pk
    found = advice(study, [last])[last]
    assert found.label == "SUBJ"
    assert found.probability > 0.7
    assert sum(found.probabilities.values()) == pytest.approx(1)
    assert len(study_agreement(study).latest.figures["over_time"]) == 2


def test_two_judges_get_no_advice():
    study, _ = judged("ssso", "sooo")
    assert advice(study, [item.pk for item in items_of(study)]) == {}


def test_the_query_count_does_not_grow(client):
    counts = []
    for answers in (["so", "ss"], ["sox" * 15, "sso" * 15, "sos" * 15, "sox" * 15]):
        study, _ = judged(*answers)
        open_page(client, owner_of(study))
        with CaptureQueriesContext(connection) as queries:
            client.get(reverse("agreement", args=[study.pk]))
        assert not any("annotate_judgment" in query["sql"] for query in queries)
        counts.append(len(queries))
    # Only a small study has to ask whether the viewer is judging elsewhere.
    assert counts == [12, 11]


def test_a_large_study_shows_its_last_figures_while_a_job_measures_it(client, monkeypatch):
    monkeypatch.setattr(stored_figures, "MOST_MEASURED_AT_ONCE", 3)
    study, (first, _) = judged("ssso", "sooo")
    jobs = Job.objects.filter(kind="agreement")
    for _ in range(2):
        assert "measured in the background" in open_page(client, owner_of(study)).text
    assert jobs.count() == 1
    run_queued()
    assert headline(study) == 0

    label(first, items_of(study)[1], "OBJ")
    assert "the study has changed since" in open_page(client, owner_of(study)).text
    assert jobs.count() == 1
    jobs.update(finished_at=timezone.now() - timedelta(minutes=2))
    assert headline(study) == 0
    run_queued()
    assert headline(study) == oracle("soso", "sooo")
    assert not study_agreement(study).is_stale


@pytest.mark.skipif(connection.vendor != "sqlite", reason="reads SQLite's query plans")
def test_one_items_votes_are_never_sought_through_its_whole_round(client):
    study, (first, second, _) = judged("ssso", "sooo", "ssoo")
    study_agreement(study)
    pair = ("agreement_pair", study.current_round().pk, first.pk, second.pk)
    owner = owner_of(study)
    client.force_login(owner.user)
    with CaptureQueriesContext(connection) as queries:
        client.get(reverse(pair[0], args=[study.pk, *pair[1:]]), {"disagreements": 1})
        advice(study, [items_of(study)[0].pk])
    asked = [query["sql"] for query in queries if "annotate_judgment" in query["sql"]]
    # The first only asks whether the judge has many answers.
    assert len(asked) == 3
    for sql in asked[1:]:
        plan = str(connection.cursor().execute(f"EXPLAIN QUERY PLAN {sql}").fetchall())
        assert "(item_id=?" in plan
        assert "(round_id" not in plan
