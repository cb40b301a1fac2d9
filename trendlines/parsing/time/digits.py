"""Plain numbers that spell times: 202403, 202412 for a week, 20240131, 2024.03, 28.01 or 930."""

import math
from collections.abc import Iterator

import numpy as np

from trendlines.core.time_scale import TimeScale
from trendlines.parsing.spelling import DATE_ORDERS, UNSTATED, Spelling
from trendlines.parsing.time.clocks import past_midnight
from trendlines.parsing.time.column_names import FIRST_YEAR, LAST_YEAR, TimeName, may_spell_time
from trendlines.parsing.time.parts import Parts, assemble
from trendlines.parsing.time.readings import ENOUGH_TIMES, Reading, choose, most_sensible, sense_of
from trendlines.parsing.time.rounds import StartsAnew

# The patterns that begin with a year, and for each what the digits after the year are.
_AFTER_THE_YEAR = {
    "yyyymm": ("year-month", {"month": 2}),
    "yyyyww": ("year-week", {"week": 2}),
    "yyyyq": ("year-quarter", {"quarter": 1}),
    "yyyy.mm": ("year-month", {"month": 2}),
    "yyyy.ww": ("year-week", {"week": 2}),
    "yyyy.q": ("year-quarter", {"quarter": 1}),
    "yyyyddd": ("dates", {"day": 3}),
    "yyyymmdd": ("dates", {"month": 2, "day": 2}),
    "yyyymmddhh": ("dates", {"month": 2, "day": 2, "hour": 2}),
    "yyyymmddhhmm": ("dates", {"month": 2, "day": 2, "hour": 2, "minute": 2}),
    "yyyymmddhhmmss": ("dates", {"month": 2, "day": 2, "hour": 2, "minute": 2, "second": 2}),
}
# These are dates only under a name that says so, and each has the value of `date_order` that chooses it.
_WHOLE_DATES = {"yymmdd": "ymd", "ddmmyy": "dmy", "mmddyy": "mdy", "ddmmyyyy": "dmy", "mmddyyyy": "mdy"}
# The patterns of two parts, each with the name of its reading and the units of its parts.
_PAIRS = {
    "dd.mm": ("day-month", "day", "month"),
    "dd.m": ("day-month", "day", "month"),
    "mm.yyyy": ("month-year", "month", "year"),
    "mmyy": ("month-year", "month", "short year"),
    "mmyyyy": ("month-year", "month", "year"),
    "yymm": ("year-month", "short year", "month"),
    "hhmm": ("h:mm", "hour", "minute"),
    "hh.mm": ("h:mm", "hour", "minute"),
}
_READING_OF_UNIT = {"month": "year-month", "week": "year-week", "quarter": "year-quarter"}
_RANGES = {"m": (1, 12), "w": (0, 54), "q": (1, 4), "d": (1, 366), "h": (0, 24), "s": (0, 60), "y": (1800, 2200)}
_ROWS_TRIED_FIRST = 8


def read_digits(
    values: np.ndarray, name: TimeName, spelling: Spelling, starts_anew: StartsAnew | None
) -> Reading | None:
    """Return the times that numbers spell, or None if they make as much sense as they stand.

    Under a name that says so, it is enough that every number is a time. Under any other, the times must be regular
    where the numbers are not, as 202312 and 202401 are.
    """
    first = [value for value in values[:_ROWS_TRIED_FIRST].tolist() if math.isfinite(value)]
    first = first or values[np.isfinite(values)][:_ROWS_TRIED_FIRST].tolist()
    if not first or spelling.time_as == "numbers":
        return None
    patterns = [own for own in _patterns(values, first, name, spelling) if _has_room(first, own)]
    if not patterns or np.isinf(values).any():
        return None
    filled = values[~np.isnan(values)]
    is_told = bool(spelling.time_as) or any(_is_told(own, name) for own in patterns)
    if not is_told and (len(filled) < 3 or np.ptp(np.diff(filled)) < 1e-9):
        return None  # Nothing makes more sense than numbers that are evenly spaced.
    tried = (as_pattern(values, pattern, spelling) for pattern in patterns)
    readings = [own for own in tried if own and np.count_nonzero(~np.isnan(own.values)) == len(filled)]
    readings = [past_midnight(own, starts_anew) for own in readings]
    if not readings:
        return None
    stated = [reading for reading in readings if reading.name in (spelling.time_as, spelling.date_order)]
    if stated:
        return stated[0]
    return _likeliest(values, readings, name, spelling)


def _likeliest(values: np.ndarray, readings: list[Reading], name: TimeName, spelling: Spelling) -> Reading | None:
    """Return the best of the readings that fit every number, or None if the plain numbers are as good."""
    usual = _READING_OF_UNIT.get(name.mentioned)
    if usual not in [reading.name for reading in readings]:
        usual = readings[0].name
    if name.mentioned == "week" and usual == "year-week":
        return next(reading for reading in readings if reading.name == usual)
    numbers = Reading("numbers", values)
    best = most_sensible([numbers, *readings], usual)
    is_told = any(_is_told(own.scale.digits, name) for own in best if own.scale)
    has_numbers = any(own is numbers for own in best)
    times = [own for own in best if own is not numbers]
    if not times or (not is_told and (has_numbers or not sense_of(times[0]).is_regular)):
        return _clear_dates(readings, name)
    return choose(times, spelling, None if times[0].name in DATE_ORDERS else times[0].name)


