"""The x of a table that has no time."""

import re

import numpy as np

from trendlines.core.findings import note
from trendlines.core.options import option
from trendlines.core.text import quoted
from trendlines.data.tables.choose import NoClearTable
from trendlines.data.tables.column_roles import Profile, stem, summary_of
from trendlines.data.tables.grid import GridField
from trendlines.parsing.cell_types import TEXT
from trendlines.parsing.time.column_names import read_name
from trendlines.readers.guess.candidates import Candidates
from trendlines.readers.guess.names import (
    are_distinct,
    are_in_order,
    are_letters,
    are_periods,
    count_unevenly,
    looks_like_numbers,
)

_MOST_COLUMNS_COMPARED = 60
_FEW_ROWS = 5  # So few values may be in order by chance.
_SWEEPS_TRIED = 3  # A setting's sweep is among the columns just after it.
_ROWS_THAT_SHOW_AN_ORDER = 7
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ROWS_OF_A_SAMPLE = 30  # With so many rows, an x in no order would show some link to its y.


def other_x(columns: Candidates) -> GridField | None:
    """Return the first column of numbers if it is plainly x, or None for 1..n. Anything else is an error that asks."""
    named_ys = columns.named.ys
    rest = [own for own in columns.numbers if not columns.is_id(own)]
    needed = 1 if named_ys else 2
    follows_settings = False
    while len(rest) >= needed and (reason := _reason_to_pass_over(columns, rest, has_spare=len(rest) > needed)):
        first = rest.pop(0)
        follows_settings |= first.is_constant
        columns.numbers.remove(first)
        columns.findings.append(note("skipped-column", f"{quoted(first.field.name)} is not x, as {reason}."))
    if len(rest) < needed:
        if rest and not named_ys:
            _check_rows_have_an_order(columns, rest[0])
        return None
    x = _likeliest_x(rest)
    if not named_ys and rest[1].ends(x):
        if len(rest) == 2:
            raise columns.unclear("has only the two ends of each span", x.field)
        columns.numbers.remove(rest.pop(1))
    others = [own for own in rest if own is not x and not (own.is_constant or own.is_uncertainty or own.is_mixed)]
    # A log that opens with its settings has its readings next, and none of those is an x.
    is_reading = follows_settings and not x.is_monotone and x.words != "x"
    is_sparse = not x.field.has_text and x.count < min(3, len(x.field))
    if is_reading or is_sparse or not _is_plainly_x(columns, x, others):
        raise columns.unclear("has no time, and no column that is plainly x", x.field)
    columns.numbers.remove(x)
    return x.field


def _likeliest_x(numbers: list[Profile]) -> Profile:
    """Return the column named x, or else the first. A measured "x, cm" after a column that was set is a distance."""
    first = numbers[0]
    x = next((own for own in numbers if own.words == "x"), first)
    has_y = any(own.words == "y" for own in numbers)
    is_distance = len(x.field.name) > 1 and not has_y and first.has_equal_steps and not x.has_equal_steps
    return first if is_distance and not first.is_consecutive else x


def _reason_to_pass_over(columns: Candidates, rest: list[Profile], *, has_spare: bool) -> str | None:
    """Return why the first of some columns is not x, if it is not."""
    first = rest[0]
    if first.is_constant:
        return "it is the same in every row"
    if not has_spare:
        return None
    if first.counts_repeats and (rest[1].is_ordered or not first.is_consecutive):
        return "it only counts the rows"
    if first.has_codes and not first.is_ordered:
        return "it mixes codes with numbers"
    if first.is_flag and (rest[1].is_ordered or first.field in columns.named.tested):
        return "it holds only 0 and 1"
    return None


