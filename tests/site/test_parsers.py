"""Installing a parser, with the real spaCy and pip, from a stand-in for spaCy's release host."""

import json
import os
import pty
import subprocess
import sys
import threading
import zipfile
from datetime import timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from annotate.jobs.running import run_queued
from annotate.models import Corpus, Job, Occurrence
from nomint.corpus.parser import PARSER_MODELS, has_parser
from tests.outside import parser_model
from tests.site.cast import make_study, owner_of

MODEL = "oc_core_news_sm"
TEXT = b"The waste collection was late again."


@pytest.fixture
def host(tmp_path, monkeypatch):
    """The folder that is served. Its one model is the English parser under another name."""
    parser_model("en")
    served, installed, hooks = (tmp_path / name for name in ("served", "installed", "hooks"))
    (served / f"{MODEL}-1.0").mkdir(parents=True)
    spacy = ".".join(version("spacy").split(".")[:2])
    (served / "compatibility.json").write_text(json.dumps({"spacy": {spacy: {MODEL: ["1.0"]}}}))
    with zipfile.ZipFile(served / f"{MODEL}-1.0/{MODEL}-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{MODEL}.py", f"from {PARSER_MODELS['en']} import load")
        info = f"{MODEL}-1.0.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {MODEL}\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")

    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        hooks.mkdir()
        (hooks / "sitecustomize.py").write_text(
            "import sys\n"
            "if 'spacy' in sys.orig_argv:\n"
            "    from spacy import about\n"
            f"    about.__download_url__ = '{url}/'\n"
            f"    about.__compatibility__ = '{url}/compatibility.json'\n"
        )
        # As in the Docker image, it goes to a folder of its own, which does not exist yet.
        monkeypatch.setenv("PIP_TARGET", str(installed))
        monkeypatch.setenv("PYTHONPATH", f"{hooks}{os.pathsep}{installed}", prepend=os.pathsep)
        monkeypatch.syspath_prepend(installed)
        for name in ("PIP_NO_INDEX", "PIP_DISABLE_PIP_VERSION_CHECK", "PIP_NO_CACHE_DIR"):
            monkeypatch.setenv(name, "1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield served
        server.shutdown()
    sys.modules.pop(MODEL, None)


@pytest.fixture
def admin(db, host, client, monkeypatch):
    monkeypatch.setitem(PARSER_MODELS, "en", MODEL)
    client.force_login(User.objects.create_superuser("admin"))
    return client


def upload(client):
    files = {"files": SimpleUploadedFile("news.txt", TEXT)}
    return client.post("/corpora/new/", files, follow=True)


def test_one_button_installs_and_imports_and_a_failure_loses_nothing(admin, host):
    assert ">Install the parser and import</button>" in upload(admin).text
    corpus = Corpus.objects.get()
    (host / "compatibility.json").rename(host / "away")
    watched = admin.post(corpus.get_absolute_url(), {"name": "News", "licence": "MIT"}).url
    run_queued()
    assert f"{MODEL} could not be installed" in admin.get(watched).text

    (host / "away").rename(host / "compatibility.json")
    admin.post(f"{watched}retry/")
    run_queued()
    page = admin.get(watched, follow=True).text
    assert "<h1>News</h1>" in page
    assert "<dd>MIT</dd>" in page
    assert Occurrence.objects.get().marked == "waste collection"


def test_a_researchers_import_waits_until_the_admin_installs_the_parser(admin):
    researcher = Client()
    researcher.force_login(user := owner_of(make_study()).user)
    upload(researcher)
    corpus = Corpus.objects.latest("pk")
    page = researcher.post(corpus.get_absolute_url(), {"name": "News"}, follow=True).text
    assert "Your import will then start by itself" in page
    assert not Job.objects.active().exists()
    Corpus.objects.update(created=timezone.now() - timedelta(days=3))
    upload(admin)

    button = "Install the parser for English"
    for url in ("/corpora/", "/interpret/", "/counts/"):
        assert button in admin.get(url).text
        assert "no parser for English" in researcher.get(url).text
        assert button not in researcher.get(url).text
    asked = {"language": "en", "next": "//elsewhere.example/"}
    watched = admin.post("/parsers/install/", asked).url
    run_queued()
    assert admin.get(watched).url == "/corpora/"
    assert button not in admin.get("/corpora/").text
    corpus.refresh_from_db()
    assert (corpus.name, corpus.state, corpus.owner) == ("News", "ready", user)
    assert Corpus.objects.latest("pk").state == "preview"


def test_imports_through_the_api_wait_for_the_parser_too(admin):
    researcher = Client()
    researcher.force_login(owner_of(make_study()).user)
    waiting, installing = (
        each.post("/api/corpora/", {"files": SimpleUploadedFile("news.txt", TEXT)}).json()
        for each in (researcher, admin)
    )
    assert waiting["job"] is None and "Install the parser" in installing["job"]["title"]
    assert waiting["corpus"]["awaits_parser"] and installing["corpus"]["awaits_parser"]
    run_queued()
    for reply in (waiting, installing):
        corpus = admin.get(f"/api/corpora/{reply['corpus']['id']}/").json()
        assert (corpus["state"], corpus["awaits_parser"]) == ("ready", False)


def test_only_a_language_code_reaches_the_installer(admin):
    page = admin.post("/parsers/install/", {"language": "--help"}, follow=True).text
    assert "not a language code" in page
    assert not Job.objects.exists()


def convert(folder, typed=None):
    """Runs the command on a terminal if something is typed. Returns its status and its output."""
    (folder / "a.txt").write_bytes(TEXT)
    impatient = (
        "from nomint_site.management import base; base.SECONDS_TO_ANSWER = 0.1; "
        "import runpy; runpy.run_module('nomint_site', run_name='__main__')"
    )
    command = [sys.executable, "-c", impatient, "convert", folder / "a.txt", "--language", "oc"]
    command += ["-o", folder / "a.conllu"]
    if typed is None:
        done = subprocess.run(command, input="y\n", capture_output=True, text=True, check=False)
        return done.returncode, done.stderr
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "r+b", 0) as ours, os.fdopen(terminal, "r+b", 0) as theirs:
        ours.write(typed)
        status = subprocess.call(command, stdin=theirs, stdout=theirs, stderr=theirs, timeout=300)
        return status, ours.read(4096).decode()


def test_a_command_on_a_terminal_offers_the_parser_and_goes_on(host, tmp_path):
    status, said = convert(tmp_path, b"y\n")
    assert status == 0, said
    assert "Download and install it?" in said
    assert "\tcollection\tNOUN" in (tmp_path / "a.conllu").read_text()


@pytest.mark.parametrize("typed", [None, b"", b"n\n"], ids=["script", "silence", "no"])
def test_without_a_yes_on_a_terminal_nothing_is_installed(host, tmp_path, typed):
    status, said = convert(tmp_path, typed)
    assert status == 1
    assert "install_parser oc" in said
    assert ("Download and install it?" in said) == (typed is not None)
    assert not has_parser("oc")
