import re
from collections import defaultdict

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema

from annotate.accounts.people import deactivate
from annotate.api.schema import openapi
from annotate.api.tokens import new_token
from annotate.jobs.running import run_queued
from annotate.judging.aliases import item_alias
from annotate.models import ApiToken, Corpus, Purpose
from annotate.schemes.changing import store_scheme
from annotate.studies.set_aside import set_aside
from nomint.schemes.pattern import Pattern
from nomint.schemes.scheme import LONGEST_NAME, Label, Scheme
from tests.site.cast import (
    join,
    label,
    label_all,
    make_corpus,
    make_study,
    owner_of,
    sync,
    user_named,
)
from tests.site.test_access import ALLOWED, FEWER_MAY_USE, world  # noqa: F401
from tests.site.test_releases import release_of


class Api(Client):
    def __init__(self, name):
        secret = new_token(user_named(name), "tests")
        super().__init__(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})

    def send(self, path, **body):
        return self.post(path, body, content_type="application/json")


def root(study):
    return f"/api/studies/{study.pk}/"


def operations():
    for path, methods in openapi()["paths"].items():
        for method, operation in methods.items():
            yield operation["operationId"], method.upper(), path


def known_values(study):
    """A value for each parameter in the API's paths, from a study that has a release."""
    run = study.runs.create(task_name="compounds", number=1, seed=1)
    known = {
        "study_id": study.pk,
        "round_id": study.rounds.earliest("pk").pk,
        "draw_id": study.draws.get().pk,
        "member_id": study.members.latest("pk").pk,
        "task_name": "compounds",
        "corpus_id": study.corpora().get().pk,
        "item_id": study.items.earliest("pk").pk,
        "job_id": study.jobs.earliest("pk").pk,
        "run_id": run.pk,
        **{"number": 1, "before": 1, "name": "gold.csv", "table": "gold", "extension": "csv"},
    }
    return defaultdict(lambda: 1, known)


def test_every_operation_is_open_to_the_tokens_of_its_roles_and_no_others(world):  # noqa: F811
    _, values, special, _ = world
    people = {"outsider": "outsider", "other judge": "other-judge", "judge": "judge"}
    people |= {"researcher": "researcher", "owner": "owner"}
    clients = {who: Api(username) for who, username in people.items()}
    described, faults = set(), []

    for name, method, path in operations():
        route = resolve(path.format_map(defaultdict(lambda: 1))).url_name
        described.add(route)
        address = path.format_map(values | special.get(route, {}))
        allowed = FEWER_MAY_USE.get((method.lower(), route), ALLOWED[route])
        assert Client().generic(method, address).status_code == 401, name
        for who, client in clients.items():
            with transaction.atomic():
                status = client.generic(method, address).status_code
                transaction.set_rollback(True)
            if status not in ((200, 201, 202, 204, 400, 409) if who in allowed else (403, 404)):
                faults.append((name, who, status))
    assert not faults
    assert described == {name for name in ALLOWED if re.match("api_(?!Schema)[A-Z]", name)}


def test_no_response_to_a_judge_holds_anothers_label_gold_or_a_check(db):
    study = make_study(items=8, labels=["OTHER"], check_every=2)
    set_aside(owner_of(study), Purpose.CHECK, 2)
    release_of(study)
    values = known_values(study)
    first = join(study, "judge1")
    for item in study.items.all():
        label(first, item, "SUBJ", comment="private")
    join(study, "judge2")
    api, seen = Api("judge2"), []
    while items := api.send(root(study) + "queue/").json()["items"]:
        answer = {"key": "k", "item": items[0]["id"], "label": "OBJ"}
        seen.append(api.send(root(study) + "judgments/", answers=[answer]).text)
    for name, method, path in operations():
        if name not in ("list_tasks", "get_guidelines"):
            seen.append(api.generic(method, path.format_map(values)).text)

    assert len(api.get(root(study) + "judgments/").json()["results"]) >= 6
    # The readings name every label alike.
    text = re.sub(r'"readings":\{.*?\}', "", "".join(seen))
    assert not re.findall("SUBJ|OTHER|private|judge1|check", text)


def test_a_researcher_who_judges_is_blind_and_reading_an_item_counts_as_seeing_it(db):
    study = make_study(items=2, labels=["OTHER"])
    first, second = study.items.order_by("pk")
    label_all(join(study, "judge1"))
    api = Api("owner")
    assert api.get(f"{root(study)}items/{first.pk}/").json()["judgments"][0]["label"] == "OBJ"

    api.put(root(study) + "judging/", {"is_judging": True}, content_type="application/json")
    assert api.get(f"{root(study)}items/{second.pk}/").status_code == 403
    assert api.get(root(study) + "export/gold.csv").status_code == 403
    assert not re.findall("OBJ|OTHER", api.get(root(study) + "items/").text)
    [handed] = api.send(root(study) + "queue/").json()["items"]
    assert handed["id"] == item_alias(study, second.pk)


def test_an_answer_is_stored_once_and_a_bad_one_is_refused_aloud(db):
    study = make_study(items=2)
    first, second = study.items.order_by("pk")
    sync(join(study, "judge1"))
    answers = [
        {"key": "a", "item": first.pk, "label": "obj"},
        {"key": "b", "item": second.pk, "label": "AGENT"},
    ]
    for _ in range(2):
        response = Api("judge1").send(root(study) + "judgments/", answers=answers)
        assert response.status_code == 400
        assert response.json()["detail"].startswith("Answer 2 was not stored: “AGENT” is not a")
        assert response.json()["results"][0] == {}
    assert [judgment.label for judgment in first.judgments.all()] == ["OBJ"]
    assert not second.judgments.exists()


