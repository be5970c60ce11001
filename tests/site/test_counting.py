import gzip
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from annotate.jobs import queue
from annotate.jobs.running import Attempt, run_queued
from annotate.models import Job, Role
from annotate.storage import local_path
from models_app.counts import counting
from models_app.counts.pace import pace_of
from models_app.counts.starting import count_corpus, count_upload, delete_table
from models_app.models import StoredCountTable
from models_app.runs.starting import start_run
from nomint.compounds.counts import count_tuples, read_counts, without_words_seen_once
from nomint.corpus.formats import read_corpus
from nomint.errors import InputError
from nomint.tasks import TASKS
from tests.live import wait_for_job, wait_until
from tests.site.cast import join, make_corpus, make_study, user_named
from tests.site.trained import finish, sample_study, train

pytestmark = pytest.mark.django_db

SAMPLE = TASKS["compounds"].sample
TABLE = "Verb;Relation;Noun;Count\r\nobserve;obj;satellite;7\r\nobserve;SUBJ;judge;1\r\n"


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr(counting, "SHARD_BYTES", 15_000)
    monkeypatch.setattr(counting, "SHARD_SENTENCES", 40)


def upload(data, name="corpus.conllu", language="en"):
    return count_upload(SimpleUploadedFile(name, data), language, user_named("owner"))


def in_one_pass(copies=1):
    return without_words_seen_once(count_tuples(list(read_corpus(SAMPLE)) * copies))


def run_jobs(count):
    for _ in range(count):
        Attempt.claim(Job.objects.filter(state="queued").earliest("pk").pk).run()


@pytest.mark.parametrize("source", ["upload", "imported"])
def test_a_sharded_count_equals_one_pass_and_leaves_only_its_table(source):
    if source == "upload":
        table = upload(gzip.compress(SAMPLE.read_bytes()), "corpus.conllu.gz")
    else:
        table = count_corpus(make_corpus(SAMPLE.read_bytes(), SAMPLE.name), user_named("owner"))
    table = finish(table)
    assert table.job.parts.count() > 2
    assert set(table.job.parts.values_list("queue", flat=True)) == {"bulk"}
    assert read_counts(local_path(table.file)) == in_one_pass()
    assert table.word_count == sum(len(sentence.tokens) for sentence in read_corpus(SAMPLE))
    files = [path for path in local_path(table.home.path).rglob("*") if path.is_file()]
    assert files == [local_path(table.file)]


def test_a_cancelled_count_goes_on_from_its_finished_shards():
    table = upload(SAMPLE.read_bytes())
    run_jobs(3)
    shards = table.shards.count()
    queue.cancel(table.job)
    run_queued()
    assert table.shards.exclude(result="").count() == 2
    queue.retry(table.job)
    table = finish(table)
    assert table.job.parts.count() == shards - 2
    assert read_counts(local_path(table.file)) == in_one_pass()


def test_a_shard_that_is_delivered_twice_counts_once():
    table = upload(SAMPLE.read_bytes())
    run_jobs(2)
    table.job.parts.filter(state="done").update(state="queued")
    assert read_counts(local_path(finish(table).file)) == in_one_pass()


@pytest.mark.django_db(transaction=True)
@pytest.mark.slow
def test_a_killed_worker_changes_no_count(stopped_site, monkeypatch):
    monkeypatch.setattr(counting, "SHARD_BYTES", 200_000)
    table = upload(b"\n".join([SAMPLE.read_bytes()] * 40))
    run_jobs(1)
    stopped_site.environment["NOMINT_LEASE_SECONDS"] = "5"
    worker = stopped_site.start_worker("--queue", "bulk")
    wait_until(table.shards.exclude(result="").exists, "the first shard")
    stopped_site.kill(worker)
    assert table.shards.filter(result="").exists()
    stopped_site.start_worker("--queue", "bulk")
    assert wait_for_job(table.job).state == "done"
    table.refresh_from_db()
    assert read_counts(local_path(table.file)) == in_one_pass(copies=40)


