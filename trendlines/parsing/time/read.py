"""A column read as an x, in which numbers and labels may be times. Every interface comes here."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from trendlines.core.column import Column
from trendlines.core.dates import DateSystem, in_system
from trendlines.core.time_scale import CLOCK_TIMES, TimeScale
from trendlines.parsing.cell_types import DATE, GAP, kind_of, shapes_of
from trendlines.parsing.spelling import Spelling, UnclearTime, UnreadableCell
from trendlines.parsing.time.clock_changes import over_clock_changes
from trendlines.parsing.time.clocks import past_midnight
from trendlines.parsing.time.column_names import TimeName, is_named_as_ratio, read_name
from trendlines.parsing.time.date_readings import read_dates
from trendlines.parsing.time.date_shapes import ALSO_WORDS, DateShape, two_number_shape
from trendlines.parsing.time.digits import read_digits
from trendlines.parsing.time.labels import label_parts
from trendlines.parsing.time.parts import MARKS, Parts, assemble, counted_time
from trendlines.parsing.time.readings import Reading, sense_of
from trendlines.parsing.time.rounds import StartsAnew

Labels = Sequence[str | None]

_FIRST_YEAR, _LAST_YEAR = 1700, 2500
_LABELS_TRIED_FIRST = 20
_OFFSET = re.compile(r"[DMTYdmty](?: ?[-+]? ?\d{1,4})?")
_FEWEST_BARE_WEEKS = 7  # W1 to W6 are as likely to be wells or workers.


def as_time(
    column: Column,
    spelling: Spelling,
    *,
    header: str | None = None,
    system: DateSystem = 1900,
    starts_anew: StartsAnew | None = None,
) -> Column:
    """Return a column of numbers, dates or clock times as the times that it stands for, or as it is.

    `header` is the name that its owner gave it, if that is not the column's. Numbers that go round and repeat, as
    months 1 to 12 do in two years, are counted on only with `starts_anew`, which tells another year from a new series.
    """
    name = read_name(column.name if header is None else header)
    values, scale = column.values, column.scale
    if column.dates and scale and scale.kind == "dates" and values.size and 0 <= np.fmax.reduce(values) <= 1:
        column, scale = column._replace(dates=None, time=CLOCK_TIMES), CLOCK_TIMES  # Cells in a time format
    if scale is not None:
        if scale.kind == "dates":
            column = over_clock_changes(column, spelling)
            ends = {"week-ending": True, "week-starting": False}.get(spelling.time_as or "", name.weeks_end)
            return column if ends is None else column._replace(time=(column.time or scale)._replace(weeks_end=ends))
        if scale.unit == "second" and are_years(values) and not (values % 10 > 0).any() and name.unit != "time":
            scale = TimeScale("count", "year")  # The 1990s
        reading: Reading | None = Reading("", values, scale)
    else:
        try:
            reading = read_digits(values, name, spelling, starts_anew) or _counted(values, name, spelling, starts_anew)
        except UnreadableCell as fault:
            raise fault.error(column.locate, f"{values[fault.index]:.15g}") from None
    if reading is None:
        return column
    if reading.scale and reading.scale.kind in ("clock", "duration") and spelling.time_as != "numbers":
        reading = past_midnight(reading, starts_anew)
    return over_clock_changes(with_reading(column, reading, system), spelling)


def read_labels(
    labels: Callable[[slice], Labels],
    name: str,
    cell: Callable[[int], str],
    spelling: Spelling,
    system: DateSystem = 1900,
    starts_anew: StartsAnew | None = None,
) -> Column | None:
    """Return the times that labels such as FY24 Q1, Week 7 or March stand for, or None if most of them are no time."""
    first = _without_gaps(labels(slice(_LABELS_TRIED_FIRST)))
    unit_named = read_name(name).mentioned
    are_seasons = all(label_parts(text, unit_named) for text in first if text)  # Season: 22/23, 23/24
    are_pairs = not are_seasons and _two_number_groups(first) is not None
    if not are_pairs and not _are_mostly_times(first, unit_named) and not _are_offsets(first):
        return None
    texts = _without_gaps(labels(slice(None)))
    if not are_pairs and all(kind_of(text) == DATE for text in set(texts) if text):
        return None  # What is wrong with a column of dates, its own reading says better.
    try:
        if are_pairs:
            reading = _two_numbers(texts, name, spelling)
        else:
            parts = parts_of_labels(texts, name)
            reading = None if parts is None else assemble(parts, spelling, starts_anew)
        if reading is None:
            return None
        has_failed = np.isnan(reading.values) & np.array([text is not None for text in texts])
        if has_failed.any():
            cause = "which is not a time as the other cells are"
            raise UnclearTime(int(has_failed.argmax()), cause, "Correct the cell, or empty it to leave the row out")
    except UnreadableCell as fault:
        raise fault.error(cell, texts[fault.index]) from None
    return with_reading(Column(reading.values, name, None, cell), reading, system)


def is_time_label(cell: object, header: object = "") -> bool:
    """Return whether a cell is a label such as Jan, Week 1 or 1/15, and so may be a time and not a column's name."""
    if not isinstance(cell, str):
        return False
    unit_named = read_name(header).mentioned if isinstance(header, str) else ""
    if not unit_named and cell.strip().lower() in ALSO_WORDS:
        return False
    if _OFFSET.fullmatch(cell) and ("-" in cell or "+" in cell):
        return True
    return label_parts(cell, unit_named) is not None or _two_number_groups([cell]) is not None


