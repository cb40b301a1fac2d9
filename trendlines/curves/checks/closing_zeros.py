"""Zeros that end a series which did not fade out to them, as formulas give for months that are still to come."""

import numpy as np

from trendlines.core.findings import Finding, warning
from trendlines.core.options import can_choose_rows, option
from trendlines.core.text import counted
from trendlines.curves.points import Points
from trendlines.numerics.tuning import in_order_of

_FEWEST_BEFORE = 3
_SUDDEN = 0.3  # A fall to 0 from more than this share of the usual value is no fading out.
_RARE_RUN = 0.01  # The chance of so many zeros in a row, at the share that the earlier values have


def count_closing_zeros(values: np.ndarray) -> int:
    """Return how many such zeros some values end in, in the order of time."""
    if not len(values) or values[-1] != 0 or not values.any():
        return 0
    end = int(np.flatnonzero(values)[-1]) + 1
    earlier, count = values[:end], len(values) - end
    is_rare = np.mean(earlier == 0) ** count < _RARE_RUN and not _had_such_a_run(earlier, count)
    if end < _FEWEST_BEFORE or not is_rare:
        return 0
    return count if abs(earlier[-1]) > _SUDDEN * np.median(np.abs(earlier)) else 0


def _had_such_a_run(values: np.ndarray, count: int) -> bool:
    """Return whether the values, whose last is not 0, have `count` zeros in a row."""
    return bool((np.diff(np.flatnonzero(values), prepend=-1) > count).any())


def closing_zeros_warning(name: str, count: int, last: str) -> Finding:
    """Return the warning for a series that has `count` such zeros after the time `last`."""
    remedy = option("to", last.removeprefix("row ")) if can_choose_rows() else "blanks in their place"
    message = f"{name} is 0 in the last {counted(count, 'period')}, after {last}."
    return warning("closing-zeros", f"{message} If they are still to come, give {remedy}.")


def closing_zeros(points: Points) -> Finding | None:
    """Return the warning for the points of a curve, if their x is periods of a calendar that each have one."""
    if points.y[0] and points.y[-1]:
        return None
    x = points.x_column
    if x.scale is None or not (x.dates or x.scale.names or x.scale.unit in ("year", "quarter", "month", "week")):
        return None
    count = count_closing_zeros(in_order_of(points.x, points.y))
    if not count or len(np.unique(points.x)) < len(points.x):
        return None
    return closing_zeros_warning(points.y_column.name, count, x.text(np.sort(points.x)[-count - 1]))


def may_have_closing_zeros(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return whether each row of y ends in such zeros, whatever its row of x means."""
    found = np.zeros(len(y), dtype=bool)
    for row in np.flatnonzero((y[:, 0] == 0) | (y[:, -1] == 0)).tolist():
        found[row] = count_closing_zeros(in_order_of(x[row], y[row])) > 0
    return found