def _is_plainly_x(columns: Candidates, x: Profile, others: list[Profile]) -> bool:
    """Return whether a column is the x of the others. If it is the setting of several curves, an error asks."""
    named_ys = columns.named.ys
    if not others:
        return True
    if len(others) == 1 and not named_ys:
        if _stands_among_words(columns, x):
            return False
        return x.words == "x" or (x.is_monotone and len(x.values) > 3) or _are_a_pair(columns, x, others[0])
    _check_is_one_curve(columns, x, others)
    fields = [own.field for own in others]
    if len(fields) <= _MOST_COLUMNS_COMPARED and summary_of(x.field, fields) == "total":
        return False
    stems = {stem(field.name) for field in (*named_ys, *fields)}
    is_like_others = stem(x.field.name) in stems
    if x.field.header and len(stems) == 1 and not is_like_others:  # The others are replicates, such as OD1 and OD2.
        return x.is_ordered or not (columns.has_unfilled_column or _is_short_list(columns, x, others[0]))
    if not named_ys and is_like_others and all(_YEAR.search(own.field.name) for own in (x, *others)):
        return False  # Such as Sales 2022, Sales 2023 and Sales 2024
    if x.words == "x":
        return bool(named_ys) or not _is_scratch_work([x, *others])
    is_in_order = x.is_monotone if x.field.header and is_like_others else x.is_ordered
    if len(x.values) < 3 or not is_in_order:
        return False
    return bool(named_ys) or not _is_in_order_for_another_reason(columns, x, others, len(stems))


def _check_is_one_curve(columns: Candidates, x: Profile, others: list[Profile]) -> None:
    """Raise an error if what would be x stays put while a later column sweeps."""
    for own in others[: 1 if columns.named.ys else _SWEEPS_TRIED]:
        if x.groups(own):
            cause = f"seems to have a curve for each {quoted(x.field.name)}"
            raise columns.unclear(cause, own.field, option("by", x.field.name))


def _are_a_pair(columns: Candidates, x: Profile, y: Profile) -> bool:
    """Return whether the only two columns of numbers are x and y, and not two samples or parts of a form."""
    if 2 * y.count < x.count or (columns.labels and np.array_equal(x.values, y.values)):
        return False
    if len(x.values) >= _ROWS_OF_A_SAMPLE and not (x.is_ordered or x.is_whole or x.goes_with(y)):
        return False
    if not x.is_ordered and any(map(are_distinct, columns.labels)) and not x.goes_with(y):
        return False  # Two figures for each of some named things, such as a target and a result
    are_alike = stem(x.field.name) == stem(y.field.name)
    if len(columns.table.fields) == 2 and (x.is_ordered or not x.field.header or not are_alike):
        return True
    if columns.has_unfilled_column or len(columns.labels) > 2:
        return len(x.values) > 3 and x.is_ordered
    return not _is_short_list(columns, x, y) and (not are_alike or (len(x.values) > 3 and x.goes_with(y)))


def _stands_among_words(columns: Candidates, x: Profile) -> bool:
    """Return whether a column has no header, and words that differ by row around it, as in a form or in sentences."""
    names = [field for field in columns.labels if are_distinct(field)]
    return not x.field.header and len(names) > 1 and columns.position[names[1]] > columns.position[x.field]


def _is_short_list(columns: Candidates, x: Profile, y: Profile) -> bool:
    """Return whether a table is a few named things, with too few figures, or too alike, for one to explain another."""
    if not columns.labels or len(x.values) > _FEW_ROWS or x.has_equal_steps:
        return False
    if x.is_ordered and (len(x.values) > 3 or len(columns.labels) == 1):
        return False
    are_shares = len(x.values) == len(y.values) and np.ptp(x.values + y.values) < 1e-9
    has_like_columns = sum(stem(own.field.name) == stem(y.field.name) for own in columns.numbers) > 1
    return len(x.values) <= 3 or are_shares or has_like_columns or not x.field.header


def _is_in_order_for_another_reason(columns: Candidates, x: Profile, others: list[Profile], kinds: int) -> bool:
    """Return whether a first column that is in order is still no x. The others have so many `kinds` of name."""
    rows, labels = len(x.values), columns.labels
    if x.is_consecutive and x.values[0] == 1 and kinds > 1 and rows >= _FEW_ROWS:
        has_effect = any(own.follows_on or x.goes_with(own) for own in others[:_MOST_COLUMNS_COMPARED])
        if not has_effect:
            return True  # It only numbers things, under a name that does not say so.
    has_names = any(columns.position[field] < columns.position[x.field] for field in labels)
    is_ranking = has_names and x.steps.sum() < 0 and not any(map(are_in_order, labels))
    names = [field for field in columns.free[: columns.position[x.field]] if field.kind == "text"]
    are_named = bool(names) and all(are_distinct(field) and not are_in_order(field) for field in names)
    is_small_list = are_named and (rows <= 3 or not x.field.header)
    is_square = rows <= len(others) + 1 and x.is_whole and all(own.is_whole for own in others)
    is_matrix = not x.field.header and (is_square or (rows <= _FEW_ROWS and x.field.grid.sheet is not None))
    is_setting = kinds > 3 and 3 * np.count_nonzero(x.steps) < len(x.steps)
    is_sorted_list = len(labels) > 2
    if is_ranking or is_small_list or is_matrix or is_setting or is_sorted_list:
        return True
    return _is_in_order_by_chance(x, others, kinds, has_names=has_names) or _is_scratch_work([x, *others])


