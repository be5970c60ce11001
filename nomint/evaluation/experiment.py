"""Train a task's models and predict items that they have not seen."""

import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from nomint import splits
from nomint.arrays import Ints
from nomint.errors import InputError
from nomint.evaluation.metrics import Score, score
from nomint.evaluation.significance import Groupings, accuracy_interval
from nomint.examples import Example
from nomint.remembering import unchanged
from nomint.report import Curves, Table
from nomint.task import ModelInfo, Resources, Task

if TYPE_CHECKING:
    from nomint.classifier import ExampleClassifier

BASELINE = "default"
BEST = "best"
FOLDS = 5
LARGEST_SEED = 2**31 - 1
FEWEST_TEST_DOCUMENTS = 4

T = TypeVar("T")
Progress = Callable[[float, str], None]


def no_progress(fraction: float, message: str) -> None:
    """The `Progress` of a caller who is not watching."""


class Fold(NamedTuple):
    train: list[int]
    """Positions in `Experiment.train`."""
    test: list[int]
    """Positions in `Experiment.test`."""
    models: dict[str, "ExampleClassifier"]


@dataclass
class Experiment:
    """Under cross-validation, `train` and `test` are both all the items."""

    task: Task
    resources: Resources
    settings: dict[str, float]
    seed: int
    train: list[Example]
    train_labels: list[str]
    test: list[Example]
    test_labels: list[str]
    cross_validated: bool = False
    unseen_lemmas: bool = False
    folds: list[Fold] = field(default_factory=list)
    """The fits that made the predictions. A fixed test side is a single fold."""
    models: dict[str, "ExampleClassifier"] = field(default_factory=dict)
    """Fitted on all of `train`."""
    predicted: dict[str, list[str]] = field(default_factory=dict)
    probabilities: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    """One row per test item and one column per label in `labels`."""

    @cached_property
    def fired(self) -> dict[str, NDArray[np.intp]]:
        """For each list of rules, the rule that decides each training item and then test item."""
        models: dict[str, Any] = self.models
        fired = {}
        for name, model in models.items():
            if hasattr(model, "fired"):
                on_training = model.fired_in_training_
                # A model of two labels was not trained on the items that have a third.
                if len(on_training) < len(self.train):
                    on_training = model.fired(self.train)
                on_test = model.fired([] if self.cross_validated else self.test)
                fired[name] = np.concatenate([on_training, on_test])
        return fired

    @property
    def labels(self) -> list[str]:
        """The labels in play, in the task's order."""
        in_play = {*self.train_labels, *self.test_labels}.union(*self.predicted.values())
        return [label for label in self.task.label_names if label in in_play]

    def title(self, name: str) -> str:
        return with_dagger(self.task.model_info[name])

    def caveats(self) -> str:
        return footnote(self.task.model_info[name] for name in self.predicted)

    def score(self, name: str) -> Score:
        return score(self.test_labels, self.predicted[name], self.labels)

    def interval(self, name: str) -> tuple[float, float]:
        return accuracy_interval(self.correct(name), self.groupings)

    @cached_property
    def groupings(self) -> Groupings:
        train = [] if self.cross_validated else self.train
        return groupings_of(self.task, self.test, train, self.unseen_lemmas)

    @property
    def splits_documents(self) -> bool:
        """Whether a task that keeps documents whole is tested on some that it was trained on."""
        if self.unseen_lemmas:
            return False
        return any(
            _documents(self.task, _at(self.train, fold.train))
            & _documents(self.task, _at(self.test, fold.test))
            for fold in self.folds
        )

    def confidence(self, name: str) -> NDArray[np.float64]:
        """The probability that the model gave to each label that it predicted."""
        labels = self.labels
        columns = [labels.index(label) for label in self.predicted[name]]
        return self.probabilities[name][np.arange(len(columns)), columns]

    def correct(self, name: str) -> NDArray[np.bool_]:
        return np.equal(self.predicted[name], self.test_labels)

    def new_models(self) -> dict[str, "ExampleClassifier"]:
        return self.task.models(self.resources, self.settings, self.seed)

    def fit(self, name: str, positions: Sequence[int]) -> "ExampleClassifier":
        """A new model, trained on these positions in `train`."""
        model = self.new_models()[name]
        return model.fit(_at(self.train, positions), _at(self.train_labels, positions))

    def used(self, name: str) -> dict[str, str]:
        """What the model's fits read. They differ if a download ended or failed between them."""
        fits = [self.models, *(fold.models for fold in self.folds)]
        reports = [models[name].used() for models in fits if name in models]
        return {
            thing: ", and in some folds ".join(
                dict.fromkeys(report.get(thing, "none") for report in reports)
            )
            for thing in dict.fromkeys(chain.from_iterable(reports))
        }

    def paper_results(self) -> Sequence[Table | Curves]:
        return self.task.paper_results(self) if isinstance(self.task, FromAPaper) else []


