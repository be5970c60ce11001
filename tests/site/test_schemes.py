"""Researchers' own schemes: the editor, and everything that a study of one gets."""

import io
import json
import zipfile
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotate.jobs.running import run_queued
from annotate.models import Corpus, Job, Level, StoredScheme, Study
from annotate.models.schemes import task_named
from annotate.schemes.changing import store_scheme
from annotate.studies.drawing import start_draw
from annotate.studies.setup import create_study
from models_app.assist.annotating import start_annotation
from models_app.runs.starting import start_run
from nomint.errors import InputError
from nomint.schemes.files import TEMPLATES, bundled_scheme, scheme_from_toml, scheme_toml
from nomint.schemes.pattern import Pattern
from nomint.schemes.scheme import Label, Scheme
from nomint.tasks import TASKS
from tests.site import catalan
from tests.site.cast import join, label, make_corpus, make_study, owner_of, user_named
from tests.site.test_export import download, gold
from tests.site.test_releases import release_of

pytestmark = pytest.mark.django_db

ODD_LABELS = [
    "very good",
    'a:"b" <u>',
    "exclude",
    "abstained",
    "items",
    "=1+1 & 50%_#\\",
    "é" * 100,
]


@pytest.fixture
def admin(client):
    owner = user_named("owner")
    owner.is_superuser = True
    owner.save()
    client.force_login(owner)
    return client


class EditorFields(HTMLParser):
    """What a browser would send of the editor's form."""

    def __init__(self, page):
        super().__init__()
        self.sent, self.inside = {}, None
        self.feed(page.text)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name = given.get("name") or ""
        if tag in ("textarea", "select"):
            self.inside = name if tag == "textarea" else None
            self.sent[name], self.select = "", name
        elif tag == "option" and "selected" in given:
            self.sent[self.select] = given["value"]
        elif tag == "input" and (given.get("type") != "checkbox" or "checked" in given):
            self.sent[name] = given.get("value", "on" if "checked" in given else "")

    def handle_data(self, data):
        if self.inside:
            self.sent[self.inside], self.inside = data.removeprefix("\n"), None


def fields_of(page):
    sent = EditorFields(page).sent
    return {name: value for name, value in sent.items() if "csrf" not in name and "__" not in name}


def own(scheme):
    return store_scheme(user_named("owner"), scheme).task_name


def catalan_study(*names, **fields):
    pattern = Pattern(pos=("NOUN",), suffixes=("ció",))
    name = own(Scheme("Lectura", "ca", tuple(map(Label, names)), pattern=pattern))
    corpus = Corpus.objects.first() or make_corpus(catalan.treebank(), "text.conllu")
    return make_study(corpus=corpus, task_name=name, **fields)


@pytest.mark.parametrize("name", [*TASKS, *TEMPLATES])
def test_the_editor_saves_a_scheme_as_it_opened_it(admin, name):
    url = f"/schemes/{name}/" if name in TASKS else f"/schemes/new/?template={name}"
    assert admin.post(url, fields_of(admin.get(url))).status_code == 302
    saved = admin.get(f"/schemes/{StoredScheme.objects.get().task_name}/scheme.toml")
    assert scheme_from_toml(saved.content) == bundled_scheme(name)


def test_a_file_opens_in_the_editor_and_editing_leaves_a_study_its_scheme(admin):
    scheme = replace(bundled_scheme("eventive"), guidelines={"fr": "Bonjour"})
    file = SimpleUploadedFile("mine.toml", scheme_toml(scheme).encode())
    admin.post("/schemes/new/", fields_of(admin.post("/schemes/", {"file": file})))
    first = StoredScheme.objects.get().task_name
    study = create_study(None, name="Study", task_name=first)
    url = f"/schemes/{first}/"
    admin.post(url, fields_of(admin.get(url)) | {"label-0-name": "happening"})
    second = StoredScheme.objects.get(is_listed=True).task_name
    assert task_named(second).label_names[0] == "happening"
    assert Study.objects.get(pk=study.pk).task.scheme == scheme


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"label-1-key": "S"}, "is taken by the label"),
        ({"label-0-key": "z"}, "Undo"),
        ({"label-1-name": "subj"}, "are both called"),
        ({"language": "ca"}, "finds candidates only in en"),
        ({"finder": "raw", "raw": "["}, "not JSON"),
    ],
)
def test_a_faulty_scheme_is_refused_and_the_preview_says_why(admin, change, cause):
    sent = fields_of(admin.get("/schemes/compounds/")) | change
    for url in ("/schemes/compounds/", "/schemes/preview/"):
        assert cause in admin.post(url, sent).text
    assert not StoredScheme.objects.exists()


