"""Ranges that the user typed, such as C5:C40, as fields."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trendlines.core.cell_names import Area, column_letters
from trendlines.core.errors import TrendlinesError
from trendlines.core.options import option
from trendlines.core.sheet_size import LAST_COLUMN, LAST_ROW
from trendlines.core.text import counted, quoted
from trendlines.data.column_names import suggest_name
from trendlines.data.header_cells import header_length
from trendlines.data.tables.find import find_tables
from trendlines.data.tables.grid import Grid, GridField, Sheets
from trendlines.data.tables.table import FoundTable
from trendlines.parsing.cell_types import BLANK, TEXT
from trendlines.xlsx.references import parse_area


def ranges_among(texts: Sequence[str], sheets: Sheets, sheet: str | None) -> dict[str, Area]:
    """Return the area of each text that is a range. One such as "Na:K" is a name if some table has that name."""
    areas = {text: area for text in texts if ":" in text and (area := parse_area(text))}
    doubtful = [text for text in areas if "!" not in text and "$" not in text]
    if not doubtful:
        return areas
    tables = [table for grid in sheets.grids(sheet) for table in find_tables(grid)]
    names = {text for text in doubtful for table in tables if table.named(text)}
    return {text: area for text, area in areas.items() if text not in names}


def range_fields(sheets: Sheets, area: Area, text: str, sheet: str | None) -> list[GridField]:
    """Return a field for a range's one row, or for each of its filled columns."""
    grid = sheets.grid(area.sheet or sheet or _sheet_holding(sheets, area, text))
    columns = [column for column in area.columns if column in grid.columns]
    if not columns:
        fields = []
    elif area.height == 1 and area.width > 1:
        first, last = (columns[0], columns[-1]) if area.width == LAST_COLUMN else (area.first_column, area.last_column)
        fields = [GridField(f"Row {area.first_row}", (), grid, np.array([area.first_row]), np.arange(first, last + 1))]
    else:
        last_row = int(grid.rows[-1]) if area.height == LAST_ROW else area.last_row
        rows = np.arange(area.first_row, last_row + 1)
        fields = [
            GridField(f"Column {column_letters(number)}", (), grid, rows, np.array([number])) for number in columns
        ]
    tables = find_tables(grid)
    fields = [_with_name(replace(field, is_exact=True), tables) for field in fields if field.cells.kinds.any()]
    if not fields:
        raise TrendlinesError(sheets.name, f"has nothing in {quoted(text)}", "Check the range, and the sheet")
    return fields


def aligned(found: dict[str, list[GridField]]) -> dict[str, list[GridField]]:
    """Return ranges that pair cell by cell, without the headers that they hold and the blanks that they all end in."""
    everything = [field for fields in found.values() for field in fields]
    same_size = len({len(field) for field in everything}) == 1
    all_start_with_header = same_size and any(map(_starts_with_header, everything))

    def body(field: GridField) -> GridField:
        return field.only(slice(1, None)) if all_start_with_header or _starts_with_header(field) else field

    found = {text: list(map(body, fields)) for text, fields in found.items()}
    first_text = next(iter(found))
    length = len(found[first_text][0])
    is_filled = np.zeros(length, dtype=bool)
    for text, fields in found.items():
        for field in fields:
            if len(field) != length:
                cause = f"has {counted(len(field), 'cell')}, but {quoted(first_text)} has {length:,}"
                raise TrendlinesError(quoted(text), cause, "Give ranges of one size")
            is_filled |= field.cells.kinds != BLANK
    end = int(np.flatnonzero(is_filled).max(initial=0)) + 1
    return {text: [field.only(slice(end)) for field in fields] for text, fields in found.items()}


def table_around(model: GridField) -> FoundTable:
    """Return the table that a range lies in, cut to the range. Without one, return a table of the range alone."""
    for table in find_tables(model.grid):
        first = table.fields[0]
        if first.across != model.across:
            continue
        if model.across and any(field.rows[0] == model.rows[0] for field in table):
            return replace(table, fields=tuple(replace(field, columns=model.columns) for field in table))
        overlaps = model.rows[0] <= first.rows[-1] and first.rows[0] <= model.rows[-1]
        if not model.across and overlaps and any(field.columns[0] == model.columns[0] for field in table):
            return replace(table, fields=tuple(replace(field, rows=model.rows) for field in table))
    return FoundTable(model.grid, (model,))


def _starts_with_header(field: GridField) -> bool:
    return field.header == field.place(0)


def _sheet_holding(sheets: Sheets, area: Area, text: str) -> str | None:
    """Return the one sheet that has numbers in a range."""

    def holds(grid: Grid) -> bool:
        rows = slice(*np.searchsorted(grid.rows, [area.first_row, area.last_row + 1]))
        return any((cells.kinds[rows] > TEXT).any() for column, cells in grid.columns.items() if column in area.columns)

    names = [name for name in sheets.searched if holds(sheets.grid(name))] or sheets.searched[:1]
    if len(names) > 1:
        remedy = f"Give {option('sheet')}. {suggest_name('', list(map(str, names)))}"
        raise TrendlinesError(sheets.name, f"has numbers in {quoted(text)} on {len(names)} sheets", remedy)
    return names[0] if names else None


def _with_name(field: GridField, tables: Sequence[FoundTable]) -> GridField:
    """Return a field with the name, and the values written once, that it has in its table.

    Outside a table, its first cell or the one before it gives the name.
    """
    row, column = field.place(0)
    for own in (own for table in tables for own in table if own.header and own.across == field.across):
        if own.holds(row, column) or (own.header == (row, column) and len(field) > 1 and field.cells.kinds[0] == TEXT):
            return replace(field, name=own.name, aliases=own.aliases, header=own.header, grid=own.grid)
    if len(field) > 2 and header_length(field.cells.shown[:2].tolist()) and field.has_values:
        return replace(field, name=field.grid.label_at(row, column), header=(row, column))
    before = (row, column - 1) if field.across else (row - 1, column)
    if field.grid.cells(np.array(before[:1]), np.array(before[1:])).kinds[0] == TEXT:
        return replace(field, name=field.grid.label_at(*before), header=before)
    return field
