"""The warning about a point that lies far from the curve of the others.

Each suspect is measured against the fit without it, by its studentised deleted residual. A small p is not enough for a
warning, because sound data has heavy tails, scatter that grows with y, rounding, and bends that the curve lacks.
"""

import math
from typing import NamedTuple

import numpy as np

from trendlines.core.findings import Finding, warning
from trendlines.core.options import can_choose_rows, option
from trendlines.core.text import listed
from trendlines.curves.fitted_function import FittedFunction, root_mean_square
from trendlines.curves.units import figure
from trendlines.numerics.polynomial_fit import length, solve_line

_MIN_SPARE_POINTS = 2  # The degrees of freedom of the fit without the suspects
_MAX_SUSPECTS = 5
_POINTS_FOR_EACH_SUSPECT = 6
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS, _POINTS_FOR_EACH_NEIGHBOUR = 6, 50, 20
_MANY_POINTS = 200
# In standard deviations of the other points. Several outliers pull the curve farther, and so seem nearer.
_SCREEN_FOR_ONE, _SCREEN_FOR_SEVERAL = 4.0, 3.2
_MAX_LEVERAGE = 0.93  # The curve passes through a point that has more, so the others cannot check it.
_NOISY_LOGS = 0.04  # The scatter of ln y past which y may be sinking into a noise of its own

# The chance that the worst of so many points misses by this much. Few points can never make it very small, so a miss
# that anyone would see, against others that follow the curve closely, needs less.
_CHANCE, _CHANCE_IF_GROSS = 0.001, 0.05
_GROSS_SHARE, _LEAST_SHARE = 0.5, 0.03  # Of the range of the other points' y
_CLOSE_SHARE = 0.1  # The others' scatter, as a share of that range
_TIMES_THE_NEXT = 2.0  # How much farther it is than any point that is not named
_SCREEN_TIMES_THE_NEXT = 1.5  # The same among many points, while it still pulls the curve
_LEAST_OF_MANY = 2.5  # In standard deviations. Among many points, smaller residuals are not sorted.
_TIMES_ITS_NEIGHBOURS = 4.0
_OWN_SDS = 3.0  # A point that was given as unsure may miss by this many of its standard deviations.
_LEAST_ROUNDING_STEPS = 1.5  # A miss of one step in the last digit may be only rounding.
_MOST_DECIMALS = 6  # Data with more counts as not rounded.
_LEAST_SHARE_OF_Y = 0.2  # Of a point's own y, in a weighted fit

# A miss at an end of the data is no outlier if the neighbours lead up to it.
_X_FOR_PARABOLA = 4  # One more than a parabola can pass through
_LEFT_BY_PARABOLA = 0.4  # The neighbours' misses bend if a parabola leaves less than this share of them.
_FORETOLD_BY_PARABOLA = 0.25  # The share of the suspect's miss that the parabola must account for
_POINTS_FOR_GROWTH = 3
_LEFT_BY_GROWTH = 0.5  # The share of the suspect's miss that an exponential or a power may leave


class _Trimmed(NamedTuple):
    """The fit without some suspects. Each array has a row, or a value, for each of some series."""

    suspects: np.ndarray
    residuals: np.ndarray  # Of every point, weighted and on the fitted scale
    distance: np.ndarray  # The least of the suspects' residuals, each over the root of its variance
    is_apart: np.ndarray  # Whether that is well above every other residual


