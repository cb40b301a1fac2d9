"""Tables with a series in each row, such as accounts with their months across the top."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trendlines.core.column import Column
from trendlines.data.tables.column_roles import Profile, is_named_as_id
from trendlines.data.tables.grid import Grid, GridField
from trendlines.data.tables.headers import Block, Section
from trendlines.data.tables.labels import is_bare_total, period_form, periods_in_a_year, suggests_total
from trendlines.data.tables.table import FoundTable, distinctly_named
from trendlines.data.time.find import time_among
from trendlines.parsing.cell_types import BLANK, NUMBER, TEXT
from trendlines.parsing.time.clock_changes import over_clock_changes
from trendlines.parsing.time.column_names import read_name

_HEADERS_TRIED_FIRST = 300  # If so many at each end of a header name no period, it is no axis.
_FEWEST_POINTS = 3
_MAX_TITLE_ROWS = 20
_MOST_UNNAMED_SERIES = 6
_COUNTS_FROM_A_START = ("Day", "Week", "Wk", "Month", "Year", "Hour", "Period")


class _Axis(NamedTuple):
    """The header of a table that runs across."""

    fields: list[GridField]  # Its times or numbers, under their years if those have a row of their own
    parts: dict[str, np.ndarray]  # The columns under each name that comes round in every period, such as Budget


def read_across(block: Block, section: Section, down: FoundTable) -> FoundTable | None:
    """Return the table with a series in each row, if it can be read so."""
    grid = block.grid
    columns = np.array([field.columns[0] for field in down if field.kind != "text"], dtype=int)
    if len(columns) < _FEWEST_POINTS:
        return None
    if len(section.rows) == 1 and section.header is None and block.has_periods(int(section.rows[0])):
        return None  # A header with nothing under it
    axis = _axis_of_positions(down, columns) if section.header is None else _find_axis(block, section.header, columns)
    if axis is None or min(map(len, axis.parts.values())) < 2:
        return None
    if axis.fields and _has_months_down(down, axis.fields[-1]):
        return None
    used = np.concatenate(list(axis.parts.values()))
    names = _name_columns(down, int(used.min()))
    is_long = len(used) > 2 * len(down)
    if names is None or not (names or is_long or _names_periods(axis.fields[-1])):
        return None
    if not names and not is_long and len(down) > _MOST_UNNAMED_SERIES:
        return None  # Such as a column for each month, with its days down the page
    has_points = block.values[np.isin(block.columns, used)][:, section.rows].any(axis=0)
    rows = np.setdiff1d(grid.rows[section.rows[has_points]], grid.hidden_rows)
    series = _series(grid, rows, names, axis.parts)
    if not series:
        return None
    other_columns, hidden_columns = _columns_left_out(down, columns, used)
    totals = {row for row, reason in down.left_out if reason != "hidden"}
    fields = distinctly_named([*axis.fields, *series])
    return FoundTable(
        grid,
        fields,
        axis_rows=len(axis.fields),
        hidden_columns=hidden_columns,
        other_columns=other_columns,
        grand_totals=tuple(
            field.name
            for field in fields[len(axis.fields) :]
            if int(field.rows[0]) in totals and (field.header is None or is_bare_total(field.name))
        ),
        down=down,
        fault=down.fault,
    )


def _axis_of_positions(down: FoundTable, columns: np.ndarray) -> _Axis | None:
    """Return an axis with no header, if a table is wider than long and each row is a name and then only values."""
    first, *rest = down.fields
    if first.kind != "text" or len(columns) != len(rest) or len(rest) <= len(first):
        return None
    return _Axis([], {"": np.setdiff1d(columns, down.grid.hidden_columns)})


def _columns_left_out(down: FoundTable, columns: np.ndarray, used: np.ndarray) -> tuple[tuple[str, ...], int]:
    """Return the names of the shown columns that are no points, such as Total, and the count of the hidden ones."""
    names = {int(field.columns[0]): field.name for field in down}
    others = np.setdiff1d(columns, used)
    # Numbers before the first point are codes that name the rows, unless they are called a total.
    others = others[[column > used.min() or suggests_total(names[column]) for column in others.tolist()]]
    is_hidden = np.isin(others, down.grid.hidden_columns)
    return tuple(names[column] for column in others[~is_hidden].tolist()), int(np.count_nonzero(is_hidden))


def _has_months_down(down: FoundTable, axis: GridField) -> bool:
    """Return whether years stand over their months or quarters, so that a year is a series and a month is not."""
    are_years = all(period_form(label or "") == "Year" for label in axis.labels())
    if not are_years or len(down) < 3:
        return False
    labels = down.fields[0].labels(slice(13))  # A thirteenth shows whether the months come round again.
    return periods_in_a_year([label or "" for label in labels]) > 0


def under_rows_of_time(block: Block) -> FoundTable | None:
    """Return the table whose time is split over its first rows, which are named like Year, Month and Day."""
    grid, first = block.grid, block.columns[0]
    top = block.filled[:_MAX_TITLE_ROWS]
    top = top[block.texts[0, top] & (np.count_nonzero(block.kinds[1:, top], axis=0) > 0)]
    named = [row for row in top.tolist() if _is_part_of_a_time(block, row)]
    axis = [row for offset, row in enumerate(named) if row == named[0] + offset]
    if len(axis) < 2:
        return None
    below = block.filled[block.filled > axis[-1]]
    below = below[block.values[1:, below].any(axis=0)]
    is_dated = (block.kinds[1:, axis] != BLANK).any(axis=1)
    is_dated &= [not any(suggests_total(grid.label(row, column)) for row in axis) for column in block.columns[1:]]
    columns = np.setdiff1d(np.array(block.columns[1:])[is_dated], grid.hidden_columns)
    if len(columns) < _FEWEST_POINTS or not len(below) or not block.texts[0, below].all():
        return None
    times = _series(grid, grid.rows[axis], [first], {"": columns})
    time = time_among(times)
    if time is None or not time.is_sure or len(time.parts) < 2:
        return None
    series = _series(grid, np.setdiff1d(grid.rows[below], grid.hidden_rows), [first], {"": columns})
    # A row such as "Hours" may be named as a time and yet be a series.
    axis_rows = max(index for index, field in enumerate(times, 1) if field in time.parts)
    others = [grid.label(axis[-1], column) for column in block.columns[1:] if column not in columns]
    fields = distinctly_named([*times, *series])
    return FoundTable(grid, fields, axis_rows=axis_rows, other_columns=tuple(filter(None, others)))


def _is_part_of_a_time(block: Block, row: int) -> bool:
    name, first_value = (block.grid.label(row, column) for column in block.columns[:2])
    return bool(read_name(name).unit) or first_value.upper() in ("AM", "PM")


def _find_axis(block: Block, header: int, columns: np.ndarray) -> _Axis | None:
    """Return the periods or the run of numbers in a header's last row, or in the row above it."""
    grid = block.grid
    shown = np.setdiff1d(columns, grid.hidden_columns)
    if len(shown) < 2:
        return None
    above = None if block.after_gap[header] else header - 1
    own = _usual_periods(grid, header, shown)
    if len(own) >= min(_FEWEST_POINTS, len(shown)):
        field = _axis_field(block, header, own)
        if _names_periods(field) or _runs_one_way(field):
            years = None if above is None or field.kind == "date" else _years(block, above, own)
            return _Axis([field] if years is None else [years, field], {"": own})
    if above is None:
        return None
    own = _usual_periods(grid, above, shown)
    if len(own) < _FEWEST_POINTS:
        return None
    parts = _recurring_parts(grid, header, shown[shown >= own[0]], own) or {"": own}
    field = _axis_field(block, above, next(iter(parts.values())))
    return _Axis([field], parts) if _names_periods(field) else None


