"""New values of an x, read as its column was: typed for an option, or given in Python."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from trendlines.core.column import Column
from trendlines.core.dates import from_serials, in_system, to_serials
from trendlines.core.errors import TrendlinesError
from trendlines.core.text import quoted
from trendlines.core.time_scale import DAY_NAMES, MONTH_NAMES, QUARTER_NAMES, TimeScale
from trendlines.data.adapters import to_array, to_numbers
from trendlines.parsing.spelling import DATE_ORDERS, TIME_READINGS, UNSTATED, Spelling
from trendlines.parsing.time.calendar_days import day_serials
from trendlines.parsing.time.rounds import nearest_round

_SERIAL_OF_1927 = 10_000  # A smaller number is more likely a year or a count than a date's serial.
_MONTHS_IN = {"month": 1, "quarter": 3, "half year": 6, "year": 12}
_ISO_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?", re.ASCII)
_HALF_A_MILLISECOND = 0.5 / 86_400_000  # In days
_ROUNDING = 1e-12  # Of a value's size. A cell that shows 0.3 may hold 0.1 + 0.2.


def typed_x(x: Column | None, texts: Sequence[str], where: str, spelling: Spelling = UNSTATED) -> np.ndarray:
    """Return the values that were typed for an option, on the scale of x. Messages name `where`."""
    parts = [_typed(x or Column(np.zeros(1), "x"), text, where, spelling).values for text in texts]
    return np.concatenate(parts) if parts else np.empty(0)


def typed_span(x: Column, text: str, where: str, spelling: Spelling = UNSTATED) -> tuple[float, float]:
    """Return the lowest and the highest value that one typed x covers. On daily data, "2024-03" is all of March."""
    typed = _typed(x, text, where, spelling, allows_year=True)
    if len(typed.values) != 1:
        raise TrendlinesError(where, f"is {quoted(text)}, which is several values", "Give one")
    start, period = float(typed.values[0]), typed.time and typed.time.period
    if not x.dates:
        return start - abs(start) * _ROUNDING, start + abs(start) * _ROUNDING
    zone = x.time.zone if x.time else None
    first = from_serials([start], x.dates)
    first = zone.to_local(first) if zone else first
    if ":" in text or first != first.astype("M8[D]"):
        return start - _HALF_A_MILLISECOND, start + _HALF_A_MILLISECOND
    if period in _MONTHS_IN:
        end = (first.astype("M8[M]") + np.timedelta64(_MONTHS_IN[period], "M")).astype("M8[ms]")
    else:
        end = first + np.timedelta64(7 if period == "week" else 1, "D")
    end = zone.from_local(end) if zone else end
    return start - _HALF_A_MILLISECOND, float(to_serials(end, x.dates)[0]) - _HALF_A_MILLISECOND


def given_x(x: Column, values: Any, name: str = "x") -> Column:
    """Return a value or an array of them, in its own shape, on the scale of x."""
    if type(values) is float and x.time is None:
        return Column(np.array(values), name)
    is_column = type(values) is Column or hasattr(type(values), "__column__")
    if not is_column and (x.time is not None or isinstance(values, str)) and not _is_typed_array(values):
        items = to_array(values, name)
        are_texts = items.size and all(isinstance(item, str) for item in items.flat)
        if are_texts and x.dates and all(map(_ISO_DATE.fullmatch, items.flat)):
            with suppress(ValueError):  # These can mean only one thing, so they need not be read one by one.
                items, are_texts = items.astype("M8[us]"), False
        if are_texts:
            read = {text: _one_typed(x, text, name) for text in dict.fromkeys(items.ravel().tolist())}
            numbers = np.array([read[text] for text in items.ravel().tolist()]).reshape(items.shape)
            return Column(numbers, name, x.dates, None, x.time)
        values = items if items.dtype.kind != "O" or not hasattr(values, "dtype") else values
    return on_scale_of(x, to_numbers(values, name, x.dates or 1900), values)


def on_scale_of(x: Column, given: Column, source: Any = None) -> Column:
    """Return numbers, dates or clock times on the scale of x. `source` is what they were read from, if Python's own."""
    scale, values = x.scale, given.values
    if scale is None and not given.dates:
        return given
    if given.dates and (scale is None or not (x.dates or scale.start is not None)):
        values = _dates_as_numbers(x, given)
    elif scale is None:
        return given
    elif given.dates:
        values = _dates_as_dates(x, scale, given, source)
    elif scale.digits and given.time is None:
        values = _from_digits(x, scale, values)
    elif scale.cycle and scale.kind != "count" and given.time is not None:
        values = np.where(values < scale.cycle, nearest_round(values, scale.cycle, *_ends(x)), values)
    elif x.dates and given.time is not None and given.time.kind == "clock":
        if np.ptp(np.floor(_ends(x))) > 1:
            raise TrendlinesError(given.name, "is a time of day, but x runs over several days", "Give the date too")
        values = nearest_round(values, 1, *_ends(x))
    return given._replace(values=np.asarray(values), dates=x.dates, time=given.time if given.dates else x.time)


