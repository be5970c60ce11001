"""A model's labels from a table, set beside the judges."""

from random import Random

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from annotate.items.blindness import has_seen
from annotate.items.excluding import exclude
from annotate.items.slots import choose_judging
from annotate.jobs.running import run_queued
from annotate.measuring.figures import study_agreement
from annotate.model_judges import storing
from annotate.model_judges.comparing import RoundVotes
from annotate.models import Job, ModelJudge, ModelLabel, Role, Sighting, Study
from annotate.schemes.changing import change_scheme, next_version
from annotate.studies.undoing import start_deletion
from annotate.votes.removing import start_removal
from nomint.evaluation.significance import accuracy_interval, wilson_interval
from tests.site.cast import join, label, label_all, make_corpus, make_study, owner_of
from tests.site.test_api import Api, root
from tests.site.test_votes_import import empty_study, imported, preview, submit, upload

pytestmark = pytest.mark.django_db

LABELS = ["SUBJ", "OBJ", "OTHER"]
ITEMS = 60


def noisy(study, accuracy, seed):
    """By item id, a label that is right that often."""
    random = Random(seed)
    return {
        pk: LABELS[at % 3] if random.random() < accuracy else random.choice(LABELS)
        for at, pk in enumerate(study.items.order_by("pk").values_list("pk", flat=True))
    }


@pytest.fixture(scope="module")
def shared_study(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        study = make_study(ITEMS)
        for seed, name in enumerate(["judge1", "judge2"]):
            label_all(join(study, name), noisy(study, 0.85, seed).get)
        yield study
        transaction.set_rollback(True)


@pytest.fixture
def study(shared_study, db):
    return Study.objects.get(pk=shared_study.pk)


def table(study, labels, header="item,label", row="{key},{label}"):
    rows = (
        row.format(
            key=item.occurrence.key, label=labels[item.pk], gold=item.gold, of=item.occurrence
        )
        for item in study.items.filter(pk__in=labels).select_related("occurrence")
    )
    return "\n".join([header, *rows])


def add(study, labels):
    judge = storing.add_model_judge(study, "A model", "api", user=owner_of(study).user)
    storing.store_sent_labels(judge, labels.items())
    return judge


def compared(study, labels):
    return RoundVotes(owner_of(study), study.current_round()).compare(add(study, labels))


def listed(client, judge, /, **query):
    page = client.get(reverse("model_judge_items", args=[judge.study_id, judge.pk]), query)
    return {row.item.pk for row in page.context["rows"]}


def test_a_models_table_is_set_beside_the_judges_and_changes_neither_k_nor_gold(client, study):
    model, gold = noisy(study, 0.7, 9), dict(study.items.values_list("pk", "gold"))
    before = study_agreement(study).latest.kappa
    page = imported(client, study, table(study, model, "item,judge,label", "{key},gpt,{label}"))

    found = page.context["found"]
    assert found.gap.among_judges == pytest.approx(before["value"])
    for seed, each in enumerate(found.per_judge):
        theirs = noisy(study, 0.85, seed)
        assert each.kappa.value == pytest.approx(
            cohen_kappa_score(list(theirs.values()), list(model.values()))
        )
    assert [each.name for each in found.per_judge] == ["judge1", "judge2"]
    pairs = [(gold[pk], model[pk]) for pk in gold if gold[pk]]
    matrix = confusion_matrix(*zip(*pairs, strict=True), labels=LABELS)
    assert found.gold.confusion.rows == matrix.tolist()
    assert found.gold.without_gold == ITEMS - len(pairs) > 0
    assert f"{matrix.trace() / len(pairs):.1%}" in page.text

    assert [each.kappa for each in study_agreement(study).rounds] == [before]
    assert dict(study.items.values_list("pk", "gold")) == gold


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("item,label", "{key},{label}"),
        ("id;model;prediction", "{key};gpt;{label}"),
        ("id,gold,gpt4,confidence", "{key},{gold},{label},0.{key}"),
        ("id,label,prediction", "{key},OBJ,{label}"),
        ("modifier,head,sentence,label", "{of.modifier},{of.head},{of.text}, {label}."),
    ],
)
def test_predictions_are_read_as_people_save_them(client, study, header, row):
    model = noisy(study, 0.7, 9)
    judge = imported(client, study, table(study, model, header, row)).context["judge"]
    assert dict(judge.labels.values_list("item", "label")) == model


def test_several_models_in_one_table_are_each_a_judge(client, study):
    text = table(study, noisy(study, 0.7, 9), "item,A,B", "{key},{label},OBJ")
    page = imported(client, study, text, use="models")
    assert [str(each.judge) for each in page.context["comparisons"]] == ["pilot: A", "pilot: B"]
    assert page.context["comparisons"][1].gap.with_judges == pytest.approx(0)
    assert study.rounds.count() == 1