def outlier(curve: FittedFunction) -> Finding | None:
    """Return a warning that names the points that lie far from the curve of the others, if any do."""
    found = find_outliers(curve)
    if found is None:
        return None
    indices, expected = found
    points, column = curve.points, curve.points.y_column
    inputs = indices if points.rows is None else points.rows.indices[indices].tolist()
    rows = list(dict.fromkeys(column.row_numbers()[inputs].tolist()))
    if column.has_sheet_rows:
        names = f"{'Row' if len(rows) == 1 else 'Rows'} {listed(rows)}"
    else:
        names = listed([column.locate(index) for index in inputs])
    if len(indices) == 1:
        x, y = curve.x_text(points.x[indices[0]]), points.y[indices[0]]
        message = f"{names} is far from the curve: at x = {x} it is {y:.7g}, and the others give {figure(expected[0])}."
    else:
        message = f"{names} lie far from the curve of the others."
    pronoun = "it" if len(indices) == 1 else "them"
    leaving_out = " ".join(option("without_row", row) for row in rows)
    if not can_choose_rows():
        leaving_out = "a weight of 0"
    elif not column.has_sheet_rows:  # The series runs across.
        leaving_out = " ".join(option("without", curve.x_text(points.x[index])) for index in indices)
    return warning("outlier", f"{message} Check {pronoun}, or leave {pronoun} out with {leaving_out}.")


@np.errstate(all="ignore")
def find_outliers(curve: FittedFunction) -> tuple[list[int], np.ndarray] | None:
    """Return the outliers' indices among the points that were used, and the y that the others give for each."""
    most, size = _most_suspects(curve.n, curve.df), length(curve.scaled_residuals)
    if most < 1 or not 0 < size < math.inf:
        return None
    if curve.n > _MANY_POINTS and not _some_stand_apart(curve.scaled_residuals, size / math.sqrt(curve.n), most):
        return None
    residuals = curve.scaled_residuals / size
    gradients = curve.gradients(curve.points.x)
    if not np.isfinite(gradients).all():
        return None
    root_weights = np.ones(curve.n) if curve.points.weights is None else np.sqrt(curve.points.weights)
    basis = np.linalg.qr(gradients * root_weights[:, None])[0]
    if not _hold_enough(residuals, basis, curve.df):
        return None

    # One outlier hides another, so the largest set that stands out is the one to name.
    to_scale = size / root_weights
    for trimmed in reversed(_trimmings(basis[None], residuals[None], most)):
        suspects, own = trimmed.suspects[0].tolist(), trimmed.residuals[0]
        if trimmed.is_apart[0] and _stands_out(curve, suspects, own, trimmed.distance[0], to_scale):
            indices = sorted(suspects)
            return indices, curve.from_scale(curve.to_scale(curve.points.y[indices]) - (own * to_scale)[indices])
    return None


@np.errstate(all="ignore")
def may_have_outliers(residuals: np.ndarray, bases: np.ndarray, df: int) -> np.ndarray:
    """Return which of many series need `find_outliers`. Each has a row of residuals, and an orthonormal basis."""
    may_have = _hold_enough(residuals, bases, df)
    if may_have.any():
        trimmings = _trimmings(bases[may_have], residuals[may_have], _most_suspects(residuals.shape[1], df))
        may_have[may_have.copy()] = np.any([trimmed.is_apart for trimmed in trimmings], axis=0)
    return may_have


def _hold_enough(residuals: np.ndarray, basis: np.ndarray, df: int) -> np.ndarray:
    """Return whether a few residuals hold enough of their sum of squares for a closer look, for each series."""
    count, squares = residuals.shape[-1], np.square(residuals)
    most = _most_suspects(count, df)
    if most < 1:
        return np.zeros(residuals.shape[:-1], dtype=bool)
    largest = -np.sort(np.partition(-squares / (1 - _leverages(basis)), most - 1)[..., :most])
    rest = squares.sum(axis=-1, keepdims=True) - largest.cumsum(axis=-1)
    counts = np.arange(1, most + 1)
    screens = np.where(counts == 1, _SCREEN_FOR_ONE, _SCREEN_FOR_SEVERAL)
    return np.asarray((largest * (df - counts) > screens**2 * rest).any(axis=-1))


def _some_stand_apart(residuals: np.ndarray, typical: float, most: int) -> bool:
    """Return whether up to `most` residuals are well above all the rest. It spares a long series its leverages."""
    sizes = np.abs(residuals)
    floor = _LEAST_OF_MANY * typical
    largest = np.sort(np.append(sizes[sizes > floor], 0.0))[::-1][: most + 1]
    return bool((largest[:-1] > _SCREEN_TIMES_THE_NEXT * largest[1:]).any())


