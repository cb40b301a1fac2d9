"""Series that stand one under another, as in a table of Year, Country and GDP."""

import numpy as np

from trendlines.data.field import Field
from trendlines.data.groups import to_groups
from trendlines.data.tables.grid import GridField
from trendlines.readers.choose_columns import Selection
from trendlines.readers.guess.names import are_distinct, names_rows

_ROWS_JUDGED, _TIMES_SAMPLED = 5000, 50
_FEWEST_TIMES = 3
_FEWEST_GROUPS_A_TIME = 1.5  # On average. With fewer, the names take turns within one series.
# Replicates differ too, but by little beside the trend that they share.
_SHARE_OF_SCATTER, _SHARE_OF_VARIANCE = 0.8, 0.1
_HIGH_F = 30


def stacked_by(selection: Selection) -> Field | None:
    """Return the column of names that splits the first series into plainly different ones, or None.

    The names share their values of x, and one line through them all would describe none of them.
    """
    columns = [field for field in selection.data if isinstance(field, GridField) and field.kind == "text"]
    columns = [field for field in columns if field is not selection.x and names_rows(field) and not are_distinct(field)]
    points = _some_points(selection) if columns else None
    if points is None:
        return None
    rows, x, y = points
    return next((own for own in columns if _are_different_series(x, y, to_groups(own.take(rows)).codes)), None)


def second_run_starts(selection: Selection) -> int | None:
    """Return the row of the sheet at which a plainly different series follows an empty row or a heading, or None."""
    numbers = selection.data.row_numbers
    has_gaps = numbers is not None and len(numbers) > 0 and numbers[-1] - numbers[0] >= len(numbers)
    points = _some_points(selection) if has_gaps else None
    if numbers is None or points is None:
        return None
    rows, x, y = points
    is_start = np.diff(numbers, prepend=numbers[0]) > 1
    _, codes = np.unique(np.cumsum(is_start)[rows], return_inverse=True)
    return int(numbers[is_start.argmax()]) if _are_different_series(x, y, codes) else None


def _some_points(selection: Selection) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Return the indices, x and y of some of the first series' points, or None if it has none or x is 1, 2, 3, ..."""
    x, y = selection.series[0]
    if x is None or not (x.holds_times() or x.holds_numbers()) or not y.holds_numbers():
        return None
    x_values, y_values = x.as_x().values, y.column().values
    rows = np.flatnonzero(np.isfinite(x_values) & np.isfinite(y_values))
    if len(rows) > _ROWS_JUDGED:  # By their x, so that every series has the same ones.
        sampled = np.unique(x_values[rows[:: len(rows) // _TIMES_SAMPLED]])
        rows = rows[np.isin(x_values[rows], sampled)]
        rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _ROWS_JUDGED)).astype(int)]
    return (rows, x_values[rows], y_values[rows]) if len(rows) else None


@np.errstate(all="ignore")
def _are_different_series(times: np.ndarray, values: np.ndarray, codes: np.ndarray) -> bool:
    """Return whether groups share their times, and a line for each fits far better than one for all."""
    distinct_times, time_codes = np.unique(times, return_inverse=True)
    counts = np.bincount(codes)
    groups_a_time = len(np.unique(codes * len(distinct_times) + time_codes)) / len(distinct_times)
    if groups_a_time < _FEWEST_GROUPS_A_TIME or len(counts) < 2 or np.median(counts) < _FEWEST_TIMES:
        return False
    about_one_line, about_own_lines = _scatter(times, values, np.zeros_like(codes)), _scatter(times, values, codes)
    explained_by_names = about_one_line - about_own_lines
    if explained_by_names <= _SHARE_OF_VARIANCE * np.square(values - values.mean()).sum():
        return False
    added_terms, spare_points = 2 * len(counts) - 2, len(times) - 2 * len(counts)
    is_beyond_chance = explained_by_names * spare_points > _HIGH_F * about_own_lines * added_terms
    return is_beyond_chance or explained_by_names > _SHARE_OF_SCATTER * about_one_line


def _scatter(times: np.ndarray, values: np.ndarray, codes: np.ndarray) -> float:
    """Return the sum of squared residuals about a straight line for each group."""
    counts = np.bincount(codes)
    dx, dy = (column - (np.bincount(codes, column) / counts)[codes] for column in (times, values))
    slopes = np.nan_to_num(np.bincount(codes, dx * dy) / np.bincount(codes, dx * dx))
    return float(np.square(dy - slopes[codes] * dx).sum())
