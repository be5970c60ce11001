"""Asking a language model, against a stand-in that also refuses, stalls and babbles."""

import logging

import pytest
from django.urls import reverse

from annotate.items.blindness import has_seen
from annotate.jobs.queue import cancel, retry
from annotate.jobs.running import run_queued
from annotate.model_judges import asking, endpoint
from annotate.model_judges.prompts import label_in
from annotate.models import Job, ModelJudge, ModelLabel
from annotate.studies.setup import revise_guidelines
from nomint.errors import InputError
from nomint.examples import Example
from nomint.tasks import TASKS
from tests.site.cast import join, label, make_study, owner_of
from tests.site.test_api import Api, root
from tests.stand_in import StandIn, drip, hang_up, refuse, stall

KEY = "sk-only-for-this-test"
ITEMS = 16


@pytest.fixture
def server(settings, monkeypatch):
    server = StandIn()
    settings.LLM_URL, settings.LLM_KEY, settings.LLM_PER_MINUTE = server.url, KEY, 10**6
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(asking, "PAUSES", (0, 0))
    yield server
    server.close()


@pytest.fixture
def study(db, client):
    study = make_study(ITEMS)
    client.force_login(owner_of(study).user)
    return study


def tried(study, model="small"):
    judge = asking.start_trial(owner_of(study), model)
    run_queued()
    return ModelJudge.objects.get(pk=judge.pk)


def asked(judge, scope="all"):
    asking.start_asking(owner_of(judge.study), judge, scope)
    run_queued()
    return ModelJudge.objects.get(pk=judge.pk)


def test_a_trial_shows_its_tokens_and_the_rest_is_asked_once(client, study, server, monkeypatch):
    monkeypatch.setattr(asking, "ITEMS_A_TURN", 4)
    form = {"model": "small", "temperature": 0, "reply_limit": 50}
    url = client.post(reverse("model_judges", args=[study.pk]), form).url
    run_queued()
    page = client.get(url).text
    assert len(server.requests) == 10
    assert all(each in page for each in ("1,000", "about 612 tokens", "small-2026", "Three tests"))

    assert "6 of the study&#x27;s items" in client.post(f"{url}ask/", {"items": "all"}).text
    assert not Job.objects.active().exists()
    client.post(f"{url}ask/", {"items": "all", "confirmed": "1"})
    assert client.post(reverse("model_judges", args=[study.pk]), form).url == url
    run_queued()
    assert len(set(server.questions)) == len(server.questions) == ITEMS
    assert ModelLabel.objects.filter(label="OBJ").count() == ITEMS
    request, judge = server.requests[0], ModelJudge.objects.get()
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.body["messages"][0]["content"] == judge.prompt
    assert (request.body["temperature"], request.body["max_completion_tokens"]) == (0, 50)
    assert "response_format" not in request.body
    study.refresh_from_db()
    assert (study.vote_count, study.gold_count) == (0, 0)