def test_the_pace_counts_shared_time_once_and_a_pause_not_at_all(client):
    make_study()
    table, now = upload(b"x"), timezone.now()
    for start, end in ((0, 10), (5, 15), (1000, 1005)):
        times = {
            "started": now + timedelta(seconds=start),
            "finished": now + timedelta(seconds=end),
        }
        table.shards.create(size=10, word_count=1000, result="done", **times)
    table.shards.create(size=300)
    assert (pace_of(table).words_per_second, pace_of(table).seconds_left) == (150, 200)
    client.force_login(user_named("owner"))
    assert "<b>3 min</b>" in client.get(table.get_absolute_url()).text


def test_the_language_of_an_upload_is_told_and_a_wrong_choice_is_refused(client):
    sample_study()
    client.force_login(user_named("owner"))

    def send(data, language=""):
        sent = {"file": SimpleUploadedFile("corpus", data), "language": language}
        return client.post(reverse("count_tables"), sent).text

    ancora, spanish = b"<article><sentence/></article>", TASKS["denotation"].sample.read_bytes()
    assert "AnCora XML is in Spanish, but English was chosen" in send(ancora, "en")
    assert "seems to be in Spanish, but English was chosen" in send(spanish, "en")
    assert "seems to be in French" in send("La construction du pont a duré deux ans.".encode())
    send(ancora), send(spanish), send(SAMPLE.read_bytes())
    languages = StoredCountTable.objects.order_by("pk").values_list("language", flat=True)
    assert list(languages) == ["es", "es", "en"]


def test_an_uploaded_table_is_kept_whole_and_a_run_trains_with_it(client):
    study = sample_study()
    client.force_login(user_named("owner"))
    client.post(reverse("count_tables"), {"file": SimpleUploadedFile("mine.csv", TABLE.encode())})
    table = finish(StoredCountTable.objects.get())
    download = client.get(reverse("count_table_download", args=[table.pk]))
    assert gzip.decompress(b"".join(download.streaming_content)).decode().splitlines()[1:] == [
        "observe\tOBJ\tsatellite\t7",
        "observe\tSUBJ\tjudge\t1",
    ]
    assert table.checksum in client.get(table.get_absolute_url()).text

    run = train(study, count_table=table)
    assert run.record["files"] == [["Count table", "counts.tsv.gz", table.checksum]]
    # With no evidence the paper's rule is OBJ, which the bundled table would overrule.
    assert run.score("backoff").precision["SUBJ"] is None
    with pytest.raises(InputError, match="cannot be deleted"):
        delete_table(table)


@pytest.mark.parametrize(
    ("name", "data", "error"),
    [
        ("t.csv", TABLE.replace(";7", ";many").encode(), "t.csv, line 2: “many” is not a count"),
        ("t.csv", b"verb,relation,noun,count\n", "t.csv: it gives no subject or object"),
        ("c.conllu", SAMPLE.read_bytes() + b"1\tbroken\n", "c.conllu, line {last}:"),
    ],
    ids=["bad count", "no rows", "bad last shard"],
)
def test_a_bad_file_fails_with_its_name_and_line(name, data, error):
    table = upload(data, name)
    run_queued()
    table.refresh_from_db()
    assert table.job.error.startswith(error.format(last=data.count(b"\n")))
    assert not table.file


def test_a_table_serves_only_its_maker_and_its_language(client):
    study = make_study()
    table = finish(upload(TABLE.encode(), "t.csv", language="es"))
    with pytest.raises(InputError, match="another language"):
        start_run(study, user_named("owner"), count_table=table)
    for name, role, status in (("researcher", Role.RESEARCHER, 404), ("judge1", Role.JUDGE, 403)):
        client.force_login(join(study, name, role).user)
        for page in ("count_table", "count_table_download"):
            assert client.get(reverse(page, args=[table.pk])).status_code == status
        assert client.post(reverse("count_table_delete", args=[table.pk])).status_code == status


def test_deleting_a_running_count_stops_it_and_removes_its_files(
    django_capture_on_commit_callbacks,
):
    table = upload(SAMPLE.read_bytes())
    run_jobs(2)
    with django_capture_on_commit_callbacks(execute=True):
        delete_table(table)
    assert not Job.objects.active().exists()
    assert not default_storage.exists(table.home.path)
