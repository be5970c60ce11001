"""What holds for every request: headers, limits and error pages."""

import errno

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.test import Client
from django.urls import reverse

from annotate import storage
from annotate.jobs import views
from tests.platform.conftest import PASSWORD, logged_in

pytestmark = pytest.mark.django_db


def upload(client, size):
    return client.post(reverse("password_change"), {"file": SimpleUploadedFile("a", b"a" * size)})


def test_pages_need_a_login(client):
    assert client.get(reverse("jobs")).url == "/login/?next=/jobs/"


def test_the_content_security_policy_allows_nothing_inline_or_foreign(client):
    for url in (reverse("login"), "/no/such/page"):
        policy = client.get(url)["Content-Security-Policy"]
        sources = {word for part in policy.split(";") for word in part.split()[1:]}
        assert "default-src 'self'" in policy
        assert sources == {"'self'", "'none'", "data:"}


def test_a_form_without_its_token_is_refused(admin):
    fields = {"username": "admin", "password": PASSWORD}
    answer = Client(enforce_csrf_checks=True).post(reverse("login"), fields)
    assert answer.status_code == 403
    assert "reload the page" in answer.text


def test_an_unknown_host_is_refused(client):
    answer = client.get(reverse("login"), HTTP_HOST="other.example")
    assert answer.status_code == 400
    assert "NOMINT_URL" in answer.text


def test_an_upload_past_the_limit_is_refused(admin, settings):
    settings.MAX_UPLOAD_BYTES = 2**20
    assert upload(logged_in(admin), 1000).status_code == 200
    answer = upload(logged_in(admin), 2**21)
    assert answer.status_code == 413
    assert "the limit is 1.0\xa0MB" in answer.text


def test_a_large_upload_needs_a_login_and_room(admin, client, monkeypatch):
    assert upload(client, 2**22).status_code == 403
    assert upload(logged_in(admin), 2**22).status_code == 200
    monkeypatch.setattr(storage, "BYTES_KEPT_FOR_LABELS", 2**60)
    assert upload(logged_in(admin), 2**22).status_code == 507


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (OSError(errno.ENOSPC, "private detail"), 507, "disk is full"),
        (OperationalError("private detail"), 503, "Try again"),
        (KeyError("private detail"), 500, "log has the details"),
    ],
)
def test_a_server_error_is_explained_without_its_details(admin, monkeypatch, error, status, words):
    def fail(user):
        raise error

    monkeypatch.setattr(views, "jobs_of", fail)
    client = logged_in(admin)
    client.raise_request_exception = False
    page = client.get(reverse("jobs"))
    script = client.post(reverse("job_retry", args=[1]), {}, content_type="application/json")
    assert page.status_code == script.status_code == status
    assert words in page.text
    assert words in script.json()["detail"]
    assert "private" not in page.text + script.text
