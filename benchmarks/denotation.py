"""Spanish denotation on AnCora: every model, unseen lemmas, arguments, parsed text and time."""

from copy import deepcopy
from dataclasses import replace
from time import process_time

import numpy as np

from benchmarks.corpora import ancora_lexicons, parser_with_data, read_ancora
from nomint.compounds.smoothers import BackOff, Confusion, means_object
from nomint.corpus.model import Sentence
from nomint.denotation.arguments import ROLES, SLOTS, gold_slots, role_probabilities
from nomint.denotation.best import BestModel
from nomint.denotation.extraction import phrases_of, with_syntax
from nomint.denotation.task import DenotationTask
from nomint.evaluation.abstention import abstentions
from nomint.evaluation.coverage import calibration, calibration_error, coverage_at
from nomint.evaluation.experiment import Experiment, run_experiment
from nomint.evaluation.metrics import Score, score
from nomint.evaluation.significance import wilson_interval
from nomint.examples import Example
from nomint.splits import side_of
from nomint.task import Resources

TASK = DenotationTask()
PRECISION = 0.97


def show(name: str, found: Score, more: str = "") -> None:
    low, high = wilson_interval(found.correct, found.items)
    by_label = " ".join(f"{label} {f1 or 0:.1%}" for label, f1 in found.f1.items())
    print(
        f"  {name:15} accuracy {found.accuracy:.2%} ({low:.1%} to {high:.1%}), "
        f"macro-F1 {found.macro_f1:.2%}; F1 {by_label}{more}",
        flush=True,
    )


def show_models(title: str, experiment: Experiment) -> None:
    print(f"{title}: {len(experiment.test):,} items")
    for name in experiment.predicted:
        sure, right = experiment.confidence(name), experiment.correct(name)
        more = f"; coverage at {PRECISION:.0%} {coverage_at(PRECISION, sure, right):.1%}"
        more += f"; calibration error {calibration_error(calibration(sure, right)):.3f}"
        show(name, experiment.score(name), more)


def show_arguments(experiment: Experiment) -> None:
    """Each fold's complements, by the argument model inside that fold's `best`."""
    rows = []
    for fold in experiment.folds:
        best = fold.models["best"]
        assert isinstance(best, BestModel)
        examples = [experiment.test[at] for at in fold.test]
        phrases, model = phrases_of(examples), best.arguments_
        pairs = [(p.verb, c) for p in phrases for c in p.complements]
        verbs, nouns = [verb for verb, _ in pairs], [c.lemma for _, c in pairs]
        slots = np.eye(len(SLOTS))[gold_slots(examples, phrases)], model.slot_probabilities(phrases)
        roles = [role_probabilities(phrases, each).argmax(axis=1) for each in slots]
        smoothed = [
            means_object(s(model.table_).scores(verbs, nouns)) for s in (BackOff, Confusion)
        ]
        rows.append(np.array([[c.preposition == "de" for _, c in pairs], *roles, *smoothed]))
    with_de, gold, predicted, backoff, confusion = np.hstack(rows)

    def scored(guesses: np.ndarray, chosen: np.ndarray) -> Score:
        return score(
            [ROLES[at] for at in gold[chosen]], [ROLES[at] for at in guesses[chosen]], ROLES
        )

    for title, chosen, smoothers in (
        ("Every complement", gold >= 0, {}),
        (
            "Subjects and objects with “de”",
            (with_de == 1) & (gold != ROLES.index("neither")),
            {"back-off": backoff, "confusion": confusion},
        ),
    ):
        print(f"{title}: {chosen.sum():,} items")
        commonest = np.full_like(gold, np.bincount(gold[chosen]).argmax())
        for name, guesses in ({"commonest": commonest, **smoothers, "model": predicted}).items():
            show(name, scored(guesses, chosen))


def show_parsed(experiment: Experiment) -> None:
    """The same items and models, with the parser's analysis of the text in place of the trees."""
    parsed = with_syntax(
        [replace(e, sentence=Sentence(e.sentence.text)) for e in experiment.test if e.sentence]
    )
    predicted = np.empty(len(parsed), object)
    for fold in experiment.folds:
        predicted[fold.test] = fold.models["best"].predict([parsed[at] for at in fold.test])
    print("The same test text, parsed by spaCy")
    show("best", score(experiment.test_labels, predicted.tolist(), experiment.labels))
    found = sum(_is_found(example) for example in parsed)
    print(f"  found as candidates: {found / len(parsed):.1%} of the treebank's items")


def show_without_encoder(experiment: Experiment) -> None:
    """The same folds, for a `best` that is trained where the encoder cannot be had."""
    examples, labels = np.array(experiment.test, object), np.array(experiment.test_labels)
    predicted = np.empty(len(labels), object)
    for fold in experiment.folds:
        train = np.setdiff1d(np.arange(len(labels)), fold.test)
        model = BestModel(use_encoder=False).fit(examples[train].tolist(), labels[train].tolist())
        predicted[fold.test] = model.predict(examples[fold.test].tolist())
    print("The same folds without the encoder")
    show("best", score(experiment.test_labels, predicted.tolist(), experiment.labels))


def _is_found(example: Example) -> bool:
    found = TASK.finder(Resources())(example.sentence) if example.sentence else []
    return any(candidate.example.start == example.start for candidate in found)


def time_training(examples: list[Example], labels: list[str], resources: Resources) -> None:
    """The second time is on copies, as the site makes them, and finds the features remembered."""
    for title, items in (("Train all models", examples), ("Train again", deepcopy(examples))):
        seconds = {}
        for name, model in TASK.models(resources, {}, 0).items():
            started = process_time()
            model.fit(items, labels)
            seconds[name] = process_time() - started
        print(
            f"{title}: {sum(seconds.values()):.1f} CPU s (best {seconds['best']:.1f})", flush=True
        )


def main() -> None:
    data = parser_with_data(__doc__).parse_args().data
    resources = ancora_lexicons(data)

    started = process_time()
    examples, labels = read_ancora(data)
    print(f"Read the archives: {process_time() - started:.1f} CPU s")
    time_training(examples, labels, resources)

    folded = run_experiment(TASK, examples, labels, resources=resources, refit=False)
    show_models("Five folds by document", folded)
    [cut] = abstentions(folded, folded, "best", [PRECISION])
    print(f"  threshold from the other folds: {cut.coverage:.1%} kept, {cut.precision:.1%} right")
    show_parsed(folded)
    show_arguments(folded)

    show_without_encoder(folded)

    unseen = run_experiment(TASK, examples, labels, unseen_lemmas=True, only=["best"], refit=False)
    show_models("Five folds that share no lemma or verb", unseen)

    train, test = (
        [at for at, example in enumerate(examples) if side_of(example.document, 0) == side]
        for side in ("train", "test")
    )
    fixed = run_experiment(
        TASK,
        [examples[at] for at in train],
        [labels[at] for at in train],
        [examples[at] for at in test],
        [labels[at] for at in test],
        only=["default", "best"],
    )
    show_models("The quarter of the documents that was kept out of development", fixed)


if __name__ == "__main__":
    main()
