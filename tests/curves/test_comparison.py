import pickle

import numpy as np
import pytest

import trendlines as tl

X = np.linspace(1, 10, 40)
TRUTHS = {
    "linear": 2 * X + 5,
    "logarithmic": 3 * np.log(X) + 2,
    "exponential": 2 * np.exp(0.3 * X),
    "power": 2 * X**1.7,
    "polynomial": 0.5 * X**2 - 4 * X + 12,
}


@pytest.mark.parametrize("proportional", [True, False])
@pytest.mark.parametrize("kind", TRUTHS)
def test_best_names_the_true_type(kind, proportional):
    truth, noise = TRUTHS[kind], np.random.default_rng(2).normal(0, 0.02, (100, 40))
    samples = truth + noise * (truth if proportional else truth.std())
    assert sum(tl.fit(X, y, "best").kind == kind for y in samples) >= 80


def test_errors_are_those_of_refitting_without_each_point():
    y = TRUTHS["power"] + np.random.default_rng(0).normal(0, 0.3, 40)
    comparison = pickle.loads(pickle.dumps(tl.compare(X, y, order=4)))
    assert len(comparison) == 7
    for line, error in zip(comparison, comparison.errors, strict=True):
        misses = [
            y[i] - tl.fit(np.delete(X, i), np.delete(y, i), line.kind, order=line.order).predict(X[i])
            for i in range(40)
        ]
        assert error == pytest.approx(np.sqrt(np.mean(np.square(misses))))


def test_of_perfect_fits_the_simplest_wins():
    assert tl.fit(X, 0.3 * X, "best").kind == "linear"
    assert tl.fit(X, 0.3 * X**2, "best").kind == "power"
    assert tl.fit([1, 2], [3, 5], "best").kind == "linear"


def test_it_says_why_a_type_does_not_apply():
    comparison = tl.compare([1, 2, 3, 4], [1, -2, 4, 9])
    assert set(comparison.passed_over) == {"exponential", "power", "polynomial of order 3"}
    assert "Not power: y[1] is -2" in repr(comparison)
