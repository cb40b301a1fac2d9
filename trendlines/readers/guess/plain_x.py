"""Whether a first column of numbers is plainly the x of the others, and not one more figure of a list or a form."""

import re

import numpy as np

from trendlines.core.options import option
from trendlines.core.text import quoted
from trendlines.data.tables.column_roles import Profile, stem, summary_of
from trendlines.readers.guess.candidates import Candidates
from trendlines.readers.guess.names import are_distinct, are_in_order

_MOST_COLUMNS_COMPARED = 60
_FEW_ROWS = 5  # So few values may be in order by chance.
_SWEEPS_TRIED = 3  # A setting's sweep is among the columns just after it.
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_ROWS_OF_A_SAMPLE = 30  # With so many rows, an x in no order would show some link to its y.
_HIGHEST_CODE, _ROWS_THAT_SHOW_CODES = 9, 7
_CLEAR_LINK = 0.7


def is_plainly_x(columns: Candidates, x: Profile, others: list[Profile]) -> bool:
    """Return whether a column is the x of the others. If it is the setting of several curves, an error asks."""
    named_ys = columns.named.ys
    if not others:
        return True
    if (
        not (named_ys or columns.named.groups)
        and x.words != "x"
        and (_are_all_codes(x, others) or _are_staggered(x, others))
    ):
        return False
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


def _are_all_codes(x: Profile, others: list[Profile]) -> bool:
    """Return whether a table has only digits, as one of states or classes does, and none of them follows x closely."""
    numbers = [x, *others[:_MOST_COLUMNS_COMPARED]]
    are_digits = all(own.is_whole and 0 <= own.values.min() <= own.values.max() <= _HIGHEST_CODE for own in numbers)
    if not are_digits or len(x.values) < _ROWS_THAT_SHOW_CODES:
        return False
    is_like_a_setting = x.field.header and x.steps.all() and x.is_monotone
    return not is_like_a_setting and not any(x.correlation(own) > _CLEAR_LINK for own in numbers[1:])


def _are_staggered(x: Profile, others: list[Profile]) -> bool:
    """Return whether columns with no names each have most of their numbers in rows of their own."""
    if x.field.header:
        return False
    has_x = ~np.isnan(x.head.readable_values())
    return all(2 * has_x[~np.isnan(own.head.readable_values())].sum() <= len(own.values) for own in others)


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
    if not (x.field.header or x.is_ordered or x.goes_with(y)):
        return False  # Two lists that somebody jotted down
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
    is_setting = kinds > 3 and 3 * np.count_nonzero(x.steps) < len(x.steps)
    is_sorted_list = len(labels) > 2
    if is_ranking or is_setting or is_sorted_list or _is_matrix(x, others) or _compares_things(columns, x, others):
        return True
    return _is_in_order_by_chance(x, others, kinds, has_names=has_names) or _is_scratch_work([x, *others])


def _is_matrix(x: Profile, others: list[Profile]) -> bool:
    """Return whether a block has no header, and is a few rows of a sheet or a square of whole numbers."""
    rows = len(x.values)
    is_square = rows <= len(others) + 1 and x.is_whole and all(own.is_whole for own in others)
    return not x.field.header and (is_square or (rows <= _FEW_ROWS and x.field.grid.sheet is not None))


def _compares_things(columns: Candidates, x: Profile, others: list[Profile]) -> bool:
    """Return whether each row is a thing with a name, and the columns are cases of one figure, as in a price list."""
    names = [field for field in columns.free[: columns.position[x.field]] if field.kind == "text"]
    if not names:
        return False
    if x.has_equal_steps and all(own.has_equal_steps and np.isclose(own.steps[0], x.steps[0]) for own in others):
        return True
    are_things = all(are_distinct(field) and not are_in_order(field) for field in names)
    return are_things and (len(x.values) <= 3 or not x.field.header)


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