def _usual_periods(grid: Grid, row: int, columns: np.ndarray) -> np.ndarray:
    """Return the columns whose headers are of the commonest kind. Quarters' and years' totals are of another."""

    def form_of(column: int) -> str:
        return period_form(grid.label(row, column)) or ("number" if grid.columns[column].kinds[row] > TEXT else "")

    if not any(map(form_of, [*columns[:_HEADERS_TRIED_FIRST].tolist(), *columns[-_HEADERS_TRIED_FIRST:].tolist()])):
        return columns[:0]
    forms = list(map(form_of, columns.tolist()))
    numbers = [column for column, form in zip(columns.tolist(), forms, strict=True) if form == "number"]
    if any(len(grid.label(row, column)) in (3, 4) for column in numbers):  # Wavelengths may run through 2000.
        forms = ["number" if form == "Year" else form for form in forms]
    usual = Counter(filter(None, forms)).most_common(1)
    if not usual:
        return columns[:0]
    is_usual = np.array(forms) == usual[0][0]
    if usual[0][0] in _COUNTS_FROM_A_START:
        is_usual |= [_is_baseline(grid.label(row, column)) for column in columns.tolist()]
    return columns[is_usual]


def _is_baseline(label: str) -> bool:
    return label.lower() in ("baseline", "d0", "t0", "m0", "w0")


def _axis_field(block: Block, row: int, columns: np.ndarray) -> GridField:
    """Return a header row as a field. The word in its corner more often names the rows, as Region does."""
    grid = block.grid
    number, first = int(grid.rows[row]), block.columns[0]
    corner = grid.label(row, first) if first < columns[0] else ""
    labels = (grid.label(row, column) for column in columns.tolist())
    form = period_form(next((label for label in labels if not _is_baseline(label)), ""))
    unit = read_name(corner).mentioned
    is_named_so = unit and (form != "Year" or unit not in ("month", "quarter", "week", "day"))
    if unit == "year" and form in ("Month", "Quarter"):  # The years are the rows.
        is_named_so = False
    if corner and (not form or is_named_so):
        return GridField(corner, (), grid, np.array([number]), columns, (number, first))
    return GridField(form or f"Row {number}", (corner,) if corner else (), grid, np.array([number]), columns)


