"""Least squares in exact fractions: an oracle that shares nothing with the product."""

from fractions import Fraction

import numpy as np


def exact_polynomial(x, y, order, intercept=None):
    """Coefficients as fractions, highest power first."""
    xs, ys = [Fraction(float(v)) for v in x], [Fraction(float(v)) - Fraction(intercept or 0) for v in y]
    powers = range(order, -1 if intercept is None else 0, -1)
    sums = [sum(v**k for v in xs) for k in range(2 * order + 1)]
    rows = [[*(sums[i + j] for j in powers), sum(w * v**i for v, w in zip(xs, ys, strict=True))] for i in powers]
    for i in range(len(rows)):
        rows[i] = pivot = [value / rows[i][i] for value in rows[i]]
        rows = [row if row is pivot else [a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
    return [row[-1] for row in rows] + ([] if intercept is None else [Fraction(intercept)])


def exact_values(coefficients, x):
    return np.array([float(sum(c * Fraction(float(v)) ** k for k, c in enumerate(coefficients[::-1]))) for v in x])