def test_a_table_with_labels_of_its_own_gives_a_scheme_and_then_imports(admin):
    table = "head,sentence,label\nwalk,The walk was long.,act\nbuilding,The building is old.,thing"
    preview = admin.post(
        "/corpora/new/", {"files": SimpleUploadedFile("t.csv", table.encode())}
    ).url
    assert "make one from its labels" in admin.get(preview).text
    url = f"/schemes/new/?table={Corpus.objects.get().pk}"
    assert "The first candidates" in admin.post(url, fields_of(admin.get(url)), follow=True).text
    admin.post(preview, {"name": "Mine", "task_name": StoredScheme.objects.get().task_name})
    run_queued()
    assert Corpus.objects.get().first_candidates.label_counts == {"act": 1, "thing": 1}


def test_the_preview_counts_matches_and_stops_when_its_time_is_up(admin, monkeypatch):
    corpus = make_corpus(catalan.treebank(), "text.conllu")
    sent = fields_of(admin.get("/schemes/new/")) | {"language": "ca", "suffixes": "ció"}
    url = f"/schemes/preview/?matches&corpus={corpus.pk}"
    page = admin.post(url, sent).text
    assert f"{catalan.CANDIDATES} matches" in page
    assert page.count("<mark>") == 20
    monkeypatch.setattr("annotate.schemes.trying.MOST_SECONDS", -1)
    assert f"about {catalan.CANDIDATES} in all" in admin.post(url, sent).text


def test_a_corpus_never_gets_the_scheme_of_another_language(admin):
    corpus = make_corpus(catalan.treebank(), "text.conllu")
    assert (corpus.language, corpus.task) == ("ca", None)
    with pytest.raises(InputError, match="is in Catalan"):
        make_study(corpus=corpus, task_name="denotation")
    with pytest.raises(InputError, match="seems to be in Catalan"):
        make_corpus(catalan.treebank(), "text.conllu", task_name="denotation")


def test_one_import_serves_two_schemes_and_its_labels_only_their_own(admin):
    sample = TASKS["compounds"].sample
    corpus = make_corpus(sample.read_bytes(), sample.name)
    first = make_study(corpus=corpus)
    second = make_study(corpus=corpus, task_name=own(bundled_scheme("dependent-roles")))
    assert first.gold_count > 0 == second.gold_count
    assert second.item_count == second.candidates_in(corpus).count > 0
    assert first.item_count == first.candidates_in(corpus).count

    row = next(row for row in gold(admin, second) if row["modifier_start"] > row["end"])
    dependent = row["sentence"][row["modifier_start"] : row["modifier_end"]]
    item = second.items.get(occurrence__key=row["id"])
    assert f'<mark class="dependent">{dependent}</mark>' in admin.get(item.get_absolute_url()).text


def test_a_search_that_starts_again_finds_each_candidate_once(monkeypatch):
    monkeypatch.setattr("annotate.corpora.candidates.CANDIDATE_BATCH", 20)
    study = catalan_study("a", "b")
    corpus = Corpus.objects.get()
    found = study.candidates_in(corpus)
    keys = list(found.occurrences.order_by("pk").values_list("key", flat=True))
    study.items.all().delete()
    found.occurrences.filter(key__in=keys[30:]).delete()
    corpus.candidate_sets.update(count=30, is_complete=False)
    start_draw(owner_of(study), corpus, None, 0, 1)
    run_queued()
    assert list(found.occurrences.order_by("pk").values_list("key", flat=True)) == keys


