"""The values of .xls, .xlsb and .ods workbooks, which python-calamine reads."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from trendlines.core.errors import TrendlinesError
from trendlines.core.text import printable, quoted
from trendlines.data.column_names import folded, suggest_name
from trendlines.data.tables.grid import Grid, Sheets, check_sheet_size, sheets_to_search
from trendlines.ooxml.package import Package
from trendlines.parsing.raw_column import RawColumn
from trendlines.parsing.spelling import Spelling
from trendlines.readers.hidden_cells import Hidden, hidden_in_ods, hidden_in_xls, hidden_in_xlsb


def calamine_sheets(data: bytes, name: str, spelling: Spelling, format_name: str) -> Sheets:
    """Return the sheets of an "xls", "xlsb" or "ods" workbook. Hidden ones are searched only when they are named."""
    with _explained(name):
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        hidden_by_sheet = _hidden_by_sheet(data, name, format_name, workbook.sheet_names)
    worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    titles = {folded(sheet.name): sheet.name for sheet in worksheets}

    @cache
    def grid(title: str | None) -> Grid:
        own = titles.get(folded(title or ""))
        if own is None:
            remedy = suggest_name(title, list(map(printable, titles.values())))
            raise TrendlinesError(name, f"has no sheet {quoted(title)}", remedy)
        with _explained(name):
            sheet = workbook.get_sheet_by_name(own, load_merged_cells=False)
        if sheet.start is None:
            return Grid(own, np.empty(0, int), {}, spelling)
        check_sheet_size(own, sheet.height, sheet.width)
        top, left = sheet.start
        with _explained(name):
            cells = np.array(sheet.to_python(), dtype=object)
        is_filled = cells != ""
        cells[~is_filled] = None
        rows = np.flatnonzero(is_filled.any(axis=1))
        columns = {
            left + index + 1: RawColumn.of([*cells[rows, index].tolist(), None])
            for index in np.flatnonzero(is_filled.any(axis=0)).tolist()
        }
        hidden = hidden_by_sheet.get(own, Hidden())
        return Grid(own, rows + top + 1, columns, spelling, hidden_rows=hidden.rows(), hidden_columns=hidden.columns())

    visible = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    return Sheets(name, sheets_to_search(visible), grid)


def _hidden_by_sheet(data: bytes, name: str, format_name: str, titles: list[str]) -> dict[str, Hidden]:
    if format_name == "xls":
        return hidden_in_xls(data, titles)
    package = Package(data, name)
    return hidden_in_xlsb(package) if format_name == "xlsb" else hidden_in_ods(package)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise TrendlinesError(name, "is encrypted", "Save a copy with no password") from None
    except (TrendlinesError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in the library's Rust is no Exception.
        cause = f"cannot be read as a workbook ({printable(str(error))[:100]})"
        raise TrendlinesError(name, cause, "If Excel opens it, save it from there as .xlsx") from None