def _is_typed_array(values: Any) -> bool:
    return getattr(getattr(values, "dtype", None), "kind", "O") not in "OUT"


def _ends(x: Column) -> tuple[float, float]:
    """Return the lowest and the highest value of a column."""
    return float(np.nanmin(x.values)), float(np.nanmax(x.values))


def _dates_as_numbers(x: Column, given: Column) -> np.ndarray:
    """Return dates for an x of plain numbers: as years if it is years, and as serials if it may be serials."""
    low, high = _ends(x)
    if low >= 1000 and high < 2500:
        years = from_serials(given.values, given.dates or 1900).astype("M8[Y]")
        starts, ends = (to_serials(own, given.dates or 1900) for own in (years, years + np.timedelta64(1, "Y")))
        return np.asarray(years.view(np.int64) + 1970 + (given.values - starts) / (ends - starts))
    if low > 2500 and high < 100_000 and x.scale is None:
        return given.values
    raise TrendlinesError(given.name, "is a date, but x is not dates", f"Give a value such as {x.text(high)}")


def _dates_as_dates(x: Column, scale: TimeScale, given: Column, source: Any) -> np.ndarray:
    """Return dates in the date system, the zone and, where either has no year, the year of x."""
    own, system = given.scale or TimeScale(), given.dates or 1900
    if scale.zone is None and own.zone is None and scale.start is None and scale.has_year and own.has_year:
        return in_system(given.values, system, x.dates or 1900)
    datetimes = from_serials(given.values, system)
    if scale.start is not None and own.zone is None and source is not None:
        with suppress(TypeError, ValueError):  # A serial has lost the microseconds.
            datetimes = np.asarray(source, dtype="M8[ns]")
    local = own.zone.to_local(datetimes) if own.zone else datetimes
    if scale.zone is None:
        datetimes = local
    elif own.zone is None or own.zone.is_inferred or scale.zone.is_inferred:
        datetimes = datetimes if own.zone == scale.zone else scale.zone.from_local(local)
    else:
        datetimes = scale.zone.from_utc(own.zone.to_utc(datetimes))
    if scale.start is not None:
        return np.asarray((datetimes - scale.start) / np.timedelta64(1, "D"))
    if scale.has_year and own.has_year:
        return to_serials(datetimes, x.dates or 1900)
    low, high = (float(end) for end in in_system(np.array(_ends(x)), x.dates or 1900, 1900))
    if scale.has_year and high - low > 366:
        raise TrendlinesError(
            given.name, "has no year, but x runs over several", f"Give a date such as {x.text(_ends(x)[1])}"
        )
    # The same day and month, in the year that brings it nearest to the data.
    months = datetimes.astype("M8[M]")
    month, into_month = months.view(np.int64) % 12 + 1, (datetimes - months) / np.timedelta64(1, "D")
    year = int(from_serials(low).astype("M8[Y]").view(np.int64)) + 1970
    tried = np.array([day_serials(year + later, month) + into_month for later in (0, 1, 2, -1)])
    nearest = np.maximum(np.maximum(low - tried, tried - high), 0).argmin(axis=0)
    return in_system(np.take_along_axis(tried, np.asarray(nearest)[None], 0)[0], 1900, x.dates or 1900)


def _from_digits(x: Column, scale: TimeScale, values: np.ndarray) -> np.ndarray:
    """Return numbers that are written as the column's are, such as 202407. Other numbers are on its scale already."""
    from trendlines.parsing.time.digits import as_pattern
    from trendlines.parsing.time.read import with_reading

    reading = as_pattern(values.ravel(), scale.digits)
    if reading is None or (scale.kind == "clock" and (values < 3).all()):
        return values
    read = with_reading(Column(reading.values, x.name), reading, x.dates or 1900)
    moved = on_scale_of(x._replace(time=scale._replace(digits="")), read).values.reshape(values.shape)
    return np.where(np.isnan(moved), values, moved)


def _one_typed(x: Column, text: str, name: str) -> float:
    from trendlines.parsing.cell_types import GAP, kind_of

    if kind_of(text) <= GAP:
        return np.nan
    return float(_typed(x, text, name, Spelling(has_options=False), is_one=True).values[0])