def test_any_text_is_a_label_on_every_page_and_in_every_file(admin):
    study = catalan_study(*ODD_LABELS)
    base, owner = study.get_absolute_url(), owner_of(study)
    judges = join(study, "judge1"), join(study, "judge2")
    items = list(study.items.order_by("occurrence"))
    for at, item in enumerate(items[1:], 1):
        for judge in judges:
            label(judge, item, ODD_LABELS[at % 6 or 6 * (at // 6 % 2)])
    for name in ODD_LABELS:
        items[0].refresh_from_db()
        admin.post(items[0].get_absolute_url(), {"version": items[0].version, "choice": name})
        assert study.items.get(pk=items[0].pk).gold == name

    study.refresh_from_db()
    run = start_run(study, owner.user, evaluation="groups")
    run_queued()
    run.refresh_from_db()
    assert run.model_names == ["default", "rules", "best"]
    assert run.score("best").accuracy > 0.6
    annotation = start_annotation(owner, Corpus.objects.get(), run, 0.5)
    release_of(study)
    assert not Job.objects.filter(state="failed").values_list("error")

    pages = ["", "agreement/", "runs/", "assist/", "settings/", "scheme/", "releases/1/", "label/"]
    pages += [f"agreement/{study.current_round().pk}/{judges[0].pk}/{judges[1].pk}/"]
    parts = ("", "paper/", "slices/", "confidence/", "rules/", "record/", "compare/")
    urls = [base + page for page in pages] + [run.get_absolute_url() + part for part in parts]
    urls += [annotation.get_absolute_url() + part for part in ("", "lemmas/", "?lemma=edició")]
    for url in urls:
        page = admin.get(url)
        assert (url, page.status_code) == (url, 200)
        assert "<u>" not in page.text, url
    for format in ("csv", "xlsx", "conllu"):
        copy = make_corpus(download(admin, study, f"releases/1/gold.{format}"), f"gold.{format}")
        assert copy.task_name == study.task_name
        assert set(copy.first_candidates.label_counts) == set(ODD_LABELS)
    bundle = zipfile.ZipFile(io.BytesIO(download(admin, study, "releases/1/csv.zip")))
    assert scheme_from_toml(bundle.read("scheme.toml")).label_names == ODD_LABELS


def change(admin, study, *rows, confirmed=True, **changes):
    """Edit the study's labels. Each of `rows` is a new label, with what it is split from."""
    url = f"{study.get_absolute_url()}scheme/"
    sent = fields_of(admin.get(url)) | {k.replace("_", "-"): v for k, v in changes.items()}
    for at, (name, link) in enumerate(rows, len(study.task.labels)):
        sent |= {f"label-{at}-name": name, f"label-{at}-link": link, "label-TOTAL_FORMS": at + 1}
    page = admin.post(url, sent | ({"confirmed": ""} if confirmed else {}))
    run_queued()
    study.refresh_from_db()
    return page


@pytest.fixture
def judged():
    """Two judges agree on an a, a b and a c. They split between a and b on the fourth item."""
    study = catalan_study("a", "b", "c")
    study.judges = join(study, "judge1"), join(study, "judge2")
    study.four = list(study.items.order_by("pk")[:4])
    for judge, names in zip(study.judges, ("abca", "abcb"), strict=True):
        for item, name in zip(study.four, names, strict=True):
            label(judge, item, name)
    study.refresh_from_db()
    return study


def golds(study):
    items = study.items.order_by("pk")
    assert study.gold_count == items.with_gold().count()
    assert study.review_count == items.filter(needs_review=True).count()
    return [item.gold for item in items[:4]]


def observed(admin, study, level=""):
    url = f"/api{study.get_absolute_url()}agreement/" + (level and f"?level={level}")
    [found] = admin.get(url).json()["rounds"]
    return found["level"], found["left_out"], found["figures"]["coefficients"]["observed"]["value"]


def test_renaming_even_swaps_labels_and_rewrites_no_judgment(admin, judged):
    before = list(judged.current_round().judgments.order_by("pk").values())
    change(admin, judged, ("d", ""), confirmed=False, label_0_name="b", label_1_name="a")
    assert golds(judged) == ["b", "a", "c", ""]
    assert list(judged.current_round().judgments.order_by("pk").values()) == before

    # One judge's page is from before the change.
    item = judged.items.order_by("pk")[4]
    label(judged.judges[0], item, "a", scheme=1)
    label(judged.judges[1], item, "b")
    assert judged.items.get(pk=item.pk).gold == "b"
    assert observed(admin, judged) == ("current", 0, 0.8)


def test_merging_says_what_it_does_to_gold_and_the_fine_level_stays(admin, judged):
    asked = change(admin, judged, confirmed=False, label_1_link="a")
    assert "go from 3 to 4" in asked.text
    assert judged.scheme_version == 1
    change(admin, judged, label_1_link="a")
    assert golds(judged) == ["a", "a", "c", "a"]
    assert observed(admin, judged) == ("current", 0, 1)
    assert observed(admin, judged, "fine") == ("fine", 0, 0.75)
    pair = f"agreement/{judged.current_round().pk}/{judged.judges[0].pk}/{judged.judges[1].pk}/"
    for query, count in (("disagreements", 0), ("disagreements&level=fine", 1)):
        assert (
            admin.get(f"{judged.get_absolute_url()}{pair}?{query}").text.count('class="item"')
            == count
        )
    # The way back from a pair, and working out how many more items, stay at the level.
    assert (
        "agreement/?level=fine" in admin.get(f"{judged.get_absolute_url()}{pair}?level=fine").text
    )
    dashboard = admin.get(f"{judged.get_absolute_url()}agreement/?level=fine").text
    assert 'name="level" value="fine"' in dashboard


def test_splitting_sends_its_items_back_and_reports_the_coarse_level(admin, judged):
    overruled = judged.four[1]
    admin.post(overruled.get_absolute_url(), {"version": 2, "choice": "c"})
    assert "go from 3 to 1" in change(admin, judged, ("d", "c"), confirmed=False).text
    change(admin, judged, ("d", "c"))
    assert golds(judged) == ["a", "", "", ""]
    assert judged.review_count == 3
    assert observed(admin, judged) == ("coarse", 0, 0.75)
    assert observed(admin, judged, "current")[:2] == ("current", 2)

    admin.post(overruled.get_absolute_url(), {"version": 3, "choice": "d"})
    judged.refresh_from_db()
    assert golds(judged) == ["a", "d", "", ""]
    release_of(judged)
    bundle = zipfile.ZipFile(io.BytesIO(download(admin, judged, "releases/1/jsonl.zip")))
    assert json.loads(bundle.read("schemes/mappings.json"))["2"] == {"c": ["c", "d"]}
    assert "coarse labels" in bundle.read("README.md").decode()


@pytest.mark.parametrize("name", ["a", "renamed"])
def test_a_removed_subtype_leaves_gold_and_stays_in_judgments(admin, name):
    study = catalan_study("a", "b", judges_per_item=1)
    change(admin, study, label_0_details="x\ny")
    judge, items = join(study, "judge1"), study.items.order_by("pk")
    for item, detail in zip(items, "xyy", strict=False):
        label(judge, item, "a", detail=detail)
    edits = {"label_0_name": name, "label_0_details": "x\nz"}
    asked = change(admin, study, confirmed=False, **edits).text
    assert "“a” loses “y”. The items with that gold label, 2 in all" in asked
    change(admin, study, **edits)
    assert list(items.values_list("gold", "gold_detail")[:3]) == [(name, "x"), *[(name, "")] * 2]
    assert sorted(judge.judgments.values_list("detail", flat=True)) == ["x", "y", "y"]


def test_a_run_keeps_its_labels_and_a_new_one_trains_at_either_level(admin):
    study = catalan_study("event", "thing", judges_per_item=1)
    judge = join(study, "judge1")
    for item in study.items.all():
        label(judge, item, "event" if catalan.is_event(item.occurrence.text) else "thing")
    study.refresh_from_db()
    first = start_run(study, None, evaluation="groups")
    run_queued()
    change(admin, study, ("text", "thing"), label_0_name="process")
    with pytest.raises(InputError, match="needs a second label"):
        start_run(study, None, evaluation="groups")
    coarse = start_run(study, None, evaluation="groups", level=Level.COARSE)
    run_queued()
    for run, names in ((first, {"event", "thing"}), (coarse, {"process", "thing"})):
        run.refresh_from_db()
        assert run.finished, run.job.error
        assert (set(run.score("best").labels), run.test_items) == (names, catalan.CANDIDATES)
        for part in ("", "compare/", "sentences/"):
            assert admin.get(run.get_absolute_url() + part).status_code == 200


def test_a_change_made_meanwhile_is_not_overwritten(admin, judged):
    change(admin, judged, label_0_name="x")
    assert "Someone changed" in change(admin, judged, label_0_name="y", version="1").text
    assert judged.task.label_names == ["x", "b", "c"]


def test_another_researchers_scheme_is_closed(client):
    name = own(bundled_scheme("eventive"))
    client.force_login(join(make_study(), "other", role=2).user)
    for part in ("", "scheme.toml"):
        assert client.get(f"/schemes/{name}/{part}").status_code == 404
    sent = {"name": "Mine", "task": name}
    assert client.post("/api/studies/", sent, content_type="application/json").status_code == 400
