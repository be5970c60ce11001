"""The model that ships. It scores the two words, and then reads as much context as it can."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nomint.arrays import Floats, Ints
from nomint.classifier import Evidence, ExampleClassifier
from nomint.compounds.context import context_cues, cue_features, evidence_for
from nomint.compounds.knowledge import Knowledge
from nomint.compounds.network import Network
from nomint.compounds.wording import OTHER
from nomint.compounds.words import WordModel
from nomint.context.loading import DEFAULT_ENCODER, find_encoder
from nomint.context.regression import VectorRegression
from nomint.errors import InputError
from nomint.examples import Example
from nomint.model_state import nested, part

MODEL_FILE = "default_model.npz"
WORDS, CUES, ENCODER = "words", "cues", "encoder"
"""The three second stages, by the most that each one reads."""
# Chosen by cross-validation on the training labels.
RIDGE = 0.3
WORDS_STRENGTH, CUES_STRENGTH = 1.0, 0.1
CUE_SPREAD, VECTOR_SPREAD = 0.7, 0.2
WRITTEN_WEIGHT = 3.0
# A head with no verb is no nominalization, unless the lexicon has missed its verb.
OTHER_WITHOUT_VERB = 0.95


class ShippedModel(ExampleClassifier):
    """A compound with no sentence round it needs no encoder, and never causes its download."""

    def fit(self, examples: Sequence[Example], labels: Sequence[str]) -> Self:
        if not any(map(_has_context, examples)):
            raise InputError(
                "the shipped model learns from compounds in their sentences, and none has one. "
                "Train nomint.compounds.best.BestModel on these"
            )
        self.classes_, classes = np.unique(np.asarray(labels, str), return_inverse=True)
        knowledge = Knowledge()
        # Compounds with one head share most of their numbers, so side by side they pack well.
        order = sorted(range(len(examples)), key=lambda at: knowledge.words_of(examples[at])[::-1])
        self.words_, left_out = WordModel.fit(
            [examples[at] for at in order],
            np.eye(len(self.classes_))[classes[order]],
            knowledge,
            ridge=RIDGE,
            largest_fit=len(examples),
        )
        self.words_.weights = self.words_.weights.astype(np.float32)
        return self.fit_second_stages(examples, left_out[np.argsort(order)], classes)

    def fit_second_stages(self, examples: Sequence[Example], scores: Floats, classes: Ints) -> Self:
        """`scores` must come from fits of the word model that left each compound out."""
        self.encoder_ = DEFAULT_ENCODER
        count = len(self.classes_)
        self.second_stages_: dict[str, VectorRegression | Network] = {
            WORDS: VectorRegression.fit(scores, classes, count, WORDS_STRENGTH)
        }
        rows = [at for at, example in enumerate(examples) if _has_context(example)]
        chosen = [examples[at] for at in rows]
        # Sentences in which context decides are rare in a corpus, so the written ones count more.
        weights = np.array([1.0 if example.document else WRITTEN_WEIGHT for example in chosen])
        cues = self._inputs(CUES, chosen, scores[rows])
        self.second_stages_[CUES] = VectorRegression.fit(
            cues, classes[rows], count, CUES_STRENGTH, item_weights=weights
        )
        inputs = self._inputs(ENCODER, chosen, scores[rows])
        spreads = np.where(np.arange(inputs.shape[1]) < cues.shape[1], CUE_SPREAD, VECTOR_SPREAD)
        self.second_stages_[ENCODER] = Network.fit(inputs, classes[rows], count, spreads, weights)
        return self

    def predict_proba(self, examples: Sequence[Example]) -> Floats:
        knowledge = Knowledge()
        scores, names = self.words_.scores(examples, knowledge), self._stage_names(examples)
        probabilities = np.empty_like(scores)
        for name in set(names):
            rows = np.flatnonzero(names == name).tolist()
            inputs = self._inputs(name, [examples[at] for at in rows], scores[rows])
            probabilities[rows] = self.second_stages_[name].probabilities(inputs)
        has_no_verb = np.array([not knowledge.words_of(each).verb for each in examples], bool)
        rest = (1 - OTHER_WITHOUT_VERB) / 2
        probabilities[has_no_verb] = np.where(self.classes_ == OTHER, OTHER_WITHOUT_VERB, rest)
        return probabilities

    def explain(self, examples: Sequence[Example]) -> list[Evidence]:
        knowledge = Knowledge()
        explained = evidence_for(examples, context_cues(examples, knowledge), knowledge)
        titles = {
            WORDS: "the two words alone, as there is no sentence",
            CUES: "the lighter model, without the encoder",
            ENCODER: f"with the encoder {self.encoder_.partition('@')[0]}",
        }
        for evidence, name in zip(explained, self._stage_names(examples), strict=True):
            evidence.append(("Model", titles[name]))
        return explained

    def used(self) -> dict[str, str]:
        encoder = find_encoder(self.encoder_)
        return {"Encoder": encoder.title if encoder else "none"}

    def used_on(self, examples: Sequence[Example]) -> dict[str, str]:
        return self.used() if any(map(_has_context, examples)) else {"Encoder": "not needed"}

    def get_state(self) -> dict[str, Any]:
        state = self.words_.get_state() | {"classes": self.classes_, "encoder": self.encoder_}
        for name, stage in self.second_stages_.items():
            state |= nested(name, vars(stage))
        return state

    def set_state(self, state: dict[str, Any]) -> Self:
        self.classes_, self.encoder_ = state["classes"], state["encoder"]
        self.words_ = WordModel.from_state(state)
        self.second_stages_ = {
            WORDS: VectorRegression(**part(WORDS, state)),
            CUES: VectorRegression(**part(CUES, state)),
            ENCODER: Network(**part(ENCODER, state)),
        }
        return self

    def _stage_names(self, examples: Sequence[Example]) -> NDArray[np.str_]:
        in_context = list(map(_has_context, examples))
        has_encoder = any(in_context) and find_encoder(self.encoder_) is not None
        return np.where(in_context, ENCODER if has_encoder else CUES, WORDS)

    def _inputs(self, name: str, examples: Sequence[Example], scores: Floats) -> Floats:
        if name == WORDS:
            return scores
        cues = cue_features(examples, scores, Knowledge())
        if name == CUES:
            return cues
        from nomint.context.vectors import ContextVectors  # it imports scikit-learn

        return np.hstack([cues, ContextVectors(self.encoder_, pair=True).fit().transform(examples)])


def _has_context(example: Example) -> bool:
    text = example.sentence.text if example.sentence and example.start < example.end else ""
    return any(map(str.isalnum, text[: example.start] + text[example.end :]))
