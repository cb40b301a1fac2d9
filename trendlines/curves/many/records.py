"""Very many trendlines in one pass, with all the numbers that a record has of each.

A series that is exact or nearly degenerate, or that may earn a warning other than for its autocorrelation, is not
`ordinary`. It is left to the single fit.
"""

import sys
from typing import NamedTuple

import numpy as np

from trendlines.curves.checks.closing_zeros import may_have_closing_zeros
from trendlines.curves.checks.findings import excess_over_mean
from trendlines.curves.checks.outliers import may_have_outliers
from trendlines.curves.equation.worksheet_formula import plain_powers_hold
from trendlines.curves.kinds import FAMILIES, Form
from trendlines.curves.many.vectorised import solve_at_once
from trendlines.numerics import newton_polynomial as polynomial
from trendlines.numerics.autocorrelation import MIN_DF, lag_count
from trendlines.numerics.distributions import t_quantile
from trendlines.numerics.many_polynomials import Runs

_LEAST_SCATTER = 1e-6  # As a share of y's size. With less, a label's noise has to be weighed.


class Line(NamedTuple):
    """One series' trendline. The first four are in the order that the equation prints them."""

    coefficients: list[float]
    std_errors: list[float]
    low: list[float]
    high: list[float]
    r_squared: float
    r_squared_legacy: float
    r_squared_in_y_units: float
    rmse: float
    x_span: float
    powers: list[float]  # Of 1, u, u², ...
    powers_hold: bool  # Whether a formula can use them. If not, it needs the next two.
    nodes: list[float]
    nested: list[float]
    correlations: np.ndarray  # Of the residuals, from lag 1. It is empty where they are too few to test.


def free_terms(form: Form) -> int:
    """Return how many of a form's coefficients are fitted."""
    return (form.order or 1) + (form.intercept is None)


@np.errstate(all="ignore")
def fit_lines(x: np.ndarray, y: np.ndarray, form: Form, level: float) -> list[Line | None]:
    """Return the trendline of each row of two grids of one shape, or None for a series that is not ordinary."""
    (count, n), family = y.shape, FAMILIES[form.kind]
    df = n - free_terms(form)
    if df < 1:
        return [None] * count
    fits, solutions = solve_at_once(Runs(np.empty(0), np.full(count, n)), x.ravel(), y.ravel(), form)
    nodes, nested = np.array(solutions.nodes), np.array(solutions.nested)
    powers = np.array(polynomial.to_powers(list(nodes), list(nested)))
    u, v = family.rescale(x, y)
    scaled_fitted = polynomial.evaluate(list(nodes[..., None]), list(nested[..., None]), u)
    fitted, residuals = np.exp(scaled_fitted) if family.log_y else scaled_fitted, v - scaled_fitted
    sigma = np.sqrt(_row_products(residuals, residuals) / df)
    rmse, deviation = np.sqrt(np.square(y - fitted).mean(axis=1)), y.std(axis=1)

    bases, unscaled_errors = _uncertainty(nodes, u, free_terms(form), fits.reliable)
    errors = sigma * unscaled_errors
    margins = t_quantile((1 + level) / 2, df) * errors
    low, high = (_as_printed(form, limits) for limits in (powers - margins, powers + margins))
    std_errors = np.column_stack([errors[0] * fits.coefficients[:, 0], errors[1]]) if family.log_y else errors[::-1].T

    ordinary = fits.reliable & (sigma > _LEAST_SCATTER * (np.abs(v).max(axis=1) + family.log_y))
    # A label leaves out a term of 0 and a factor of 1.
    ordinary &= ~(np.minimum(np.abs(powers), np.abs(np.abs(powers) - 1)) < _LEAST_SCATTER * errors).any(axis=0)
    ordinary &= np.isfinite(np.hstack([low, high, std_errors])).all(axis=1)
    if family.log_y:
        ordinary &= fits.coefficients[:, 0] >= sys.float_info.min
    ordinary &= (excess_over_mean(rmse, deviation, family.log_y) < 0) & ~may_have_outliers(residuals, bases, df)
    ordinary &= ~may_have_closing_zeros(x, y)

    curve_size = 1.0 if family.log_y else np.abs(fitted).max(axis=1)
    numbers = {
        "coefficients": fits.coefficients,
        "std_errors": std_errors,
        "low": low,
        "high": high,
        "r_squared": np.maximum(fits.r_squared, 0),
        "r_squared_legacy": fits.r_squared_legacy,
        "r_squared_in_y_units": 1 - np.square(rmse / deviation),
        "rmse": rmse,
        "x_span": np.ptp(x, axis=1),
        "powers": powers.T,
        "powers_hold": plain_powers_hold(list(powers), np.abs(u).max(axis=1), curve_size),
        "nodes": nodes.T,
        "nested": nested.T,
    }
    lines = map(Line, *(numbers[name].tolist() for name in Line._fields[:-1]), _correlations(x, residuals, df))
    return [line if is_ordinary else None for line, is_ordinary in zip(lines, ordinary.tolist(), strict=True)]


def _uncertainty(nodes: np.ndarray, u: np.ndarray, free: int, reliable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each series' orthonormal basis, and a row for each rising power: its standard errors in units of sigma."""
    size = len(nodes) + 1
    basis = polynomial.fill_basis(list(nodes[..., None]), u, np.empty((size, *u.shape)))[-free:]
    q, r = np.linalg.qr(basis.transpose(1, 2, 0))
    r[~reliable] = np.eye(free)
    # Each column of the inverse holds the nested coefficients' response to one independent error.
    responses = np.zeros((size, len(u), free))
    responses[-free:] = np.linalg.inv(r).transpose(1, 0, 2)
    of_powers = polynomial.to_powers(list(nodes[..., None]), list(responses))
    return q, np.linalg.norm(of_powers, axis=2)


def _as_printed(form: Form, powers: np.ndarray) -> np.ndarray:
    return np.column_stack(np.broadcast_arrays(*form.as_printed(list(powers))))


def _correlations(x: np.ndarray, residuals: np.ndarray, df: int) -> np.ndarray:
    """Return a row for each series: the autocorrelations of its residuals in the order of x, from lag 1."""
    if df < MIN_DF:
        return np.empty((len(x), 0))
    in_order = np.take_along_axis(residuals, np.argsort(x, axis=1, kind="stable"), axis=1)
    in_order -= in_order.mean(axis=1, keepdims=True)
    products = [_row_products(in_order[:, lag:], in_order[:, :-lag]) for lag in range(1, lag_count(x.shape[1]) + 1)]
    return np.asarray(np.column_stack(products) / _row_products(in_order, in_order)[:, None])


def _row_products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ij,ij->i", a, b))
