"""An openpyxl workbook or worksheet as grids."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from trendlines.core.cell_names import column_number
from trendlines.core.errors import TrendlinesError
from trendlines.core.sheet_size import LAST_COLUMN
from trendlines.core.text import printable, quoted
from trendlines.data.column_names import folded, suggest_name
from trendlines.data.openpyxl_cells import FORMULA_REMEDY, date_system_of
from trendlines.data.tables.grid import UNCALCULATED, Grid, Sheets, check_sheet_size, sheets_to_search
from trendlines.parsing.raw_column import RawColumn
from trendlines.parsing.spelling import Spelling


def openpyxl_sheets(source: Any, spelling: Spelling) -> Sheets:
    """Return the sheets of a workbook, or the one that is given."""
    is_workbook = hasattr(source, "worksheets")
    worksheets = source.worksheets if is_workbook else [source]
    if not all(hasattr(sheet, "iter_rows") for sheet in worksheets):
        remedy = "Give a Workbook that is not write-only, one of its worksheets, or a range of cells"
        raise TrendlinesError(f"The {type(source).__name__}", "has no cells that can be read", remedy)
    name = "The workbook" if is_workbook else f"Sheet {quoted(source.title)}"

    @cache
    def grid(title: str | None) -> Grid:
        for sheet in worksheets:
            if folded(sheet.title) == folded(title or ""):
                return _sheet_grid(sheet, spelling)
        remedy = suggest_name(title, [printable(sheet.title) for sheet in worksheets])
        raise TrendlinesError(name, f"has no sheet {quoted(title)}", remedy)

    visible = [sheet.title for sheet in worksheets if sheet.sheet_state == "visible" or not is_workbook]
    return Sheets(name, sheets_to_search(visible), grid)


def _sheet_grid(sheet: Any, spelling: Spelling) -> Grid:
    values: dict[int, dict[int, object]] = defaultdict(dict)
    formula_rows: dict[int, list[int]] = defaultdict(list)
    for cell in _filled_cells(sheet):
        if cell.data_type == "f":
            formula_rows[cell.column].append(cell.row)
        values[cell.column][cell.row] = UNCALCULATED if cell.data_type == "f" else cell.value
    rows = sorted({row for column in values.values() for row in column})
    check_sheet_size(sheet.title, len(rows), len(values))
    system = date_system_of(sheet)
    columns = {number: RawColumn.of([*map(values[number].get, rows), None], system=system) for number in sorted(values)}
    hidden_rows, hidden_columns = _hidden(sheet) if hasattr(sheet, "row_dimensions") else _hidden_if_read_only(sheet)
    return Grid(
        sheet.title,
        np.array(rows, dtype=int),
        columns,
        spelling,
        system,
        hidden_rows=np.array(hidden_rows, dtype=int),
        hidden_columns=np.array(hidden_columns, dtype=int),
        uncalculated={number: np.array(own) for number, own in formula_rows.items()},
        uncalculated_remedy=FORMULA_REMEDY,
    )


def _hidden(sheet: Any) -> tuple[list[int], list[int]]:
    """Return the numbers of a worksheet's hidden rows, and those of its hidden columns."""
    columns: list[int] = []
    for settings in sheet.column_dimensions.values():
        if settings.hidden:
            first = settings.min or column_number(settings.index)
            columns += range(first, (settings.max or first) + 1)
    return [row for row, settings in sheet.row_dimensions.items() if settings.hidden], columns


def _hidden_if_read_only(sheet: Any) -> tuple[list[int], list[int]]:
    """Return what `_hidden` does, from the XML of a read-only sheet. openpyxl keeps nothing of it but the cells."""
    from xml.etree.ElementTree import iterparse

    rows: list[int] = []
    columns: list[int] = []
    row = 0
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            is_hidden = element.get("hidden") in ("1", "true")
            if element.tag.endswith("}row"):
                row = int(float(element.get("r", row + 1)))
                if is_hidden:
                    rows.append(row)
                element.clear()
            elif element.tag.endswith("}col") and is_hidden:
                columns += range(int(element.get("min", 1)), min(int(element.get("max", 0)), LAST_COLUMN) + 1)
    return rows, columns


def _filled_cells(sheet: Any) -> Iterator[Any]:
    # `iter_rows` would add an empty cell to the caller's sheet for every gap, and one stray cell can make millions.
    stored = getattr(sheet, "_cells", None)
    rows = sheet.iter_rows() if stored is None else [stored.values()]
    return (cell for row in rows for cell in row if cell.value is not None)