def _typed(
    x: Column, text: str, where: str, spelling: Spelling, *, allows_year: bool = False, is_one: bool = False
) -> Column:
    """Return what one text gives. Its scale is the text's own, which tells the period that it names."""
    from trendlines.parsing.cell_types import DATE, NUMBER, kind_of
    from trendlines.parsing.option_values import read_numbers
    from trendlines.parsing.raw_column import read_column

    text, scale = text.strip(), x.scale
    kind, spelling = kind_of(text), _as_column_is_spelled(x, spelling)
    if x.dates and allows_year and len(text) == 4 and text.isdecimal():
        year = Column(day_serials(np.array([int(text)]), 1), where, 1900, None, TimeScale(period="year"))
        return on_scale_of(x, year)
    if kind == DATE or (kind == NUMBER and (is_one or ":" in text)):
        given = read_column([text], where, cell=lambda _: where, system=x.dates or 1900, spelling=spelling)
        if given.dates and not x.dates and not (scale and scale.start is not None) and _ends(x)[0] < 1000:
            raise TrendlinesError(where, f"is the date {quoted(text)}, but x is not dates", "Give a number")
        given = on_scale_of(x, _in_century_of(x, given, text), np.array([text]) if kind == DATE else None)
    elif scale is not None and (label := _from_label(x, scale, text, where, spelling)):
        return label
    elif x.dates and kind != NUMBER:
        raise _not_a_date(text, where)
    else:
        given = on_scale_of(x, Column(np.array(read_numbers(text, where, spelling)), where))
    if x.dates and kind != DATE and (given.values < min(_SERIAL_OF_1927, _ends(x)[0])).any():
        raise _not_a_date(text, where)
    return given


def _not_a_date(text: str, where: str) -> TrendlinesError:
    return TrendlinesError(where, f"is {quoted(text)}, but x is dates", "Give a date such as 2030-01-31")


def _as_column_is_spelled(x: Column, spelling: Spelling) -> Spelling:
    """Return a spelling in which what is typed is read as the column was."""
    reading = x.time.reading if x.time else ""
    if reading in DATE_ORDERS and not spelling.date_order:
        return replace(spelling, date_order=reading)
    return replace(spelling, time_as=reading) if reading in TIME_READINGS else spelling


def _in_century_of(x: Column, given: Column, text: str) -> Column:
    """Return a date with a two-digit year in the century that is nearest to the data."""
    if not x.dates or not given.dates or not (given.scale and given.scale.has_year):
        return given
    datetimes = from_serials(given.values, given.dates)
    if str(datetimes[0])[:4] in text:
        return given
    months = datetimes.astype("M8[M]")
    centuries = round((_ends(x)[1] - given.values[0]) / 36_525)
    moved = (months + np.timedelta64(1200 * centuries, "M")).astype("M8[ms]") + (datetimes - months)
    return given._replace(values=to_serials(moved, given.dates))


def _from_label(x: Column, scale: TimeScale, text: str, where: str, spelling: Spelling) -> Column | None:
    """Return the value of a label such as Week 9, FY25 Q1, March or 15/3, or None if it is none of the kind of x."""
    from trendlines.parsing.time.labels import SECONDS_IN, label_parts
    from trendlines.parsing.time.read import read_labels

    if text.replace(".", "", 1).isdecimal():
        return None
    if x.dates:
        label = read_labels(lambda _: [text], "Date", lambda _: where, spelling, x.dates)
        if label is not None and label.scale is not None and label.scale.unit == "year":
            label = Column(day_serials(label.values.astype(int), 1), where, 1900, None, TimeScale(period="year"))
        return on_scale_of(x, label) if label is not None and label.dates else None
    parts = label_parts(text, "time" if scale.unit == "period" else scale.unit) or {}
    if "seconds" in parts and scale.unit in SECONDS_IN:
        return Column(np.array([parts["seconds"] / SECONDS_IN[scale.unit]]), where)
    for unit, names in (("month", MONTH_NAMES), ("quarter", QUARTER_NAMES), ("weekday", DAY_NAMES)):
        if 1 <= parts.get(unit, 0) <= len(names) and names[int(parts[unit]) - 1] in scale.names:
            first = np.array([scale.names.index(names[int(parts[unit]) - 1]) + 1.0])
            return Column(nearest_round(first, len(names), *_ends(x)), where)
    if "short year" in parts and scale.unit == "year":
        return Column(nearest_round(np.array([parts["short year"]], dtype=float), 100, *_ends(x)), where)
    number = parts.get("time" if scale.unit == "period" else scale.unit)
    return None if number is None else Column(np.array([float(number)]), where)