def test_the_api_tries_and_asks(study, server):
    api, url = Api("owner"), f"{root(study)}model-judges/"
    url += f"{api.send(f'{url}trials/', model='small', temperature=None).json()['id']}/"
    assert "still being asked" in api.send(f"{url}ask/", items="all").json()["detail"]
    run_queued()
    assert "temperature" not in server.requests[0].body
    schema = server.requests[0].body["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["label"]["enum"] == ["SUBJ", "OBJ", "OTHER"]
    assert api.get(url).json()["usage"]["tokens_an_item"] == 102
    assert "about 612 tokens" in api.send(f"{url}ask/", items="all").json()["effects"][1]
    assert api.send(f"{url}ask/?confirmed=true", items="all").status_code == 202


def test_the_question_does_not_depend_on_any_label(db, server):
    plain, labelled = make_study(3), make_study(3, labels=("SUBJ", "OTHER"))
    label(join(labelled, "judge"), labelled.items.first(), "OTHER", comment="a remark")
    assert tried(plain).prompt == tried(labelled).prompt
    assert set(server.questions[:3]) == set(server.questions[3:])
    assert "[[thing0 observation]]" in "".join(server.questions)


def test_the_trial_spares_the_test_side_and_new_guidelines_make_a_new_judge(study, server):
    study.items.update(side="train")
    study.items.filter(position__lt=5).update(side="test")
    first = tried(study)
    assert set(first.labels.values_list("item__side", flat=True)) == {"train"}
    revise_guidelines(owner_of(study), {"en": "Go by {ear}."}, "", based_on=1)
    second = tried(study)
    assert (second.name, second.guidelines_version) == ("small (2)", 2)
    assert "Go by {ear}." in second.prompt


def test_only_labelled_items_are_sent_if_that_was_asked(study, server):
    judge = tried(study)
    item = asking.items_left(judge, "all").earliest("position")
    study.items.filter(pk=item.pk).update(gold="OBJ")
    assert asked(judge, "labelled").labels.latest("pk").item == item
    assert len(server.requests) == 11


def test_with_no_address_nothing_is_sent(client, study, server, settings, monkeypatch):
    judge = asking.start_trial(owner_of(study), "small")
    settings.LLM_URL = ""
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    run_queued()
    assert "NOMINT_LLM_URL" in Job.objects.get(pk=judge.job_id).error
    assert "Try ten items" not in client.get(reverse("model_judges", args=[study.pk])).text
    trials = f"{root(study)}model-judges/trials/"
    assert "NOMINT_LLM_URL" in Api("owner").send(trials, model="other").json()["detail"]
    assert "not a field" in Api("owner").send(trials, model="other", url=server.url).text
    assert not server.requests


def test_only_the_admins_models_and_key_are_used(study, server, settings, monkeypatch):
    settings.LLM_MODELS, settings.LLM_KEY = ["small"], ""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(InputError, match="only these models: small"):
        tried(study, "dear")
    tried(study)
    assert KEY not in server.requests[0].headers["Authorization"]


def test_babble_is_no_label_and_is_not_paid_for_again(client, study, server):
    server.script += ["<script>Not SUBJ</script>", "", None, "\0\ud7ff" * 30_000]
    judge = asked(tried(study))
    usage = asking.usage_of(judge)
    assert (usage.labelled, usage.unusable, len(server.requests)) == (ITEMS - 4, 4, ITEMS)
    assert not asking.items_left(judge, "failed").exists()
    item = judge.labels.earliest("pk").item
    assert not has_seen(owner_of(study), item)
    assert "&lt;script&gt;Not" in client.get(f"{judge.get_absolute_url()}items/?show=unusable").text
    assert has_seen(owner_of(study), item)


@pytest.mark.parametrize(
    ("step", "why"),
    [
        (stall, "No whole reply came"),
        (drip, "No whole reply came"),
        (hang_up, "connection was lost"),
        (refuse(400), "refused it (HTTP 400): No, Bearer [key]"),
        (refuse(504), "HTTP 504"),
        (lambda request: request.answer(200, b"<html>"), "not a chat completion"),
        (lambda request: request.answer(200, {"choices": []}), "not a chat completion"),
        (lambda request: request.say("OBJ " * 10**6), "too long"),
    ],
)
@pytest.mark.slow
def test_an_item_with_no_reply_is_sent_again_only_on_request(study, server, settings, step, why):
    settings.LLM_TIMEOUT = 2
    server.script.append(step)
    judge = asked(tried(study))
    assert why in judge.labels.get(label="").failure
    assert len(server.requests) == ITEMS
    assert asking.usage_of(asked(judge, "failed")).labelled == ITEMS
    assert server.questions[ITEMS:] == server.questions[:1]


def test_an_item_that_fails_again_is_not_sent_a_third_time(study, server, monkeypatch):
    monkeypatch.setattr(asking, "ITEMS_A_TURN", 1)
    server.script += [refuse(400), refuse(400)]
    judge = tried(study)
    server.usual = refuse(400)
    assert asked(judge, "failed").job.state == "done"
    assert server.questions[10:] == server.questions[:2]


def test_it_waits_as_long_as_the_endpoint_and_the_admin_say(study, server, settings, monkeypatch):
    pauses = []
    monkeypatch.setattr(asking, "_pause", lambda attempt, seconds, *_: pauses.append(seconds))
    settings.LLM_PER_MINUTE = 1
    server.script += [refuse(429, Retry_After=7), refuse(503)]
    assert asking.usage_of(tried(study)).labelled == 10
    assert pauses[:2] == [7, 0]
    assert [0 < each <= 60 for each in pauses[2:]] == [True] * 10


@pytest.mark.parametrize(
    ("step", "message", "requests", "lost"),
    [
        (refuse(401), "does not accept the site's key", 1, 0),
        (refuse(404), "no such model", 1, 0),
        (refuse(429, "insufficient_quota"), "out of credit", 1, 0),
        (refuse(429, Retry_After=86_400), "rate limit", 1, 0),
        (refuse(307, Location="/elsewhere"), "redirects", 1, 0),
        (refuse(500), "busy", 3, 0),
        (refuse(400), "3 requests in a row failed", 3, 3),
    ],
)
def test_a_job_that_is_refused_stops_and_resumes(
    client, study, server, caplog, step, message, requests, lost
):
    caplog.set_level(logging.DEBUG)
    server.script += [KEY, "OBJ"]
    server.usual = step
    judge = tried(study)
    assert message in judge.job.error
    assert len(server.requests) == 2 + requests
    pages = [client.get(judge.get_absolute_url() + page) for page in ("", "items/", "labels.csv")]
    assert KEY not in caplog.text + b"".join(page.getvalue() for page in pages).decode()

    server.usual = "SUBJ"
    retry(judge.job)
    run_queued()
    assert judge.labels.filter(label="SUBJ").count() == 8 - lost
    assert len(server.requests) == 2 + requests + 8 - lost


def test_an_endpoint_that_is_down_costs_no_item(study, server):
    server.close()
    judge = tried(study)
    assert "cannot be reached" in judge.job.error
    assert not judge.labels.exists()


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_job_that_stops_in_a_request_does_not_send_it_again(
    study, server, monkeypatch, is_killed
):
    send = endpoint.send

    def stopping(client, judge, question):
        reply = send(client, judge, question)
        if len(server.requests) == 3:
            if is_killed:
                raise MemoryError
            cancel(Job.objects.get(pk=judge.job_id))
        return reply

    monkeypatch.setattr(endpoint, "send", stopping)
    judge = tried(study)
    assert len(server.requests) == 3
    retry(judge.job)
    run_queued()
    assert len(set(server.questions)) == len(server.questions) == 10
    assert asking.usage_of(judge).labelled == 10 - is_killed


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (" obj.\n", "OBJ"),
        ("**Label:** SUBJ", "SUBJ"),
        ('```json\n{"label": "OTHER"}\n```', "OTHER"),
        ("The answer is “OBJ”.", "OBJ"),
        ("<think>SUBJ or OBJ?</think>\nOBJ", "OBJ"),
        ("SUBJ\n\nThe satellites observe.", "SUBJ"),
        ("This fits:\n- OBJ: collect coins", "OBJ"),
        ('{"label": "\\u004fBJ", "why": "not SUBJ"}', "OBJ"),
        ("OBJ: no", ""),
        ("<think>\nOBJ", ""),
        ("It is not SUBJ.", ""),
        ("SUBJ or OBJ", ""),
        ("SUBJ\nOBJ", ""),
        ("OBJ\nWait, it is SUBJ.", ""),
        ("OBJ?", ""),
        ("I cannot help with that.", ""),
    ],
)
def test_only_a_plain_answer_is_a_label(reply, expected):
    assert label_in(TASKS["compounds"], Example("collection", "coin", "collect"), reply) == expected
