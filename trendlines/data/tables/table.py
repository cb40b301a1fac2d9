"""A table that was found on a grid."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from trendlines.core.cell_names import cell_name, column_letters
from trendlines.core.errors import TrendlinesError
from trendlines.core.findings import Finding, note, warning
from trendlines.core.options import option
from trendlines.core.origin import LeftOut
from trendlines.core.text import listed, printable, quoted
from trendlines.data.column_names import match_name
from trendlines.data.tables.grid import Grid, GridField, hidden_note
from trendlines.parsing.cell_types import BLANK, DATE, NUMBER

ITEMS_LISTED = 4


@dataclass(frozen=True, eq=False)
class FoundTable:
    """Fields of one length. It is one candidate among a file's tables, and the chosen one becomes a `Dataset`."""

    grid: Grid
    fields: tuple[GridField, ...]
    left_out: tuple[LeftOut, ...] = ()  # Rows that are hidden, or have numbers that are no data
    called_total: tuple[int, ...] = ()  # Rows that are kept though their label is Total
    axis_rows: int = 0  # Of a table read across: how many of its first fields are rows of its header
    hidden_columns: int = 0  # Of a table read across
    other_columns: tuple[str, ...] = ()  # Of a table read across: the names of columns such as Total and YTD
    grand_totals: tuple[str, ...] = ()  # Of a table read across: the fields that only add up the others
    names_its_columns: bool = False  # Of a table read across: its periods come from names such as Sales 2021.
    is_range: bool = False  # The user gave its cells, which need not touch their names.
    others: tuple[str, ...] = ()  # Areas of the lesser tables that this one was preferred to
    down: "FoundTable | None" = None  # For a table read across, the same cells read down
    fault: TrendlinesError | None = None  # Why the table cannot be trusted, which matters only once it is chosen

    def __len__(self) -> int:
        return len(self.fields[0])

    def __iter__(self) -> Iterator[GridField]:
        return iter(self.fields)

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    @cached_property
    def value_fields(self) -> list[GridField]:
        return [field for field in self.fields if field.has_values]

    @property
    def is_clear(self) -> bool:
        """Whether it has three rows or more, and no lone column that mixes dates with numbers as settings do."""
        if len(self) < 3:
            return False
        if len(self.value_fields) != 1:
            return True
        return not {DATE, NUMBER} <= set(self.value_fields[0].cells.kinds[:100].tolist())

    @property
    def area(self) -> str:
        """Its cells with the header, such as Data!C4:E20."""
        first, last = self.fields[0], self.fields[-1]
        corners = [field.place(0) if self.is_range else field.header or field.place(0) for field in (first, last)]
        start = cell_name(self.grid.sheet, min(row for row, _ in corners), min(column for _, column in corners))
        row, column = last.place(len(last) - 1)
        return printable(f"{start}:{column_letters(column)}{row}")

    @property
    def findings(self) -> list[Finding]:
        """The notes on what was left out, and on other tables."""
        totals = [row for row, reason in self.left_out if reason != "hidden"]
        findings = hidden_note(len(self.left_out) - len(totals) + self.hidden_columns)
        if totals:
            message = f"Left out as totals or notes: {_rows(totals)}. A range as y includes every row."
            findings.append(note("skipped-points", message))
        if self.called_total:
            message = f"Called a total but fitted, as the other rows do not add up to it: {_rows(self.called_total)}."
            remedy = f"If it is one, give {option('without_row', self.called_total[0])}."
            findings.append(warning("total-in-data", f"{message} {remedy}"))
        if self.other_columns:
            names = listed(list(map(quoted, self.other_columns)), ITEMS_LISTED)
            findings.append(note("skipped-points", f"Left out as unlike the other columns of the header: {names}."))
        if self.others:
            others = listed(self.others, ITEMS_LISTED)
            message = f"The table is {self.area}. There are numbers in {others} too; a range chooses them."
            findings.append(note("other-tables", message))
        return findings

    def with_group_of_totals(self, names: Sequence[str]) -> "FoundTable":
        """Return the table with its subtotals as data, if they are a whole group of a column that the user goes by.

        Statistics offices list Men, Women and Total for each year.
        """
        rows = np.array([row for row, reason in self.left_out if reason in ("subtotal", "total")], dtype=int)
        if len(rows) < 2 or any((replace(field, rows=rows).cells.kinds == BLANK).any() for field in self.value_fields):
            return self
        for field in filter(None, map(self.find, names)):
            labels = set(replace(field, rows=rows).labels())
            if len(labels) == 1 and labels.isdisjoint([None, *field.labels()]):
                fields = tuple(replace(own, rows=np.union1d(own.rows, rows)) for own in self.fields)
                return replace(self, fields=fields, left_out=tuple(own for own in self.left_out if own.row not in rows))
        return self

    def named(self, name: str) -> GridField | None:
        """Return the field that a name means, or None."""
        index = match_name(name, self.names, [field.aliases for field in self.fields])
        return None if index is None else self.fields[index]

    def lettered(self, letter: str) -> GridField | None:
        """Return the field in the column with this letter, or None."""
        return next((field for field in self.fields if field.letter == letter.strip().upper()), None)

    def find(self, text: str) -> GridField | None:
        """Return the field with this name, or else with this letter, or None."""
        field = self.named(text)
        return self.lettered(text) if field is None else field


def distinctly_named(fields: Sequence[GridField]) -> tuple[GridField, ...]:
    """Return the fields, with its letter or row after each name that comes twice, as in "Sales (C)"."""
    counts = Counter(field.name for field in fields)

    def with_position(field: GridField) -> GridField:
        position = field.letter or f"row {field.rows[0]}"
        return field.renamed(f"{field.name} ({position})", (field.name, *field.aliases))

    return tuple(with_position(field) if counts[field.name] > 1 else field for field in fields)


def _rows(numbers: Sequence[int]) -> str:
    return f"{'Row' if len(numbers) == 1 else 'Rows'} {listed(numbers, ITEMS_LISTED)}"
