import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotate.models import Member, Role, Study

PASSWORD = "a long password"


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def person(name, study=None, role=Role.JUDGE):
    user = User.objects.create_user(name, password=PASSWORD)
    if study:
        Member.objects.create(study=study, user=user, role=role)
    return user


@pytest.fixture
def admin(db):
    return User.objects.create_superuser("admin", password=PASSWORD)


@pytest.fixture
def study(db):
    return Study.objects.create(name="Pilot", task_name="compounds")
