"""Joining a study by link."""

import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotate.accounts.people import remove_admin
from annotate.models import Invitation, Role
from annotate.studies import people
from annotate.studies.people import change_role, invite, remove_member
from tests.site.cast import join, make_study, owner_of

pytestmark = pytest.mark.django_db


def sign_up(link, name):
    password = "correct horse battery"
    sent = {"username": name, "password1": password, "password2": password}
    return Client().post(link, sent, follow=True)


def test_a_link_makes_one_judge_and_then_stops_working(client):
    study = make_study()
    client.force_login(owner_of(study).user)
    page = client.post(f"/studies/{study.pk}/members/", {"count": 2, "role": Role.JUDGE}).text
    link, other = re.findall(r"/join/[\w-]+/", page)
    assert link != other
    assert sign_up(link, "judge1").request["PATH_INFO"] == f"/studies/{study.pk}/label/"
    assert sign_up(link, "judge2").status_code == 410
    assert not User.objects.filter(username="judge2").exists()


def test_an_expired_link_is_refused():
    token = invite(owner_of(make_study()), Role.JUDGE)
    Invitation.objects.update(expires=timezone.now())
    assert sign_up(f"/join/{token}/", "judge1").status_code == 410


def test_a_judges_link_does_not_demote_the_admin_who_tries_it(client):
    study = make_study()
    client.force_login(owner_of(study).user)
    client.post(f"/join/{invite(owner_of(study), Role.JUDGE)}/")
    assert owner_of(study).role == Role.ADMIN


def test_a_researcher_cannot_raise_anyone_or_remove_an_admin(client):
    study = make_study()
    researcher, judge = join(study, "researcher", Role.RESEARCHER), join(study, "judge1")
    client.force_login(researcher.user)
    members = f"/studies/{study.pk}/members/"
    refused = [
        client.post(members, {"count": 1, "role": Role.ADMIN}),
        client.post(f"{members}{judge.pk}/", {"role": Role.RESEARCHER}),
        client.post(f"{members}{owner_of(study).pk}/", {"remove": ""}),
    ]
    assert [response.status_code for response in refused] == [403] * 3


def test_a_removed_researcher_loses_the_study_and_their_links(client):
    study = make_study()
    researcher = join(study, "researcher", Role.RESEARCHER)
    token = invite(researcher, Role.JUDGE)
    remove_member(owner_of(study), researcher)
    client.force_login(researcher.user)
    assert client.get(study.get_absolute_url()).status_code == 404
    assert client.post(f"/join/{token}/").status_code == 410


def test_a_demoted_admin_cannot_come_back_through_a_link_of_their_own(client):
    study = make_study()
    admin = join(study, "second admin", Role.ADMIN)
    token = invite(admin, Role.ADMIN)
    change_role(owner_of(study), admin, Role.RESEARCHER)
    client.force_login(admin.user)
    assert client.post(f"/join/{token}/").status_code == 410


def test_a_former_site_admin_keeps_no_role_or_link_in_the_studies_that_they_visited(client):
    study, admin = make_study(), User.objects.create_superuser("admin")
    members = f"/studies/{study.pk}/members/"
    client.force_login(admin)
    page = client.post(members, {"count": 1, "role": Role.ADMIN}).text
    remove_admin(admin)
    assert client.get(members).status_code in (403, 404)
    assert client.post(re.findall(r"/join/[\w-]+/", page)[0]).status_code == 410


def test_a_researcher_cannot_remove_the_site_admin(client):
    study, admin = make_study(), User.objects.create_superuser("admin")
    client.force_login(admin)
    client.get(study.get_absolute_url())
    client.force_login(join(study, "researcher", Role.RESEARCHER).user)
    url = f"/studies/{study.pk}/members/{admin.memberships.get().pk}/"
    assert client.post(url, {"remove": ""}).status_code == 403


def test_a_double_click_on_join_is_no_server_error(monkeypatch):
    link = f"/join/{invite(owner_of(make_study()), Role.JUDGE)}/"
    set_password = User.set_password

    def while_the_first_click_finishes(user, password):
        monkeypatch.undo()
        people.accept(Invitation.objects.get(), User.objects.create(username=user.username))
        set_password(user, password)

    monkeypatch.setattr(User, "set_password", while_the_first_click_finishes)
    assert "just been used" in sign_up(link, "judge1").text


def test_a_link_is_at_the_sites_own_address_or_else_says_that_it_is_local(client, settings):
    study = make_study()
    client.force_login(owner_of(study).user)
    members, sent = f"/studies/{study.pk}/members/", {"count": 1, "role": Role.JUDGE}
    assert "on this computer only" in client.post(members, sent).text

    settings.SITE_URL = "http://lab.example.org"
    page = client.post(members, sent).text
    assert "http://lab.example.org/join/" in page
    assert "on this computer only" not in page
    made = client.post(f"/api/studies/{study.pk}/invitations/", {}, "application/json").json()
    assert made["link"].startswith("http://lab.example.org/join/")
