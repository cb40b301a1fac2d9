"""The one way in which a column's times are decided: each possible reading is weighed against the whole column."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trendlines.core.dates import from_serials
from trendlines.core.time_scale import TimeScale
from trendlines.parsing.spelling import DATE_ORDERS, Spelling, UnclearTime

_ROWS_WEIGHED = 5000  # Every row must be readable, but this many show whether the times are in order and even.
ENOUGH_TIMES = 4  # Fewer may be evenly spaced by chance.
_MUCH_FULLER = 3  # A reading that is this many times as full as another wins, whatever their order.
_STEPS_FOR_A_STRAY = 8  # Times are in order if at most one step in so many goes the other way.


class Reading(NamedTuple):
    """One thing that a column may mean. Dates are serials of the 1900 system, and NaN marks a cell with no time."""

    name: str  # The value of `time_as` or `date_order` that asks for it
    values: np.ndarray
    scale: TimeScale | None = None


class Sense(NamedTuple):
    """How much sense some times make, each counted where it first comes."""

    size: int
    strays: int  # Steps against the direction of most
    fullness: float  # The share of the steps from the first time to the last that have a row

    @property
    def is_in_order(self) -> bool:
        return self.size >= 3 and self.strays * _STEPS_FOR_A_STRAY < self.size

    @property
    def is_regular(self) -> bool:
        return self.size >= 3 and self.fullness >= 0.5


def choose(readings: Sequence[Reading], spelling: Spelling, usual: str | None = None) -> Reading:
    """Return the reading that the user stated, or else the only one that makes sense of the column.

    Where several make equal sense, it is the `usual` one: what a convention or the column's name says. With none, that
    is an error which lists the options to paste.
    """
    stated = [reading for reading in readings if reading.name in (spelling.time_as, spelling.date_order)]
    best = most_sensible(stated or readings, usual)
    if len(best) == 1 or best[0].name == usual or np.isnan(best[0].values).sum() > np.isnan(best[1].values).sum():
        return best[0]
    one, other = best[:2]
    index = int(np.argmax((one.values != other.values) & ~np.isnan(one.values)))
    first, second = (_text(reading, index) for reading in (one, other))
    if one.name in DATE_ORDERS:
        cause = (
            f"which may be {first[:10]} or {second[:10]}, and no date in the column tells the order of day and month"
        )
        raise UnclearTime(index, cause, spelling.choose("date_order", [one.name, other.name]))
    cause = f"which may be {first} or {second}, and nothing in the column tells which"
    raise UnclearTime(index, cause, spelling.choose("time_as", [reading.name for reading in best]))


def most_sensible(readings: Sequence[Reading], usual: str | None = None) -> list[Reading]:
    """Return the readings that no other beats, with the `usual` one first.

    A reading wins by reading more cells, then by leaving far fewer gaps, then by being in order, then by having no gap.
    """
    if len(readings) == 1:
        return list(readings)
    readings = sorted(readings, key=lambda reading: reading.name != usual)
    failures = [np.count_nonzero(np.isnan(reading.values)) for reading in readings]
    distinct: list[Reading] = []
    for reading, count in zip(readings, failures, strict=True):
        is_new = not any(np.array_equal(reading.values, own.values, equal_nan=True) for own in distinct)
        if count == min(failures) and is_new:
            distinct.append(reading)
    if len(distinct) == 1:
        return distinct
    weighed = [(reading, sense_of(reading)) for reading in distinct]
    for beats in (_is_much_fuller, _is_alone_in_order, _is_alone_even):
        weighed = [(own, sense) for own, sense in weighed if not any(beats(rival, sense) for _, rival in weighed)]
    return [reading for reading, _ in weighed]


def sense_of(reading: Reading) -> Sense:
    """Return how well a reading's times are ordered and spaced. Series that are stacked count as one."""
    values = reading.values[:_ROWS_WEIGHED]
    times, first_rows = np.unique(values[np.isfinite(values)], return_index=True)
    if len(times) < 2:
        return Sense(len(times), 0, 0)
    rises = int(np.count_nonzero(np.diff(times[np.argsort(first_rows)]) > 0))
    are_dates = reading.scale is not None and reading.scale.kind == "dates"
    fullness = _fullness_of_dates(from_serials(times)) if are_dates else _fullness(_ticks(times, reading.scale))
    return Sense(len(times), min(rises, len(times) - 1 - rises), fullness)


def _is_much_fuller(one: Sense, other: Sense) -> bool:
    return one.size >= ENOUGH_TIMES and one.is_regular and one.fullness >= _MUCH_FULLER * other.fullness


def _is_alone_in_order(one: Sense, other: Sense) -> bool:
    return one.is_in_order and other.strays > 2 * one.strays


def _is_alone_even(one: Sense, other: Sense) -> bool:
    return one.size >= ENOUGH_TIMES and one.fullness == 1 > other.fullness


def _ticks(times: np.ndarray, scale: TimeScale | None) -> np.ndarray:
    """Return times as whole numbers, so that their steps have a greatest common divisor."""
    if scale is not None and scale.kind != "count":
        factor = 86_400_000  # Milliseconds in a day
    else:
        # Four decimals, where a float has room for them
        factor = 10_000 if np.abs(times).max() < 1e11 else 1
    return np.asarray(np.round(np.clip(times * factor, -1e18, 1e18)).astype(np.int64))


def _fullness(ticks: np.ndarray) -> float:
    """Return the share of an even grid, from the first tick to the last, that the ticks fill."""
    gaps = np.diff(ticks)
    if not (gaps > 0).all():  # Times that are too close, or too far apart, to be counted in ticks.
        return 0.0
    return float(len(ticks) / (gaps.sum() / (np.gcd.reduce(gaps) or 1) + 1))


def _fullness_of_dates(datetimes: np.ndarray) -> float:
    """Return the fullness in whichever suits the dates best: even steps, months, or working days."""
    days, months = datetimes.astype("M8[D]"), datetimes.astype("M8[M]")
    shares = [_fullness(datetimes.view(np.int64))]
    day_of_month = (days - months).astype(int)
    is_month_end = (days + np.timedelta64(1, "D")).astype("M8[M]") > months
    if ((day_of_month == day_of_month.max()) | is_month_end).all():
        shares.append(_fullness(months.view(np.int64)))
    if not np.isnat(days).any() and np.is_busday(days).all() and np.diff(days).min() == np.timedelta64(1, "D"):
        shares.append(_fullness(np.busday_count(days[0], days)))
    return max(shares)


def _text(reading: Reading, index: int) -> str:
    value = reading.values[index : index + 1]
    return reading.scale.texts(value)[0] if reading.scale else f"the number {value[0]:.15g}"
