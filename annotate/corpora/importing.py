"""Store a corpus and find its candidates, as a job. It shows only once it is whole."""

from pathlib import Path

from django.db import transaction

from annotate.bulk import Commit, batches, delete_in_batches, insert_rows
from annotate.corpora.candidates import (
    SENTENCE_BATCH,
    candidate_set,
    find_candidates,
    store_candidates,
)
from annotate.corpora.parsing import (
    delete_parts,
    found_by_parts,
    parsed_by_parts,
    spawn_finding,
    spawn_parsing,
)
from annotate.jobs.queue import enqueue
from annotate.jobs.running import Attempt, Step
from annotate.metadata.storing import store_fields, storing_documents
from annotate.models import Corpus, CorpusSentence, Document, Job, Occurrence
from annotate.storage import local_path
from nomint.corpus.formats import detect_format, read_corpus
from nomint.corpus.language import language_of, likely_language
from nomint.corpus.parser import Parse, parse, parser_version
from nomint.errors import InputError
from nomint.files.opening import reading_as
from nomint.sources import first_rows

# The share of the progress bar that reading takes. Finding the candidates takes the rest.
READING_SHARE = 0.8
CONFIRMED_FIELDS = ("name", "language", "task_name", "encoding", "credit", "licence")


def start_import(corpus: Corpus) -> Job:
    """Confirm a previewed corpus, with the name, language, scheme and credit now set on it."""
    settle_language(corpus)
    if corpus.is_table and not corpus.task:
        raise InputError("A table needs a scheme. Choose one, or make one from its labels.")
    return _queue_import(corpus)


def settle_language(corpus: Corpus) -> None:
    """A guessed language gives way to the scheme's, unless the text is plainly not in that."""
    if corpus.task and corpus.task.language != corpus.language:
        path = local_path(corpus.file)
        if corpus.is_table:
            language_of(table_text(path), corpus.task.language, path.name)
        else:
            likely_language(path, corpus.task.language)
        corpus.language = corpus.task.language


def is_raw(corpus: Corpus) -> bool:
    return not corpus.is_table and detect_format(local_path(corpus.file)).kind == "raw"


def table_text(path: Path) -> str:
    return " ".join(row.get("sentence", "") for row in first_rows(path))


@transaction.atomic
def _queue_import(corpus: Corpus) -> Job:
    details = {name: getattr(corpus, name) for name in CONFIRMED_FIELDS}
    waiting = Corpus.objects.filter(pk=corpus.pk, state=Corpus.State.PREVIEW)
    if not waiting.update(state=Corpus.State.IMPORTING, awaits_parser=False, **details):
        raise InputError(f"“{corpus}” is already imported, or on its way.")
    return enqueue("import", f"Import “{corpus}”", {"corpus_id": corpus.pk}, user=corpus.owner)


def import_corpus(
    attempt: Attempt, corpus_id: int, is_parsed: bool = False, is_searched: bool = False
) -> str:
    """The two flags say what the job's parts have done. Only a large raw corpus has any."""
    corpus = Corpus.objects.exclude(state=Corpus.State.DELETING).filter(pk=corpus_id).first()
    if corpus is None:
        raise InputError("Nothing was kept of the failed import. Upload the file again.")
    if corpus.state != Corpus.State.READY:
        if is_searched:
            found = candidate_set(attempt, corpus, corpus.task_name)
            store_candidates(attempt, found, found_by_parts(attempt))
        elif not _read(attempt, corpus, is_parsed):
            return corpus.get_absolute_url()
        store_fields(attempt, corpus)
        with attempt.commit():
            corpus.lacks_metadata = False
            corpus.state = Corpus.State.READY
            corpus.save()
    delete_parts(corpus_id)
    return corpus.get_absolute_url()


def _read(attempt: Attempt, corpus: Corpus, is_parsed: bool) -> bool:
    """Stores its sentences and candidates. False if parts have to do some of that first."""

    def go_on(flag: str) -> Step:
        return "import", {"corpus_id": corpus.pk, flag: True}

    _delete_rows(corpus, attempt.commit)
    with reading_as(corpus.encoding):
        if not is_parsed and is_raw(corpus) and spawn_parsing(attempt, corpus, go_on("is_parsed")):
            return False
        if not corpus.is_table:
            _store_sentences(attempt, corpus, parsed_by_parts(attempt) if is_parsed else parse)
        if corpus.task_name and is_parsed:
            spawn_finding(attempt, corpus, go_on("is_searched"))
            return False
        if corpus.task_name:
            find_candidates(attempt, corpus, corpus.task_name, READING_SHARE)
    return True


def _store_sentences(attempt: Attempt, corpus: Corpus, parse: Parse) -> None:
    def report(share: float) -> None:
        attempt.progress(share * READING_SHARE, f"{corpus.sentence_count:,} sentences read")

    document = None
    corpus.document_count = corpus.sentence_count = corpus.word_count = 0
    sentences = read_corpus(local_path(corpus.file), corpus.language, report, parse)
    for batch in batches(storing_documents(attempt, corpus, sentences), SENTENCE_BATCH):
        rows = []
        for sentence in batch:
            rows.append(
                {
                    "position": corpus.sentence_count,
                    "document": sentence.document,
                    "key": sentence.id,
                    "text": sentence.text,
                    "analysis": CorpusSentence.pack(sentence),
                }
            )
            corpus.sentence_count += 1
            corpus.word_count += len(sentence.tokens)
            corpus.document_count += sentence.document != document
            document = sentence.document
        with attempt.commit():
            insert_rows(CorpusSentence, rows, corpus_id=corpus.pk)
    if is_raw(corpus):
        corpus.parser = parser_version(corpus.language)
    with attempt.commit():
        corpus.save(update_fields=["document_count", "sentence_count", "word_count", "parser"])


@transaction.atomic
def start_deletion(corpus: Corpus) -> None:
    if corpus.state == Corpus.State.IMPORTING:
        raise InputError("Cancel its import on the Jobs page first.")
    if corpus.draws.exists() or corpus.occurrences.filter(items__isnull=False).exists():
        raise InputError(f"A study uses “{corpus}”, so it cannot be deleted.")
    Corpus.objects.filter(pk=corpus.pk).update(state=Corpus.State.DELETING)
    enqueue("delete_corpus", f"Delete “{corpus}”", {"corpus_id": corpus.pk}, user=corpus.owner)


def delete_corpus(attempt: Attempt, corpus_id: int) -> None:
    discard(corpus_id)


def discard(corpus_id: int) -> None:
    """Remove every trace of a corpus that failed to import or is being deleted."""
    if corpus := Corpus.objects.exclude(state=Corpus.State.READY).filter(pk=corpus_id).first():
        _delete_rows(corpus, transaction.atomic)
        delete_parts(corpus_id)
        corpus.delete_files()
        corpus.delete()


def _delete_rows(corpus: Corpus, commit: Commit) -> None:
    for model in (Occurrence, CorpusSentence, Document):
        delete_in_batches(model.objects.filter(corpus=corpus), commit, SENTENCE_BATCH)
    with commit():
        corpus.candidate_sets.all().delete()
