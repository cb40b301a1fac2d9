"""The cells of a CSV file or a sheet, and a run of them that is one variable."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from trendlines.core.cell_names import Area, cell_name, column_letters
from trendlines.core.column import Column
from trendlines.core.dates import DateSystem
from trendlines.core.errors import TrendlinesError
from trendlines.core.findings import Finding, note
from trendlines.core.immutable import lazy
from trendlines.core.text import counted, printable, quoted
from trendlines.data.field import ALL_ROWS, FIRST_ROWS, Field, FieldKind
from trendlines.parsing.cell_types import DATE, NUMBER, TEXT
from trendlines.parsing.decimal_mark import point_unless_grouped
from trendlines.parsing.no_data import without_no_data_codes
from trendlines.parsing.raw_column import RawColumn
from trendlines.parsing.spelling import UNSTATED, Spelling

# What stands for a formula with no saved value. It counts as a number while tables are found, and is refused when read.
UNCALCULATED = 0.0
_MAX_SHEET_CELLS = 25_000_000  # Filled rows times filled columns
_SUMMARY_SHEET = "Trendlines"


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows and columns count from 1. Those that are not listed are empty, so a stray cell far away costs nothing."""

    sheet: str | None  # None for a CSV file
    rows: np.ndarray
    columns: dict[int, RawColumn]  # Each has a cell for every row, and then one blank that stands for all other rows.
    spelling: Spelling = UNSTATED
    system: DateSystem = 1900
    delimiter: str | None = None
    hidden_rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    hidden_columns: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    uncalculated: dict[int, np.ndarray] = field(default_factory=dict)  # A column's rows of formulas with no saved value
    uncalculated_remedy: str = "Open the workbook in Excel and save it"
    # For a column with ditto marks, or values written once for a group: the index of the row that each cell repeats
    repeats: dict[int, np.ndarray] = field(default_factory=dict)

    @lazy
    def hides_cells(self) -> bool:
        """Whether any row or column is hidden."""
        return len(self.hidden_rows) > 0 or len(self.hidden_columns) > 0

    def cells(self, rows: np.ndarray, columns: np.ndarray) -> RawColumn:
        """Return some rows of one column, or some columns of one row."""
        first = int(self.rows.searchsorted(rows.item(0))) if len(rows) else 0
        run = slice(first, first + len(rows))
        column = self.columns.get(columns.item(0)) if len(columns) == 1 else None
        if column is not None and run.stop <= len(self.rows) and not np.count_nonzero(self.rows[run] != rows):
            return column.take(run)  # A view, where a list of indices would copy.
        indices = np.minimum(np.searchsorted(self.rows, rows), len(self.rows) - 1)
        indices = np.where(self.rows[indices] == rows, indices, -1) if len(self.rows) else indices
        if column is not None:
            return column.take(indices)
        found = [(self.columns.get(number), at) for at in indices.tolist() for number in columns.tolist()]
        dated = np.array([cells is not None and cells.kinds[at] == DATE for cells, at in found], dtype=bool)
        return RawColumn.of(
            [None if cells is None else cells.shown[at] for cells, at in found], dated=dated, system=self.system
        )

    def label(self, index: int, column: int) -> str:
        """Return one cell as a name, on one line. `index` points into `rows`."""
        text = self.columns[column].shown[index]
        if not isinstance(text, str):
            [text] = self.columns[column].take(slice(index, index + 1)).labels(self.system)
        return " ".join((text or "").split())

    def label_at(self, row: int, column: int) -> str:
        """Return the cell in a filled row and column as a name."""
        return self.label(int(np.searchsorted(self.rows, row)), column)

    def usual_decimal(self, mark: str, looks_grouped: bool) -> str | None:
        """Return the decimal mark for a column of numbers like 1.234 or 1,234, if the rest of the file tells."""
        if self.delimiter == "," and not self._may_have_decimal_commas:  # This spares judging every column.
            return "."
        if len(self._proven_decimals) == 1:
            return next(iter(self._proven_decimals))
        # Excel separates fields with semicolons where the decimal mark is a comma, and otherwise with commas.
        if self.delimiter == ";":
            return "," if mark == "," and not looks_grouped and not self._proven_decimals else None
        if self.delimiter == "\t":  # Excel writes tabs in every country.
            return None
        return "." if self.delimiter == "," else point_unless_grouped(mark, looks_grouped)

    @lazy
    def _may_have_decimal_commas(self) -> bool:
        return any(cells.may_have_decimal_commas for cells in self.columns.values())

    @lazy
    def _proven_decimals(self) -> set[str]:
        return {cells.decimal for cells in self.columns.values() if cells.kind == NUMBER and cells.decimal}