@runtime_checkable
class FromAPaper(Protocol):
    """A task that comes from a paper."""

    def paper_results(self, experiment: Experiment) -> Sequence[Table | Curves]:
        """The paper's tables and figures, computed on this experiment."""


def run_experiment(
    task: Task,
    train: Sequence[Example],
    train_labels: Sequence[str],
    test: Sequence[Example] | None = None,
    test_labels: Sequence[str] | None = None,
    *,
    resources: Resources | None = None,
    settings: Mapping[str, float] | None = None,
    seed: int = 0,
    unseen_lemmas: bool = False,
    k: int = FOLDS,
    only: Collection[str] = (),
    refit: bool = True,
    on_progress: Progress = no_progress,
) -> Experiment:
    """Test on `test`, or without it cross-validate over the task's groups or unseen lemmas.

    `only` limits the models. Without `refit`, a cross-validation leaves `models` empty.
    """
    experiment = Experiment(
        task,
        resources or Resources(),
        checked_settings(task, settings or {}),
        checked_seed(seed),
        list(train),
        list(train_labels),
        list(train if test is None else test),
        list(train_labels if test_labels is None else test_labels),
        cross_validated=test is None,
        unseen_lemmas=unseen_lemmas and test is None,
    )
    if not experiment.train or not experiment.test:
        raise InputError(f"there are no labelled items to {'test' if train else 'train'} on")
    everything = list(range(len(train)))
    if test is None:
        groups = lemma_groups(train) if unseen_lemmas else groups_of(task, train)
        experiment.folds = _grouped_folds(groups, k, seed)
    else:
        experiment.folds = [Fold(everything, list(range(len(test))), experiment.models)]
    last_fit = [Fold(everything, [], experiment.models)] if test is None and refit else []

    names = _model_names(experiment, only)
    with unchanged([*experiment.train, *experiment.test]):
        _train(experiment, experiment.folds + last_fit, names, on_progress)
        _predict(experiment, names)
    return experiment


def checked_settings(task: Task, given: Mapping[str, float]) -> dict[str, float]:
    """Every setting of the task: as given, or else its default."""
    known = {setting.name: setting for setting in task.settings}
    settings: dict[str, float] = {name: setting.default for name, setting in known.items()}
    for name, value in given.items():
        if name not in known:
            raise InputError(f"“{name}” is not a setting. Use: {', '.join(known) or 'none'}")
        setting = known[name]
        if not isinstance(value, int | float) or not setting.low <= value <= setting.high:
            raise InputError(f"{name} must be a number from {setting.low} to {setting.high}")
        settings[name] = type(setting.default)(value)
        if settings[name] != value:
            raise InputError(f"{name} must be a whole number")
    return settings


def checked_seed(seed: int) -> int:
    if not 0 <= seed <= LARGEST_SEED:
        raise InputError(f"The seed must be from 0 to {LARGEST_SEED}")
    return seed


def groups_of(task: Task, examples: Sequence[Example]) -> list[str]:
    """The task's groups. Where those are a few documents, stretches of text take their place."""
    groups = map(task.group, examples)
    return [
        text if group == example.document else group
        for example, group, text in zip(examples, groups, texts_of(examples), strict=True)
    ]


def groupings_of(
    task: Task, test: Sequence[Example], train: Sequence[Example] = (), by_lemma: bool = False
) -> Groupings:
    """What the test items share, for intervals and tests to resample."""
    texts = texts_of([*train, *test])[len(train) :]
    if len(set(texts)) < FEWEST_TEST_DOCUMENTS:
        texts = texts_of(test)
    is_cut = any(e.document not in ("", text) for e, text in zip(test, texts, strict=True))
    whole = "document" if any(example.document for example in test) else "sentence"
    named = {"stretch of text" if is_cut else whole: texts}
    if by_lemma:
        named["lemma"] = lemma_groups(test)
    elif task.finds_compounds:
        named["compound"] = list(map(task.group, test))
    return {name: _numbered(groups) for name, groups in named.items()}