def _is_in_order_by_chance(x: Profile, others: list[Profile], kinds: int, *, has_names: bool) -> bool:
    """Return whether a column's order may be luck, as that of a few rows or of the first of some replicates may."""
    rows = len(x.values)
    if rows <= _FEW_ROWS and len(others) > rows and kinds > 2:
        return True
    if x.has_equal_steps:
        return False
    is_first_replicate = bool(x.field.header) and stem(x.field.name) == stem(others[0].field.name)
    return is_first_replicate or (has_names and rows <= _FEW_ROWS and not x.goes_with(others[0]))


def _is_scratch_work(numbers: list[Profile]) -> bool:
    """Return whether columns look like several small tables, or workings, that only happen to touch."""
    names = [own.field.aliases[0] if own.field.aliases else "" for own in numbers]
    counts = [own.count for own in numbers]
    if not any(names):
        return len(set(counts)) > 1
    return not all(names) or len(set(names)) < len(names) or 2 * counts[0] < max(counts)


def _is_blank_form(columns: Candidates, only: Profile) -> bool:
    """Return whether the one column of numbers is what a form has before anyone fills it in."""
    unfilled = [field for field in columns.free if field.kind == "empty" or field in columns.remarks]
    if len(unfilled) > 1:
        return True
    return (only.is_constant and len(columns.free) > 1) or (only.is_consecutive and len(columns.free) > 2)


def _check_rows_have_an_order(columns: Candidates, only: Profile) -> None:
    """Raise an error if the one column of numbers is beside names, whose order means nothing, or is in a form."""
    y, labels = only.field, columns.labels
    in_row_order = f"give {option('y', y.name)} to fit {quoted(y.name)} in the order of the rows"
    for field in columns.free[columns.position[y] + 1 :]:
        if looks_like_numbers(field) and not any(are_in_order(other) for other in labels if other is not field):
            first = int(np.argmax(field.cells.kinds == TEXT))
            cause = f"is {quoted(field.cells.shown[first])}, so {quoted(field.name)} cannot be fitted"
            raise NoClearTable(field.locate(first), cause, f"Correct its cells, or {in_row_order}")
    remedy = f"Name an x with {option('x')}, or {in_row_order}"
    names = [field for field in labels if not are_in_order(field)]
    names += [field for field in labels if are_letters(field) and not only.has_pattern]
    names += [own.field for own in columns.numbers if own.is_id and not own.numbers_rows]
    if names and not any(map(are_periods, labels)):
        y.column()  # A bad cell is the first thing to mend.
        raise NoClearTable(columns.file, f"has one number for each name in {quoted(names[0].name)}, and no x", remedy)
    if labels and all(count_unevenly(field) or read_name(field.name).unit for field in labels):
        cause = f"has no x, as {quoted(labels[0].name)} cannot be read as times, and may not be in even steps"
        raise NoClearTable(columns.file, cause, remedy)
    if _is_blank_form(columns, only):
        raise NoClearTable(columns.file, f"has no x, and no numbers to fit but those of {quoted(y.name)}", remedy)
    if not y.header and 2 * only.count <= np.ptp(y.rows):
        raise NoClearTable(columns.file, f"has only a few scattered numbers, in {quoted(y.name)}", remedy)
    if not labels and len(only.values) >= _ROWS_THAT_SHOW_AN_ORDER and not only.has_pattern:
        y.column()  # Likewise
        cause = f"has no x, and the numbers of {quoted(y.name)} are in no order, as those of a sample are"
        raise NoClearTable(columns.file, cause, remedy)
