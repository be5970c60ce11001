"""Install a language's parser as a job, and start the imports that were waiting for it."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.urls import reverse

from annotate.corpora.importing import CONFIRMED_FIELDS, is_raw, settle_language, start_import
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt
from annotate.models import Corpus, Job
from nomint.corpus.language import language_name
from nomint.corpus.model import check_language
from nomint.corpus.parser import has_parser, install_parser, parser_name
from nomint.errors import InputError
from nomint.files.opening import reading_as


def import_or_wait(corpus: Corpus, user: User) -> Job | Corpus:
    """Confirms a preview, and returns what to watch. The site's admin installs what is missing."""
    settle_language(corpus)
    if has_parser(corpus.language) or not is_raw(corpus):
        return start_import(corpus)
    corpus.awaits_parser = True
    corpus.save(update_fields=[*CONFIRMED_FIELDS, "awaits_parser"])
    if user.is_superuser:
        return start_installation(corpus.language, user, corpus.get_absolute_url())
    return corpus


def start_installation(language: str, user: User, back: str) -> Job:
    """`back` is the page to show afterwards."""
    check_language(language)
    title = f"Install the parser for {language_name(language)}"
    arguments = {"language": language, "back": back or reverse("corpora")}
    return enqueue("install_parser", title, arguments, user=user, unique_key=f"parser-{language}")


def install(attempt: Attempt, language: str, back: str) -> str:
    attempt.progress(0, f"Downloading {parser_name(language)}")
    install_parser(language)
    waiting = Corpus.objects.filter(state=Corpus.State.PREVIEW, awaits_parser=True)
    for corpus in waiting.filter(language=language).order_by("pk"):
        # Its owner may have imported or discarded it meanwhile.
        with suppress(InputError), reading_as(corpus.encoding), attempt.commit():
            start_import(corpus)
    return back
