"""Find a scheme's candidates in a corpus, the first time that they are needed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from annotate.bulk import batches, in_pages, insert_rows
from annotate.jobs.running import Attempt
from annotate.metadata.storing import packed
from annotate.models import CandidateSet, Corpus, CorpusSentence, Occurrence, Study
from annotate.models.corpora import identity_of
from annotate.storage import local_path
from nomint.corpus.language import language_name
from nomint.corpus.model import Sentence
from nomint.errors import InputError
from nomint.examples import Candidate, Example
from nomint.files.opening import reading_as
from nomint.item_table import read_items
from nomint.notes import without_notes
from nomint.sources import read_candidates
from nomint.task import Task

SENTENCE_BATCH = 500
# Each commit writes pages all over the index of identities, so there are few of them.
CANDIDATE_BATCH = 5000


def misfit(corpus: Corpus, task: Task) -> str:
    """Why the scheme cannot be used on the corpus. Empty if it can."""
    if corpus.language != task.language:
        return (
            f"“{corpus}” is in {language_name(corpus.language)}, and “{task.title}” is a scheme "
            f"for {language_name(task.language)}."
        )
    if corpus.is_table and corpus.task and corpus.task.has_dependent != task.has_dependent:
        kinds = ("single words", "pairs of words")
        return (
            f"“{corpus}” is a table of {kinds[not task.has_dependent]}, and “{task.title}” is a "
            f"scheme for {kinds[task.has_dependent]}."
        )
    return ""


def check_usable(corpus: Corpus, task: Task) -> None:
    if corpus.state != Corpus.State.READY:
        raise InputError(f"“{corpus}” has not finished importing.")
    if cause := misfit(corpus, task):
        raise InputError(cause)


def candidates_for(attempt: Attempt, study: Study, corpus: Corpus) -> CandidateSet:
    """The study's candidates in the corpus, found now if need be."""
    found = study.candidates_in(corpus)
    with reading_as(corpus.encoding):
        return found if found.is_complete else find_candidates(attempt, corpus, found.task_name)


def find_candidates(
    attempt: Attempt, corpus: Corpus, task_name: str, start: float = 0
) -> CandidateSet:
    """`start` is the progress made so far."""
    found = candidate_set(attempt, corpus, task_name)
    task = found.task
    candidates = worth_judging(corpus, task, _candidates(attempt, corpus, task, start))
    if found.pair_count:
        candidates = _beyond_pairs(found, candidates)
    return store_candidates(attempt, found, _numbered_rows(candidates, task, found.pair_count + 1))


def candidate_set(attempt: Attempt, corpus: Corpus, task_name: str) -> CandidateSet:
    with attempt.commit():
        return CandidateSet.objects.get_or_create(corpus=corpus, task_name=task_name)[0]


def store_candidates(
    attempt: Attempt, found: CandidateSet, all_rows: Iterable[dict[str, Any]]
) -> CandidateSet:
    """Goes on from where any other attempt has come to."""
    done = found.pair_count
    for rows in batches(all_rows, CANDIDATE_BATCH):
        with attempt.commit():
            found = CandidateSet.objects.select_for_update().get(pk=found.pk)
            if new := [] if found.is_complete else rows[found.count - done :]:
                insert_rows(Occurrence, new, corpus_id=found.corpus_id, task_name=found.task_name)
                labels = Counter(found.label_counts) + Counter(row["label"] for row in new)
                found.label_counts = {n: labels[n] for n in found.task.label_names if labels[n]}
                found.count += len(new)
                found.save()
        done += len(rows)
    with attempt.commit():
        CandidateSet.objects.filter(pk=found.pk).update(is_complete=True)
    found.refresh_from_db()
    return found


def _numbered_rows(
    candidates: Iterable[Candidate], task: Task, first: int
) -> Iterator[dict[str, Any]]:
    for number, candidate in enumerate(candidates, first):
        candidate.example.id = candidate.example.id or str(number)
        yield occurrence_row(candidate, task)


def _candidates(attempt: Attempt, corpus: Corpus, task: Task, start: float) -> Iterator[Candidate]:
    if not corpus.is_table:
        return in_sentences(corpus, task, _sentences(attempt, corpus, start))
    path, resources = local_path(corpus.file), corpus.resources()
    report = partial(attempt.progress, message="Reading items")
    if _labels_hold(corpus, task):
        return read_candidates(path, task, resources, report)
    assert corpus.task
    rows = read_items(path, corpus.task, report)
    return (
        Candidate(task.complete(row.example, resources), side=row.side, metadata=row.metadata)
        for row in rows
    )


def in_sentences(corpus: Corpus, task: Task, sentences: Iterable[Sentence]) -> Iterator[Candidate]:
    if _labels_hold(corpus, task):
        return task.find_candidates(sentences, corpus.resources())
    found = task.find_candidates(map(without_notes, sentences), corpus.resources())
    return (replace(each, label="", detail="", source="") for each in found)


def _labels_hold(corpus: Corpus, task: Task) -> bool:
    """A corpus's own labels answer the question that it was imported for, and no other."""
    first = corpus.task or task
    return (set(first.label_names), first.has_dependent) == (
        set(task.label_names),
        task.has_dependent,
    )


def _sentences(attempt: Attempt, corpus: Corpus, start: float) -> Iterator[Sentence]:
    for page in in_pages(corpus.sentences.all(), SENTENCE_BATCH):
        share = page[0].position / corpus.sentence_count
        attempt.progress(start + share * (1 - start), "Finding candidates")
        yield from map(CorpusSentence.load, page)


def _beyond_pairs(found: CandidateSet, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    pairs = found.occurrences.order_by("pk")[: found.pair_count]
    known = set(pairs.values_list("sentence", "start", "end"))
    for each in candidates:
        example = each.example
        place = getattr(example.sentence, "row_id", None), example.start, example.end
        if not each.is_two_nouns and place not in known:
            yield each


def worth_judging(
    corpus: Corpus, task: Task, candidates: Iterable[Candidate]
) -> Iterator[Candidate]:
    """Leave out what a fixed list settles, unless a person put it in a table or labelled it."""
    for candidate in candidates:
        if corpus.is_table or candidate.label or task.is_scored(candidate.example):
            yield candidate


def identity(example: Example) -> int:
    text = example.sentence_text
    return identity_of(text, example.spans, example.modifier, example.head)


def occurrence_row(candidate: Candidate, task: Task) -> dict[str, Any]:
    example = candidate.example
    text = example.sentence_text
    return {
        "sentence_id": getattr(example.sentence, "row_id", None),
        "key": example.id,
        "identity": identity(example),
        "document": example.document,
        "group": task.group(example),
        "modifier": example.modifier,
        "head": example.head,
        "verb": example.verb,
        "previous": example.previous,
        "text": text,
        "next": example.next,
        "start": example.start,
        "end": example.end,
        "modifier_start": example.modifier_start,
        "modifier_end": example.modifier_end,
        "is_two_nouns": candidate.is_two_nouns,
        "label": candidate.label,
        "detail": candidate.detail,
        "source": candidate.source,
        "side": candidate.side,
        "metadata": packed(candidate.metadata),
    }