def as_pattern(values: np.ndarray, pattern: str, spelling: Spelling = UNSTATED) -> Reading | None:
    """Return numbers read by one pattern, such as yyyymm, with NaN for those that it does not fit."""
    decimals = len(pattern.partition(".")[2])
    scaled = values * 10**decimals
    digits = np.where((np.abs(scaled - np.round(scaled)) < 1e-6) & (scaled >= 0), np.round(scaled), np.nan)
    parts: Parts = {}
    if pattern in _AFTER_THE_YEAR:
        name, widths = _AFTER_THE_YEAR[pattern]
        for unit, width in reversed(widths.items()):
            digits, parts[unit] = np.divmod(digits, 10**width)
        parts["year"] = digits
        is_valid = (digits >= FIRST_YEAR) & (digits < LAST_YEAR) & (parts.get("minute", 0) < 60)
    elif pattern in _WHOLE_DATES:
        name = _WHOLE_DATES[pattern]
        for letter in reversed(name):
            unit = {"d": "day", "m": "month", "y": "year" if "yyyy" in pattern else "short year"}[letter]
            digits, parts[unit] = np.divmod(digits, 10 ** pattern.count(letter))
        is_valid = (digits == 0) & (np.abs(parts.get("year", 2000) - 2000) < 200)
    else:
        name, first, second = _PAIRS[pattern]
        parts[first], parts[second] = np.divmod(digits, 10 ** (decimals or (4 if pattern == "mmyyyy" else 2)))
        is_valid = (parts[first] < (100 if pattern == "yymm" else 32)) & (parts.get("minute", 0) < 60)
        is_valid &= (parts.get("hour", 0) <= 24) & (np.abs(parts.get("year", 2000) - 2000) < 200)
    if not is_valid.any():
        return None
    parts = {unit: np.where(is_valid, own, np.nan) for unit, own in parts.items()}
    reading = assemble(parts, Spelling(time_as=spelling.time_as if "short year" in parts else "calendar-years"))
    if reading is None or reading.scale is None:
        return None
    scale: TimeScale = reading.scale._replace(digits=pattern, words=f"written {pattern}", reading=name)
    return Reading(name, np.where(is_valid, reading.values, np.nan), scale)


def _has_room(first: list[float], pattern: str) -> bool:
    """Return whether the last digits of some numbers could be what a pattern ends with. Most numbers fail this."""
    if pattern in _WHOLE_DATES or pattern == "mmyy":
        return True
    letter = pattern[-1]
    width = len(pattern) - len(pattern.rstrip(letter))
    lowest, highest = (0, 59) if pattern.endswith(("hhmm", "hh.mm")) else _RANGES[letter]
    scaled = [number * 10 ** len(pattern.partition(".")[2]) for number in first]
    return all(abs(own - round(own)) < 1e-6 and lowest <= round(own) % 10**width <= highest for own in scaled)


def _patterns(values: np.ndarray, first: list[float], name: TimeName, spelling: Spelling) -> Iterator[str]:
    """Yield the patterns that the first numbers leave possible."""
    low, high, are_whole = min(first), max(first), all(number.is_integer() for number in first)
    is_month = name.mentioned == "month" or spelling.time_as in ("year-month", "month-year")
    if may_spell_time(low):
        length = len(f"{low // 1:.0f}")
        yield from (
            own for own in _AFTER_THE_YEAR if len(own.partition(".")[0]) == length and ("." in own) != are_whole
        )
    elif not are_whole and low >= 1 and high < 32:
        yield from ("dd.mm", "mm.yyyy")
        if name.mentioned in ("day", "date") or spelling.time_as == "day-month":
            yield "dd.m"
    elif are_whole and low > 100 and high < 10_000 and is_month:
        yield from ("yymm", "mmyy")
    if are_whole and low > 10_000 and high < 130_000 and name.mentioned in ("month", "time"):
        yield "mmyyyy"
    if are_whole and name.mentioned == "date" and 100_000 < high < 1e8:
        yield from (own for own in _WHOLE_DATES if len(own) == (6 if high < 1e6 else 8))
    if are_whole and high <= 2400 and ((name.unit in ("time", "hour") and high >= 100) or spelling.time_as == "h:mm"):
        yield "hhmm"
    if not are_whole and high <= 24 and (spelling.time_as == "h:mm" or (name.unit == "time" and _may_be_clock(values))):
        yield "hh.mm"


def _may_be_clock(values: np.ndarray) -> bool:
    """Return whether decimals may be times of day. Small ones need two on each side of 1, which 0.4, 0.5, 1 lack."""
    if values.item(-1) > 24:
        return False
    return bool(np.fmin.reduce(values) >= 5 or min(np.count_nonzero(values < 1), np.count_nonzero(values >= 1)) > 1)


def _is_told(pattern: str, name: TimeName) -> bool:
    """Return whether a name is evidence enough for a pattern. Day 1.5, Hour 10 and Date 2024.25 are plain numbers."""
    units = {
        "yyyy.mm": ("month", "date"),
        "yyyy.ww": ("week",),
        "yyyy.q": ("quarter",),
        "yyyyq": ("quarter",),
        "dd.mm": ("day", "date"),
        "mm.yyyy": ("month", "date"),
    }
    if pattern in _WHOLE_DATES:
        return name.mentioned == "date"
    if pattern in units:
        return name.mentioned in units[pattern]
    return pattern.startswith("yyyy") and name.mentioned in ("date", "time", "year", "month", "week", "day")


def _clear_dates(readings: list[Reading], name: TimeName) -> Reading | None:
    """Return the reading of eight digits or more that are all dates, if there are enough or the name is for time."""
    for reading in readings:
        if reading.scale and reading.scale.digits.startswith("yyyymmdd"):
            if name.mentioned:
                return reading
            sense = sense_of(reading)
            # Without a gap they may as well be serial numbers.
            return reading if sense.size >= ENOUGH_TIMES and sense.is_in_order and sense.fullness < 1 else None
    return None
