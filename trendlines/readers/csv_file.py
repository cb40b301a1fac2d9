"""Delimited text to a grid."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice, zip_longest

import numpy as np

from trendlines.core.errors import TrendlinesError
from trendlines.core.options import option
from trendlines.core.sheet_size import LAST_COLUMN
from trendlines.core.text import quoted
from trendlines.data.tables.grid import Grid
from trendlines.parsing.cell_sorter import CellSorter, sort_packed
from trendlines.parsing.cell_types import MEASURE, NUMBER, kind_of
from trendlines.parsing.raw_column import RawColumn
from trendlines.parsing.spelling import UNSTATED, Spelling
from trendlines.parsing.time.read import is_time_label
from trendlines.readers.csv_split import split_cells
from trendlines.readers.spaced_text import split_at_spaces, tabs_only_line_up

MAX_BYTES = 500 << 20
MAX_CELLS = 50_000_000
_DELIMITERS = "\t;|,"
_SAMPLE_BYTES, _SAMPLE_ROWS, _SAMPLE_COLUMNS = 65_536, 300, 50
_LONGEST_TIME = 25
_ROWS_AT_A_TIME = 512  # Few enough that rows die young, and the garbage collector never walks them twice.
_EXCEL_SEPARATOR = re.compile(r'"?sep=(.)"?[ \t]*\r?(?:\n|(?<=\r))', re.IGNORECASE)
_WRAPPED_HEADER = re.compile(r'"[^",\r\n]+,[^\W\d][^"\r\n]*"[\r\n]')
_GUARDED_CELL = re.compile(rb"""(?<![^\t;|,\r\n])(?:=("[^"\r\n]*")|"="("[^"\r\n]*")"")(?![^\t;|,\r\n])""")
_EUROSTAT_FLAGS = re.compile(rb"(?<=[\d:]) [a-z]+(?![^\t\r\n])")
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1252 cp1250 cp1251 cp932 cp949 gb18030".split()  # noqa: SIM905
_ENOUGH_WORDS = 0.02  # Below this confidence the detector has seen only signs, such as £ and °.


def csv_grid(data: bytes, name: str, *, encoding: str | None = None, spelling: Spelling = UNSTATED) -> Grid:
    """Return the cells of a CSV file. A cell past the end of its line is None, and an empty one is ""."""
    text = _without_marks(_unwrapped(_in_utf8(data, name, encoding)))
    stated = _EXCEL_SEPARATOR.match(_sample(text))
    if stated and stated[1] not in '"\r':
        text, delimiter = text[len(stated[0].encode()) :], stated[1]
    else:
        delimiter = _find_delimiter(_sample(text))
    columns = _read_columns(_with_dittos_quoted(text, delimiter), delimiter, name)
    typed = {number: cells.with_compact_dates() for number, cells in enumerate(columns, 1)}
    return Grid(None, np.arange(1, len(columns[0]) if columns else 1), typed, spelling, delimiter=delimiter)


def _read_columns(text: bytes, delimiter: str, name: str) -> list[RawColumn]:
    """Return each column's cells, and one blank after them."""
    if split := split_cells(text, delimiter, partial(_check_size, name)):
        texts, width = split
        return RawColumn(sort_packed(texts)).in_columns(width)
    return _read_row_by_row(text, delimiter, name)


def _read_row_by_row(text: bytes, delimiter: str, name: str) -> list[RawColumn]:
    """Return what `_read_columns` does, for any text."""
    lines = text.count(b"\n") + text.count(b"\r") - text.count(b"\r\n") + 1
    _check_size(name, 1, text.count(delimiter.encode()) + lines)
    # Without `strict` a quote that is never closed swallows the rest of the file.
    reader = _reader(text, delimiter, strict=text.count(b'"') % 2 == 1)
    columns: list[CellSorter] = []
    count = 0
    while batch := _next_rows(reader):
        width = max(map(len, batch))
        _check_size(name, width, width * lines)
        columns += [CellSorter(lines + 1) for _ in range(width - len(columns))]
        for column, cells in zip(columns, zip_longest(*batch), strict=False):
            column.put(count, cells)
        count += len(batch)
    return [RawColumn(column.sorted(count + 1)) for column in columns]


def _check_size(name: str, columns: int, cells: int) -> None:
    if columns > LAST_COLUMN or cells > MAX_CELLS:
        cause = f"has more than {LAST_COLUMN:,} columns or {MAX_CELLS:,} cells"
        raise TrendlinesError(name, cause, "Split it, or keep only the columns to fit")


def _in_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    """Return a file's text in UTF-8. It stays bytes, as each copy of a long file takes time and memory."""
    if not encoding:
        if data.isascii() and 0 not in data[:2]:
            return data
        import chardet

        found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))
        encoding = found["encoding"] if found["confidence"] > _ENOUGH_WORDS else "cp1252"
    try:
        return data.decode(encoding or "ascii").removeprefix("\ufeff").encode(errors="replace")
    except (UnicodeError, LookupError):
        cause = f"is not text in the encoding {quoted(encoding)}" if encoding else "is not text in any usual encoding"
        remedy = f"Save it as CSV UTF-8, or name its encoding with {option('encoding')}"
        raise TrendlinesError(name, cause, remedy) from None


