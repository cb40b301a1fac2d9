"""Text whose fields are parted by spaces, where a name may have spaces of its own or follow a comment mark."""

import re
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from trendlines.parsing.cell_types import MEASURE, kind_of

_LINES_WITH_NAMES = 200
_LINES_THAT_SHOW_THE_WIDTH = 10
_FIELDS_JUDGED = 50
_FIELD = re.compile(r"\S+")
_COMMENT_MARK = re.compile(r"\s*(?:#+|%+|//|;|!)")
# A name in quotes, or a word with its unit: Time (s), Time [s], Time / s or Time, s.
_NAME = re.compile(r'"([^"]*)"|(\S+(?:\s\([^()]*\)|\s\[[^\[\]]*\]|\s/\s\S+|(?<=,)\s\S+)?)')


def split_at_spaces(lines: Iterator[str]) -> Iterator[list[str]]:
    """Yield each line's fields. Where the columns line up, a value that is left out leaves an empty field."""
    top = list(islice(lines, _LINES_WITH_NAMES))
    names = _lines_of_names(top)
    widths = [len(line.split()) for line in top]
    width = max(filter(None, widths), key=widths.count, default=0)
    full_line = ""
    for index, line in enumerate(chain(top, lines)):
        fields = names.get(index) or line.split()
        if index in names:
            width, full_line = len(fields), ""
        elif len(fields) == width:
            full_line = line
        elif len(fields) < width and "  " in line:
            full_line = full_line or next((own for own in top[index:] if len(own.split()) == width), "")
            fields = _lined_up(line, full_line) or fields
        yield fields


def _lines_of_names(lines: list[str]) -> dict[int, list[str]]:
    """Return the fields of each comment and each line of words, by its index: a name for each column under it."""
    found: dict[int, list[str]] = {}
    widths: list[int] = []
    for index, line in reversed(list(enumerate(lines))):
        fields = line.split()
        if not _COMMENT_MARK.match(line) and any(kind_of(field) >= MEASURE for field in fields[:_FIELDS_JUDGED]):
            widths.append(len(fields))
        elif fields and widths:
            found[index] = _names(line.strip(), max(widths[-_LINES_THAT_SHOW_THE_WIDTH:]))
    return found


def _names(line: str, width: int) -> list[str]:
    """Return a line as `width` names. One with more words that cannot be so parted is a title, and one cell."""
    mark = _COMMENT_MARK.match(line)
    # The mark may also be the name of the rows' numbers.
    for text in (line[mark.end() :].strip(), line) if mark else (line,):
        with_units = [quoted or plain for quoted, plain in _NAME.findall(text)]
        for names in (re.split(r"\s{2,}|\t", text), with_units, text.split()):
            if len(names) == width:
                return names
    return [line] if mark or len(line.split()) > width else line.split()


def _lined_up(line: str, full_line: str) -> list[str] | None:
    """Return a short line's fields, each under the one of a full line that it overlaps. None if they do not line up."""
    columns = [field.span() for field in islice(_FIELD.finditer(full_line), _FIELDS_JUDGED)]
    placed = []
    for field in _FIELD.finditer(line):
        overlaps = [min(field.end(), end) - max(field.start(), start) for start, end in columns]
        if max(overlaps, default=0) <= 0:
            return None
        placed.append((overlaps.index(max(overlaps)), field[0]))
    if not placed or any(left >= right for (left, _), (right, _) in pairwise(placed)):
        return None
    by_column = dict(placed)
    return [by_column.get(column, "") for column in range(max(by_column) + 1)]


def tabs_only_line_up(rows: list[list[str]]) -> bool:
    """Return whether rows that were split at tabs have as many values each, and spare tabs to line those up."""
    # A tab that ends a line lines nothing up, and an empty cell of such a file is a gap.
    last_cells = {max((index for index, cell in enumerate(row) if cell.strip()), default=0) for row in rows}
    if len({len(row) for row in rows}) == 1 or len(last_cells) == 1:
        return False
    values = [[cell for cell in row if cell.strip()] for row in rows]
    if values[0][:1] == ["#"] and len(values[0]) == len(rows[-1]) + 1:  # A comment mark, and no name
        del values[0][0]
    have_no_spaces = all(len(cell.split()) == 1 for row in values[1:] for cell in row)
    return have_no_spaces and len({len(row) for row in values}) == 1
