"""The tables of a grid, with their fields and names."""

import re
from dataclasses import replace

import numpy as np

from trendlines.core.cell_names import column_letters
from trendlines.core.origin import LeftOut
from trendlines.data.tables.across import read_across, under_rows_of_time
from trendlines.data.tables.body import find_body
from trendlines.data.tables.column_roles import stem
from trendlines.data.tables.grid import Grid, GridField
from trendlines.data.tables.headers import Block, Section, blocks
from trendlines.data.tables.later_axes import under_each_axis
from trendlines.data.tables.named_periods import with_bare_periods
from trendlines.data.tables.ragged import line_fault
from trendlines.data.tables.repeats import with_repeats_filled
from trendlines.data.tables.table import FoundTable, distinctly_named
from trendlines.data.tables.year_headings import with_years_from_headings
from trendlines.parsing.cell_types import BLANK, TEXT

_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£¥#-]|°\w?|[mµμunkcMG]?(?:g|m|s|L|l|M|V|A|W|Wh|N|J|Pa|Hz|mol)[²³23]?(?:/\w+)?|K|h|min|sec"
    r"|USD|EUR|GBP|CHF|JPY|pcs|units|ppm|ppb|AU|a\.u\.|lbs?|ft|in|(?i:yyyy.*|dd.*yy)"
)
_MAX_HEADER_ROWS = 3


def find_tables(grid: Grid) -> list[FoundTable]:
    """Return every table of the grid. One that can be read both across and down is listed both ways."""
    found: list[FoundTable] = []
    for block in blocks(grid):
        turned = under_rows_of_time(block) if len(block.columns) > 3 else None
        if turned is not None:
            found.append(turned)
            continue
        for section in block.sections():
            tables = _read_both_ways(block, section)
            parts = under_each_axis(block, section, tables[0]) if tables else None
            found += tables if parts is None else [own for part in parts for own in _read_both_ways(block, part)]
    return _with_neighbours(grid, found)


def _read_both_ways(block: Block, section: Section) -> list[FoundTable]:
    """Return a section as a table that runs across, if it can be read so, and then as one that runs down."""
    down = _read_down(block, section)
    if down is None:
        return []
    with_periods = with_bare_periods(block, section, down)
    across = read_across(with_periods, section, down)
    return [down] if across is None else [replace(across, names_its_columns=with_periods is not block), down]


def _read_down(block: Block, section: Section) -> FoundTable | None:
    """Return a section as a table with a field for each column, or None if no row of its data is shown."""
    grid, body = block.grid, find_body(block, section)
    is_hidden = np.isin(grid.rows[body.rows], grid.hidden_rows)
    rows = body.rows[~is_hidden]
    if not len(rows):
        return None
    header_rows = [] if section.header is None else _header_rows(block, section.header)
    reasons = body.left_out | dict.fromkeys(body.rows[is_hidden].tolist(), "hidden")
    fields = with_repeats_filled(_fields_down(block, header_rows, body.rows))
    table = FoundTable(
        grid,
        tuple(field.only(~is_hidden) for field in fields) if is_hidden.any() else fields,
        left_out=tuple(LeftOut(int(grid.rows[row]), reasons[row]) for row in sorted(reasons)),
        called_total=tuple(grid.rows[body.called_total].tolist()),
        fault=line_fault(block, header_rows, rows) if header_rows else None,
    )
    return with_years_from_headings(block, section, table)


def _fields_down(block: Block, header_rows: list[int], body: np.ndarray) -> tuple[GridField, ...]:
    """Return a field for each column that has a name in the first header row, or anything in the body."""
    grid = block.grid
    headers = [(int(grid.rows[row]), block.labels(row)) for row in header_rows]
    is_filled = (block.kinds.take(body, axis=1) != BLANK).any(axis=1).tolist()
    rows, fields = grid.rows[body], []
    for index, column in enumerate(block.columns):
        given = {row: labels[index] for row, labels in headers if labels[index]}
        name_row = next(iter(given), None)
        if name_row is None:
            if is_filled[index]:
                fields.append(GridField(f"Column {column_letters(column)}", (), grid, rows, np.array([column])))
        elif is_filled[index] or name_row == headers[0][0]:
            aliases = tuple(given.values())
            fields.append(GridField(aliases[0], aliases, grid, rows, np.array([column]), (name_row, column)))
    return distinctly_named(fields)


