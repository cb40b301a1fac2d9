"""Which columns of a table are its time."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from trendlines.core.errors import TrendlinesError
from trendlines.data.field import Field
from trendlines.data.time.joined import ROWS_SAMPLED, TimeField, is_am_or_pm, is_named_min, join_by_initials, join_times
from trendlines.parsing.time.column_names import read_name
from trendlines.parsing.time.labels import is_stage
from trendlines.parsing.time.read import are_years
from trendlines.parsing.time.readings import ENOUGH_TIMES, Reading, Sense, sense_of
from trendlines.parsing.time.rounds import changes_at

_COLUMNS_READ = 200
_MOST_NAMES = 5  # More words than this that all read as times are not names by chance.


class FoundTime(NamedTuple):
    """A table's time. `field.as_x()` reads it, and is an error with the options to paste if it has several readings."""

    field: Field  # The one part itself, or else a field that joins them
    parts: tuple[Field, ...]  # The columns that make it up, none of which is a y
    is_sure: bool  # False for numbers that only their name marks as time, such as a column Time of 3.1, 2.7, 4.4.


def time_among(fields: Sequence[Field], chosen: Field | None = None, *, keeps_date: bool = False) -> FoundTime | None:
    """Return the time that some columns of a table hold, or None. With `chosen`, the time that it is or is part of.

    Dates come first, then other times that the cells spell, then years, then a count such as Week. A time whose rows
    repeat is joined to the columns that tell them apart, as a Year is to its Month. The clock times of a single
    day are joined to it only with `keeps_date`, as an equation reads better without.
    """
    if chosen is None and (by_initials := join_by_initials(fields)) is not None:
        return FoundTime(by_initials, by_initials.parts, True)
    fields = [field for field in fields if chosen is None or field.name != chosen.name]
    candidates = _candidates(fields) if chosen is None else filter(_may_be_time, [chosen])
    doubtful = None
    for field in candidates:
        others = [other for other in fields if other is not field]
        found = _joined(field, others, keeps_date) or _alone(field, others, is_chosen=chosen is not None)
        if found is not None and found.is_sure:
            return found
        doubtful = doubtful or found
    return doubtful


def _candidates(fields: list[Field]) -> Iterator[Field]:
    """Yield the columns that may be the time, the likeliest first. Where dates will do, no other is looked at."""
    yield from (field for field in fields if field.holds_dates() and not _holds_codes(field))
    # Far into a wide table, only dates or a name mark a time.
    far = (own for own in fields[_COLUMNS_READ:] if read_name(own.name).mentioned)
    tried = [*fields[:_COLUMNS_READ], *far]
    yield from sorted((field for field in tried if not field.holds_dates() and _may_be_time(field)), key=_rank)


def _holds_codes(field: Field) -> bool:
    """Return whether what has the shape of dates lies in no year that a table is about, as the order 5022-01 does."""
    first = field.first_value()
    return isinstance(first, str) and first[:4].isdecimal() and not 1500 <= int(first[:4]) < 2500


def _may_be_time(field: Field) -> bool:
    """Return whether a column's name or its cells suggest a time. A frame's plain numbers are not read for this."""
    try:
        if field.is_single_value or field.holds_dates():
            return not field.is_single_value
        kind, first = field.kind, field.first_value()
    except TrendlinesError:
        return False  # It is reported if the column is used.
    if kind != "empty" and read_name(field.name).unit and (kind != "text" or _has_numbers(field)):
        return True
    is_plain = isinstance(first, (int, float, np.number)) and first < 1700 and not read_name(field.name).mentioned
    return kind != "empty" and not is_plain and field.holds_times()


def _has_numbers(field: Field) -> bool:
    return all(label is None or label.replace(".", "").isdecimal() for label in field.labels(slice(5)))


def _rank(field: Field) -> int:
    """Return 1 for dates, 2 for years and 3 for any other time, which is the order in which they are tried."""
    try:
        scale = field.as_x().scale
    except TrendlinesError:
        return 3
    if scale is None or scale.kind == "count":
        return 2 if scale and scale.unit == "year" else 3
    return 1 if scale.kind == "dates" else 3


