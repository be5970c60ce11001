"""A paper's methods paragraph, in plain text. It says only what the study's record shows."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from typing import Any

from django.db.models import Count, QuerySet

from annotate.measuring.judges import judge_counts
from annotate.measuring.rounds import headline_round
from annotate.metadata.sampling import in_words, sampling_note
from annotate.models import (
    Corpus,
    Decision,
    Draw,
    GoldBasis,
    Judgment,
    Level,
    Member,
    Round,
    Standing,
    Status,
    Study,
)
from annotate.studies.drawing import by_rule_of
from annotate.studies.sides import corpora_in_stretches
from annotate.wording import plural
from nomint.corpus import detection
from nomint.schemes.pattern import Pattern
from nomint.task import MODEL_LABELLED

Measured = Mapping[Round, dict[str, Any]]
"""Each round that has votes, with what `annotate.measuring.summary.measure` gives for it."""

MOST_LISTED = 12
RAW = (detection.TEXT.title, detection.DOCUMENTS.title)
PARSED = (detection.CONLLU.title, detection.ANCORA.title)
GOLD_BASES: dict[str, str] = {
    GoldBasis.UNANIMOUS: "on which all of the item’s judges agreed",
    GoldBasis.MAJORITY: "by a majority of the item’s judges",
    GoldBasis.ADJUDICATED: "decided by adjudication",
    GoldBasis.IMPORTED: "that came with the corpus",
}
WITHOUT_GOLD: dict[str, str] = {
    Status.OPEN: "that lacked labels",
    Status.DISPUTED: "on which the judges disagreed and no decision was made",
    Status.EXCLUDED: "that an adjudicator took out",
}


def paragraph(study: Study, measured: Measured) -> str:
    """Call it within the snapshot that the release is read from."""
    sentences = [
        *(_corpus(corpus) for corpus in study.corpora()),
        *_candidates(study),
        *_sample(study),
        *_labels(study),
        *_judges(study),
        *_screening(study),
        *_agreement(study, measured),
        *_model_judges(study),
        *_gold(study),
        *_left_out(study),
        *_sides(study),
        f"The dataset was made with Nomint {version('nomint')}.",
    ]
    return " ".join(" ".join(sentences).split())


def is_by_a_model(round_: Round) -> bool:
    return MODEL_LABELLED in round_.source.lower()


def _corpus(corpus: Corpus) -> str:
    licence = corpus.licence and f"licence: {corpus.licence}"
    about = "; ".join(filter(None, [corpus.credit.rstrip("."), licence]))
    named = f"“{corpus}” ({about})" if about else f"“{corpus}”"
    if corpus.is_table:
        return f"We used {named}, a table of items in {corpus.language_name}."
    if corpus.parser:
        analysis = f"which we parsed with {corpus.parser}"
    elif corpus.format in RAW:
        analysis = "which we parsed with spaCy (its version was not recorded)"
    else:
        kind = "parses" if corpus.format in PARSED else "part-of-speech tags"
        analysis = f"with the {kind} that it came with ({corpus.format})"
    return (
        f"We used {named}, a corpus in {corpus.language_name} of "
        f"{plural(corpus.word_count, 'token')} in {plural(corpus.sentence_count, 'sentence')} and "
        f"{plural(corpus.document_count, 'document')}, {analysis}."
    )


def _candidates(study: Study) -> Iterator[str]:
    if not study.corpora().filter(is_table=False).exists():
        return
    if pattern := study.task.scheme.pattern:
        yield f"The candidates were {_pattern(pattern)}."
    elif not study.task.finds_compounds:
        yield "The candidates were the deverbal nouns that Nomint’s finder for Spanish detects."
    else:
        yield "The candidates were compounds whose head is a deverbal noun."
        if study.candidate_rule == Study.CandidateRule.TWO_NOUNS:
            yield "We kept those of two common nouns with no noun on either side (Lapata’s rule)."


def _pattern(pattern: Pattern) -> str:
    if pattern.raw:
        return "the matches of a pattern for spaCy’s DependencyMatcher, given in scheme.toml"
    tests = [
        pattern.suffixes and f"ends in {_some(pattern.suffixes, 'suffixes')}",
        pattern.lemmas and f"is {_some(pattern.lemmas, 'listed words')}",
        pattern.deverbal and "is in Nomint’s lexicon of deverbal nouns",
    ]
    words = "words" + (f" tagged {_listed(pattern.pos, 'or')}" if pattern.pos else "")
    if any(tests):
        words += f" whose lemma {', or '.join(str(test) for test in tests if test)}"
    if dependent := pattern.dependent:
        words += ", each paired with a dependent"
        if dependent.pos:
            words += f" tagged {_listed(dependent.pos, 'or')}"
        if dependent.relations:
            words += f" in the relation {_listed(dependent.relations, 'or')}"
        if dependent.prepositions:
            words += f" (a phrase had to open with {_some(dependent.prepositions, 'prepositions')})"
    return words


def _sample(study: Study) -> Iterator[str]:
    # A draw of no size stands for the items that a model offered.
    for draw in study.draws.filter(size__gt=0, item_count__gt=0).order_by("pk"):
        yield _draw(study, draw)
        yield in_words(draw)
    if count := study.items.filter(draw=None, is_random=True).count():
        yield f"Imported labels brought in {plural(count, 'item')}."
    if count := study.items.filter(is_random=False).count():
        yield (
            f"A model’s predictions chose or prioritised {plural(count, 'item')}, which the "
            "agreement figures leave out."
        )


def _draw(study: Study, draw: Draw) -> str:
    total = by_rule_of(study, study.candidates_in(draw.corpus).occurrences).count()
    among = f"{plural(total, 'candidate')} in “{draw.corpus}”"
    if draw.item_count == total:
        return f"We took all of the {among}."
    kept = f", and kept {draw.item_count:,}" if draw.item_count < draw.size else ""
    return f"We drew {draw.size:,} of the {among} at random (seed {draw.seed}){kept}."


def _labels(study: Study) -> Iterator[str]:
    yield f"The labels were {_listed(study.task.label_names)}."
    if changes := sum(bool(each.mapping) for each in study.history.versions):
        yield f"They were reached by {plural(changes, 'revision')} of the scheme during the study."


def counted_votes(study: Study) -> QuerySet[Judgment]:
    return Judgment.objects.filter(round__study=study, is_current=True, standing=Standing.COUNTED)


def _judges(study: Study) -> Iterator[str]:
    kinds = ("pk", "member", "item", "round", "guidelines_version")
    counts = counted_votes(study).aggregate(*(Count(kind, distinct=True) for kind in kinds))
    labels, judges, items, rounds, versions = (counts[f"{kind}__count"] for kind in kinds)
    if not labels:
        yield "No judge’s labels were collected in this study."
        return
    yield (
        f"In {plural(rounds, 'round')}, {plural(judges, 'judge')} gave {plural(labels, 'label')} "
        f"to {plural(items, 'item')}, following {plural(versions, 'version')} of the guidelines."
    )
    each = f"was to be labelled by {plural(study.judges_per_item, 'judge')}"
    shared = study.items.filter(is_shared=True).count()
    if shared and (study.quota or study.members.exclude(quota=None).exists()):
        others = f", and each other one {each}" if shared < study.item_count else ""
        yield f"Every judge was offered the same {plural(shared, 'item')}, up to a quota{others}."
    elif shared == study.items.regular().count():
        yield "Every item went to every judge."
    elif shared:
        yield f"Every judge was given the same {plural(shared, 'item')}, and each other one {each}."
    else:
        yield f"Each item {each}."


def _screening(study: Study) -> Iterator[str]:
    counts = judge_counts(study)
    if counts.workers:
        quotas = [f"{quota:,}" for quota in counts.quotas if quota]
        asked = f", and each was asked for up to {_listed(quotas, 'or')} labels" if quotas else ""
        yield f"Through an open link, {plural(counts.workers, 'participant')} gave consent{asked}."
    if study.quota:
        yield f"An invited judge was asked for at most {plural(study.quota, 'label')}."
    tested = list(study.members.filter(practice_answered__gt=0))
    if tested:
        passed = [each for each in tested if each.practice == Member.Practice.PASSED]
        mark = study.pass_mark
        by_mark = [m for m in tested if 100 * m.practice_right >= mark * m.practice_answered]
        # The mark may have been changed since they practised.
        stated = f" with a pass mark of {mark}%" if by_mark == passed else ""
        let_in = sum(each.practice == Member.Practice.LET_IN for each in tested)
        yield (
            f"Of {plural(len(tested), 'judge')} who took a practice test{stated}, "
            f"{len(passed):,} passed"
            + (f", and we admitted {let_in:,} who did not." if let_in else ".")
        )
    if study.check_count:
        yield f"We hid {plural(study.check_count, 'check item')} with known answers among the rest."
    yield exclusions(study)


def exclusions(study: Study) -> str:
    counts = judge_counts(study)
    if not counts.excluded:
        return "No judge was excluded." if counted_votes(study).exists() else ""
    return (
        f"We excluded {plural(counts.excluded, 'judge')} and their "
        f"{plural(counts.excluded_labels, 'label')}, which count towards neither the labels "
        "given, agreement nor gold."
    )


def _agreement(study: Study, measured: Measured) -> Iterator[str]:
    headline, defined = headline_round(study), []
    for round_, found in measured.items():
        figures = found["random"]
        coefficients, number = figures["coefficients"], round_.number
        kappa, voters = coefficients["kappa"], len(figures["per_judge"])
        if round_.source:
            sets = f"{plural(voters, 'set')} of labels" if round_.has_named_judges else "votes"
            yield f"As round {number}, we imported {sets} (source: {round_.source})."
            if is_by_a_model(round_):
                yield "A model made these, so their agreement is not agreement between judges."
        if kappa["value"] is None:
            if kappa["items"]:
                yield f"In round {number}, K was undefined. {kappa['reason']}"
            else:
                yield f"In round {number}, no item had two labels, so agreement was not measured."
            continue
        defined.append(round_)
        sentence = f"In round {number}, "
        if round_.on_chosen_items:
            sentence += "which asked again about disputed items and so is no random sample, "
        sentence += f"Siegel and Castellan’s K (Fleiss’s kappa) was {with_interval(kappa)}"
        sentence += f" on {plural(kappa['items'], 'item')} with two labels or more"
        if found["level"] != Level.CURRENT:
            sentence += ", counting labels that were ever merged or split as one"
        if round_ == headline:
            sentence += f"; Krippendorff’s alpha was {with_interval(coefficients['alpha'])}"
            sentence += f", and observed agreement {with_interval(coefficients['observed'])}"
        yield f"{sentence}."
    if len(defined) > 1 and headline in defined:
        yield f"We report round {headline.number} as the study’s agreement."
    if any(not round_.source for round_ in defined):
        yield "Agreement was measured on the judges’ independent answers, before adjudication."
    yield sampling_note(study)


def _model_judges(study: Study) -> Iterator[str]:
    if names := [f"“{each}”" for each in study.model_judges.ready().order_by("pk")]:
        yield (
            f"Labels from {_listed(names)} were kept apart for comparison, and count towards "
            "neither the judges’ agreement nor gold."
        )


def with_interval(estimate: dict[str, Any], digits: int = 2, name: str = "95% CI ") -> str:
    if estimate["value"] is None:
        return "undefined"
    value, low, high = (f"{estimate[end] or 0:.{digits}f}" for end in ("value", "low", "high"))
    return value if estimate["low"] is None else f"{value} ({name}{low} to {high})"


def _gold(study: Study) -> Iterator[str]:
    gold = study.items.with_gold()
    bases = dict(gold.values_list("gold_basis").annotate(Count("pk")))
    alone = gold.filter(gold_basis=GoldBasis.UNANIMOUS, votes=1).count()
    bases[GoldBasis.UNANIMOUS] = bases.get(GoldBasis.UNANIMOUS, 0) - alone
    parts = [f"{bases[basis]:,} {how}" for basis, how in GOLD_BASES.items() if bases.get(basis)]
    parts += [f"{alone:,} from a single judge"] if alone else []
    yield f"The dataset has {plural(study.gold_count, 'gold label')}: {_listed(parts)}."
    imported = gold.filter(gold_basis=GoldBasis.IMPORTED)
    if count := imported.filter(occurrence__source__icontains=MODEL_LABELLED).count():
        yield f"A model made {count:,} of those that came with the corpus ({MODEL_LABELLED})."
    in_force = Decision.objects.filter(pk__in=study.items.regular().values("decision"))
    if adjudicators := set(in_force.values_list("member", flat=True).distinct()):
        judged = (
            counted_votes(study).filter(member__in=adjudicators).values("member").distinct().count()
        )
        also = f", including {judged:,} of the judges" if judged else ""
        if judged == len(adjudicators):
            also = ", who also judged"
        yield f"Decisions were made by {plural(len(adjudicators), 'adjudicator')}{also}."
    if count := gold.filter(needs_review=True).count():
        yield f"Adjudication was still pending for {plural(count, 'gold label')}."


def without_gold(study: Study) -> dict[str, int]:
    """How many items of each status have no gold label."""
    statuses = study.items.regular().filter(gold="").values_list("status")
    return dict(statuses.annotate(Count("pk")).order_by("status"))


def _left_out(study: Study) -> Iterator[str]:
    without = without_gold(study)
    parts = [
        f"{plural(without[status], 'item')} {why}"
        for status, why in WITHOUT_GOLD.items()
        if status in without
    ]
    for count, kind in ((study.practice_count, "practice"), (study.check_count, "check")):
        parts += [plural(count, f"{kind} item")] if count else []
    yield f"We left out {_listed(parts)}." if parts else "No item was left out."


def _sides(study: Study) -> Iterator[str]:
    gold = study.items.with_gold()
    sides = dict(gold.values_list("side").annotate(Count("pk")))
    yield (
        f"The training set has {plural(sides.get('train', 0), 'item')} and the test set "
        f"{sides.get('test', 0):,}."
    )
    given = gold.exclude(occurrence__side="").count()
    if given:
        yield f"The corpus itself gave the side of {plural(given, 'item')}."
    if given == study.gold_count or len(sides) < 2:
        return
    groups = gold.values("occurrence__group").annotate(sides=Count("side", distinct=True))
    divided = groups.filter(sides=2)
    unit = "compound" if study.task.finds_compounds else "document"
    # See Task.group.
    if unit == "document" and gold.filter(occurrence__document="").exists():
        unit = "sentence"
    if not divided.exists():
        rest = "The rest were" if given else "They were"
        yield f"{rest} split at random (seed {study.seed}), and no {unit} is in both sets."
        return
    for corpus in corpora_in_stretches(study):
        if divided.filter(occurrence__corpus=corpus).exists():
            yield (
                f"“{corpus}” has too few documents to keep each in one set, so it was split at "
                f"random (seed {study.seed}) by stretches of consecutive sentences."
            )
    yield f"Both sets have items from {plural(divided.count(), unit)}."


def _some(words: tuple[str, ...], kind: str) -> str:
    if len(words) > MOST_LISTED:
        return f"one of {len(words):,} {kind}"
    return _listed([f"“{word}”" for word in words], "or")


def _listed(parts: Iterable[str], joiner: str = "and") -> str:
    *first, last = parts
    return f"{', '.join(first)} {joiner} {last}" if first else last