def test_an_imported_round_can_be_set_beside_the_judges_once(client, study):
    model = noisy(study, 0.7, 9)
    page = imported(client, study, table(study, model), use="round")
    assert "Set beside this study’s judges" in page.text
    url = reverse("agreement_set_beside", args=[study.pk, page.context["shown"].round.pk])
    assert client.post(url).url == client.post(url).url
    assert dict(ModelJudge.objects.get().labels.values_list("item", "label")) == model


def test_a_judge_of_an_imported_round_is_not_compared_with_itself(client, study):
    votes = {name: noisy(study, 0.8, seed) for seed, name in enumerate("ABC", 5)}

    def as_round(names):
        rows = [table(study, votes[name], "", f"{{key}},{name},{{label}}") for name in names]
        page = imported(client, study, "item,judge,label" + "".join(rows), use="round")
        return page.context["shown"].round

    whole, others = as_round("ABC"), as_round("BC")
    first = storing.add_from_round(owner_of(study), whole)[0]
    found = RoundVotes(owner_of(study), whole).compare(first)
    assert sorted(each.name for each in found.per_judge) == ["B", "C"]
    expected = RoundVotes(owner_of(study), others).compare(first).gap
    assert found.gap.with_judges == pytest.approx(expected.with_judges)
    assert found.gap.among_judges == pytest.approx(expected.among_judges)


def test_a_lone_imported_judge_has_nobody_to_be_compared_with(client, study):
    page = imported(client, study, table(study, noisy(study, 0.7, 9)), use="round")
    round_ = page.context["shown"].round
    (judge,) = storing.add_from_round(owner_of(study), round_)
    page = client.get(judge.get_absolute_url(), {"round": round_.number})
    assert (page.context["found"].verdict, page.context["per_judge"]) == ("", [])


