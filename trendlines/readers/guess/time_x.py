"""Whether a table's time is its x."""

import re

import numpy as np

from trendlines.core.options import option
from trendlines.core.text import quoted
from trendlines.data.field import Field
from trendlines.data.tables.choose import NoClearTable
from trendlines.data.tables.column_roles import is_named_as_clock, is_named_as_id, words_of
from trendlines.data.tables.grid import GridField
from trendlines.data.time.find import FoundTime, time_among
from trendlines.data.time.joined import is_named_min
from trendlines.data.time.mistyped import check_no_year_is_mistyped
from trendlines.parsing.time.column_names import read_name
from trendlines.readers.guess.candidates import Candidates, ask_for_columns
from trendlines.readers.guess.names import are_distinct, are_in_order, sampled_labels

_ABOUT_A_PERSON = re.compile(r"\b(?:dob|birth ?(?:date|day)|of birth|born|geburts(?:datum|tag)|naissance|nacimiento)\b")
# A series has a column of text or two, such as its region and unit. A list of people or orders has more.
_SEVERAL_DETAILS, _MANY_DETAILS = 3, 6
_MOST_YS_BESIDE_DETAILS = 4
_DEGREES = ("deg", "degree", "degrees", "grad", "°")


def time_x(columns: Candidates) -> FoundTime | None:
    """Return the time that is x, or that the x which the user named is a part of. Otherwise None."""
    named = columns.named
    # The groups tell where months start again for another series, and not for another year.
    groups = [field for field in named.groups if field.kind == "text" and not field.holds_times()]
    if named.x is not None:
        return time_among([*columns.free, *groups, named.x], chosen=named.x)
    fields = [field for field in columns.free if field.kind != "empty" and not _is_only_a_detail(field)]
    fields = _without_angles(fields)
    while (time := time_among([*fields, *groups])) is not None and _only_dates_the_work(columns, time):
        fields = [field for field in fields if field not in time.parts]
    if time is None or not (named.ys or any(own.field not in time.parts for own in columns.numbers)):
        return None
    if time.is_sure or columns.position.get(time.field) == 0:  # Such a year makes the others look less like a time.
        check_no_year_is_mistyped(time.field, "time" if named.only_time else "x")
    if named.only_time:
        return time
    if not time.is_sure or _was_measured(columns, time):
        return None
    if not named.ys:
        _check_is_one_series(columns, time)
        _check_is_no_list(columns, time)
    return time


def _is_only_a_detail(field: GridField) -> bool:
    """Return whether a column's name says that it is no time: a date of birth, or a code such as 5022-1."""
    if _ABOUT_A_PERSON.search(words_of(field.name)) and field.kind == "date":
        return True
    return field.kind != "number" and is_named_as_id(field.name) and not read_name(field.name).mentioned


def _without_angles(fields: list[GridField]) -> list[GridField]:
    """Return the columns without the minutes and seconds that follow one of degrees."""
    for index, field in enumerate(fields[:-2]):
        if words_of(field.name) in _DEGREES and is_named_min(fields[index + 1]):
            return fields[: index + 1] + fields[index + 3 :]
    return fields


def _only_dates_the_work(columns: Candidates, time: FoundTime) -> bool:
    """Return whether a time is the date of an export, or of two runs that have another x."""
    distinct = len(set(zip(*map(sampled_labels, time.parts), strict=True)))
    if distinct >= min(3, len(time.field)):
        return False
    others = [own for own in columns.numbers if own.field not in time.parts]
    return distinct < 2 or (bool(others) and len(others) + len(columns.named.ys) > 1 and others[0].is_ordered)


def _was_measured(columns: Candidates, time: FoundTime) -> bool:
    """Return whether a time is the outcome, as in a table of heights and the times that a fall took."""
    own = columns.profiles.get(time.field)
    first = next((other for other in columns.numbers if not other.is_id), None)
    if own is None or first is None or columns.position[first.field] >= columns.position[own.field]:
        return False
    if own.field.kind == "number" and read_name(own.field.name).is_plural and not own.is_evenly_spaced:
        # Minutes or Days that do not count from 0 are an amount, as in a table of distances and how long each took.
        is_amount = not is_named_as_clock(first.field.name) and own.values.min() > 0 and len(columns.numbers) == 2
        if is_amount and first.is_monotone and not first.counts_repeats:
            return True
    is_stopwatch = own.field.kind == "number" and is_named_as_clock(own.field.name) and not own.is_evenly_spaced
    was_set = first.is_monotone and (first.is_evenly_spaced or first.is_round) and not first.counts_repeats
    return is_stopwatch and was_set


