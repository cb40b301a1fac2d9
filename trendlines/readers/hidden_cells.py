"""The hidden rows and columns of .xls, .xlsb and .ods workbooks, which python-calamine does not report.

The records' numbers and layouts are those of Microsoft's [MS-XLS] and [MS-XLSB].
"""

import io
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from lxml import etree
from olefile import OleFileIO

from trendlines.core.sheet_size import LAST_COLUMN, LAST_ROW
from trendlines.ooxml import markup
from trendlines.ooxml.package import Package

_XLS_START, _XLS_END, _XLS_SHEET, _XLS_ROW, _XLS_COLUMNS = 0x809, 0x0A, 0x85, 0x208, 0x7D
_XLS_HEADER = struct.Struct("<HH")
_XLSB_SHEET, _XLSB_ROW, _XLSB_COLUMNS = 156, 0, 60
_XLSB_WORKBOOK = "xl/workbook.bin"
_XLSB_NO_TEXT = 0xFFFFFFFF
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class Hidden:
    """The runs of rows and of columns that one sheet hides, by their indices from 0."""

    row_runs: list[range] = field(default_factory=list)
    column_runs: list[range] = field(default_factory=list)

    def rows(self) -> np.ndarray:
        """Return the numbers of the hidden rows, in order."""
        return _numbers(self.row_runs, LAST_ROW)

    def columns(self) -> np.ndarray:
        """Return the numbers of the hidden columns, in order."""
        return _numbers(self.column_runs, LAST_COLUMN)


def _numbers(runs: list[range], last: int) -> np.ndarray:
    is_hidden = np.zeros(last, dtype=bool)
    for run in runs:
        is_hidden[run.start : run.stop] = True
    return np.flatnonzero(is_hidden) + 1


def hidden_in_xls(data: bytes, titles: Sequence[str]) -> dict[str, Hidden]:
    """Return what each sheet hides. `titles` are those of all the sheets, in the workbook's order."""
    with OleFileIO(io.BytesIO(data)) as container:
        # Excel 95 calls the stream Book.
        stream = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
    starts = [struct.unpack_from("<I", stream, at)[0] for kind, at in _xls_records(stream, 0) if kind == _XLS_SHEET]
    return {title: _hidden_in_xls_sheet(stream, start) for title, start in zip(titles, starts, strict=False)}


def _hidden_in_xls_sheet(stream: bytes, start: int) -> Hidden:
    hidden = Hidden()
    for kind, at in _xls_records(stream, start):
        if kind == _XLS_ROW:
            row, flags = struct.unpack_from("<H10xB", stream, at)
            if flags & 0x20:
                hidden.row_runs.append(range(row, row + 1))
        elif kind == _XLS_COLUMNS:
            first, last, flags = struct.unpack_from("<HH4xB", stream, at)
            if flags & 0x01:
                hidden.column_runs.append(range(first, last + 1))
    return hidden


def _xls_records(stream: bytes, at: int) -> Iterator[tuple[int, int]]:
    """Yield each record's kind and where its body starts, up to the end of the sheet, or its first chart."""
    start = at
    while at + _XLS_HEADER.size <= len(stream):
        kind, size = _XLS_HEADER.unpack_from(stream, at)
        if kind == _XLS_END or (kind == _XLS_START and at != start):
            return
        yield kind, at + _XLS_HEADER.size
        at += _XLS_HEADER.size + size


def hidden_in_xlsb(package: Package) -> dict[str, Hidden]:
    """Return what each worksheet hides, by its title."""
    workbook, links, found = package.read(_XLSB_WORKBOOK), package.relationships(_XLSB_WORKBOOK), {}
    for kind, at in _xlsb_records(workbook):
        if kind == _XLSB_SHEET:
            link_id, end = _xlsb_text(workbook, at + 8)  # Its state and its number come first.
            title, _ = _xlsb_text(workbook, end)
            link = links.get(link_id)
            if link is not None and link.part and link.kind == "worksheet":
                found[title] = _hidden_in_xlsb_sheet(b"".join(package.pieces(link.part)))
    return found


def _hidden_in_xlsb_sheet(part: bytes) -> Hidden:
    hidden = Hidden()
    for kind, at in _xlsb_records(part):
        if kind == _XLSB_ROW:
            row, flags = struct.unpack_from("<I7xB", part, at)
            if flags & 0x10:
                hidden.row_runs.append(range(row, row + 1))
        elif kind == _XLSB_COLUMNS:
            first, last, flags = struct.unpack_from("<II8xB", part, at)
            if flags & 0x01:
                hidden.column_runs.append(range(first, last + 1))
    return hidden


def _xlsb_records(part: bytes) -> Iterator[tuple[int, int]]:
    """Yield each record's kind, and where its body starts."""
    at = 0
    while at < len(part):
        kind, at = _xlsb_number(part, at)
        size, at = _xlsb_number(part, at)
        yield kind, at
        at += size


def _xlsb_number(part: bytes, at: int) -> tuple[int, int]:
    """Return a number of up to four bytes, each with seven of its bits and a sign that more follow, and its end."""
    number, shift = part[at] & 0x7F, 7
    while part[at] & 0x80 and shift < 28:
        at += 1
        number |= (part[at] & 0x7F) << shift
        shift += 7
    return number, at + 1


def _xlsb_text(part: bytes, at: int) -> tuple[str, int]:
    """Return a text that opens with its length, and its end."""
    [length] = struct.unpack_from("<I", part, at)
    end = at + 4 + (0 if length == _XLSB_NO_TEXT else 2 * length)
    return part[at + 4 : end].decode("utf-16-le", "replace"), end


def hidden_in_ods(package: Package) -> dict[str, Hidden]:
    """Return what each sheet hides or has filtered out, by its title."""
    found, hidden, rows, columns = {}, Hidden(), 0, 0
    for element in _ods_elements(package):
        if element.tag == f"{_ODS}table":
            found[element.get(f"{_ODS}name", "")] = hidden
            hidden, rows, columns = Hidden(), 0, 0
        elif element.tag == f"{_ODS}table-row":
            rows = _add_ods_run(hidden.row_runs, element, rows, "number-rows-repeated")
        else:
            columns = _add_ods_run(hidden.column_runs, element, columns, "number-columns-repeated")
    return found


def _add_ods_run(runs: list[range], element: markup.Element, start: int, repeats: str) -> int:
    """Return where an element's rows or columns end, and add them to the runs if they are hidden."""
    end = start + max(markup.parse_int(element.get(_ODS + repeats)), 1)
    if element.get(f"{_ODS}visibility", "visible") != "visible":
        runs.append(range(start, end))
    return end


def _ods_elements(package: Package) -> Iterator[markup.Element]:
    """Yield each column, row and sheet as it ends. It is then emptied, so that the cells are never all in memory."""
    tags = [_ODS + name for name in ("table", "table-row", "table-column")]
    parser = etree.XMLPullParser(tag=tags, resolve_entities=False, no_network=True)
    for piece in package.pieces("content.xml"):
        parser.feed(piece)
        for _, element in parser.read_events():
            if isinstance(element, markup.Element):
                yield element
                element.clear()
