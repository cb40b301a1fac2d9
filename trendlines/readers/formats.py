"""The formats that hold tables, and the sheets of a file in any of them."""

from collections.abc import Callable
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeAlias

from trendlines.core.errors import TrendlinesError, choose_from
from trendlines.core.text import printable, quoted
from trendlines.data.openpyxl_cells import is_openpyxl
from trendlines.data.tables.grid import Grid, Sheets, sheets_to_search
from trendlines.parsing.spelling import UNSTATED, Spelling
from trendlines.readers.csv_file import MAX_BYTES, csv_grid

if TYPE_CHECKING:
    from openpyxl import Workbook as OpenpyxlWorkbook
    from openpyxl.worksheet.worksheet import Worksheet

    from trendlines.xlsx.workbook import Workbook

TableSource: TypeAlias = "str | PathLike[str] | IO[bytes] | IO[str] | OpenpyxlWorkbook | Worksheet"

_BYTES_AT_A_TIME = 16 << 20
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_EXCEL_2_TO_4 = (b"\x09\x00\x04\x00", b"\x09\x02\x06\x00", b"\x09\x04\x06\x00")  # Their first records
_BOM_AND_SPACES = b"\xef\xbb\xbf \t\r\n"
_OTHER_XLS_STARTS = (b"<", b"MIME")  # HTML, XML and web archives
_ODS_MEDIA_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"


class Format(NamedTuple):
    """A kind of file. `matches` is given the file's name and bytes, and `open` also its spelling and encoding."""

    name: str
    suffixes: tuple[str, ...]
    matches: Callable[[str, bytes], bool]
    open: Callable[[bytes, str, Spelling, str | None], Sheets]


def _open_csv(data: bytes, name: str, spelling: Spelling, encoding: str | None) -> Sheets:
    return csv_sheets(data, name, spelling=spelling, encoding=encoding)


def _open_xlsx(data: bytes, name: str, spelling: Spelling, _: str | None) -> Sheets:
    from trendlines.xlsx.workbook import open_workbook

    return workbook_sheets(open_workbook(data, name), spelling=spelling)


def _open_with_calamine(format_name: str, data: bytes, name: str, spelling: Spelling, _: str | None) -> Sheets:
    from trendlines.readers.other_workbooks import calamine_sheets

    return calamine_sheets(data, name, spelling, format_name)


def is_csv(name: str, start: bytes) -> bool:
    """Return whether a file is delimited text. Instruments often give such a file the suffix .xls."""
    suffix = Path(name).suffix.lower()
    if start.startswith((_ZIP, _OLE)):
        return False
    if suffix == ".xls":
        if start.startswith(_EXCEL_2_TO_4):
            return False
        return bool(start) and not start.lstrip(_BOM_AND_SPACES).startswith(_OTHER_XLS_STARTS)
    return not suffix.startswith(".xl") and suffix != ".ods"


def _is_xls(_: str, data: bytes) -> bool:
    return data.startswith(_OLE) and "EncryptedPackage".encode("utf-16-le") not in data


def _is_xlsb(_: str, data: bytes) -> bool:
    return data.startswith(_ZIP) and b"xl/workbook.bin" in data


def _is_ods(name: str, data: bytes) -> bool:
    is_named_so = name.lower().endswith(".ods") and b"[Content_Types].xml" not in data
    return data.startswith(_ZIP) and (_ODS_MEDIA_TYPE in data[:200] or is_named_so)


CSV_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dat")
# The first that matches reads the file. The last has the best words for a file that is none of these.
FORMATS = (
    Format("csv", CSV_SUFFIXES, is_csv, _open_csv),
    Format("xls", (".xls",), _is_xls, partial(_open_with_calamine, "xls")),
    Format("ods", (".ods",), _is_ods, partial(_open_with_calamine, "ods")),
    Format("xlsb", (".xlsb",), _is_xlsb, partial(_open_with_calamine, "xlsb")),
    Format("xlsx", (".xlsx", ".xlsm", ".xltx", ".xltm"), lambda *_: True, _open_xlsx),
)
TABLE_SUFFIXES = tuple(suffix for known in FORMATS for suffix in known.suffixes)


