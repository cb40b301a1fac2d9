"""Least-squares polynomials of v on u, where u and v are x and y on a family's scales.

`solve_quickly` takes one pass in cache-sized blocks and no separate input check: a gap, an infinity or an awkward scale
shows in its sums, and it then declines. `solve_carefully` prepares clean data so that the same sums cannot fail.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from trendlines.curves import polynomial

BLOCK = 8192  # Too short for BLAS to wake its threads, which stalls on a busy machine.
_ROWS = 4  # That many blocks at once still fit the cache, and share numpy's overhead for a call.
_ONES = np.ones(BLOCK)
_TINY, _HUGE = 1e-250, 1e250
# How far a rough centre may inflate a sum of squares before its rounding errors matter.
_WORST_INFLATION = 64
# Variance inflation of the basis: above the first a second pass refines the answer, above the second it is no use.
_REFINE_ABOVE, _DECLINE_ABOVE = 200, 1e8


class Solution(NamedTuple):
    nodes: Sequence[float]
    nested: Sequence[float]
    explained: float  # R² on these scales. NaN for a constant v, and with a set intercept.
    norms: Any  # The length of each free basis vector,
    cosines: Any  # and the matrix of their cosines: together the normal matrix, without its overflow.

    def at(self, u: np.ndarray) -> np.ndarray:
        return polynomial.evaluate(self.nodes, self.nested, u)

    def leverage(self, u: np.ndarray) -> np.ndarray:
        """The variance of the curve at u, in units of the residual variance."""
        rows = polynomial.fill_basis(self.nodes, u.ravel(), np.empty((len(self.nested), u.size)))
        return self._variances(self._scaled(rows)).reshape(u.shape)

    def sensitivities(self) -> np.ndarray:
        """The standard error of each rising power's coefficient, in units of the residual standard deviation."""
        # For a line, numpy's overheads would be a tenth of a record's time.
        if len(self.nested) == len(self.norms) == 2:
            cosine, (of_ones, of_u) = float(self.cosines[0][1]), self.norms
            spread = of_u * math.sqrt(1 - cosine * cosine)
            mean = self.nodes[0] + cosine * of_u / of_ones
            return np.array([math.hypot(1 / of_ones, mean / spread), 1 / spread])
        rows = self._scaled(np.array(polynomial.to_powers(self.nodes, list(np.eye(len(self.nested))))).T)
        largest = np.abs(rows).max(axis=0)
        return largest * np.sqrt(self._variances(rows / np.where(largest > 0, largest, 1)))

    def _scaled(self, rows: np.ndarray) -> np.ndarray:
        return rows[-len(self.norms) :] / np.asarray(self.norms)[:, None]

    def _variances(self, rows: np.ndarray) -> np.ndarray:
        return np.maximum(np.einsum("ij,ij->j", rows, np.linalg.inv(self.cosines) @ rows), 0)


