"""A time whose year was mistyped, which would stand far from the others and decide the trend."""

import numpy as np

from trendlines.core.column import Column
from trendlines.core.errors import TrendlinesError
from trendlines.core.options import option
from trendlines.data.field import Field
from trendlines.data.time.joined import TimeField

_DAYS_A_YEAR = 365.25
_FEWEST_TIMES = 5
_FAR_YEARS, _FAR_SPANS = 50, 10  # A lone time is far if it is so many years off, and so many spans of the others.
_STEPS_OF_A_LEAP = 5


def check_no_year_is_mistyped(time: Field, option_name: str) -> None:
    """Raise an error if a time that nobody named has a row in the wrong year. Naming it says that the row is right."""
    try:
        column = time.as_x()
    except TrendlinesError:
        return  # It is reported when the time is used.
    year = _length_of_a_year(column)
    if not year:
        return
    rows = np.flatnonzero(np.isfinite(column.values))
    if len(rows) < _FEWEST_TIMES:
        return
    years = column.values[rows] / year
    index = _far_from_the_rest(years)
    if index is None:
        index = _leaps_and_returns(years)
    if index is not None:
        row, neighbour = rows[index], rows[index - 1 if index else 1]
        typed, beside = column.texts(column.values[[row, neighbour]])
        name = time.parts[-1].name if isinstance(time, TimeField) else time.name  # One part names them all.
        remedy = f"Correct it. If it is right, give {option(option_name, name)}"
        raise TrendlinesError(column.locate(row), f"is {typed}, beside {beside}, so its year seems mistyped", remedy)


def _length_of_a_year(column: Column) -> float:
    """Return how long a year is in a column's own units, or 0 if its times have no calendar year."""
    scale = column.scale
    if scale is None or not scale.has_year:
        return 0
    if column.dates:
        return _DAYS_A_YEAR
    return 1 if scale.unit == "year" and column.values.size and np.mean(column.values > 1000) > 0.5 else 0


def _far_from_the_rest(years: np.ndarray) -> int | None:
    """Return the index of the earliest or the latest time, if it lies very far from all the others."""
    if np.ptp(years) < _FAR_YEARS:
        return None
    earliest, latest = years.min(), years.max()
    between = years[(years > earliest) & (years < latest)]  # Blank cells may have made several rows 1900.
    if 2 * len(between) < len(years):
        return None
    second, next_to_last = between.min(), between.max()
    far = max(_FAR_YEARS, _FAR_SPANS * (next_to_last - second))
    if second - earliest > far:
        return int(years.argmin())
    return int(years.argmax()) if latest - next_to_last > far else None


def _leaps_and_returns(years: np.ndarray) -> int | None:
    """Return where times that are otherwise in order leap by whole years, if they later leap back."""
    steps = np.diff(years) * np.sign(years[-1] - years[0])
    if np.count_nonzero(steps < 0) != 1:
        return None
    back, forward = int(steps.argmin()), int(steps.argmax())
    usual = np.delete(steps, [back, forward]).max()
    leap = (steps[forward] - steps[back]) / 2
    returns = 0 <= steps[forward] + steps[back] <= 3 * usual
    is_whole_years = round(leap) > 0 and abs(leap - round(leap)) <= usual
    return min(back, forward) + 1 if returns and is_whole_years and leap > _STEPS_OF_A_LEAP * usual else None
