"""A header whose periods each come with the same words, as in Sales 2021, Sales 2022 or R's X2021, X2022."""

import re
from dataclasses import replace

from trendlines.data.tables.headers import Block, Section
from trendlines.data.tables.labels import period_form, suggests_total
from trendlines.data.tables.table import FoundTable
from trendlines.parsing.raw_column import RawColumn
from trendlines.parsing.time.read import is_time_label

_PIECE = re.compile(r"\d+|[^\W\d_]+|.")
_FORMS = ("Year", "Quarter", "Month", "Date")
_FEWEST_PERIODS = 3
_MOST_CELLS = 1_000_000


def with_bare_periods(block: Block, section: Section, down: FoundTable) -> Block:
    """Return a block whose header has only the periods, if it is such a one over named rows. Else the block itself."""
    grid, header, names = block.grid, section.header, down.fields[0]
    if header is None or names.kind != "text" or len(grid.rows) * len(block.columns) > _MOST_CELLS:
        return block
    columns = [int(field.columns[0]) for field in down.value_fields if not suggests_total(field.name)]
    if len(columns) < _FEWEST_PERIODS:
        return block
    # The first two and the last spare a wide table the rest.
    first, *others = (grid.label(header, columns[index]) for index in (0, 1, -1))
    if block.values[block.columns.index(columns[0]), header] or is_time_label(first):
        return block
    if period_form(_without_shared_ends([first, *others])[0]) not in _FORMS:
        return block
    labels = [grid.label(header, column) for column in columns]
    periods = _without_shared_ends(labels)
    forms = set(map(period_form, periods))
    if len(forms) > 1 or forms.isdisjoint(_FORMS) or names.holds_times():
        return block
    bare = {}
    for column, period in zip(columns, periods, strict=True):
        cells = grid.columns[column].shown.tolist()
        cells[header] = period
        bare[column] = RawColumn.of(cells)
    return Block(replace(grid, columns=grid.columns | bare), block.columns)


def _without_shared_ends(labels: list[str]) -> list[str]:
    """Return labels without the words that they all begin or end with. A year that they share stays."""
    pieces = [_PIECE.findall(label) for label in labels]
    for end in (0, -1):
        while all(pieces) and len({own[end] for own in pieces}) == 1 and not _is_part_of_a_period(pieces[0][end]):
            for own in pieces:
                del own[end]
    return ["".join(own) for own in pieces]


def _is_part_of_a_period(piece: str) -> bool:
    return piece.isdigit() or piece.lower() in ("q", "fy")
