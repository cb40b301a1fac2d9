"""Columns that touch a table and yet are no part of it, such as a list of settings or another pivot table."""

from itertools import pairwise

import numpy as np

from trendlines.data.tables.grid import GridField
from trendlines.data.tables.table import FoundTable
from trendlines.parsing.cell_types import BLANK
from trendlines.readers.guess.names import are_distinct

_SHARE_OF_A_FEW, _SHARE_NAMED = 0.1, 0.8


def of_another_table(table: FoundTable) -> list[GridField]:
    """Return the columns of numbers that belong to labels of their own, and not to the table's rows."""
    fields = table.fields
    if not any(names.kind == "text" and own.has_values for names, own in pairwise(fields[2:])):
        return []
    is_filled = np.array([field.cells.kinds != BLANK for field in fields])
    ends = [int(np.flatnonzero(own).max(initial=-1)) for own in is_filled]
    found: list[GridField] = []
    for index, names in enumerate(fields[2:-1], 2):
        if names.kind != "text" or not any(field.has_values for field in fields[:index]):
            continue
        ends_apart = ends[index] == ends[index + 1] and ends[index] not in ends[:index]
        is_a_list = (ends_apart or _are_a_few_named_values(*is_filled[index : index + 2])) and are_distinct(names)
        if is_a_list or _is_another_first_column(names, fields[0]):
            found += _numbers_after(fields[index + 1 :], ends[index + 1 :], ends[index])
    return found


def _are_a_few_named_values(has_name: np.ndarray, has_value: np.ndarray) -> bool:
    """Return whether two columns fill only a few of a table's rows, and nearly every value has a name."""
    return bool(has_name.mean() < _SHARE_OF_A_FEW and (has_name & has_value).sum() > _SHARE_NAMED * has_value.sum())


def _is_another_first_column(names: GridField, first: GridField) -> bool:
    """Return whether a column has the first one's name over other labels, as a second Row Labels has."""
    return bool(names.aliases) and names.aliases[:1] == first.aliases[:1] and names.labels() != first.labels()


def _numbers_after(fields: tuple[GridField, ...], ends: list[int], last_row: int) -> list[GridField]:
    """Return the first fields, as long as they hold numbers and end no later than their labels."""
    found = []
    for field, end in zip(fields, ends, strict=True):
        if not field.has_values or end > last_row:
            break
        found.append(field)
    return found