def parts_of_labels(texts: Labels, name: str) -> Parts | None:
    """Return the parts of a time that each label gives, or None if most give none. Each distinct label is read once."""
    header = read_name(name)
    codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    distinct = _with_signs(list(codes))
    if not _are_mostly_times(distinct, header.mentioned):
        return None
    found = [label_parts(text, header.mentioned) or {} if text else {} for text in distinct]
    units = {unit for parts in found for unit in parts}
    if units == {"week"} and not header.mentioned and len(codes) < _FEWEST_BARE_WEEKS:
        are_bare = all(len(text) == len("W1") for text in codes if text)
        if are_bare:
            return None
    # Among labels such as Day 1, or 5 min, a bare number is in the same unit.
    counted = units - {*MARKS, "per"}
    if len(counted) == 1:
        [only_unit] = counted
        for text, parts in zip(codes, found, strict=True):
            if text and not parts and text.isdecimal() and (only_unit != "seconds" or int(text) == 0):
                parts[only_unit] = int(text)
            elif text and text.lower() == "baseline":
                parts[only_unit] = 0
    rows = np.fromiter(map(codes.__getitem__, texts), np.intp, len(texts))
    columns = {unit: np.array([parts.get(unit, np.nan) for parts in found], dtype=float)[rows] for unit in units}
    return columns | {"fiscal": np.ones(1)} if header.is_fiscal else columns


def with_reading(column: Column, reading: Reading, system: DateSystem) -> Column:
    """Return a column with the values and the scale of a reading."""
    if reading.scale is not None and reading.scale.kind == "dates":
        return column._replace(values=in_system(reading.values, 1900, system), dates=system, time=reading.scale)
    return column._replace(values=reading.values, dates=None, time=reading.scale)


def are_years(values: np.ndarray) -> bool:
    """Return whether numbers all lie where years do."""
    return bool(values.size and np.fmin.reduce(values) >= _FIRST_YEAR and np.fmax.reduce(values) < _LAST_YEAR)


def _counted(values: np.ndarray, name: TimeName, spelling: Spelling, starts_anew: StartsAnew | None) -> Reading | None:
    """Return plain numbers as a count of what their name says, or as years if they are a run of them."""
    if not values.size or spelling.time_as == "numbers":
        return None
    is_short = name.mentioned in ("day", "hour", "minute", "second", "millisecond")
    may_be_years = not is_short and not values.item(0) < _FIRST_YEAR and are_years(values)  # The first may be NaN.
    if may_be_years and (name.mentioned in ("year", "date") or _is_run(values)):
        return Reading("", values, TimeScale("count", "year", is_fiscal=name.is_fiscal))
    if name.unit == "time" and not values.item(-1) >= 1 and _are_shares_of_a_day(values):
        return Reading("", values, CLOCK_TIMES)
    if name.unit in ("", "date", "time"):
        return None
    unit = "day" if name.unit == "weekday" else name.unit
    reading = counted_time(values, unit, spelling, starts_anew)
    goes_round = reading.scale is not None and reading.scale.cycle
    if goes_round and starts_anew is None and sense_of(Reading("", values)).size < sense_of(reading).size:
        return Reading("", values, TimeScale("count", unit))
    return reading


