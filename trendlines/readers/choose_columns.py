"""Which columns of a file the user names as x, y, groups and weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from trendlines.core.cell_names import Area, column_letters
from trendlines.core.errors import TrendlinesError
from trendlines.core.findings import Finding
from trendlines.core.options import option
from trendlines.core.origin import LeftOut
from trendlines.core.sheet_size import LAST_ROW
from trendlines.core.text import quoted
from trendlines.data.column_names import suggest_name
from trendlines.data.dataset import Dataset, dataset_from_table
from trendlines.data.field import Field
from trendlines.data.selection.arithmetic import computed_field, names_in_arithmetic
from trendlines.data.tables.choose import NoClearTable, ask_for_own_sheet, best_table
from trendlines.data.tables.find import find_tables
from trendlines.data.tables.grid import GridField, Sheets
from trendlines.data.tables.table import FoundTable
from trendlines.readers.guess.calendar_grid import MOST_YEARS, VALUES, Unfolded, unfolded
from trendlines.readers.guess.candidates import Candidates, Named, Series, ask_for_columns
from trendlines.readers.guess.doubts import doubt_about
from trendlines.readers.guess.series import guess_series
from trendlines.readers.ranges import aligned, range_fields, ranges_among, table_around


@dataclass(frozen=True)
class Selection:
    """The series to fit, and the table that they are in. All of its fields are of one length.

    `data` holds every field that is chosen, also a time that is joined from several columns. `doubt` says why the table
    should not be charted unasked, and is None if it may be.
    """

    data: Dataset
    series: tuple[Series, ...]
    groups: tuple[Field, ...] = ()
    weights: Field | None = None
    sd: Field | None = None
    doubt: str | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What is worth knowing about the table and the choice."""
        return self.data.findings

    @property
    def x(self) -> Field | None:
        """The x of the first series."""
        return self.series[0].x

    @property
    def ys(self) -> tuple[Field, ...]:
        """The y of each series."""
        return tuple(series.y for series in self.series)

    @property
    def by(self) -> Field | None:
        """The first field that tells groups apart."""
        return next(iter(self.groups), None)


class _Found(NamedTuple):
    """The fields that each of the user's texts means, and the table that they are in."""

    by_text: dict[str, list[Field]]
    table: FoundTable

    def single(self, text: str) -> Field:
        if len(self.by_text[text]) != 1:
            raise TrendlinesError(quoted(text), "is more than one column", "Give one column, or one row")
        return self.by_text[text][0]


def choose_table(sheets: Sheets, *, sheet: str | None = None, names: Sequence[str] = ()) -> Dataset:
    """Return the table that has all of `names`, for a caller that has them from a formula and not from an option."""
    if calendar := _named_calendar(sheets, sheet, names):
        return calendar.data
    return dataset_from_table(best_table(sheets, sheet=sheet, names=names, ask=ask_for_own_sheet))


def choose_series(
    sheets: Sheets,
    *,
    sheet: str | None = None,
    x: str | None = None,
    ys: Sequence[str] = (),
    by: str | Sequence[str] | None = None,
    weights: str | None = None,
    sd: str | None = None,
    uses: Sequence[str] = (),
    only_time: bool = False,
    every_y: bool = False,
) -> Selection:
    """Return the series to fit. A column is given by its name or letter, as a range, or as arithmetic on columns.

    `uses` are further names that the table has, such as those in a condition on its rows. With `only_time`, an x that
    is not named is the time or else None. With `every_y`, a column is a y even if it is constant, nearly empty or mixed
    with text, as a compound that did nothing may be.
    """
    bys = [by] if isinstance(by, str) else list(by or ())
    texts = [text for text in (x, *ys, *bys, weights, sd) if text is not None]
    if not uses and (named_calendar := _named_calendar(sheets, sheet, texts)):
        return replace(named_calendar, doubt=None)
    areas = ranges_among(texts, sheets, sheet)
    if sheet is None:
        sheet = next((area.sheet for area in areas.values() if area.sheet), None)
    if all(area.height == LAST_ROW for area in areas.values()):  # Whole columns, such as B:D, are the table's.
        found = _in_table(sheets, sheet, texts, areas, uses, bys)
    else:
        found = _in_ranges(sheets, sheet, texts, areas)

    if not texts and not uses and (calendar := unfolded(found.table, years_across=only_time)):
        return _calendar_selection(found.table, calendar)

    y_fields = list({_key(field): field for text in ys for field in found.by_text[text]}.values())
    operands = [name for text in texts if text in areas or not found.table.named(text) for name in _operands(text)]
    named = [*chain(*found.by_text.values()), *map(found.table.named, operands)]
    taken = {_key(field) for field in named if field is not None}
    free = [field for field in found.table if _key(field) not in taken and not field.is_wholly_hidden]
    x_fields = [] if x is None else found.by_text[x]
    is_block = len(x_fields) == len(y_fields) > 1
    groups = [found.single(text) for text in bys]
    tested = list(filter(None, map(found.table.named, uses)))
    x_field = None if x is None or is_block else found.single(x)
    columns = Candidates(sheets.name, found.table, free, Named(x_field, y_fields, groups, tested, only_time, every_y))
    series = list(map(Series, x_fields, y_fields)) if is_block else guess_series(columns)
    weights_field, sd_field = (None if text is None else found.single(text) for text in (weights, sd))
    selection = _selection(found.table, series, groups, weights_field, sd_field, columns.findings)
    return replace(selection, doubt=doubt_about(columns, series))