def test_a_decision_takes_a_subtype_of_any_length_that_a_scheme_allows(db):
    subtype = "x" * LONGEST_NAME
    labels = Label("a", details=(subtype, "short")), Label("b")
    scheme = Scheme("Long", "en", labels, pattern=Pattern(pos=("NOUN",)))
    name = store_scheme(user_named("owner"), scheme).task_name
    study = make_study(corpus=make_corpus("noun,sentence\nfall,A fall.", task_name=name))
    path = f"{root(study)}items/{study.items.get().pk}/decisions/"
    assert Api("owner").send(path, version=0, label="a", detail=subtype).status_code == 201
    assert study.items.get().gold_detail == subtype


def test_a_stale_decision_is_a_conflict_and_an_empty_label_excludes_nothing(db):
    study = make_study(items=1)
    api, path = Api("owner"), f"{root(study)}items/{study.items.get().pk}/decisions/"
    assert api.send(path, version=0, label="OBJ").status_code == 201
    assert api.send(path, version=0, label="SUBJ").status_code == 409
    assert api.send(path, version=1, label="").status_code == 400
    assert study.items.get().gold == "OBJ"
    assert api.send(path, version=1, label=None).status_code == 201
    assert study.items.get().status == "excluded"


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("runs/", {}, "gold"),
        ("runs/", {"sead": 2}, "'sead' is not a field"),
        ("releases/", {}, "nothing to release"),
        ("draws/", {"corpus": 1, "size": 0}, "size: Ensure this value is greater"),
    ],
)
def test_bad_input_is_a_400_that_says_why(db, path, body, message):
    response = Api("owner").send(root(make_study()) + path, **body)
    assert response.status_code == 400
    assert message in response.json()["detail"]


@pytest.mark.parametrize(
    "body",
    ["[" * 100_000, '{"note": "\\ud800"}', '{"\\u0000": 1}', "[]", " " * 3_000_000 + "{}"],
    ids=range(5),
)
def test_a_body_that_cannot_be_used_is_a_400(db, body):
    path = root(make_study(labels=["OBJ"])) + "releases/"
    assert Api("owner").post(path, body, content_type="application/json").status_code == 400


def test_an_id_too_large_for_the_database_is_not_found(db):
    assert Api("owner").get(f"/api/studies/{10**30}/").status_code == 404


def test_a_large_upload_is_taken_and_a_bad_one_names_its_line_and_leaves_nothing(db):
    study, api = make_study(), Api("owner")
    rows = b"modifier,head,label\nfox,hunting,OBJ\nfox,hunting,AGENT\n" + b"\n" * 3_000_000
    upload = {"files": SimpleUploadedFile("bad.csv", rows), "task": "compounds"}
    response = api.post("/api/corpora/", upload)
    assert response.status_code == 202, response.text
    run_queued()
    job = api.get(f"/api/jobs/{response.json()['job']['id']}/").json()
    assert job["error"].startswith("bad.csv, line 3: “AGENT” is not a label")
    assert list(Corpus.objects.all()) == list(study.corpora())


def test_pages_cover_every_item_once_in_a_fixed_number_of_queries(db):
    study, api = make_study(items=25), Api("owner")
    api.get("/api/me/")
    ids, queries, address = [], set(), root(study) + "items/?limit=10"
    while address:
        with CaptureQueriesContext(connection) as captured:
            page = api.get(address).json()
        ids += [item["id"] for item in page["results"]]
        queries.add(len(captured))
        address = page["next"]
    assert ids == sorted(study.items.values_list("pk", flat=True))
    assert queries == {5}
    tests = api.get(root(study) + "items/?side=test").json()["results"]
    assert 0 < len(tests) == study.items.filter(side="test").count()
    # The position in this cursor is “x”.
    assert api.get(root(study) + "items/?cursor=cD14").status_code == 404


def test_agreement_with_no_votes_is_null(db):
    assert Api("owner").get(root(make_study()) + "agreement/").json()["kappa"] is None


def test_a_token_is_shown_once_stored_as_a_digest_and_revoked_by_its_owner(db, client):
    client.force_login(user_named("researcher"))
    secret = re.search(r"nomint_[\w-]+", client.post("/tokens/", {"name": "Notebook"}).text)[0]
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert secret not in client.get("/tokens/").text + str(ApiToken.objects.values().get())
    assert script.get("/api/me/").json()["username"] == "researcher"
    assert script.post("/tokens/", {"name": "Another"}).status_code == 302
    token = ApiToken.objects.get()
    assert token.last_used

    stranger = Client()
    stranger.force_login(user_named("judge1"))
    assert stranger.post(f"/tokens/{token.pk}/revoke/").status_code == 404
    client.post(f"/tokens/{token.pk}/revoke/")
    assert script.get("/api/me/").status_code == 401


def test_a_deactivated_persons_token_stops_working(db):
    api = Api("judge1")
    assert api.get("/api/me/").status_code == 200
    deactivate(user_named("judge1"))
    assert api.get("/api/me/").status_code == 401


def test_a_login_serves_in_place_of_a_token_but_not_without_the_csrf_check(db):
    study = make_study()
    client = Client(enforce_csrf_checks=True)
    client.force_login(owner_of(study).user)
    assert client.get(root(study)).status_code == 200
    assert "CSRF" in client.post(root(study) + "invitations/").json()["detail"]


def test_the_schema_is_valid_and_its_page_lists_every_operation(db, client):
    openapi.cache_clear()
    GENERATOR_STATS.reset()
    client.force_login(user_named("judge1"))
    validate_schema(client.get("/api/schema/").json())
    assert not GENERATOR_STATS
    page = client.get("/api/").text
    assert page.count('<details class="card">') == len(list(operations()))
    assert "answers[].key" in page