def _is_run(values: np.ndarray) -> bool:
    """Return whether whole numbers go one way, in steps such as years have and with few gaps. Each may repeat."""
    if (values % 1 > 0).any():
        return False
    sense, span = sense_of(Reading("", values)), np.nanmax(values) - np.nanmin(values)
    if sense.strays or not sense.is_regular:
        return False
    return bool(span == sense.size - 1 or (sense.size > 3 and span < 10 * sense.size and np.nanmax(values) <= 2100))


def _are_shares_of_a_day(values: np.ndarray) -> bool:
    """Return whether numbers are whole seconds of a day, and are not round decimals, as times with no format are."""
    shares = values[~np.isnan(values)]
    are_seconds, are_round = (
        np.abs(shares * scale - np.round(shares * scale)).max(initial=0) < 1e-4 for scale in (86_400, 10_000)
    )
    return bool(are_seconds and not are_round and shares.min() >= 0 and shares.max() < 1)


def _without_gaps(labels: Labels) -> list[str | None]:
    """Return labels with None for each that marks a gap, such as n/a. Only short ones are looked at, for speed."""
    kept = {text: text if text and kind_of(text) > GAP else None for text in set(labels) if not text or len(text) < 9}
    return [kept.get(text, text) for text in labels]


def _are_offsets(texts: Labels) -> bool:
    """Return whether labels are such as D-7, D0 and D+3, and some has a minus or a hyphen."""
    filled = [text for text in texts if text]
    return all(map(_OFFSET.fullmatch, filled)) and any("-" in text for text in filled)


def _with_signs(texts: Labels) -> Labels:
    """Return labels such as D-7 as "D -7". With no D0 or D+3 among them the mark may be a hyphen, so none is a time."""
    if not _are_offsets(texts):
        return texts
    if all("-" in text for text in texts if text):
        return [text and "?" for text in texts]
    return [text and f"{text[0]} {text[1:].replace(' ', '').lstrip('+') or 0}" for text in texts]


def _are_mostly_times(texts: Labels, unit_named: str) -> bool:
    """Return whether at least two thirds of the labels are times, and those are not all bare numbers."""
    filled = [text for text in texts if text]
    times = [text for text in filled if label_parts(text, unit_named)]
    return 3 * len(times) >= 2 * len(filled) and not all(map(str.isdecimal, times))


def _two_number_groups(texts: Labels) -> list[tuple[DateShape, np.ndarray]] | None:
    """Return the shapes of labels such as 1/15, each with its rows, or None if some label is not two numbers."""
    rows = np.flatnonzero([text is not None for text in texts])
    plain, shapes = shapes_of([text for text in texts if text])
    if plain or not len(rows):
        return None
    groups = []
    for own in dict.fromkeys(shapes):
        shape = two_number_shape(own.decode())
        if shape is None:
            return None
        groups.append((shape, rows[np.array(shapes) == own]))
    return groups


def _two_numbers(texts: Labels, name: str, spelling: Spelling) -> Reading | None:
    """Return labels such as 1/15 as dates, if they are regular or their name is for time."""
    groups = _two_number_groups(texts)
    if groups is None or (is_named_as_ratio(name) and not spelling.time_as):
        return None
    is_told = bool(read_name(name).mentioned or spelling.time_as)
    cells, none_stored = np.array(texts, dtype=object), np.full(len(texts), np.nan)
    try:
        reading = read_dates(cells, groups, none_stored, name, spelling)
    except UnclearTime:
        either = read_dates(cells, groups, none_stored, name, Spelling(time_as="month-day"))
        if is_told or sense_of(either).is_regular:
            raise
        return None
    is_whole = np.count_nonzero(~np.isnan(reading.values)) == sum(len(rows) for _, rows in groups)
    return reading if is_told or (is_whole and sense_of(reading).is_regular) else None