def _selection(
    table: FoundTable,
    series: Sequence[Series],
    groups: Sequence[Field] = (),
    weights: Field | None = None,
    sd: Field | None = None,
    findings: Sequence[Finding] = (),
) -> Selection:
    """Return the chosen fields as those of one `Dataset`, from which they know their rows and what was left out."""
    chosen = [field for field in (*chain(*series), *groups, weights, sd) if field is not None]
    fields = {_key(field): field for field in (*table, *chosen)}
    data = dataset_from_table(table)
    data = replace(data, fields=tuple(fields.values()), findings=(*data.findings, *findings))
    own = dict(zip(fields, data.fields, strict=True))

    def optional(field: Field | None) -> Field | None:
        return None if field is None else own[_key(field)]

    pairs = tuple(Series(optional(x), own[_key(y)]) for x, y in series)
    return Selection(data, pairs, tuple(own[_key(field)] for field in groups), optional(weights), optional(sd))


def _named_calendar(sheets: Sheets, sheet: str | None, names: Sequence[str]) -> Selection | None:
    """Return a calendar's one series, if the names are those that its results give it."""
    if VALUES not in names or any(len(grid.rows) > MOST_YEARS for grid in sheets.grids(sheet)):
        return None
    try:
        table = best_table(sheets, sheet=sheet)
    except NoClearTable:
        return None
    calendar = None if table.named(VALUES) else unfolded(table, years_across=True)
    if calendar is None or not set(names) <= {VALUES, calendar.time.name}:
        return None
    return _calendar_selection(table, calendar)


def _calendar_selection(table: FoundTable, calendar: Unfolded) -> Selection:
    """Return a calendar as a table of its own, whose points have no one row of the sheet."""
    table = table.down or table
    data = dataset_from_table(table)
    findings = (*data.findings, *calendar.findings)
    data = replace(data, fields=(calendar.time, calendar.values), row_numbers=None, findings=findings)
    doubt = f"The table at {table.area} is a calendar, and a chart of one series would need a copy of its cells."
    return Selection(data, (Series(*data.fields),), doubt=f"{doubt} {option('y', VALUES)} makes both.")


def series_at(sheets: Sheets, sheet: str, x_cell: tuple[int, int] | None, y_cell: tuple[int, int]) -> Selection | None:
    """Return the one series whose x and y hold these cells, each a row and a column, as its table now is."""
    for table in find_tables(sheets.grid(sheet)):
        x, y = (next((field for field in table if cell and field.holds(*cell)), None) for cell in (x_cell, y_cell))
        if y is not None and x is not y and (x is None) == (x_cell is None) and not table.fault:
            return _selection(table, [Series(x, y)])
    return None


def _key(field: Field) -> object:
    """Return what is the same for two fields of the same cells."""
    return field.ref if isinstance(field, GridField) else field


def _in_table(
    sheets: Sheets,
    sheet: str | None,
    texts: list[str],
    whole_columns: dict[str, Area],
    uses: Sequence[str],
    bys: Sequence[str],
) -> _Found:
    """Return the fields of the one table that has every name, letter and range of whole columns."""
    names = [column_letters(whole_columns[text].first_column) if text in whole_columns else text for text in texts]
    required = [name for name in names if not _operands(name)]
    wanted = [*uses, *(own for name in names if _operands(name) for own in (name, *_operands(name)))]
    table = best_table(sheets, sheet=sheet, names=required, wanted=wanted, ask=ask_for_columns, wants_series=True)
    table = table.with_group_of_totals([*bys, *uses])
    by_text = {text: [_named(table, text)] for text in texts if text not in whole_columns}
    for text, area in whole_columns.items():
        by_text[text] = [field for field in table if not field.across and int(field.columns[0]) in area.columns]
        if not by_text[text]:
            raise TrendlinesError(sheets.name, f"has no table in {quoted(text)}", "Check the range, and the sheet")
    return _Found(by_text, table)


def _in_ranges(sheets: Sheets, sheet: str | None, texts: list[str], areas: dict[str, Area]) -> _Found:
    """Return the ranges' visible cells, and the same rows of the columns that are named beside them."""
    ranges = aligned({text: range_fields(sheets, area, text, sheet) for text, area in areas.items()})
    first = next(iter(ranges.values()))[0]
    is_shown = ~first.is_hidden
    if not is_shown.any():
        raise TrendlinesError(quoted(next(iter(ranges))), "has no cells that are shown", "Unhide them, or give others")
    around = table_around(first)
    table = FoundTable(
        first.grid,
        tuple(field.only(is_shown) for field in around),
        left_out=() if first.across else tuple(LeftOut(row, "hidden") for row in first.rows[~is_shown].tolist()),
        is_range=True,
        axis_rows=around.axis_rows,
        hidden_columns=int(np.count_nonzero(~is_shown)) if first.across else 0,
    )
    by_text: dict[str, list[Field]] = {text: [field.only(is_shown) for field in own] for text, own in ranges.items()}
    by_text |= {text: [_named(table, text)] for text in texts if text not in areas}
    return _Found(by_text, table)


def _named(table: FoundTable, text: str) -> Field:
    """Return the column that a name or letter means, or the result of arithmetic on columns."""
    if table.find(text) is None and not _operands(text):
        raise TrendlinesError(quoted(text), "is not a column", suggest_name(text, table.names))
    return computed_field(Dataset(table.fields), text)


def _operands(text: str) -> tuple[str, ...]:
    """Return the names in a text that may be arithmetic. A bare name is not."""
    names = names_in_arithmetic(text)
    return () if names == (text.strip(),) else names