def rough_centre(values: np.ndarray) -> float:
    """The median of a few values. Being one of the data, it keeps whole numbers whole and a constant at zero."""
    size = values.size
    few = (values if size < 24 else values[:: size // 12]).tolist()
    few.sort()
    return few[len(few) // 2]


def line_from_sums(n: Any, su: Any, sv: Any, suu: Any, suv: Any, svv: Any) -> tuple[Any, Any, Any]:
    """Value at u = 0, slope and R². For floats, or arrays of series."""
    covariation = n * suv - su * sv
    slope = covariation / (n * suu - su * su)
    return (sv - slope * su) / n, slope, covariation / (n * svv - sv * sv) * slope


def solve_normal(normal: np.ndarray, moments: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, Any]:
    """Coefficients, norms, cosines and variance inflation. For one system, or a stack of them."""
    norms = np.sqrt(normal.diagonal(0, -2, -1))
    cosines = normal / (norms[..., None] * norms[..., None, :])
    inverse = np.linalg.inv(cosines)
    coefficients = (inverse @ (moments / norms)[..., None])[..., 0] / norms
    return coefficients, norms, cosines, inverse.trace(0, -2, -1)


def explained_share(nested: Any, totals: Any, moments: Any, svv: Any) -> Any:
    """R² from the normal equations, given each basis vector's total and its product with v."""
    mean = moments[0] / totals[0]
    parts = (a * (moment - total * mean) for a, total, moment in zip(nested, totals, moments, strict=True))
    return sum(parts) / (svv - moments[0] * mean)


def solve_line(blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> Solution | None:
    """A free line through blocks of u and v, which may be made as they are needed. Declines like `solve_quickly`."""
    n, su, sv, suu, suv, svv = 0, 0.0, 0.0, 0.0, 0.0, 0.0
    for u, v in blocks:
        if not n:
            node, level = (rough_centre(u), rough_centre(v)) if u.ndim == 1 else (_origin(u[0]), _origin(v[0]))
        du, dv, ones = u - node if node else u, v - level if level else v, _ONES[: u.shape[-1]]
        dot = np.ndarray.dot if u.ndim == 1 else _dot_by_rows
        n += u.size
        su += float(dot(du, ones))
        sv += float(dot(dv, ones))
        suu += float(dot(du, du))
        suv += float(dot(du, dv))
        svv += float(dot(dv, dv))
    if not (well_centred(n, su, suu) and well_centred(n, sv, svv)):
        return None
    offset, slope, explained = line_from_sums(n, su, sv, suu, suv, svv)
    cosine = su / math.sqrt(n * suu)
    return Solution((node,), (level + offset, slope), explained, (n**0.5, suu**0.5), ((1, cosine), (cosine, 1)))


def in_blocks(u: np.ndarray, v: np.ndarray) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    """Views of a few rows of BLOCK values each, and last of the values that are left over."""
    if u.size <= BLOCK:
        return ((u, v),)
    whole = u.size // BLOCK * BLOCK
    u_rows, v_rows = u[:whole].reshape(-1, BLOCK), v[:whole].reshape(-1, BLOCK)
    blocks = [(u_rows[row : row + _ROWS], v_rows[row : row + _ROWS]) for row in range(0, len(u_rows), _ROWS)]
    return [*blocks, (u[whole:], v[whole:])]


def _dot_by_rows(a: np.ndarray, b: np.ndarray) -> float:
    return float(sum(np.vecdot(a, b).tolist()))


def _origin(values: np.ndarray) -> float:
    """In a long run it pays to subtract nothing, where 0 is central enough."""
    is_central = well_centred(values.size, values.dot(_ONES), values.dot(values), _WORST_INFLATION / 2)
    return 0.0 if is_central else rough_centre(values)


def solve_quickly(u: np.ndarray, v: np.ndarray, degree: int, intercept: float | None) -> Solution | None:
    if u.size <= degree:
        return None
    if degree == 1 and intercept is None:
        return solve_line(in_blocks(u, v))
    sample = u[:: u.size // 256 or 1]
    nodes = polynomial.spread_nodes(sample, degree + 1, rough_centre(sample) if intercept is None else 0.0)
    if len(nodes) <= degree:
        return None
    level = rough_centre(v) if intercept is None else intercept
    return _polynomial(u, v, None, nodes[:-1], level, intercept is None, checked=False)


def solve_carefully(
    u: np.ndarray, v: np.ndarray, degree: int, intercept: float | None, weights: np.ndarray | None = None
) -> Solution | None:
    """For finite data. The degree drops to what the distinct u allow; None means that not even a line exists."""
    if not u.size:
        return None
    free = intercept is None
    # Powers of two, so that rescaling rounds nothing.
    u_unit = _unit(u.max() / 2 - u.min() / 2 if free else np.abs(u).max())
    v_unit = _unit(max(np.abs(v).max(), abs(intercept or 0)))
    w_unit = 1.0 if weights is None else _unit(weights.max())
    u, v, weights = u / u_unit, v / v_unit, None if weights is None else weights / w_unit
    nodes = polynomial.spread_nodes(u, degree + 1, _central_value(u, weights) if free else 0.0)[:-1]
    if not nodes:
        return None
    level = _central_value(v, weights) if intercept is None else intercept / v_unit
    scaled = _polynomial(u, v, None if weights is None else np.sqrt(weights), nodes, level, free, checked=True)
    if scaled is None:
        return None
    shifts = np.arange(len(nodes) + 1) * (math.frexp(u_unit)[1] - 1)
    return scaled._replace(
        nodes=[node * u_unit for node in nodes],
        nested=np.ldexp(scaled.nested, math.frexp(v_unit)[1] - 1 - shifts).tolist(),
        norms=(np.ldexp(scaled.norms, shifts[-len(scaled.norms) :]) * math.sqrt(w_unit)).tolist(),
    )


def length(values: np.ndarray) -> float:
    """The Euclidean norm, safe from overflow and underflow."""
    squares = float(np.einsum("i,i", values, values))
    if _TINY < squares < _HUGE or not values.any():
        return math.sqrt(squares)
    unit = _unit(np.abs(values).max())
    return unit * float(np.linalg.norm(values / unit))


def _unit(size: float) -> float:
    return math.ldexp(0.5, math.frexp(size)[1])


def _central_value(values: np.ndarray, weights: np.ndarray | None) -> float:
    return values.item(np.abs(values - np.average(values, weights=weights)).argmin())


def well_centred(n: Any, total: Any, squares: Any, inflation: float = _WORST_INFLATION) -> Any:
    """Whether offsets with this total and these squares keep their digits. False for NaN."""
    return (squares > _TINY) & (squares < _HUGE) & (total * total < n * squares * (1 - 1 / inflation))


def _polynomial(
    u: np.ndarray,
    v: np.ndarray,
    root_weights: np.ndarray | None,
    nodes: list[float],
    level: float,
    free: bool,
    *,
    checked: bool,
) -> Solution | None:
    # A set intercept is the value at the first node, 0, so its row of the system is left out.
    first = 0 if free else 1
    sums = _products(u, v, root_weights, nodes, [level])
    squares, totals, moments = sums.diagonal().tolist(), sums[0, :-1].tolist(), sums[-1, :-1].tolist()
    if not checked:
        in_range = all(_TINY < square < _HUGE for square in squares)
        if not in_range or (free and not well_centred(totals[0], moments[0], squares[-1])):
            return None
    normal = sums[first:-1, first:-1]
    try:
        solved, norms, cosines, inflation = solve_normal(normal, sums[-1, first:-1])
    except np.linalg.LinAlgError:
        return None
    if not 0 < inflation < (1e14 if checked else _DECLINE_ABOVE):
        return None
    nested = [0.0] * first + solved.tolist()
    for _ in range(0 if inflation < _REFINE_ABOVE else 1 if inflation < _DECLINE_ABOVE else 8):
        residual_sums = _products(u, v, root_weights, nodes, [nested[0] + level, *nested[1:]])
        solved += solve_normal(normal, residual_sums[-1, first:-1])[0]
        nested[first:] = solved.tolist()
    explained = explained_share(nested, totals, moments, squares[-1]) if free and squares[-1] else math.nan
    nested[0] += level
    return Solution(nodes, nested, explained, norms, cosines)


def _products(
    u: np.ndarray, v: np.ndarray, root_weights: np.ndarray | None, nodes: list[float], guess: list[float]
) -> np.ndarray:
    """Every product of the basis vectors and, last, of what the polynomial `guess` leaves of v."""
    size = len(nodes) + 2
    space, sums = np.empty((size, min(u.size, BLOCK))), np.zeros((size, size))
    for start in range(0, u.size, BLOCK):
        block = slice(start, start + BLOCK)
        rows = polynomial.fill_basis(nodes, u[block], space[:, : u.size - start])
        np.subtract(v[block], guess[0], rows[-1])
        if len(guess) > 1:
            rows[-1] -= np.dot(guess[1:], rows[1:-1])
        if root_weights is not None:
            rows *= root_weights[block]
        if u.size < BLOCK:
            return rows @ rows.T
        for place, row in enumerate(rows):  # On long thin rows BLAS is up to three times as quick this way.
            sums[place, : place + 1] += rows[: place + 1] @ row
    return sums + np.tril(sums, -1).T
