"""A CSV file or a sheet, as people save it, to named columns."""

from collections.abc import Sequence
from os import PathLike

from trendlines.core.typed_dates import DateOrder
from trendlines.core.values import Spelling
from trendlines.tables.choice import choose_table
from trendlines.tables.files import open_sheets
from trendlines.tables.table import DataTable


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    names: Sequence[str] = (),
    decimal: str | None = None,
    date_order: DateOrder | None = None,
    encoding: str | None = None,
) -> DataTable:
    """The table of a CSV file or a workbook. Where there are several, `sheet` and some column `names` choose."""
    sheets = open_sheets(path, spelling=Spelling(decimal, date_order), encoding=encoding)
    return choose_table(sheets, sheet=sheet, names=names)