def _sample(text: bytes) -> str:
    """Return the start of a text, from which its dialect is judged."""
    return text[:_SAMPLE_BYTES].decode(errors="ignore")


def _unwrapped(text: bytes) -> bytes:
    """Return the text without quotes around whole lines, in which "1,3" would read as 1.3.

    Excel saves a line so if it has held it in one cell.
    """
    if not _WRAPPED_HEADER.match(_sample(text)):
        return text
    lines = [line.strip() for line in text.decode().splitlines() if line.strip()]
    commas = lines[0].count(",")
    if all(line[0] == line[-1] == '"' and line.count('"') == 2 and line.count(",") == commas for line in lines):
        return text.replace(b'"', b"")
    return text


def _without_marks(text: bytes) -> bytes:
    """Return the text without what exports add to a value.

    Some write ="007" to keep Excel from converting a cell, and Eurostat puts flags after a value, as in 3.1 p.
    """
    if b"\\TIME_PERIOD\t" in text[:200]:
        return _EUROSTAT_FLAGS.sub(b"", text)
    return _GUARDED_CELL.sub(rb"\1\2", text) if b"=" in text and b'="' in text else text


def _with_dittos_quoted(text: bytes, delimiter: str) -> bytes:
    """Return the text with each " that is a whole cell in quotes, so that it no longer opens a field.

    It is a ditto mark only if every line then has its quotes in pairs, and as many fields as the line above it.
    """
    if b'"' not in text or delimiter == " ":
        return text
    edge = f"[^{re.escape(delimiter)}\\r\\n]"
    lone_quote = re.compile(f'"(?<!{edge}")(?!{edge})')
    if not lone_quote.search(_sample(text)):
        return text
    lines, width = text.decode().splitlines(keepends=True), 0
    for index, line in enumerate(lines):
        lines[index], marks = lone_quote.subn('""""', line)
        own_width = len(next(csv.reader([lines[index][:_SAMPLE_BYTES]], delimiter=delimiter), []))
        if lines[index].count('"') % 2 or (marks and own_width != width):
            return text
        width = own_width or width
    return "".join(lines).encode()


def _reader(text: bytes, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    # A StringIO would take four bytes a character.
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    if delimiter == " ":
        return split_at_spaces(lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _next_rows(reader: Iterator[list[str]]) -> list[list[str]]:
    try:
        return list(islice(reader, _ROWS_AT_A_TIME))
    except csv.Error:
        where = f"Line {getattr(reader, 'line_num', 0)}"
        cause = "ends inside a quoted field, or has a field that is too long"
        raise TrendlinesError(where, cause, 'Look there and above it for a " that is not closed') from None


def _find_delimiter(sample: str) -> str:
    """Return the delimiter that leaves most of the text in cells that are numbers or dates.

    General sniffers go by how regular the rows are, and so cut a column of decimal commas in two.
    """

    def split(delimiter: str) -> list[list[str]]:
        rows = _reader(_with_dittos_quoted(sample.encode(), delimiter), delimiter, strict=False)
        return list(islice(filter(None, rows), _SAMPLE_ROWS))

    def is_value(cell: str) -> bool:
        return kind_of(cell) >= MEASURE or (len(cell) < _LONGEST_TIME and is_time_label(cell.strip()))

    def score(rows: list[list[str]]) -> int:
        return sum(len(cell.strip()) for row in rows for cell in row[:_SAMPLE_COLUMNS] if is_value(cell))

    tables = {mark: rows for mark in _DELIMITERS if max(map(len, rows := split(mark)), default=0) > 1}
    whole = split("\x1f")  # No text holds this control character, so each line stays one cell.
    if "," in tables and len(tables[","][0]) == 1 and all(kind_of(row[0]) == NUMBER for row in whole[1:]):
        return ";"  # One name over numbers like 1,5: Excel writes no delimiter for a single column.
    if "," in tables and len(tables) == 1 and _are_decimals(tables[","]):
        return ";"
    if "\t" in tables and tabs_only_line_up(tables["\t"]):
        return " "
    scores = {mark: score(rows) for mark, rows in tables.items()}
    has_header = any(scores[mark] and _has_header(rows) for mark, rows in tables.items())
    if not has_header and score(split(" ")) > 2 * max(score(whole), *scores.values(), 0):
        return " "
    return max(scores, key=scores.__getitem__, default=",")


def _are_decimals(rows: list[list[str]]) -> bool:
    """Return whether lines with no header are such as 12,5 and 15,05, whose 0 shows them to be one number each."""
    if not all(len(row) == 2 and row[0].lstrip("-").isdecimal() and row[1].isdecimal() for row in rows):
        return False
    return any(len(decimals) > 1 and decimals[0] == "0" for _, decimals in rows)


def _has_header(rows: list[list[str]]) -> bool:
    """Return whether a row of names has as many fields as all the rows under it. Then "Run 1,5" holds no 1,5."""
    names = (index for index, row in enumerate(rows[:-1]) if len(row) > 1 and max(map(kind_of, row)) < MEASURE)
    first = next((index for index in names if len(rows[index]) == len(rows[index + 1])), None)
    return first is not None and len({len(row) for row in rows[first:-1]}) == 1
