"""Tables that run across and stand one under another, each with its own periods or numbers along the top."""

import numpy as np

from trendlines.data.tables.grid import GridField
from trendlines.data.tables.headers import Block, Section
from trendlines.data.tables.labels import period_form
from trendlines.data.tables.table import FoundTable


def under_each_axis(block: Block, section: Section, across: FoundTable) -> list[Section] | None:
    """Return a section split at each row that heads other points, and without those that only repeat its header.

    Return None if it has no such row.
    """
    if section.header is None or not across.axis_rows:
        return None
    axis = across.fields[across.axis_rows - 1]
    headers = _rows_like(block, section, axis)
    if not headers:
        return None
    in_axis = np.isin(block.columns, axis.columns)
    starts = [section.header]
    for row in headers:
        if (np.array(block.labels(row)) != np.array(block.labels(starts[-1])))[in_axis].any():
            starts.append(row)
    rows = np.setdiff1d(section.rows, headers)
    return list(map(Section, starts, np.split(rows, np.searchsorted(rows, starts[1:]))))


def _rows_like(block: Block, section: Section, axis: GridField) -> list[int]:
    """Return the rows that have the header's name, or else periods of its kind and nothing that makes them a series."""
    grid, first = block.grid, block.columns[0]
    header = int(np.searchsorted(grid.rows, axis.rows[0]))
    corner = grid.label(header, first) if first < axis.columns[0] else ""
    form = period_form(grid.label(header, int(axis.columns[0])))
    found = []
    for row in section.rows.tolist():
        name = grid.label(row, first) if block.texts[0, row] else ""
        if block.is_words[row]:
            is_header = bool(form) and period_form(grid.label(row, int(axis.columns[0]))) == form
        elif corner and name == corner:
            is_header = bool(block.has_value[row])
        else:
            stands_out = block.after_gap[row] or not name
            is_header = bool(form and stands_out and block.has_value[row]) and _has_periods_of(block, row, form)
        if is_header:
            found.append(row)
    # With no series between them they are rows of data, under a name that the header happens to share.
    return found if 2 * len(found) < len(section.rows) else []


def _has_periods_of(block: Block, row: int, form: str) -> bool:
    """Return whether a row's values are periods of one kind. Numbers are years only if they go in even steps."""
    columns = np.array(block.columns)[block.values[:, row]]
    if period_form(block.grid.label(row, int(columns[-1]))) != form or not block.has_periods(row):
        return False
    values = GridField("", (), block.grid, block.grid.rows[[row]], columns).readable_values()
    return form != "Year" or bool(np.ptp(np.diff(values)) == 0)
