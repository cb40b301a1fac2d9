"""The sheet through which a chart plots cells that it would misread, such as text, subtotals or a split time."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from trendlines.annotator.summary_sheet import fingerprint, layout
from trendlines.annotator.table_charts.table_columns import ChartedColumn, number_format_of
from trendlines.core.cell_names import Area, cell_name
from trendlines.core.column import Column
from trendlines.curves.equation.worksheet_formula import number_literal
from trendlines.xlsx.references import parse_area
from trendlines.xlsx.styles import Style
from trendlines.xlsx.workbook import Sheet, Workbook
from trendlines.xlsx.write import workbook as writing
from trendlines.xlsx.write.sheet import NewFormula, NewSheet

if TYPE_CHECKING:
    from trendlines.data.tables.grid import GridField

_NAME = f"{fingerprint.SHEET_NAME} data"
_NAMES = re.compile(rf"{_NAME}(?: \([0-9]+\))?")
_MAX_TEXT_IN_A_FORMULA = 255
# Each formula names the cell that it follows first. One for a worked-out value follows none.
_OUR_FORMULA = re.compile(
    r"IF\((?:ISNUMBER|EXACT)\((?P<cell>(?:'(?:[^']|'')+'!)?[^(),]+)[),].*NA\(\)\)+|N\(.*\)|NA\(\)", re.DOTALL
)


def copy_sheets(workbook: Workbook) -> list[Sheet]:
    """Return the sheets of copied tables that hold nothing but what we wrote."""
    return [sheet for sheet in workbook.worksheets if _NAMES.fullmatch(sheet.name) and _is_intact(workbook, sheet)]


def _is_intact(workbook: Workbook, sheet: Sheet) -> bool:
    cells, formulas = workbook.cells(sheet), workbook.formulas(sheet)
    if workbook.package.related(sheet.part, "comments") or not formulas:
        return False
    if not all(_OUR_FORMULA.fullmatch(formula.text) for formula in formulas):
        return False
    # Excel may store like formulas once, for the range that they fill.
    written = {(formula.row, formula.column) for formula in formulas}
    for area in filter(None, (parse_area(formula.filled) for formula in formulas if formula.filled)):
        written.update((row, area.first_column) for row in range(area.first_row, area.last_row + 1))
    written.update((1, formula.column) for formula in formulas)
    return written.issuperset(zip(cells.rows.tolist(), cells.columns.tolist(), strict=True))


def copied_columns(workbook: Workbook, sheet: Sheet) -> list[tuple[str, Area | None]]:
    """Return the name of each column of a copy, and the first cell that it follows, if any."""
    cells = workbook.cells(sheet)
    first = {formula.column: formula.text for formula in workbook.formulas(sheet) if formula.row == 2}
    columns = []
    for number, name in enumerate(cells[cells.rows == 1].values(), 1):
        match = _OUR_FORMULA.fullmatch(first.get(number, ""))
        columns.append((str(name), parse_area(match["cell"]) if match and match["cell"] else None))
    return columns


def copy_table(
    workbook: Workbook,
    columns: Sequence[Column],
    fields: Sequence["GridField | None"],
    data_sheet: str | None = None,
    old_copy: Sheet | None = None,
) -> list[ChartedColumn]:
    """Return the columns on a sheet of formulas that follow the user's cells, so that the copy does not go stale.

    A column whose field is None was worked out from several cells, and has values. `data_sheet` is where a CSV file now
    is, and `old_copy` a sheet to write over.
    """
    formats = [number_format_of(column) for column in columns]
    content = NewSheet(frozen_rows=1)
    content.put_row(1, [column.name for column in columns], layout.NUMBER_HEADER)
    content.widths = dict.fromkeys(range(1, len(columns) + 1), 18)
    formulas = [_formulas(workbook, column, field, data_sheet) for column, field in zip(columns, fields, strict=True)]
    content.end_with_columns(list(zip(formulas, map(Style, formats), strict=True)))
    wanted = [formula.text for row in zip(*formulas, strict=True) for formula in row]
    # The same request made again finds its copy.
    copies = (other for other in workbook.worksheets if _NAMES.fullmatch(other.name))
    sheet = next((other for other in copies if [item.text for item in workbook.formulas(other)] == wanted), None)
    if old_copy and sheet != old_copy:
        sheet = old_copy
        writing.forget_calculation_order(workbook, sheet)
        writing.replace_sheet(workbook, sheet, content)
    if sheet is None:
        sheet = writing.add_sheet(workbook, writing.free_sheet_name(workbook, _NAME), content)
    name = sheet.name
    return [
        ChartedColumn(column.name, Area(name, 2, number, len(column.values) + 1, number), column.values, None, shown)
        for number, (column, shown) in enumerate(zip(columns, formats, strict=True), 1)
    ]


def _formulas(
    workbook: Workbook, column: Column, field: "GridField | None", data_sheet: str | None
) -> list[NewFormula]:
    values = column.values.tolist()
    if field is None:  # A formula, so that a value that someone types here is seen to be theirs.
        return [NewFormula("NA()" if math.isnan(value) else f"N({number_literal(value)})", value) for value in values]
    area = field.area._replace(sheet=data_sheet or field.grid.sheet)
    cells = workbook.cells(workbook.sheet(area.sheet or ""), area.columns).within(area)
    stored = dict(zip(zip(cells.rows.tolist(), cells.columns.tolist(), strict=True), cells.values(), strict=True))
    formulas = []
    for position, value in enumerate(values):
        cell, typed = cell_name(area.sheet, *field.source(position)), stored.get(field.source(position))
        if math.isnan(value) and isinstance(typed, float):  # A code for a gap, such as -999
            text = f"IF(EXACT({cell},{number_literal(typed)}),NA(),IF(ISNUMBER({cell}),{cell},NA()))"
        elif math.isnan(value) or typed == value:
            text = f"IF(ISNUMBER({cell}),{cell},NA())"
        elif isinstance(typed, str):
            literal = typed[:_MAX_TEXT_IN_A_FORMULA].replace('"', '""')
            text = f'IF(ISNUMBER({cell}),{cell},IF(EXACT({cell},"{literal}"),{number_literal(value)},NA()))'
        else:  # The number means another, as 202403 does, or the cell is blank and has its value from one above.
            was = '""' if typed is None else number_literal(float(typed))
            text = f"IF(EXACT({cell},{was}),{number_literal(value)},NA())"
        formulas.append(NewFormula(text, value))
    return formulas