def _check_is_no_list(columns: Candidates, time: FoundTime) -> None:
    """Raise an error for a list of many quantities, or of people or things of which a date is one detail."""
    labels = [field for field in columns.labels if field not in time.parts]
    ys = [own for own in columns.numbers if own.field not in time.parts and not own.is_id]
    kind = next((field for field in labels if not are_distinct(field)), None)
    is_sorted_out = columns.named.groups or columns.named.tested or are_distinct(time.parts[-1])
    if kind is not None and not is_sorted_out and any(own.is_any_quantity for own in ys):
        cause = f"lists a value for each {quoted(kind.name)}, which may be different quantities"
        raise columns.unclear(cause, time.parts[0], option("by", kind.name))
    if time.field.kind == "date" and len(ys) > 2 and not any(own.field.header for own in ys):
        own_time = columns.profiles.get(time.field)
        if own_time is not None and own_time.count < 3:
            raise columns.unclear("has columns with no names, and under three dates to fit them on", time.parts[0])
    if _is_schedule(columns, time, labels):
        raise columns.unclear("is a schedule of tasks, each with its start and its end", time.parts[0])
    if _lists_records(columns, time, labels, len(ys)):
        raise columns.unclear("lists records with many details, and nothing tells which to fit", time.parts[0])


def _is_schedule(columns: Candidates, time: FoundTime, labels: list[GridField]) -> bool:
    """Return whether the time is when named tasks start, beside a column of when they end."""
    if words_of(time.field.name).partition(" ")[0] != "start":
        return False
    dates = [field for field in columns.free if field.kind == "date"]
    has_ends = any(words_of(field.name).startswith(("end", "finish")) for field in dates)
    return has_ends and any(are_distinct(field) and not are_in_order(field) for field in labels)


def _lists_records(columns: Candidates, time: FoundTime, labels: list[GridField], y_count: int) -> bool:
    """Return whether each row is a person or a thing, of which the time is only one detail."""
    if len(labels) < _SEVERAL_DETAILS:
        return False
    if len(labels) >= _MANY_DETAILS or y_count > _MOST_YS_BESIDE_DETAILS:
        return True
    start = min(columns.position.get(part, 0) for part in time.parts)
    if start <= 1:  # A time that opens the table, or follows only an id, is what it is about.
        return False
    follows_names = any(columns.position[field] < start and are_distinct(field) for field in labels)
    if follows_names and (y_count > 1 or not _is_in_order(time.field)):
        return True
    return not are_distinct(time.parts[0]) and not (columns.named.groups or columns.named.tested)


def _check_is_one_series(columns: Candidates, time: FoundTime) -> None:
    """Raise an error if the time starts again under each of several headings, which the user did not choose by."""
    labels = [field for field in columns.labels if field not in time.parts]
    subtotals = [row for row, reason in columns.table.left_out if reason == "subtotal"]
    if len(subtotals) > 1 and not labels and len(time.parts) == 1 and _starts_again(time.field):
        cause = f"has groups under headings, in each of which {quoted(time.field.name)} starts again"
        raise NoClearTable(columns.file, cause, ask_for_columns())
    heading = next((field for field in labels if int(field.columns[0]) in field.grid.repeats), None)
    if heading is not None and not (columns.named.groups or columns.named.tested) and _starts_again(time.field):
        cause = f"has a series for each {quoted(heading.name)}"
        raise columns.unclear(cause, time.parts[0], option("by", heading.name))


def _starts_again(time: Field) -> bool:
    """Return whether a time goes both forward and back, over values that recur."""
    return not _is_in_order(time) and not are_distinct(time)


def _is_in_order(time: Field) -> bool:
    steps = np.diff(time.as_x().values)
    return not ((steps > 0).any() and (steps < 0).any())