@dataclass(frozen=True, eq=False, repr=False)
class GridField(Field):
    """A named column of a table, or a row where the table runs across."""

    grid: Grid
    rows: np.ndarray
    columns: np.ndarray  # One of the two has a single entry.
    header: tuple[int, int] | None = None  # The row and column of the cell that holds the name
    is_exact: bool = False  # The user gave these very cells, so a number such as -999 is no code for a gap.

    def __len__(self) -> int:
        return len(self.rows) * len(self.columns)

    @lazy
    def cells(self) -> RawColumn:
        return self.grid.cells(self.rows, self.columns)

    @lazy
    def has_text(self) -> bool:
        """Whether any cell holds text."""
        return self.cells.count(TEXT) > 0

    @property
    def kind(self) -> FieldKind:
        return self.cells.kind_name

    @property
    def letter(self) -> str | None:
        return None if self.across else column_letters(int(self.columns[0]))

    def first_value(self) -> object:
        kinds = self.cells.kinds[:FIRST_ROWS].tolist()
        return next((self.cells.shown[index] for index, kind in enumerate(kinds) if kind >= TEXT), None)

    @property
    def has_values(self) -> bool:
        return self.cells.kind >= NUMBER

    @property
    def across(self) -> bool:
        return len(self.columns) > 1

    @property
    def row_numbers(self) -> np.ndarray | None:
        """Each cell's row in the sheet, unless all are in one row."""
        return None if self.across else self.rows

    def column(self) -> Column:
        return self._column

    def labels(self, rows: slice = ALL_ROWS) -> list[str | None]:
        return self.cells.take(rows).labels(self.grid.system)

    def examples(self) -> tuple[Field, np.ndarray | None]:
        distinct = self.cells.distinct()
        return (self, None) if distinct is None else (self.only(distinct[0]), distinct[1])

    def place(self, index: int) -> tuple[int, int]:
        """Return the row and column of a cell."""
        if self.across:
            return self.rows.item(0), self.columns.item(index)
        return self.rows.item(index), self.columns.item(0)

    def source(self, index: int) -> tuple[int, int]:
        """Return the cell that holds a value. For a ditto mark, or a value written once, it is one further up."""
        row, column = self.place(index)
        grid = self.grid
        position = int(np.searchsorted(grid.rows, row))
        if column in grid.repeats and position < len(grid.rows) and grid.rows[position] == row:
            row = int(grid.rows[grid.repeats[column][position]])
        return row, column

    def readable_values(self) -> np.ndarray:
        """Return the numbers to judge the field by, with NaN for text. All are NaN if they cannot be read."""
        with suppress(TrendlinesError):
            if not self.has_text:
                return self.column().values.copy()
            is_value, values = self.cells.kinds > TEXT, np.full(len(self), np.nan)
            if is_value.any():
                values[is_value] = self.only(is_value).column().values
            return values
        return np.full(len(self), np.nan)

    def holds(self, row: int, column: int) -> bool:
        """Return whether a cell is one of the field's."""
        return row in self.rows and column in self.columns

    def locate(self, index: int) -> str:
        row, column = self.place(index)
        address = printable(cell_name(self.grid.sheet, row, column))
        return address if self.grid.sheet is not None else f"{address} (row {row}, {printable(self.name[:40])})"

    @property
    def area(self) -> Area:
        """From the first cell to the last. Rows that the table leaves out may lie between."""
        return Area(self.grid.sheet, *self.place(0), *self.place(len(self) - 1))

    @lazy
    def ref(self) -> str:
        return str(self.area)

    @property
    def is_hidden(self) -> np.ndarray:
        """Whether each cell is hidden."""
        if not self.grid.hides_cells:
            return np.zeros(len(self), dtype=bool)
        return np.isin(self.rows, self.grid.hidden_rows) | np.isin(self.columns, self.grid.hidden_columns)

    @property
    def is_wholly_hidden(self) -> bool:
        """Whether every cell is hidden."""
        return self.grid.hides_cells and bool(self.is_hidden.all())

    def only(self, chosen: np.ndarray | slice) -> "GridField":
        """Return a field of some of the cells. Unlike `take`, it knows nothing of the rest."""
        origin = self.origin and self.origin.take(np.arange(len(self))[chosen])
        if self.across:
            return replace(self, columns=self.columns[chosen], origin=origin)
        return replace(self, rows=self.rows[chosen], origin=origin)

    @property
    def is_contiguous(self) -> bool:
        """Whether `area` covers this field's cells and no others."""
        return int(np.ptp(self.rows) + np.ptp(self.columns)) + 1 == len(self)

    @lazy
    def _column(self) -> Column:
        grid = self.grid
        for number in grid.uncalculated.keys() & self.columns.tolist():
            rows = np.intersect1d(grid.uncalculated[number], self.rows)
            if len(rows):
                where = printable(cell_name(grid.sheet, int(rows[0]), number))
                raise TrendlinesError(where, "is a formula with no saved value", grid.uncalculated_remedy)
        column = self.cells.to_column(
            self.name, cell=self.locate, system=grid.system, spelling=grid.spelling, usual_decimal=grid.usual_decimal
        )
        return column if self.is_exact else without_no_data_codes(column)


class Sheets(NamedTuple):
    """The grids of a file, each of which is read when it is asked for."""

    name: str  # What messages call the file
    searched: Sequence[str | None]  # Where to look when no sheet is named. A CSV file has the one entry None.
    grid: Callable[[str | None], Grid]

    def grids(self, sheet: str | None) -> list[Grid]:
        """Return the grid of a named sheet, or else those of all the sheets that are searched."""
        return [self.grid(name) for name in (self.searched if sheet is None else [sheet])]


def sheets_to_search(visible: Sequence[str]) -> Sequence[str]:
    """Return the visible sheets without the annotator's own, unless it has no others."""
    return [name for name in visible if not name.startswith(_SUMMARY_SHEET)] or visible


def check_sheet_size(sheet: str, filled_rows: int, filled_columns: int) -> None:
    """Raise an error if a sheet is too large to hold as a grid."""
    if filled_rows * filled_columns > _MAX_SHEET_CELLS:
        cause = f"spreads over more than {_MAX_SHEET_CELLS:,} cells"
        raise TrendlinesError(f"Sheet {quoted(sheet)}", cause, "Split it, or keep only the columns to fit")


def hidden_note(count: int) -> list[Finding]:
    """Return the note on hidden points, or nothing if there are none."""
    message = f"{counted(count, 'hidden point')} left out, as on a chart. Unhide rows and columns to fit them too."
    return [note("skipped-points", message)] if count else []