def _header_rows(block: Block, last: int) -> list[int]:
    """Return the row of names, and then the rows of units or group names that go with it."""
    rows = [last]
    while len(rows) < _MAX_HEADER_ROWS and not block.after_gap[rows[-1]] and block.is_words[rows[-1] - 1]:
        rows.append(rows[-1] - 1)

    if len(rows) == 1:
        return rows

    def count_of_names(row: int) -> int:
        labels = set(filter(None, block.labels(row)))
        units = [label for label in labels if _UNIT.fullmatch(label)]
        return 1 if len(units) > len(labels) / 2 else len(labels)

    # A title has one cell, and names no column.
    rows = [row for row in rows if row == last or (block.kinds[1:, row] != BLANK).any() or len(block.columns) == 1]
    best = max(rows, key=count_of_names)
    return [best, *(row for row in rows if row != best)]


def _with_neighbours(grid: Grid, tables: list[FoundTable]) -> list[FoundTable]:
    """Return the tables, each joined with the lone columns on its own rows that only an empty column parts from it."""
    groups: list[list[FoundTable]] = []
    by_top: dict[int, list[FoundTable]] = {}
    for table in tables:
        first = table.fields[0]
        tops = [(first.header or first.place(0))[0]]
        if len(table.fields) == 1 and grid.delimiter:  # What seems to be its header may be the title of all.
            tops.append(first.place(0)[0])
        group = None if first.across else by_top.get(tops[0])
        if group and _belong_together(group[0], table):
            group.append(table)
        else:
            groups.append([table])
            if not first.across:
                by_top |= dict.fromkeys(tops, groups[-1])
    joined = [table for group in groups for table in _joined(group)]
    if len(joined) == 1 and not joined[0].fields[0].across:
        return [_with_names_apart(grid, joined[0])]
    return joined


def _belong_together(left: FoundTable, right: FoundTable) -> bool:
    """Return whether two tables are one. They are not if their lengths differ much, or each has its own x and y.

    Runs of one experiment, whose x have one name, are pairs in one table.
    """
    first, second = left.fields[0], right.fields[0]
    are_pairs = len(left.fields) == len(right.fields) == len(left.value_fields) == len(right.value_fields) == 2
    if are_pairs and first.header and second.header and stem(first.name) == stem(second.name):
        return True
    shorter, longer = sorted((len(left), len(right)))
    return 2 * shorter > longer and min(len(left.value_fields), len(right.value_fields)) < 2


def _joined(tables: list[FoundTable]) -> list[FoundTable]:
    """Return tables that stand side by side as one, or as they are if joining would lose data."""
    if len(tables) == 1:
        return tables
    left_out = dict(row for table in tables for row in table.left_out)
    kept = [table.fields[0].rows for table in tables]
    rows = np.setdiff1d(np.concatenate(kept), list(left_out))
    # One table's total may stand beside another's data, which joining them would lose.
    is_uneven = any(len(own) > min(map(len, kept)) + 1 and np.isin(own, list(left_out)).any() for own in kept)
    if is_uneven or not len(rows):
        return list(tables)
    fields = distinctly_named([replace(field, rows=rows) for table in tables for field in table])
    return [replace(tables[0], fields=fields, left_out=tuple(map(LeftOut._make, sorted(left_out.items()))))]


def _with_names_apart(grid: Grid, table: FoundTable) -> FoundTable:
    """Return a table with the columns of text that stand apart from it under the same header row."""
    first, used = table.fields[0], {int(field.columns[0]) for field in table}
    header_row = next((field.header[0] for field in table if field.header), None)
    if header_row is None:
        return table
    fields = list(table)
    for column in grid.columns.keys() - used:
        name = grid.label_at(header_row, column)
        field = GridField(name, (), grid, first.rows, np.array([column]), (header_row, column))
        if name and 2 * np.count_nonzero(field.cells.kinds == TEXT) > len(field):
            fields.append(field)
    return replace(table, fields=distinctly_named(sorted(fields, key=lambda field: field.columns[0])))