def _alone(field: Field, others: list[Field], *, is_chosen: bool) -> FoundTime | None:
    """Return one column as the time, counted on where it goes round, unless another column shows a new series there."""
    if field.holds_dates() and (not isinstance(field.first_value(), str) or len(field) > ROWS_SAMPLED):
        return FoundTime(field, (field,), True)
    try:
        column = field.as_x()
    except TrendlinesError:
        is_sure = field.kind == "date" or bool(read_name(field.name).mentioned)
        return None if _may_be_names(field) else FoundTime(field, (field,), is_sure)
    if not column.values.size:
        return None
    time, scale = field, column.scale
    if scale is not None and scale.may_go_round:
        laid_out = field.as_x(partial(starts_anew, others))
        # Numbers that the user names as x stay as they are if they repeat: they may be meant as a profile of the year.
        is_profile = is_chosen and scale.kind == "count" and not scale.cycle
        if not is_profile and not np.array_equal(laid_out.values, column.values, equal_nan=True):
            column = laid_out
            time = TimeField(field.name, field.aliases, (field,), lambda: laid_out, origin=field.origin)
    sense = sense_of(Reading("", column.values, column.scale))
    if sense.size < 2 and len(field) > 1:
        return FoundTime(time, (field,), False) if column.dates else None
    if sense.strays and _may_be_names(field):
        return None
    if not is_chosen and _names_groups(field):
        return None
    is_spelled = scale is not None and (
        scale.kind == "dates" or (scale.unit == "year" and are_years(column.values)) or bool(scale.names)
    )
    return FoundTime(time, (field,), is_spelled or _runs_like_time(column.values, sense, field.name))


def _runs_like_time(values: np.ndarray, sense: Sense, name: str) -> bool:
    """Return whether numbers are in order, or else nearly fill a grid whose every point has about as many rows."""
    # A count that falls unevenly is more likely a ranking, as by hours worked.
    is_ranking = values[0] > values[-1] and not sense.is_regular and read_name(name).is_plural
    if (not sense.strays or sense.is_in_order) and not is_ranking:
        return True
    return sense.size >= ENOUGH_TIMES and sense.fullness > 0.8 and _comes_equally_often(values)


def _comes_equally_often(values: np.ndarray) -> bool:
    """Return whether each value has about as many rows as any other, as times do and measurements do not."""
    _, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return bool(counts.max() <= 1.25 * np.median(counts))


def _may_be_names(field: Field) -> bool:
    """Return whether a column is too few labels to be months for certain. May, June and April are also people."""
    is_unnamed_text = field.kind == "text" and not read_name(field.name).mentioned
    labels = set(filter(None, field.labels(slice(ROWS_SAMPLED)))) if is_unnamed_text else set()
    return 0 < len(labels) <= _MOST_NAMES and all(map(str.isalpha, labels))


def _names_groups(field: Field) -> bool:
    """Return whether labels such as Cycle 1 or Summer recur, and so name groups of rows."""
    labels = list(filter(None, field.labels(slice(ROWS_SAMPLED)))) if field.kind == "text" else []
    return bool(labels) and is_stage(labels[0]) and len(set(labels)) < len(labels)


def starts_anew(others: Sequence[Field], rows: np.ndarray) -> bool:
    """Return whether some column names a new series at each of these rows."""
    for field in others:
        with suppress(TrendlinesError):
            keys = field.variable().column.values
            # A name may be written only on its series' first row.
            keys = keys[np.maximum.accumulate(np.where(np.isnan(keys), 0, np.arange(len(keys))))]
            if keys.ndim == 1 and changes_at(keys, rows):
                return True
    return False


def _joined(field: Field, others: list[Field], keeps_date: bool) -> FoundTime | None:
    """Return the time that a column makes with some of the others, or None if it needs none or they make none."""
    if _is_whole(field):
        return None
    has_max = any(other.name.lower().startswith("max") for other in others)
    partners = [
        other
        for other in others
        if (_may_be_time(other) or (is_named_min(other) and not has_max) or is_am_or_pm(other))
        and len(other) == len(field)
    ]
    joined = join_times(field, partners, keeps_date=keeps_date)
    return None if joined is None else FoundTime(joined, joined.parts, True)


def _is_whole(field: Field) -> bool:
    """Return whether a column is dates that have their year and are in every row once, so that it needs no other."""
    if not field.holds_dates():
        return False
    try:
        column = field.column()
    except TrendlinesError:
        return False
    steps = np.diff(column.values[:ROWS_SAMPLED])
    return bool(column.scale and column.scale.has_year and ((steps > 0).all() or (steps < 0).all()))
