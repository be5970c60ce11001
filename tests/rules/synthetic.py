"""Seeded data with a known concept and some label noise."""

import numpy as np


def noisy(labels, share, random):
    return np.where(random.random(len(labels)) < share, random.permutation(labels), labels)


def flags(size, seed=0, noise=0.15):
    random = np.random.default_rng(seed)
    X = random.random((size, 30)) < np.linspace(0.5, 0.03, 30)
    rare = X[:, 5] & X[:, 9] & ~X[:, 2] | X[:, 27]
    y = np.select([rare, X[:, 0] & X[:, 1] | X[:, 12] & X[:, 3]], [2, 1])
    return X.astype(float), noisy(y, noise, random), []


def numbers(size, seed=0, noise=0.1):
    random = np.random.default_rng(seed)
    X = random.normal(size=(size, 5))
    y = (X[:, 0] + X[:, 1] > 0.5) | (X[:, 2] > 1.2)
    return X, noisy(y.astype(int), noise, random), []


def mixed(size, seed=0, noise=0.1):
    random = np.random.default_rng(seed)
    colour, shape = random.integers(6, size=size), random.integers(4, size=size)
    count, weight = random.poisson(2, size), random.normal(size=size)
    marks = random.random((size, 4)) < 0.3
    concepts = [
        (colour == 2) & (weight > 0),
        (shape == 1) & (count > 1),
        marks[:, 0] & (colour == 4),
    ]
    X = np.column_stack([colour, weight, marks, shape, count])
    return X, noisy(np.select(concepts, [1, 2, 3]), noise, random), [0, 6]