def _names_periods(field: GridField) -> bool:
    """Return whether a header names periods, which does not just repeat one."""
    labels = [label or "" for label in field.labels() if not _is_baseline(label or "")]
    forms = set(map(period_form, labels))
    if "" in forms or ("Period" in forms and not field.holds_times()):
        return False
    if all(earlier != later for earlier, later in pairwise(labels)):
        return True
    if field.kind != "date":
        return False
    elapsed = over_clock_changes(Column(field.readable_values(), "", field.date_system))  # An hour may come twice.
    return bool(np.diff(elapsed.values).all())


def _runs_one_way(field: GridField) -> bool:
    if (field.cells.kinds <= TEXT).any():
        return False
    steps = np.diff(field.readable_values())
    return bool((steps > 0).all() or (steps < 0).all())


def _years(block: Block, row: int, columns: np.ndarray) -> GridField | None:
    """Return the row of years above months or quarters, if it is one."""
    labels = [block.grid.label(row, column) for column in columns.tolist()]
    if labels[0] and all(period_form(label) in ("Year", "Date") for label in labels if label):
        return GridField("Year", (), block.grid, block.grid.rows[[row]], columns)
    return None


def _recurring_parts(grid: Grid, row: int, columns: np.ndarray, periods: np.ndarray) -> dict[str, np.ndarray]:
    """Return the columns under each name, where names such as Actual and Budget come round in every period."""
    labels = np.array([grid.label(row, column) for column in columns.tolist()])
    first = np.intersect1d(columns[labels == labels[0]], periods)
    if len(first) < _FEWEST_POINTS or np.diff(first).min() < 2:
        return {}
    parts = {}
    for offset in range(int(np.diff(first).min())):
        own = labels[np.isin(columns, first + offset)]
        if len(own) == len(first) and len(set(own)) == 1:
            parts[str(own[0])] = first + offset
    return parts


def _name_columns(down: FoundTable, start: int) -> list[int] | None:
    """Return the columns that name the rows, with those of text first. None if the table has its x down the side."""
    grid, rows = down.grid, down.fields[0].rows
    before = [field for field in down if field.columns[0] < start and field.kind != "empty"]
    texts = [int(field.columns[0]) for field in before if field.kind == "text"]
    codes = [field for field in before if field.has_values and not suggests_total(field.name)]
    if not texts and not codes:  # The names may follow the numbers.
        texts = [int(field.columns[0]) for field in down if field.kind == "text"]
    if any(field.kind == "date" for field in codes) and len(texts) < 2:
        return None
    if not texts and not all(
        is_named_as_id(field.name) or _are_codes(field) or Profile(field).is_id for field in codes
    ):
        return None
    if not before and not texts:  # An empty column may part the names from their numbers.
        near = (column for column in range(start - 1, start - 4, -1) if column in grid.columns)
        return [column for column in near if grid.cells(rows, np.array([column])).kind == TEXT][:1]
    return texts + [int(field.columns[0]) for field in codes if field.cells.kind == NUMBER]


def _are_codes(field: GridField) -> bool:
    """Return whether a column holds whole numbers of one length, four digits or more, that are no years."""
    labels = [label or "" for label in field.labels(slice(200))]
    are_digits = all(label.isdigit() and len(label) > 3 and len(label) == len(labels[0]) for label in labels)
    return are_digits and not all(period_form(label) == "Year" for label in labels)


def _series(grid: Grid, rows: np.ndarray, name_columns: list[int], parts: dict[str, np.ndarray]) -> list[GridField]:
    """Return a field for each row. Its name is from the first column that tells the rows apart, or else from all."""
    cells = {column: grid.cells(rows, np.array([column])) for column in name_columns}
    labels = {column: [" ".join((text or "").split()) for text in own.labels()] for column, own in cells.items()}
    texts = [column for column in name_columns if cells[column].kind == TEXT] or name_columns
    varying = [column for column in texts if len(set(labels[column])) > 1] or texts[:1]
    distinct = [column for column in varying if len(set(labels[column])) == len(rows) and all(labels[column])]
    fields = []
    for index, row in enumerate(rows.tolist()):
        used = [column for column in distinct[:1] or varying or name_columns if labels[column][index]]
        name = " ".join(labels[column][index] for column in used) or f"Row {row}"
        aliases = tuple(filter(None, (own[index] for own in labels.values())))
        model = GridField(name, aliases, grid, np.array([row]), rows[:0], (row, used[-1]) if used else None)
        fields += [replace(model, name=f"{name} {part}".strip(), columns=own) for part, own in parts.items()]
    return fields
