"""One link for many judges: who gets in, what an id opens, quotas and codes."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.utils import timezone, translation

from annotate.accounts import links, people
from annotate.crowds import workers
from annotate.crowds.links import save_link, set_revoked
from annotate.crowds.work import work_file
from annotate.items.excluding import exclude
from annotate.jobs.running import run_queued
from annotate.models import CrowdLink, CrowdWorker, Job, Member, Purpose, Role, Study
from annotate.studies.people import change_role
from annotate.studies.rounds import who_can_take_part
from annotate.studies.set_aside import set_aside
from annotate.studies.undoing import set_archived, start_deletion
from nomint.errors import InputError
from tests.site.cast import join, label, label_all, make_study, owner_of, sync
from tests.site.crowds import Device, make_link, path_of
from tests.site.test_judging import assert_adds_up
from tests.site.test_publishing import published

pytestmark = pytest.mark.django_db

FORM = {
    "name": "Batch 1",
    "places": 5,
    "quota": 4,
    "closes": "2099-01-01T12:00",
    "id_parameter": "PROLIFIC_PID",
    "consent": "We record\r\nyour labels.",
    "questions": "First language?\r\n\r\nAge?",
    "on_finishing": "https://app.prolific.com/submissions/complete?cc=C1ABC",
}


@pytest.fixture
def study():
    return make_study(12)


@pytest.fixture
def link(study):
    return make_link(study, ["First language?"])


def approved(link):
    return b"".join(work_file(link.study, "approve", link.pk).streaming_content).decode().split()


def skip_all(device):
    skipped, reply = [], device.sync()
    while reply["queue"]:
        skipped.append(reply["queue"][0])
        reply = device.sync({"item": skipped[-1], "action": "skip"})
    return skipped


def test_consent_comes_first_and_is_recorded_with_its_version_and_the_answers(link):
    device = Device(link, "5f3a")
    assert "We record <em>your</em> labels." in device.client.get(device.url).text
    assert device.client.post(device.url, {"resume": ""}).status_code == 200
    assert not CrowdWorker.objects.exists()

    save_link(link, "New terms.", ["Age?"])
    stale = device.agree(question1="Basque").text
    assert "just been revised" in stale and "New terms." in stale and "Basque" not in stale
    assert not CrowdWorker.objects.exists()

    before = timezone.now()
    assert device.agree(version="2", question1="31").url.startswith(device.pages)
    worker = CrowdWorker.objects.get()
    assert (worker.consent.text, worker.answers) == ("New terms.", {"Age?": "31"})
    assert before <= worker.consented_at <= timezone.now()
    assert "5f3a" not in worker.member.name


def test_whoever_declines_gets_that_code_takes_no_place_and_leaves_nothing(link):
    device, users = Device(link, "5f3a"), User.objects.count()
    page = device.client.post(device.url, {"decline": "", "question1": "Basque"}).text
    assert "NOCONSENT" in page and "DONE42" not in page
    assert (User.objects.count(), CrowdLink.objects.get().declined_count) == (users, 1)
    device.enter()


@pytest.mark.parametrize("typed", ["", "{{%PROLIFIC_PID%}}", "=1+1", "a\0b", "x" * 101, "<b>"])
def test_without_a_usable_id_they_are_asked_for_one(client, link, typed):
    response = client.post(
        path_of(link), {"agree": "", "version": "1"}, query_params={"PROLIFIC_PID": typed}
    )
    assert 'name="PROLIFIC_PID"' in response.text
    assert not CrowdWorker.objects.exists()


def test_an_id_is_one_judge_in_any_case_and_through_any_link_of_the_study(study, link):
    Device(link, "Ab12").enter().label(1)
    second = make_link(study, id_parameter="workerId", on_finishing="SECOND")
    again = Device(second, "aB12").enter()
    assert len(again.label()) == 3
    assert CrowdWorker.objects.count() == 1
    # The platform that sent them this time knows only the second link's code.
    assert "SECOND" in again.last_page().text
    assert (approved(link), approved(second)) == ([], ["Ab12"])
    assert "already taken part" in again.client.get(Device(link, "ab12").url).text

    elsewhere = Device(make_link(make_study(2)), "Ab12").enter()
    assert elsewhere.member.user != again.member.user


@pytest.mark.parametrize("why", ["full", "past its date", "revoked"])
def test_a_link_stops_admitting_but_only_revoking_keeps_its_workers_from_coming_back(link, why):
    first = Device(link, "first").enter()
    if why == "revoked":
        set_revoked(link, True)
    else:
        change = {"places": 1} if why == "full" else {"closes": timezone.now()}
        CrowdLink.objects.update(**change)
    assert Device(link, "second").agree().status_code == 410
    # As if the link had changed while their request waited for the lock.
    with pytest.raises(workers.NotAdmitted):
        workers.admit(link, "second", link.current_consent(), {})
    assert len(first.label(1)) == 1
    assert Device(link, "first").agree().status_code == (410 if why == "revoked" else 302)


def test_nobody_is_admitted_to_a_study_that_has_no_work_left(study, link):
    label_all(join(study, "one"))
    label_all(join(study, "two"))
    assert Device(link, "late").agree().status_code == 410


def test_an_id_lets_its_holder_go_on_but_not_read_or_change_earlier_answers(study, link):
    own = Device(link, "5f3a").enter()
    answered = own.label(2, comment="my secret remark")
    api = f"/api/studies/{study.pk}/judgments/"
    assert "my secret remark" in own.client.get(own.pages + "mine/").text
    assert len(own.client.get(api).json()["results"]) == 2

    other = Device(link, "5f3a")
    question = other.client.get(other.url).text
    assert "has begun this study" in question and "<em>your</em> labels" in question
    assert own.send().status_code == 200
    other.enter()
    assert "my secret remark" not in other.client.get(other.pages + "mine/").text
    assert other.client.get(api).json()["results"] == []
    assert other.sync(past=True)["past"] == []
    assert other.client.get(f"{other.pages}?change={answered[0]['id']}").status_code == 302
    shown = {"item": answered[0]["id"], "fingerprint": answered[0]["fingerprint"]}
    for attempt in ({"label": "SUBJ"}, {"action": "undo"}, {"action": "skip"}):
        assert "no longer be changed" in other.sync(shown | attempt)["results"][0]["error"]
    assert list(own.member.judgments.values_list("label", flat=True)) == ["OBJ", "OBJ"]

    # Only one login lasts, or the other would watch the answers that follow.
    assert own.send().status_code == 302
    own.enter().label(1, comment="a later remark")
    assert other.client.get(other.pages + "mine/").status_code == 302
    assert len(other.enter().label()) == 1
    assert "DONE42" in other.last_page().text
    assert CrowdWorker.objects.get().login_count == 4


def test_a_request_that_was_under_way_when_they_logged_in_elsewhere_stores_nothing(link):
    member = Device(link, "5f3a").enter().member
    item = sync(member)["queue"][0]
    Device(link, "5f3a").enter()
    with pytest.raises(PermissionDenied):
        sync(member, {"item": item, "label": "OBJ"})


def test_opening_the_link_again_in_the_same_browser_hides_nothing(link):
    device = Device(link, "5f3a").enter()
    device.label(2)
    assert device.client.get(device.url).url == device.pages
    assert len(device.sync(past=True)["past"]) == 2


def test_an_answer_that_was_undone_can_be_given_on_another_device(link):
    first = Device(link, "5f3a").enter()
    first.sync({"item": first.label(1)[0]["id"], "action": "undo"})
    assert len(Device(link, "5f3a").enter().label()) == 4


@pytest.mark.parametrize(("quota", "every"), [(1, 2), (5, 5), (6, 2), (20, 10), (21, 7)])
def test_a_worker_gives_exactly_their_quota_with_its_share_of_checks(quota, every):
    study = make_study(60, labels=("OBJ",), check_every=every)
    set_aside(owner_of(study), Purpose.CHECK, 6)
    device = Device(make_link(study, quota=quota), "5f3a").enter()
    assert device.sync()["left"] == quota
    assert device.last_page().url == device.pages
    assert len(device.label()) == quota
    member = device.member
    assert member.judgments.filter(standing="check").count() == quota // every
    assert not member.assignments.exists() and not member.is_judging
    assert "DONE42" in device.last_page().text


def test_a_skip_is_no_part_of_the_quota_and_a_label_beyond_it_does_not_count(study, link):
    device = Device(link, "5f3a").enter()
    device.sync({"item": device.sync()["queue"][0], "action": "skip"})
    assert len(device.label()) == 4
    extra = study.items.filter(version=0).first()
    assert sync(device.member, {"item": extra.pk, "label": "OBJ"})["results"] == [{"surplus": True}]
    study.refresh_from_db()
    assert study.vote_count == 4


def test_a_worker_for_whom_the_items_run_out_gets_the_code_and_stays_finished():
    study = make_study(3, judges_per_item=1)
    holder = join(study, "holder")
    held = sync(holder)["queue"]
    device = Device(make_link(study, quota=10), "5f3a").enter()
    assert len(device.label()) == 3 - len(held)
    assert device.sync()["state"] == "waiting" and device.last_page().status_code == 302
    label_all(holder)
    assert device.sync()["state"] == "finished"
    assert "DONE42" in device.last_page().text


def test_a_worker_who_skips_everything_gets_no_code_until_they_go_back_and_label(link):
    device = Device(link, "5f3a").enter()
    skipped = skip_all(device)
    assert (len(skipped), device.sync()["state"]) == (12, "skipped")
    assert device.last_page().status_code == 302 and approved(link) == []
    states = [device.sync({"item": item, "label": "OBJ"})["state"] for item in skipped[:4]]
    assert states == ["skipped"] * 3 + ["finished"]
    assert "DONE42" in device.last_page().text and approved(link) == ["5f3a"]


def test_a_few_skips_do_not_cost_the_code_when_the_items_run_out():
    device = Device(make_link(make_study(3), quota=10), "5f3a").enter()
    device.label(2)
    skip_all(device)
    assert "DONE42" in device.last_page().text


def test_a_worker_who_has_finished_joins_a_later_batch_and_is_paid_for_each(client, study, link):
    device = Device(link, "5f3a")
    device.agree(question1="Basque")
    first = device.label()
    second = make_link(study, ["Age?"], name="Batch 2", quota=3, places=1, on_finishing="SECOND")
    again = Device(second, "5f3a")
    assert "I agree to take part" in again.client.get(again.url).text
    again.agree(question1="31")
    assert again.sync(past=True)["past"] == [] and again.sync()["left"] == 3
    assert (approved(link), approved(second)) == (["5f3a"], [])
    assert "DONE42" in device.client.get(device.url).text
    assert len({item["id"] for item in first + again.label()}) == 7
    assert "SECOND" in again.last_page().text
    assert (approved(link), approved(second)) == (["5f3a"], ["5f3a"])
    assert (link.places_taken(), second.places_taken()) == (1, 1)
    assert CrowdWorker.objects.get().answers == {"First language?": "Basque", "Age?": "31"}
    assert_adds_up(study)

    client.force_login(owner_of(study).user)
    pages = f"/studies/{study.pk}/crowd/"
    table = client.get(pages).text
    assert "4 earlier" in table
    assert table.count("approve.csv") == table.count("approve.csv?link=") == 2
    assert "Earlier, in Batch 1" in client.get(f"{pages}judges/{device.member.pk}/").text
    assert "1 agreed" in client.get(link.get_absolute_url()).text

    # The labels of earlier batches make up for no skips.
    third = Device(make_link(study, name="Batch 3"), "5f3a").enter()
    assert len(skip_all(third)) == 5 and third.sync()["state"] == "skipped"
    assert Device(make_link(study, name="Batch 4"), "5f3a").enter().sync()["state"] == "skipped"


@pytest.mark.parametrize("why", ["not wanted", "excluded", "nothing new"])
def test_a_later_batch_turns_an_earlier_worker_away(study, why):
    device = Device(make_link(study, quota=12 if why == "nothing new" else 4), "5f3a").enter()
    device.label()
    if why == "excluded":
        exclude(device.member)
    second = make_link(study, admits_again=why != "not wanted")
    refused = Device(second, "5f3a").agree()
    assert refused.status_code == 410 and "already taken part" in refused.text
    with pytest.raises(workers.NotAdmitted):
        workers.admit(second, "5f3a", second.current_consent(), {})
    Device(second, "another").enter()


def test_an_invited_judge_stops_at_the_studys_quota_and_goes_on_when_it_is_raised(client, study):
    judge = join(study, "judge")
    assert len(sync(judge)["queue"]) > 3
    client.force_login(owner_of(study).user)
    url = f"/api/studies/{study.pk}/"
    assert client.patch(url, {"quota": 3}, "application/json").json()["quota"] == 3
    assert sync(judge)["left"] == 3
    done = label_all(judge)
    assert (len(done), sync(judge)["state"]) == (3, "finished")
    assert label(judge, done[0], "SUBJ")["results"] == [{}]
    assert label(judge, study.items.filter(version=0)[0], "OBJ")["results"] == [{"surplus": True}]
    assert len(Device(make_link(study, quota=5), "5f3a").enter().label()) == 5
    client.patch(url, {"quota": None}, "application/json")
    assert len(label_all(judge)) == 8
    assert_adds_up(study)


def test_shared_items_do_not_wait_for_a_judge_who_has_met_the_quota(client):
    study = make_study(3, shared=3, quota=2)
    early, *others = (join(study, name) for name in "abc")
    passed_over = sync(early)["queue"][-1]
    for item in study.items.exclude(pk=passed_over):
        last = label(early, item, "OBJ") and item.pk
    for judge in others:
        label(judge, passed_over, "OBJ")
    assert study.items.with_gold().get().pk == passed_over
    assert last in sync(early, {"item": last, "action": "undo"})["queue"]
    assert not study.items.with_gold().exists()
    label(early, last, "OBJ")
    assert_adds_up(study)

    client.force_login(owner_of(study).user)
    form = {"form": "basics", "quota": 3, "name": "Pilot", "judges_per_item": 2}
    form |= {"gold_rule": "unanimous", "pass_mark": 80, "check_every": 20}
    assert "go from 1 to 0" in client.post(f"/studies/{study.pk}/settings/", form).text
    client.post(f"/studies/{study.pk}/settings/", form | {"confirmed": ""})
    assert label_all(early) == [passed_over]


def test_a_new_round_and_the_methods_allow_for_the_quota():
    study = make_study(4, shared=4, quota=3)
    label_all(join(study, "full"))
    join(study, "fresh")
    told = who_can_take_part(study, "all")
    assert told[0] == "Can label all 3 again: fresh." and "stops at 3 labels" in told[1]
    label_all(join(study, "second"))
    label_all(study.members.get(user__username="fresh"))
    study.refresh_from_db()
    methods = published(study).methods
    assert "offered the same 4 items, up to a quota." in methods and "at most 3 labels" in methods


def test_failing_practice_gives_the_other_code():
    study = make_study(12, labels=("OBJ",))
    set_aside(owner_of(study), Purpose.PRACTICE, 2)
    device = Device(make_link(study), "5f3a").enter()
    assert len(device.label(choose=lambda item: "SUBJ")) == 2
    page = Device(device.link, "5f3a").enter().last_page().text
    assert "FAILED7" in page and "DONE42" not in page


def test_a_study_whose_workers_gave_no_answer_is_deleted_with_their_ids(study, link):
    Device(link, "5f3a").enter()
    Device(make_link(study), "5f3a").enter()
    job = start_deletion(owner_of(study))
    run_queued()
    assert not Study.objects.exists(), Job.objects.get(pk=job.pk).error
    assert not CrowdWorker.objects.exists()


def test_archiving_ends_the_work_without_a_code(study, link):
    device = Device(link, "5f3a").enter()
    set_archived(owner_of(study), True)
    assert device.sync()["state"] == "closed"
    assert "DONE42" not in device.last_page().text


def test_an_address_is_opened_with_the_id_quoted_and_its_code_shown(study):
    address = 'https://example.org/done?cc=C1ABC&who={id}&x="><b>'
    device = Device(make_link(study, quota=1, on_finishing=address), "o'neil@x").enter()
    device.label()
    page = device.last_page().text
    assert "url=https://example.org/done?cc=C1ABC&amp;who=o%27neil%40x&amp;x=%22%3E%3Cb%3E" in page
    assert ">C1ABC<" in page


def test_shared_items_wait_for_a_worker_who_left_only_until_the_researcher_says(client):
    study = make_study(4, shared=2)
    link = make_link(study, quota=2)
    gone, *others = (Device(link, name).enter() for name in "abc")
    for device in others:
        device.label()
    Member.objects.update(joined=timezone.now() - timedelta(hours=1))
    client.force_login(owner_of(study).user)
    url = f"/studies/{study.pk}/crowd/"
    assert "1 worker left without finishing" in client.get(url).text
    assert "go from 0 to 2" in client.post(url + "stop-waiting/").text
    client.post(url + "stop-waiting/", {"confirmed": ""})
    assert study.items.with_gold().count() == 2
    assert len(gone.label()) == 2


def test_a_workers_account_is_never_given_more_and_anonymising_forgets_them(study, link):
    device = Device(link, "5f3a")
    device.agree(question1="Basque")
    member = device.member
    for attempt in (
        lambda: change_role(owner_of(study), member, Role.RESEARCHER),
        lambda: people.make_admin(member.user),
        lambda: links.reset_path(member.user),
    ):
        with pytest.raises(InputError, match="can only judge"):
            attempt()
    people.anonymise(member.user)
    assert list(CrowdWorker.objects.values_list("platform_id", "answers")) == [("", {})]
    assert workers.find_worker(study.pk, "5f3a") is None


def test_a_researcher_makes_changes_and_revokes_a_link(client, study):
    client.force_login(owner_of(study).user)
    page = client.post(f"/studies/{study.pk}/crowd/links/new/", FORM, follow=True).text
    link = CrowdLink.objects.get()
    assert path_of(link) + "?PROLIFIC_PID={{%PROLIFIC_PID%}}" in page
    assert path_of(link).split("/")[-2] not in repr(vars(link))
    client.post(link.get_absolute_url(), FORM | {"places": 7})
    assert link.current_consent().version == 1
    client.post(link.get_absolute_url(), FORM | {"places": 7, "questions": "Age?"})
    assert [each.questions for each in link.consents.order_by("version")] == [
        ["First language?", "Age?"],
        ["Age?"],
    ]
    client.post(link.get_absolute_url() + "revoke/")
    assert list(CrowdLink.objects.values_list("places", "is_revoked")) == [(7, True)]


def test_a_link_with_a_doubtful_setting_is_refused(client, study):
    client.force_login(owner_of(study).user)
    for name, typed in [
        ("on_finishing", "javascript:alert(1)"),
        ("on_finishing", "app.prolific.com/submissions/complete?cc=C1"),
        ("on_finishing", "//example.org/"),
        ("on_finishing", "https://app.prolific.com@example.org/"),
        ("on_finishing", "https://{id}.example.org/"),
        ("on_finishing", "https://example.org/\nRefresh: 0"),
        ("on_finishing", "https://[example.org/"),
        ("on_failing", "C1ABC"),
        ("id_parameter", "?PROLIFIC_PID={{%PROLIFIC_PID%}}"),
        ("closes", "2001-01-01T00:00"),
        ("quota", 0),
        ("consent", " "),
    ]:
        response = client.post(f"/studies/{study.pk}/crowd/links/new/", FORM | {name: typed})
        assert list(response.context["form"].errors) == [name], typed


def test_the_api_makes_changes_and_revokes_a_link(client, study):
    client.force_login(owner_of(study).user)
    url = f"/api/studies/{study.pk}/crowd-links/"
    sent = FORM | {"questions": ["Age?"]}
    refused = client.post(url, sent | {"on_failing": "ftp://x.org"}, "application/json")
    assert list(refused.json()["fields"]) == ["on_failing"]
    made = client.post(url, sent, "application/json").json()
    assert made["address"].endswith(path_of(CrowdLink.objects.get()))
    changed = client.patch(f"{url}{made['id']}/", {"is_revoked": True}, "application/json").json()
    assert changed == made | {"is_revoked": True, "state": "revoked"}
    assert client.get(url).json()["results"] == [changed]


# A request leaves its language on, which later tests would inherit.
@translation.override("en")
def test_a_workers_pages_are_in_spanish(link):
    device = Device(link, "5f3a")
    device.client.defaults["HTTP_ACCEPT_LANGUAGE"] = "es"
    assert "Acepto participar" in device.client.get(device.url).text
    device.enter().label()
    assert "Tu código es" in device.last_page().text
