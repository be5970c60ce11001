from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from annotate.jobs import leases
from annotate.models import Job, Role, Study, Worker
from tests.platform.conftest import logged_in, person

pytestmark = pytest.mark.django_db


def job(title="A job", **fields):
    return Job.objects.create(kind="unknown", title=title, queue="bulk", **fields)


def test_researchers_see_their_own_and_their_studies_jobs(study, admin):
    researcher = person("researcher", study, Role.RESEARCHER)
    elsewhere = Study.objects.create(name="Elsewhere", task_name="compounds")
    mine = [job("Own import", user=researcher), job("Study run", study=study)]
    others = [job("Secret import", user=admin), job("Secret run", study=elsewhere, user=researcher)]
    client = logged_in(researcher)
    assert set(client.get(reverse("jobs")).context["page"].rows) == set(mine)
    assert len(logged_in(admin).get(reverse("jobs")).context["page"].rows) == 4
    for hidden in others:
        for name in ("job", "job_progress"):
            assert client.get(reverse(name, args=[hidden.pk])).status_code == 404
        for name in ("job_cancel", "job_retry"):
            assert client.post(reverse(name, args=[hidden.pk])).status_code == 404


def test_judges_see_no_jobs(study):
    judge = person("judge1", study)
    own = job(study=study, user=judge)
    assert logged_in(judge).get(reverse("jobs")).status_code == 403
    assert logged_in(judge).get(own.get_absolute_url()).status_code == 403


def test_cancel_and_retry(admin):
    client, queued = logged_in(admin), job()
    assert client.get(reverse("job_cancel", args=[queued.pk])).status_code == 405
    assert "Cancelled" in client.post(reverse("job_cancel", args=[queued.pk]), follow=True).text
    assert "Queued" in client.post(reverse("job_retry", args=[queued.pk]), follow=True).text


def test_a_cause_is_shown_as_text(admin):
    failed = job(state="failed", error="<b>.csv, line 2: no head")
    for url in (reverse("jobs") + "?show=failed", failed.get_absolute_url()):
        assert "&lt;b&gt;.csv, line 2: no head" in logged_in(admin).get(url).text


def test_a_finished_job_leads_to_its_result(admin):
    done, client = job(state="done", result_url="/result/"), logged_in(admin)
    assert client.get(done.get_absolute_url()).url == "/result/"
    assert client.get(reverse("job_progress", args=[done.pk]))["HX-Refresh"] == "true"


def test_pages_and_healthz_say_when_no_worker_is_alive(admin, settings):
    client, queued = logged_in(admin), job()
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    leases.beat("worker", ["quick", "bulk"])
    for url in (reverse("jobs"), queued.get_absolute_url()):
        assert "No worker" not in client.get(url).text
    assert client.get("/healthz").status_code == 200

    Worker.objects.update(queues=["quick"])
    assert "No worker takes bulk jobs" in client.get(reverse("jobs")).text

    Worker.objects.update(seen_at=timezone.now() - 2 * settings.JOB_LEASE)
    for url in (reverse("jobs"), queued.get_absolute_url()):
        assert "No worker is alive" in client.get(url).text
    assert client.get("/healthz").status_code == 503


@pytest.mark.parametrize("page", ["jobs", "people"])
def test_query_counts_do_not_grow(admin, study, page):
    client, counts = logged_in(admin), []
    for size in (1, 60):
        for number in range(size):
            job(study=study, user=person(f"judge{size}-{number}", study))
        with CaptureQueriesContext(connection) as queries:
            assert client.get(reverse(page)).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 4