def _most_suspects(count: int, df: int) -> int:
    """Return how many of `count` points may be named as outliers. It is under 1 if none can be checked."""
    return min(_MAX_SUSPECTS, max(1, count // _POINTS_FOR_EACH_SUSPECT), df - _MIN_SPARE_POINTS)


def _leverages(basis: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("...j,...j->...", basis, basis))


def _trimmings(bases: np.ndarray, residuals: np.ndarray, most: int) -> list[_Trimmed]:
    """Return each series' fit without its worst point, then without the worst of the rest too, and so on."""
    trimmings: list[_Trimmed] = []
    series = np.arange(len(bases))[:, None]
    suspects = np.empty((len(bases), 0), dtype=np.intp)
    inverse = np.eye(bases.shape[2])  # Of the normal matrix of the points that are left
    leverages, has_suspect = _leverages(bases), np.ones(len(bases), dtype=bool)
    for _ in range(most):
        scores = np.where(leverages < _MAX_LEVERAGE, residuals**2 / (1 - leverages), 0.0)
        scores[series, suspects] = 0
        worst = scores.argmax(axis=1, keepdims=True)
        has_suspect &= scores[series, worst][:, 0] > 0
        direction, freedom = inverse @ bases[series, worst].mT, 1 - leverages[series, worst]
        pull = (bases @ direction)[..., 0]
        residuals = residuals + pull * (residuals[series, worst] / freedom)
        leverages = leverages + pull**2 / freedom
        inverse = inverse + direction @ direction.mT / freedom[..., None]
        suspects = np.hstack([suspects, worst])

        sizes = np.abs(residuals)
        distance = (sizes[series, suspects] / np.sqrt(1 + leverages[series, suspects])).min(axis=1)
        sizes[series, suspects] = 0
        is_apart = has_suspect & (distance >= _TIMES_THE_NEXT * sizes.max(axis=1))
        trimmings.append(_Trimmed(suspects, residuals, distance, is_apart))
    return trimmings


def _stands_out(
    curve: FittedFunction, suspects: list[int], residuals: np.ndarray, distance: float, to_scale: np.ndarray
) -> bool:
    """Return whether every suspect is far from the rest by each measure. `to_scale` takes the weights off residuals."""
    df = curve.df - len(suspects)
    others = np.delete(np.arange(curve.n), suspects)
    scatter = length(residuals[others]) / math.sqrt(df)
    chance = curve.n * _two_sided_p(distance / scatter, df)
    # Trimming makes the rest look closer than they are, the more so the more is trimmed.
    if not chance < (_CHANCE_IF_GROSS if len(suspects) == 1 else _CHANCE ** (len(suspects) / 2 + 0.5)):
        return False
    if df == _MIN_SPARE_POINTS and not chance < _CHANCE_IF_GROSS / 10:  # So few often line up by luck.
        return False

    scaled_y, misses = curve.to_scale(curve.points.y), residuals * to_scale
    y_range = np.ptp(scaled_y[others])
    share = np.abs(misses[suspects]).min() / y_range
    is_gross = share > _GROSS_SHARE and length(misses[others]) / math.sqrt(df) < _CLOSE_SHARE * y_range
    if not (is_gross or (chance < _CHANCE and _matters(curve, misses, suspects, share))):
        return False
    expected = curve.from_scale(scaled_y - misses)
    gaps, sd = np.abs(curve.points.y - expected)[suspects], curve.points.sd
    if gaps.min() < _LEAST_ROUNDING_STEPS * _last_digit(curve.points.y):
        return False
    if sd is not None and (gaps < _OWN_SDS * sd[suspects]).any():
        return False
    return all(_unlike_its_neighbours(curve, residuals, expected, suspect, others) for suspect in suspects)


def _last_digit(y: np.ndarray) -> float:
    """Return the power of ten, from 1 down, that every y was rounded to, or 0 if there is none."""
    for decimals in range(_MOST_DECIMALS + 1):
        if (np.round(y, decimals) == y).all():
            return 10.0**-decimals
    return 0.0


def _matters(curve: FittedFunction, misses: np.ndarray, suspects: list[int], share: float) -> bool:
    """Return whether misses are large beside the data's range or, where small values have large weights, beside y."""
    if curve.points.weights is None or curve.log_y:
        return share > _LEAST_SHARE
    return bool(share > _LEAST_SHARE or (np.abs(misses) > _LEAST_SHARE_OF_Y * np.abs(curve.points.y))[suspects].all())


def _unlike_its_neighbours(
    curve: FittedFunction, residuals: np.ndarray, expected: np.ndarray, suspect: int, others: np.ndarray
) -> bool:
    """Return whether a miss is more than the scatter at that x, or the start of a bend, can explain."""
    x, y = curve.points.x, curve.points.y
    wanted = max(_FEWEST_NEIGHBOURS, min(curve.n // _POINTS_FOR_EACH_NEIGHBOUR, _MOST_NEIGHBOURS))
    count = min(wanted, others.size)
    near = others[np.argpartition(np.abs(x[others] - x[suspect]), count - 1)[:count]]

    def is_unlike(misses: np.ndarray) -> bool:
        return bool(abs(misses[suspect]) >= _TIMES_ITS_NEIGHBOURS * root_mean_square(misses[near]))

    if not is_unlike(residuals) or _continues_a_bend(x, residuals, suspect, near):
        return False
    if _continues_growth(x, y, expected[suspect], suspect, near):
        return False
    if curve.points.weights is not None or not (expected[np.append(near, suspect)] > 0).all():
        return True
    # Scatter is often a share of y, and where ln y is fitted it is often not. The miss must be large either way.
    if curve.log_y:
        return root_mean_square(np.log(y[near] / expected[near])) < _NOISY_LOGS or is_unlike(y - expected)
    return is_unlike(residuals / expected)


def _continues_a_bend(x: np.ndarray, residuals: np.ndarray, suspect: int, near: np.ndarray) -> bool:
    """Return whether a point past its neighbours misses about as a parabola through their own misses says it would."""
    offsets = x[near] - x[suspect]
    if not _lie_on_one_side(offsets) or np.unique(offsets).size < _X_FOR_PARABOLA:
        return False
    powers = np.vander(offsets / np.abs(offsets).max(), 3)
    coefficients = np.linalg.lstsq(powers, residuals[near])[0]
    is_bent = length(residuals[near] - powers @ coefficients) < _LEFT_BY_PARABOLA * length(residuals[near])
    return bool(is_bent and coefficients[-1] / residuals[suspect] > _FORETOLD_BY_PARABOLA)


def _continues_growth(x: np.ndarray, y: np.ndarray, expected: float, suspect: int, near: np.ndarray) -> bool:
    """Return whether a point past its neighbours is about where an exponential or a power of the nearest would be."""
    offsets = x[near] - x[suspect]
    nearest = np.append(near[np.argsort(np.abs(offsets))[:_POINTS_FOR_GROWTH]], suspect)
    if not _lie_on_one_side(offsets) or not (y[nearest] > 0).all():
        return False
    for u in (x[nearest], np.log(x[nearest])):
        line = solve_line(u[:-1], np.log(y[nearest[:-1]]))
        if line and abs(np.exp(line.at(u)[-1]) - y[suspect]) < _LEFT_BY_GROWTH * abs(expected - y[suspect]):
            return True
    return False


def _lie_on_one_side(offsets: np.ndarray) -> bool:
    """Return whether a point's neighbours are all before it or all after it, apart from any at its own x."""
    return bool((offsets > 0).any() != (offsets < 0).any())


def _two_sided_p(t: float, df: int) -> float:
    """Return the chance of a t this far from 0, by Wallace's approximation, as the six Excel types do without scipy."""
    z = (8 * df + 1) / (8 * df + 3) * math.sqrt(df * math.log1p(t * t / df))
    return math.erfc(z / math.sqrt(2))
