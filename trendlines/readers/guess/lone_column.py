"""Whether a table's only column of numbers is a series, which may be fitted on 1, 2, 3, ..."""

import numpy as np

from trendlines.core.options import option
from trendlines.core.text import quoted
from trendlines.data.tables.choose import NoClearTable
from trendlines.data.tables.column_roles import Profile
from trendlines.parsing.cell_types import TEXT
from trendlines.parsing.time.column_names import read_name
from trendlines.readers.guess.candidates import Candidates
from trendlines.readers.guess.names import (
    are_in_order,
    are_letters,
    are_periods,
    count_unevenly,
    looks_like_numbers,
)

_ROWS_THAT_SHOW_AN_ORDER = 7


def check_rows_have_an_order(columns: Candidates, only: Profile) -> None:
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
    if not y.header and _is_scattered(columns, only):
        raise NoClearTable(columns.file, f"has only a few scattered numbers, in {quoted(y.name)}", remedy)
    # With no name either, it takes more to show that the numbers are a series.
    has_order = only.has_pattern if y.header else only.has_clear_pattern
    if not labels and len(only.values) >= _ROWS_THAT_SHOW_AN_ORDER and not has_order:
        y.column()  # Likewise
        cause = f"has no x, and the numbers of {quoted(y.name)} are in no order, as those of a sample are"
        raise NoClearTable(columns.file, cause, remedy)


def _is_blank_form(columns: Candidates, only: Profile) -> bool:
    """Return whether the one column of numbers is what a form has before anyone fills it in."""
    unfilled = [field for field in columns.free if field.kind == "empty" or field in columns.remarks]
    if len(unfilled) > 1:
        return True
    return (only.is_constant and len(columns.free) > 1) or (only.is_consecutive and len(columns.free) > 2)


def _is_scattered(columns: Candidates, only: Profile) -> bool:
    """Return whether numbers with no name are too few, have many gaps, or are one corner of a sheet of workings."""
    grid = only.field.grid
    has_gaps = 3 * only.count <= 2 * (np.ptp(only.field.rows) + 1)
    is_a_corner = grid.sheet is not None and len(grid.columns) > len(columns.table.fields) + 1
    return bool(only.count < 3 or has_gaps or is_a_corner)