def format_of(name: str, data: bytes) -> Format:
    """Return a file's format. Its bytes count for more than its name, which a stream does not have."""
    return next(known for known in FORMATS if known.matches(name, data))


def open_sheets(source: TableSource, *, spelling: Spelling = UNSTATED, encoding: str | None = None) -> Sheets:
    """Return the sheets of a file, a stream, or an openpyxl workbook or worksheet."""
    if is_openpyxl(source):
        from trendlines.data.tables.openpyxl_sheets import openpyxl_sheets

        return openpyxl_sheets(source, spelling)
    data: bytes | str
    if isinstance(source, (str, PathLike)):
        name = printable(str(source))
        data = _read_file(Path(source), name)
    elif hasattr(source, "read"):
        stream_name = getattr(source, "name", None)
        name = printable(stream_name) if isinstance(stream_name, str) else "The stream"
        data = _read_stream(source, name)
    else:
        remedy = "Give a path, an open file, or an openpyxl workbook or worksheet"
        raise TrendlinesError("The source of the table", f"is a {type(source).__name__}", remedy)
    if isinstance(data, str):
        return csv_sheets(data.encode(errors="replace"), name, spelling=spelling, encoding="utf-8")
    return format_of(name, data).open(data, name, spelling, encoding)


def csv_sheets(data: bytes, name: str, *, spelling: Spelling = UNSTATED, encoding: str | None = None) -> Sheets:
    """Return the one grid of a CSV file."""
    only = csv_grid(data, printable(name), encoding=encoding, spelling=spelling)

    def grid(sheet: str | None) -> Grid:
        if sheet is not None:
            raise TrendlinesError(printable(name), f"is a CSV file, so has no sheet {quoted(sheet)}", "Name no sheet")
        return only

    return Sheets(printable(name), [None], grid)


def workbook_sheets(workbook: "Workbook", *, spelling: Spelling = UNSTATED) -> Sheets:
    """Return a workbook's sheets. Hidden ones and the annotator's own are searched only when they are named."""
    from trendlines.readers.worksheet import sheet_grid

    read = cache(lambda sheet: sheet_grid(workbook, sheet, spelling))

    def grid(name: str | None) -> Grid:
        sheet = workbook.sheet(name or "")
        if sheet.kind != "worksheet":
            choices = choose_from("", [printable(other.name) for other in workbook.worksheets])
            raise TrendlinesError(workbook.name, f"has no cells on the sheet {quoted(name)}", choices)
        return read(sheet)

    visible = [sheet.name for sheet in workbook.worksheets if not sheet.hidden]
    return Sheets(workbook.name, sheets_to_search(visible), grid)


def _read_file(path: Path, name: str) -> bytes | str:
    try:
        size = path.stat().st_size
        if size > MAX_BYTES:
            raise _too_large(name)
        with path.open("rb") as file:
            return _read_stream(file, name, size or _BYTES_AT_A_TIME)  # A named pipe has no size.
    except OSError as error:
        remedy = "Give a CSV file or a workbook" if path.is_dir() else "Check its name and permissions"
        raise TrendlinesError(name, f"cannot be read ({error.strerror})", remedy) from None


def _read_stream(stream: Any, name: str, at_a_time: int = _BYTES_AT_A_TIME) -> bytes | str:
    """Return the rest of a stream. It is read in pieces, because a pipe may give less than is asked for."""
    pieces, size = [], 0
    try:
        while size <= MAX_BYTES and (piece := stream.read(at_a_time)):
            pieces.append(piece)
            size += len(piece)
    except (OSError, ValueError) as error:  # It is closed, open for writing, or not text in its own encoding.
        raise TrendlinesError(name, f"cannot be read ({printable(str(error))})", 'Open it with the mode "rb"') from None
    if size > MAX_BYTES:
        raise _too_large(name)
    return "".join(pieces) if pieces and isinstance(pieces[0], str) else b"".join(pieces)


def _too_large(name: str) -> TrendlinesError:
    return TrendlinesError(name, f"is larger than {MAX_BYTES >> 20} MB", "Keep only the columns to fit")
