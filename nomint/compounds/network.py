"""A neural network with one hidden layer, kept as plain arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nomint.arrays import Floats, Ints, softmax

# Chosen by cross-validation on the training labels. More passes only learn the labels' mistakes.
HIDDEN_UNITS = 96
PENALTY = 0.3
PASSES = 6


@dataclass
class Network:
    """Its state is `vars(self)`."""

    means: Floats
    scales: Floats
    hidden_weights: NDArray[np.float16]
    hidden_intercepts: Floats
    weights: Floats
    intercepts: Floats

    @classmethod
    def fit(
        cls, inputs: Floats, classes: Ints, n_classes: int, spreads: Floats, item_weights: Floats
    ) -> Self:
        """Each input is scaled to the standard deviation in `spreads`."""
        from sklearn.neural_network import MLPClassifier
        from sklearn.preprocessing import StandardScaler

        scaler = StandardScaler().fit(inputs)
        scales = spreads / scaler.scale_
        scaled = ((inputs - scaler.mean_) * scales).astype(np.float32)
        network = MLPClassifier(
            (HIDDEN_UNITS,),
            alpha=PENALTY,
            batch_size=min(128, len(inputs)),
            random_state=np.random.RandomState(0),
        )
        for _ in range(PASSES):
            network.partial_fit(scaled, classes, item_weights, classes=np.arange(n_classes))
        (hidden, last), (hidden_intercepts, intercepts) = network.coefs_, network.intercepts_
        # Of two classes, only the second has weights.
        unscored = (n_classes - len(intercepts), 0)
        last, intercepts = np.pad(last, ((0, 0), unscored)), np.pad(intercepts, unscored)
        return cls(
            scaler.mean_, scales, hidden.astype(np.float16), hidden_intercepts, last, intercepts
        )

    def probabilities(self, inputs: Floats) -> Floats:
        hidden = ((inputs - self.means) * self.scales) @ self.hidden_weights
        logits = np.maximum(hidden + self.hidden_intercepts, 0) @ self.weights + self.intercepts
        found: Floats = softmax(logits, axis=1)
        return found
