"""What every model of any task offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import wraps
from inspect import signature
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from nomint.examples import Example
from nomint.model_input import Reader, as_examples, as_labels

if TYPE_CHECKING:
    from sklearn.utils import Tags

Evidence = list[tuple[str, str]]
"""Why a model chose its label: (what was looked at, what was found), in plain words."""


class ExampleClassifier(ABC):
    """A scikit-learn classifier whose samples are `Example`s, strings or a DataFrame's rows.

    A subclass is written for `Example`s alone: the others are converted before it sees them.
    It follows scikit-learn's protocol without inheriting from `BaseEstimator`, because importing
    the library takes longer than all the rest of `nomint interpret`.
    """

    classes_: NDArray[np.str_]
    reader: Reader | None = None
    """Set by the task that made the model. It finds the target in a string."""
    quotes_items = False
    """Whether evidence may quote a training item with its label.

    On the site it may not, since whoever reads the evidence may have yet to judge that item.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in vars(cls).keys() & {"fit", "predict_proba", "explain"}:
            setattr(cls, name, _converting(vars(cls)[name]))

    def __repr__(self) -> str:
        given = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({given})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"{type(self).__name__} has no parameter {', '.join(sorted(unknown))}")
        vars(self).update(params)
        return self

    def __sklearn_clone__(self) -> Self:
        clone = type(self)(**deepcopy(self.get_params()))
        clone.reader = self.reader
        return clone

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    @abstractmethod
    def fit(self, examples: Sequence[Example], labels: Sequence[str]) -> Self: ...

    def start_fit(self, examples: Sequence[Example], labels: Sequence[str]) -> Callable[[], object]:
        """`fit` in two steps. It returns the second, which may run on another thread.

        That is worth it for long arithmetic, which runs outside Python's lock. The first step has
        all that reports progress, such as parsing and encoding.
        """
        self.fit(examples, labels)
        return lambda: None

    @abstractmethod
    def predict_proba(self, examples: Sequence[Example]) -> NDArray[np.float64]:
        """One row per example and one column per label in `classes_`."""

    def predict(self, examples: Any) -> NDArray[np.str_]:
        return self.choose(self.predict_proba(examples))

    def score(self, examples: Any, labels: Any, sample_weight: Any = None) -> float:
        """Labels that are numbers are read as strings, as in `fit`."""
        predicted = self.predict(examples)
        is_right = predicted == as_labels(labels, len(predicted))
        return float(np.average(is_right, weights=sample_weight))

    def choose(self, probabilities: NDArray[np.float64]) -> NDArray[np.str_]:
        """The label for each row. A model may favour rare labels over the likeliest."""
        chosen: NDArray[np.str_] = self.classes_[probabilities.argmax(axis=1)]
        return chosen

    @abstractmethod
    def explain(self, examples: Sequence[Example]) -> list[Evidence]: ...

    def used(self) -> dict[str, str]:
        """What the fitted model really read, of the things that it may have to go without.

        For example {"Word vectors": "none"}. A run records this, so a description need not guess.
        """
        return {}

    def used_on(self, examples: Sequence[Example]) -> dict[str, str]:
        """As `used`, for a model that needs less for some examples than for others."""
        return self.used()

    @abstractmethod
    def get_state(self) -> dict[str, Any]:
        """What `fit` learnt. Values are NumPy arrays or JSON data, so nothing is pickled."""

    @abstractmethod
    def set_state(self, state: dict[str, Any]) -> Self:
        """Make a new model with the same parameters behave as the fitted one did."""


def _converting(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def converted(model: ExampleClassifier, examples: Any, *args: Any, **named: Any) -> Any:
        examples = as_examples(examples, model.reader)
        if method.__name__ == "fit":
            labels = named.pop("labels") if "labels" in named else args[0] if args else ()
            args = as_labels(labels, len(examples)), *args[1:]
        return method(model, examples, *args, **named)

    return converted