def texts_of(examples: Sequence[Example]) -> list[str]:
    """Each example's document, or its stretch of one of few. Without a document, its sentence."""
    documents = [example.document for example in examples]
    sentences = [example.sentence_text for example in examples]
    texts = documents
    if splits.are_few(Counter(filter(None, documents)).values(), len(examples)):
        texts = list(splits.stretches(zip(documents, sentences, strict=True), len(examples)))
    return [
        texts[at] if document else sentences[at] or f"item {at}"
        for at, document in enumerate(documents)
    ]


def _documents(task: Task, examples: Sequence[Example]) -> set[str]:
    """Those that are groups of the task."""
    return {e.document for e in examples if e.document and task.group(e) == e.document}


def lemma_groups(examples: Sequence[Example]) -> list[str]:
    """Groups for folds that share no head lemma, nor its verb (*observer*, *observation*)."""
    parent: dict[str, str] = {}

    def root(word: str) -> str:
        while word in parent:
            word = parent[word]
        return word

    for head, verb in sorted({(e.head, e.verb) for e in examples if e.verb}):
        noun_root, verb_root = root(f"noun {head}"), root(f"verb {verb}")
        if noun_root != verb_root:
            parent[noun_root] = verb_root
    return [root(f"noun {example.head}") for example in examples]


def _grouped_folds(groups: Sequence[str], k: int, seed: int) -> list[Fold]:
    fold_of = np.array(splits.folds(groups, k, seed))
    return [
        Fold(np.flatnonzero(fold_of != fold).tolist(), np.flatnonzero(fold_of == fold).tolist(), {})
        for fold in np.unique(fold_of)
    ]


def _model_names(experiment: Experiment, only: Collection[str]) -> list[str]:
    names = list(experiment.new_models())
    for name in only:
        if name not in names:
            raise InputError(f"“{name}” is not available. Use one of: {', '.join(names)}")
    return [name for name in names if name in only or not only]


def _train(
    experiment: Experiment, folds: Sequence[Fold], names: Sequence[str], on_progress: Progress
) -> None:
    """`best` starts first, since it can finish on another core while the others are trained."""
    # Threads that end out of turn would each put back the wrong filters of warnings.
    with warnings.catch_warnings(), ThreadPoolExecutor(1) as thread:
        for number, fold in enumerate(folds):
            models = experiment.new_models()
            items = _at(experiment.train, fold.train), _at(experiment.train_labels, fold.train)
            where = f", fold {number + 1}" if experiment.cross_validated and fold.test else ""
            unfinished = []
            for done, name in enumerate(sorted(names, key=lambda name: name != BEST)):
                title = experiment.task.model_info[name].title
                on_progress((number + done / len(names)) / len(folds), f"Training {title}{where}")
                unfinished.append(thread.submit(models[name].start_fit(*items)))
            for each in unfinished:
                each.result()
            fold.models.update({name: models[name] for name in names})


def _predict(experiment: Experiment, names: Sequence[str]) -> None:
    all_labels = experiment.task.label_names
    wide = {}
    for name in names:
        predicted = np.empty(len(experiment.test), dtype=object)
        wide[name] = np.zeros((len(experiment.test), len(all_labels)))
        for fold in experiment.folds:
            model = fold.models[name]
            probabilities = model.predict_proba(_at(experiment.test, fold.test))
            predicted[fold.test] = model.choose(probabilities).tolist()
            columns = [all_labels.index(label) for label in model.classes_]
            wide[name][np.ix_(fold.test, columns)] = probabilities
        experiment.predicted[name] = predicted.tolist()
    in_play = [all_labels.index(label) for label in experiment.labels]
    experiment.probabilities = {name: wide[name][:, in_play] for name in names}


def _numbered(groups: Sequence[str]) -> Ints:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(group, len(numbers)) for group in groups])


def _at(values: Sequence[T], positions: Sequence[int]) -> list[T]:
    return [values[at] for at in positions]


def with_dagger(info: ModelInfo) -> str:
    """The model's title, with a dagger if its figures come with a caveat."""
    return f"{info.title}\N{NO-BREAK SPACE}†" if info.caveat else info.title


def footnote(models: Iterable[ModelInfo]) -> str:
    """The footnote to those daggers. Where there are several, each names its models."""
    titles: dict[str, list[str]] = {}
    for info in models:
        if info.caveat:
            titles.setdefault(info.caveat, []).append(f"“{info.title}”")
    if len(titles) == 1:
        return f"† {next(iter(titles))}"
    return " ".join(f"† {' and '.join(named)}. {caveat}" for caveat, named in titles.items())
