"""Series side by side that each have their own x, as in t1, h1, t2, h2."""

from itertools import pairwise

import numpy as np

from trendlines.core.text import quoted
from trendlines.data.tables.column_roles import Profile, stem, words_of
from trendlines.data.tables.grid import GridField
from trendlines.data.tables.table import FoundTable
from trendlines.data.time.find import time_among
from trendlines.parsing.cell_types import BLANK
from trendlines.parsing.time.column_names import read_name
from trendlines.readers.guess.candidates import Candidates
from trendlines.readers.guess.names import sampled_labels

_TWO_PAIRS = 4  # Columns
_MOST_PAIRS = 200


def paired_columns(columns: Candidates) -> list[list[GridField]]:
    """Return each x followed by its ys, or nothing if the table has one x at most."""
    table = columns.table
    fields = [field for field in _values_and_times(table) if field.header and not field.is_wholly_hidden]
    if len(fields) % 2 and fields[-1] in columns.remarks:
        del fields[-1]
    if len(fields) >= _TWO_PAIRS and Profile(fields[0]).is_id:
        del fields[0]
    if len(fields) < _TWO_PAIRS:
        return []
    if (blocks := _xs_then_ys(fields)) and not _has_one_time(table, [x for x, _ in blocks]):
        return blocks
    starts = _starts(fields) or _starts_by_values(columns, fields)
    groups = [fields[start:end] for start, end in pairwise([*starts, len(fields)])]
    if len(groups) < 2 or min(map(len, groups)) < 2 or _has_one_time(table, [group[0] for group in groups]):
        return []
    patterns = {tuple(stem(y.name) for y in ys) for _, *ys in groups}
    is_regular = len(patterns) == 1 or all(len(pattern) == 1 for pattern in patterns) or _end_alike(groups)
    has_names = any(field.place(0) < fields[0].place(0) for field in columns.labels)
    first = Profile(fields[0])
    is_a_list = len(first.field) < 3 or first.is_flag or (has_names and first.field.has_values and not first.is_ordered)
    if not columns.named.ys and (not is_regular or is_a_list):
        cause = f"has several columns like {quoted(fields[0].name)}, each of which may be an x"
        raise columns.unclear(cause, fields[0])
    return groups


def _values_and_times(table: FoundTable) -> list[GridField]:
    """Return the columns of numbers or dates, and those of labels such as Jan if several have one name."""
    texts = [field for field in table if field.kind == "text"]
    twins = [field for field in texts[:_MOST_PAIRS] if stem(field.name) == stem(texts[0].name)]
    if len(twins) < 2 or not all(field.holds_times() for field in twins):
        return table.value_fields
    return [field for field in table if field.has_values or field in twins]


def _xs_then_ys(fields: list[GridField]) -> list[list[GridField]]:
    """Return the pairs of a table such as x1, x2, y1, y2, whose names end alike two by two."""
    xs, ys = fields[: len(fields) // 2], fields[len(fields) // 2 :]
    if len(xs) != len(ys) or any(len({stem(field.name) for field in half}) > 1 for half in (xs, ys)):
        return []
    x_marks, y_marks = ([words_of(own.name).removeprefix(stem(own.name)) for own in half] for half in (xs, ys))
    are_set = stem(xs[0].name) == "x" or all(Profile(x).is_monotone for x in xs)
    is_match = x_marks == y_marks and all(x_marks) and stem(xs[0].name) != stem(ys[0].name)
    return [[x, y] for x, y in zip(xs, ys, strict=True)] if is_match and are_set else []


def _starts(fields: list[GridField]) -> list[int]:
    """Return where the pairs start: at each name like the first, at each column of dates, or by their lengths."""
    first = stem(fields[0].name)
    starts = [index for index, field in enumerate(fields) if stem(field.name) == first]
    if len(starts) > 1:
        return starts
    if fields[0].kind == "date":
        starts = [index for index, field in enumerate(fields) if field.kind == "date"]
    if len(starts) == 1 and (_end_two_by_two(fields) or _are_named_two_by_two(fields)):
        starts = list(range(0, len(fields), 2))
    half = len(fields) // 2
    if len(starts) == 1 and _end_alike([fields[:half], fields[half:]]):
        starts = [0, half]
    return starts if len(starts) > 1 and all(Profile(fields[index]).is_monotone for index in starts) else []


def _starts_by_values(columns: Candidates, fields: list[GridField]) -> list[int]:
    """Return where pairs with unrelated names start, if each opens with a time of its own, as Day and Week are.

    Where every other column is in even steps and the next is not, they may be pairs or share one x, so an error asks.
    """
    if len(fields) % 2 or len(fields[0]) < 4 or columns.labels or any(field.kind != "number" for field in fields):
        return []
    xs = [Profile(field) for field in fields[::2]]
    first, *later = xs
    ys = [Profile(field) for field in fields[1::2]]
    if not all(x.steps.all() and x.is_monotone for x in xs) or any(y.is_uncertainty for y in ys):
        return []
    if not {stem(x.field.name) for x in xs}.isdisjoint(stem(y.field.name) for y in ys):
        return []
    if read_name(first.field.name).unit:
        are_set = all(x.has_equal_steps or x.is_round for x in later)
        are_times = all(read_name(x.field.name).unit and not x.is_in_step_with(first) for x in later)
        are_amounts = any(read_name(x.field.name).is_plural and x.values[0] > 0 for x in later)
        return list(range(0, len(fields), 2)) if are_set and are_times and not are_amounts else []
    alternate = all(x.has_equal_steps for x in later) and not any(y.has_equal_steps for y in ys)
    if alternate and first.words != "x" and not columns.named.ys:
        cause = f"may be pairs side by side, as {quoted(later[0].field.name)} is in even steps"
        raise columns.unclear(cause, first.field, y=fields[1])
    return []


def _are_named_two_by_two(fields: list[GridField]) -> bool:
    """Return whether every other name has a word of its own, as in Control time, Control OD, Drug time, Drug OD."""
    xs, ys = ([set(words_of(field.name).split()) for field in fields[start::2]] for start in (0, 1))
    if len(xs) != len(ys) or not set.intersection(*xs).difference(*ys):
        return False
    return all(x & y for x, y in zip(xs, ys, strict=True)) or bool(set.intersection(*ys))


def _end_alike(groups: list[list[GridField]]) -> bool:
    """Return whether groups have the same names but for an ending of their own, as Tup, Pup and Tdown, Pdown do."""
    beginnings = set()
    for group in groups:
        names = [words_of(field.name) for field in group]
        while all(names) and len({name[-1] for name in names}) == 1:
            names = [name[:-1] for name in names]
        beginnings.add(tuple(names))
    return len(beginnings) == 1 and all(beginnings.pop())


def _end_two_by_two(fields: list[GridField]) -> bool:
    """Return whether each two columns end on one row, and the next two on another."""
    if len(fields) % 2 or stem(fields[1].name) == stem(fields[2].name):
        return False
    ends = [np.flatnonzero(field.cells.kinds != BLANK).max(initial=-1) for field in fields]
    return ends[::2] == ends[1::2] and all(left != right for left, right in pairwise(ends[::2]))


def _has_one_time(table: FoundTable, xs: list[GridField]) -> bool:
    """Return whether a table has a time that opens none of its pairs, and so serves them all."""
    time = time_among([field for field in table if field.kind in ("text", "date") and field not in xs])
    return time is not None and time.is_sure and len(set(sampled_labels(time.parts[-1]))) > 2