def test_items_and_labels_that_the_study_lacks_are_counted_and_left_out(client, study):
    model = noisy(study, 1, 0) | {study.items.earliest("pk").pk: "I cannot tell " * 20}
    text = table(study, model) + "\n9999,OBJ"
    assert "is not one of SUBJ" in upload(client, study, text).text
    page = imported(client, study, text, own_labels=True)
    assert f"Left out as not in this study: 1 of its {ITEMS + 1} items" in page.text
    assert "no usable label for 1<" in page.text
    assert study.items.count() == ITEMS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,label\nx1,OBJ\nx2,SUBJ", "none of its items, such as “x1”, is in this study"),
        ("item,judge,label\n1,m,0\n2,m,1", "labels must be among SUBJ, OBJ, OTHER"),
        ("item,judge,label\n1,m,OBJ\n1,m,SUBJ", "two different labels"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(client, study, text, message):
    assert message in upload(client, study, text).text
    assert not ModelJudge.objects.exists()


def test_an_import_that_fails_half_way_leaves_nothing(client, study, monkeypatch):
    def fail(labels, commit):
        storing.store_labels(list(labels)[:5], commit)
        raise RuntimeError

    monkeypatch.setattr("annotate.votes.model_tables.store_labels", fail)
    imported(client, study, table(study, noisy(study, 1, 0)))
    job = Job.objects.get(kind="import_model_labels")
    assert job.needs_new_upload
    assert not default_storage.exists(job.arguments["file"])
    assert (ModelJudge.objects.count(), ModelLabel.objects.count()) == (0, 0)


def test_the_verdict_follows_the_interval(study):
    assert compared(study, noisy(study, 0.2, 9)).verdict == "worse"
    assert compared(study, noisy(study, 0.85, 0)).verdict == "better"
    assert compared(study, dict(list(noisy(study, 0.85, 9).items())[:25])).verdict == "undecided"


def test_a_model_that_has_only_the_agreed_items_gets_no_verdict(study):
    found = compared(study, dict(study.items.with_gold().values_list("pk", "gold")))
    assert (found.verdict, found.observed.value, found.left_out.value) == ("uneven", 1, 0)


def test_items_that_a_model_chose_are_in_no_figure(study):
    study.items.filter(pk__in=list(noisy(study, 1, 0))[:15]).update(is_random=False)
    found = compared(study, noisy(study, 1, 0))
    assert found.gap.difference.items == found.per_judge[0].kappa.items == ITEMS - 15
    assert found.gold.accuracy.items == study.items.with_gold().filter(is_random=True).count()


def test_an_excluded_judge_leaves_the_comparison(study):
    exclude(study.members.get(user__username="judge2"))
    found = compared(study, noisy(study, 0.7, 9))
    assert ([each.name for each in found.per_judge], found.gap.difference.items) == (["judge1"], 0)


def test_its_labels_follow_a_merge_of_the_studys(client, study):
    model, scheme = noisy(study, 0.7, 9), study.task.scheme
    judge = add(study, model)
    version = next_version(scheme, scheme.name, scheme.labels[:2], {"OTHER": ["OBJ"]})
    change_scheme(owner_of(study), version, str(study.scheme_version))
    run_queued()
    client.force_login(owner_of(study).user)

    found = client.get(judge.get_absolute_url()).context["found"]
    gold = dict(study.items.with_gold().values_list("pk", "gold"))
    wrong = {pk for pk in gold if (gold[pk] == "SUBJ") != (model[pk] == "SUBJ")}
    assert found.gold.accuracy.value == pytest.approx(1 - len(wrong) / len(gold))
    assert listed(client, judge, show="differs") & gold.keys() == wrong
    is_subject = [[x == "SUBJ" for x in each.values()] for each in (noisy(study, 0.85, 0), model)]
    assert found.per_judge[0].kappa.value == pytest.approx(cohen_kappa_score(*is_subject))


def test_the_lists_hold_the_items_behind_the_figures(client, study):
    client.force_login(owner_of(study).user)
    model, first, second = (noisy(study, *each) for each in [(0.7, 9), (0.85, 0), (0.85, 1)])
    judge, gold = add(study, model), dict(study.items.values_list("pk", "gold"))
    differing = {pk for pk in model if not model[pk] == first[pk] == second[pk]}
    assert listed(client, judge, show="differs") == differing
    other = study.members.get(user__username="judge1")
    from_first = {pk for pk in model if model[pk] != first[pk]}
    assert listed(client, judge, show="differs", judge=other.pk) == from_first
    cell = {pk for pk in model if (gold[pk], model[pk]) == ("OBJ", "OBJ")}
    assert listed(client, judge, gold="OBJ", label="OBJ") == cell != set()


def test_a_researcher_who_judges_sees_only_what_they_have_labelled(client, db):
    study = make_study(4, labels=LABELS)
    both = join(study, "both", Role.RESEARCHER)
    choose_judging(both, True)
    judge, item = add(study, noisy(study, 1, 0)), study.items.earliest("position")
    label(both, item, "OBJ")
    client.force_login(both.user)

    page = client.get(judge.get_absolute_url())
    assert page.context["found"].gold.confusion is None
    assert "Hidden while you are judging" in page.text
    assert not Sighting.objects.exists()
    assert client.get(reverse("model_judge_file", args=[study.pk, judge.pk])).status_code == 403
    assert listed(client, judge) == {item.pk}

    label(both, item, "SUBJ")
    assert both.judgments.get(in_agreement=True).label == "OBJ"


def test_a_download_counts_as_seeing_its_items(client, study):
    client.force_login(owner_of(study).user)
    seen, unseen = study.items.all()[:2]
    judge = add(study, {seen.pk: "obj"})
    file = client.get(reverse("model_judge_file", args=[study.pk, judge.pk]))
    assert b"".join(file.streaming_content).decode().splitlines()[1].endswith(",OBJ")
    assert (has_seen(owner_of(study), seen), has_seen(owner_of(study), unseen)) == (True, False)


def test_removing_asks_first_and_a_study_with_only_model_labels_can_be_deleted(client, db):
    study = make_study(3)
    client.force_login(owner_of(study).user)
    first, _ = add(study, noisy(study, 1, 0)), add(study, noisy(study, 1, 0))
    url = reverse("model_judge_remove", args=[study.pk, first.pk])
    assert "go for good" in client.post(url).text
    client.post(url, {"confirmed": "1"})
    assert (str(ModelJudge.objects.get()), ModelLabel.objects.count()) == ("A model (2)", 3)
    start_deletion(owner_of(study))
    run_queued()
    assert not Study.objects.filter(pk=study.pk).exists()


def test_a_table_with_more_columns_than_a_form_has_fields(client, settings, monkeypatch):
    settings.DATA_UPLOAD_MAX_NUMBER_FIELDS = 30
    monkeypatch.setattr("annotate.votes.forms.MOST_TICK_BOXES", 20)
    rows = [["judge", *(f"q{n}" for n in range(40))]]
    rows += [[f"p{at}", *Random(at).choices(LABELS, k=40)] for at in range(8)]
    page = preview(client, empty_study(), "\n".join(map(",".join, rows)))
    assert page.context["pickers"]["item_numbers"].value() == "2-41"
    assert "go from 1 to 41" in submit(client, page, item_numbers="2-42").text
    url = submit(client, page, item_numbers="2-20, 31").url
    run_queued()
    assert client.get(url, follow=True).context["kappa"].items == 20


def test_the_preview_can_name_the_encoding(client):
    study = empty_study()
    page = preview(client, study, "item,Иван,Ольга\n1,да,да\n2,нет,да\n".encode("cp1251"))
    assert "Иван" not in page.text
    assert "it is not text in utf-8" in submit(client, page, "update", encoding="utf-8").text
    page = submit(client, page, "update", encoding="cp1251")
    submit(client, page)
    run_queued()
    assert {each.name for each in study.members.filter(user=None)} == {"Иван", "Ольга"}


def test_a_script_sends_labels_and_reads_the_figures(study):
    api, url, model = Api("owner"), f"{root(study)}model-judges/", noisy(study, 0.7, 9)
    labels = [{"item": pk, "label": name.lower()} for pk, name in model.items()]
    url += f"{api.send(url, name='Mine', labels=labels[:10]).json()['id']}/"
    assert api.send(f"{url}labels/", labels=labels[5:]).json()["labelled"] == ITEMS

    found, expected = api.get(url).json(), compared(study, model)
    assert found["difference"]["low"] == expected.gap.difference.low
    assert found["gold"]["confusion"]["rows"] == expected.gold.confusion.rows
    differing = api.get(f"{url}labels/?show=differs").json()["results"]
    assert 0 < len(differing) < ITEMS
    assert all({vote for _, vote in row["votes"]} != {row["label"]} for row in differing)
    assert api.delete(url).status_code == 409
    assert api.delete(f"{url}?confirmed=true").status_code == 204


def test_a_scripts_bad_labels_leave_nothing(study):
    api, own, foreign = Api("owner"), study.items.first().pk, make_study(1).items.get().pk
    for labels, message in [
        ([(own, "OBJ"), (foreign, "OBJ")], f"no item with the id {foreign}"),
        ([(own, "maybe")], "“maybe” is not a label"),
        ([(own, "OBJ"), (own, "SUBJ")], "two different labels"),
    ]:
        sent = [{"item": item, "label": name} for item, name in labels]
        reply = api.send(f"{root(study)}model-judges/", name="Mine", labels=sent)
        assert message in reply.json()["detail"]
    assert not ModelJudge.objects.exists()


def asked_about(item):
    judge = storing.add_model_judge(item.study, "Paid for", ModelJudge.Origin.LANGUAGE_MODEL)
    return judge.labels.create(item=item, label="OBJ", reply="OBJ")


def test_taking_a_draw_back_keeps_replies_and_counts_the_other_labels_that_go(client, db):
    study = make_study(3)
    client.force_login(owner_of(study).user)
    add(study, noisy(study, 1, 0))
    reply = asked_about(study.items.first())
    url = reverse("take_back_draw", args=[study.pk, study.draws.get().pk])
    assert "Model judges lose their 2 labels" in client.post(url).text
    client.post(url, {"confirmed": "1"})
    run_queued()
    assert study.items.get() == reply.judge.labels.get().item


def test_removing_an_import_keeps_replies_and_deleting_the_study_says_that_they_go(client, db):
    study = empty_study()
    imported(client, study, "item,A,B\n1,SUBJ,SUBJ\n2,OBJ,SUBJ\n")
    reply = asked_about(study.items.first())
    start_removal(owner_of(study), study.rounds.exclude(source="").get())
    run_queued()
    assert study.items.get() == reply.judge.labels.get().item

    url = reverse("delete_study", args=[study.pk])
    assert "you would pay again" in client.post(url).text
    client.post(url, {"confirmed": "1"})
    run_queued()
    assert not Study.objects.filter(pk=study.pk).exists()


def test_the_interval_against_gold_allows_for_items_of_one_compound(db):
    rows = [
        f"thing{n // 5},observation,Day {n} had a thing{n // 5} observation.,OBJ" for n in range(50)
    ]
    study = make_study(corpus=make_corpus("\n".join(["modifier,head,sentence,label", *rows])))
    items = study.items.order_by("occurrence").values_list("pk", flat=True)
    labels = {pk: "OBJ" if at < 35 else "SUBJ" for at, pk in enumerate(items)}
    found = compared(study, labels).gold.accuracy
    by_compound = accuracy_interval(np.arange(50) < 35, {"compound": np.arange(50) // 5})
    assert (found.low, found.high) == pytest.approx(by_compound)
    assert found.low < wilson_interval(35, 50)[0] - 0.1
