"""Which of a file's tables the user means."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from trendlines.core.errors import TrendlinesError
from trendlines.core.options import option
from trendlines.core.text import counted, listed, quoted
from trendlines.data.column_names import suggest_name
from trendlines.data.tables.find import find_tables
from trendlines.data.tables.grid import Grid, Sheets
from trendlines.data.tables.table import ITEMS_LISTED, FoundTable


class NoClearTable(TrendlinesError):
    """The file holds no table, or several, or nothing to fit. The annotator skips such a workbook."""


def ask_for_names() -> str:
    """Return the remedy for a caller that chooses a table by some of its columns' names."""
    return f"Name some of the table's columns with {option('names')}"


def ask_for_own_sheet() -> str:
    """Return the remedy for a caller that has no option to choose a table with."""
    return "Put the table on a sheet of its own, or give its columns names that the other tables lack"


def best_table(
    sheets: Sheets,
    *,
    sheet: str | None = None,
    names: Sequence[str] = (),
    wanted: Sequence[str] = (),
    ask: Callable[[], str] = ask_for_names,
    wants_series: bool = False,
) -> FoundTable:
    """Return the one clear table, among those that have all of `names` as column names or letters.

    Those with most of the `wanted` names are preferred. `ask` gives the remedy when there are several. Columns
    such as Sales 2021 and Sales 2022 stay columns, unless the caller `wants_series` or names a row.
    """
    grids = sheets.grids(sheet)
    tables = [table for grid in grids for table in find_tables(grid)]
    if not tables:
        raise _no_table(sheets.name, sheet, grids)
    candidates = _holding(tables, names, sheets.name)
    matches = [_match_score(table, wanted) for table in candidates]
    candidates = [table for table, count in zip(candidates, matches, strict=True) if count == max(matches)]
    if not wants_series:
        candidates = [table for table in candidates if not (table.names_its_columns and table.down in candidates)]
    read_across = {table.down for table in candidates}
    candidates = [table for table in candidates if table not in read_across]
    top = max(map(_rank, candidates))
    best, *equals = (table for table in candidates if _rank(table) == top)
    if equals:
        areas = listed([table.area for table in (best, *equals)], ITEMS_LISTED)
        remedy = ask()
        if best.grid is not equals[-1].grid:
            remedy = f"Choose one with {option('sheet')}. Or {remedy[0].lower()}{remedy[1:]}"
        raise NoClearTable(sheets.name, f"has {counted(1 + len(equals), 'table')} ({areas})", remedy)
    if best.fault:
        raise best.fault
    own_rows = {field.rows[0] for field in best} if best.axis_rows else set()  # Its row of years is no other table.
    others = [table for table in candidates if table is not best and table.fields[0].rows[0] not in own_rows]
    return replace(best, others=tuple(table.area for table in others if table.is_clear))


def _no_table(file: str, sheet: str | None, grids: Sequence[Grid]) -> NoClearTable:
    if any(cells.kinds.any() for grid in grids for cells in grid.columns.values()):
        return NoClearTable(file, "has no table of numbers", "Check that it has rows of data")
    cause = "is empty" if sheet is None else f"has nothing on {quoted(sheet)}"
    return NoClearTable(file, cause, "Give a file with data")


def _holding(tables: list[FoundTable], names: Sequence[str], file: str) -> list[FoundTable]:
    """Return the tables that have all of `names` as names, or else as names or letters. If none has, it is an error."""
    holding = [table for table in tables if all(map(table.named, names))]
    if not holding:
        holding = [table for table in tables if all(map(table.find, names))]
    if holding:
        return holding
    nearest = max(tables, key=lambda table: (sum(1 for name in names if table.named(name)), _rank(table)))
    missing = next(name for name in names if nearest.find(name) is None)
    raise TrendlinesError(file, f"has no column {quoted(missing)}", suggest_name(missing, nearest.names))


def _match_score(table: FoundTable, wanted: Sequence[str]) -> int:
    """Return 2 for each text that is a column's name, and 1 for each that is only its letter."""
    return sum(2 if table.named(text) else 1 for text in wanted if table.find(text))


def _rank(table: FoundTable) -> tuple[bool, bool]:
    """Return a key that is highest for a clear table with columns for both x and y."""
    return table.is_clear, len(table.value_fields) > 1
