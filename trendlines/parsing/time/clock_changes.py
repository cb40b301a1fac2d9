"""A log with no zone that runs over a change of the clocks, which it shows by skipping an hour or repeating one."""

import datetime
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trendlines.core.column import Column
from trendlines.core.dates import DateSystem, from_serials, to_serials
from trendlines.core.time_scale import DATES
from trendlines.core.zones import zoned
from trendlines.parsing.spelling import UNSTATED, Spelling

_HOUR = 1 / 24
_LONGEST_STEP = 1.01 * _HOUR
_FORWARD, _BACK = 1, -1
_LAST = -1
# Each is a month, which of its Sundays, and the way that the clocks go.
_CHANGE_DAYS = {
    (3, _LAST, _FORWARD), (10, _LAST, _BACK),  # Europe
    (3, 2, _FORWARD), (11, 1, _BACK),  # North America
    (4, 1, _FORWARD),  # North America before 2007, when they went back on Europe's day
    (10, 1, _FORWARD), (9, _LAST, _FORWARD), (4, 1, _BACK),  # Australia and New Zealand
}  # fmt: skip
_CHANGE_HOURS = range(1, 5)
_LONGEST_SUMMER = 245  # In days. North America's has 238.
_FEWEST_ROWS, _ROWS_THAT_SHOW_THE_STEP = 5, 100
_ROWS_SAMPLED = 10_000


class _Jump(NamedTuple):
    """A step that is an hour longer or shorter than usual."""

    row: int  # The first one after it
    direction: int
    time: float  # The serial of the full hour at which a clock would have been changed


def over_clock_changes(column: Column, spelling: Spelling = UNSTATED) -> Column:
    """Return dates as elapsed time if their rows show the clocks being changed, and otherwise as they are."""
    scale, system = column.scale or DATES, column.dates
    if not system or scale.zone or not scale.has_year or spelling.time_as == "numbers" or not _may_jump(column.values):
        return column
    is_newest_first = column.values[0] > column.values[1]
    in_order = slice(None, None, -1 if is_newest_first else 1)
    values = column.values[in_order]
    changes = _changes(values, system)
    if not changes:
        return column
    offsets = (_is_summer(values, changes)[in_order] * np.timedelta64(1, "h")).astype("m8[us]")
    datetimes, zone = zoned(from_serials(column.values, system) - offsets, offsets.view(np.int64))
    scale = scale._replace(zone=replace(zone, is_inferred=True))
    return column._replace(values=to_serials(datetimes, system), time=scale)


def _may_jump(values: np.ndarray) -> bool:
    """Return whether times are an hour apart at most, and leave their grid. A sample spares a long log the rest."""
    if values.ndim != 1 or len(values) < _FEWEST_ROWS:
        return False
    step = values.item(1) - values.item(0)
    if not 0 < abs(step) < _LONGEST_STEP:
        return False
    stride = len(values) // _ROWS_SAMPLED + 1
    sample = values[::stride]
    ends_on_grid = abs(values.item(-1) - values.item(0) - (len(values) - 1) * step) < _HOUR / 2
    return not (ends_on_grid and np.abs(sample[1:] - sample[:-1] - stride * step).max() < _HOUR / 2)


def _changes(values: np.ndarray, system: DateSystem) -> list[_Jump]:
    """Return the jumps that are changes of the clocks, or nothing if they could as well be faults of the log."""
    steps = np.diff(values)
    usual = float(np.nanmedian(steps[:_ROWS_THAT_SHOW_THE_STEP]))
    if not 0 < usual < _LONGEST_STEP:
        return []
    tolerance = min(usual, _HOUR / 4) / 2
    changes, faults = [], set[int]()
    for row in np.flatnonzero(np.abs(np.abs(steps - usual) - _HOUR) < tolerance).tolist():
        time = float(np.floor((values[row] + usual + tolerance) / _HOUR) * _HOUR)
        jump = _Jump(row + 1, _FORWARD if steps[row] > usual else _BACK, time)
        if values[row] - tolerance < time and _is_when_clocks_change(jump, system):
            changes.append(jump)
        else:
            faults.add(jump.direction)
    # Any log may lack an hour here and there, but few repeat one.
    goes_back = any(change.direction == _BACK for change in changes)
    if not changes or _BACK in faults or (faults and not goes_back):
        return []
    return changes if _take_turns(changes, float(np.nanmin(values)), float(np.nanmax(values))) else []


def _is_when_clocks_change(jump: _Jump, system: DateSystem) -> bool:
    time = from_serials([jump.time], system)[0].item()
    if not isinstance(time, datetime.datetime) or time.isoweekday() != 7 or time.hour not in _CHANGE_HOURS:
        return False
    is_last = time.day > (23 if time.month == 9 else 24)
    return (time.month, _LAST if is_last else (time.day + 6) // 7, jump.direction) in _CHANGE_DAYS


def _take_turns(changes: list[_Jump], first: float, last: float) -> bool:
    """Return whether the clocks go forward and back by turns, and no season from `first` to `last` lacks its change."""
    times, directions = zip(*_distinct(changes), strict=True)
    are_all_there = np.diff([first, *times, last]).max() <= _LONGEST_SUMMER
    return bool(are_all_there) and all(earlier != later for earlier, later in pairwise(directions))


def _distinct(changes: list[_Jump]) -> list[tuple[float, int]]:
    """Return each change's time and direction once, in order. Logs that stand one under another each have them all."""
    return sorted({(change.time, change.direction) for change in changes})


def _is_summer(values: np.ndarray, changes: list[_Jump]) -> np.ndarray:
    """Return whether each row's clock was an hour ahead."""
    times, directions = np.array(_distinct(changes)).T
    a_moment = _HOUR / 3_600_000  # A serial of the full hour may be off in its last digits.
    is_summer = np.append(directions[0] == _BACK, directions == _FORWARD)[np.searchsorted(times - a_moment, values)]
    ends = [*(change.row for change in changes[1:]), len(values)]
    for change, end in zip(changes, ends, strict=True):
        if change.direction == _BACK:
            later = values[change.row : end]
            is_past_the_hour = (later >= change.time - a_moment) | (later < change.time - 2 * _HOUR)
            is_summer[change.row : change.row + int(np.append(is_past_the_hour, True).argmax())] = False
    return np.asarray(is_summer)
