"""Each y with its x. The layout comes first, then the time, and then any other column that leads the rest."""

import re

from trendlines.core.findings import note, warning
from trendlines.core.text import quoted
from trendlines.data.field import Field
from trendlines.data.tables.choose import NoClearTable
from trendlines.data.tables.column_roles import is_named_as_id
from trendlines.data.tables.grid import GridField
from trendlines.data.time.find import FoundTime, time_among
from trendlines.readers.guess.candidates import Candidates, Series, ask_for_columns
from trendlines.readers.guess.names import first_text
from trendlines.readers.guess.other_x import other_x
from trendlines.readers.guess.pairs import paired_columns
from trendlines.readers.guess.time_x import time_x
from trendlines.readers.guess.ys import rows_to_fit, ys_among, ys_on

_FIXED_CELL = re.compile(r"\$[A-Z]{1,3}\$\d+")


def guess_series(columns: Candidates) -> list[Series]:
    """Return the series of a table, choosing whatever the user did not name."""
    named, table = columns.named, columns.table
    if table.axis_rows:
        axis = table.fields[: table.axis_rows]
        time = time_among(axis)
        x = axis[-1] if time is None else time.field
        if named.x is None and not named.ys:
            _check_rows_are_series(columns, x)
        return [Series(x if named.x is None else named.x, y) for y in named.ys or rows_to_fit(columns)]
    if named.x is None and (pairs := _pairs(columns)):
        return pairs
    time = time_x(columns)
    if time is not None:
        return _on_time(columns, time)
    if named.x is not None or named.only_time:
        return _on(columns, named.x)
    return _on(columns, other_x(columns))


def _check_rows_are_series(columns: Candidates, x: Field) -> None:
    """Raise an error if a table that runs across is a grid of repeats, or Excel's report on some cells."""
    names = [field.name for field in columns.table.fields[columns.table.axis_rows :]]
    if is_named_as_id(x.name) and len(names) > 1 and all(map(str.isdecimal, names)):
        raise NoClearTable(columns.file, "is a grid whose rows and columns are only numbered", ask_for_columns())
    if any(map(_FIXED_CELL.fullmatch, names)):
        raise NoClearTable(columns.file, "is a summary of scenarios, which have no order", ask_for_columns())


def _pairs(columns: Candidates) -> list[Series]:
    """Return the series that each have their own x, or nothing if there are none or a named y is not among them."""
    named_ys, series = columns.named.ys, []
    for x, *others in paired_columns(columns):
        if named_ys:
            series += [Series(x, y) for y in named_ys if y in others]
        else:
            series += [Series(x, y.field) for y in ys_among(columns, [y for y in columns.numbers if y.field in others])]
    return series if len(series) >= len(named_ys) else []


def _on_time(columns: Candidates, time: FoundTime) -> list[Series]:
    """Return the series on a time, whose parts are then no longer open to choice."""
    columns.numbers = [own for own in columns.numbers if own.field not in time.parts]
    columns.labels = [field for field in columns.labels if field not in time.parts]
    return [Series(time.field, y) for y in columns.named.ys or ys_on(columns, time.parts)]


def _on(columns: Candidates, x: Field | None) -> list[Series]:
    """Return the series on an x that is no time, and leave a finding if that means 1..n."""
    ys = columns.named.ys or ys_on(columns, () if x is None else (x,))
    if x is None:
        start = f"{quoted(columns.labels[0].name)} holds text, and there" if columns.labels else "There"
        message = f"{start} is no column of numbers or dates for x, so x is 1, 2, 3, ..."
        columns.findings.append(note("index-x", message))
    elif isinstance(x, GridField) and x.kind == "text" and not x.holds_times():
        message = f"{first_text(x)}, so x is 1, 2, 3, ..."
        columns.findings.append(warning("text-x", f"{message} To fit on other values, give numbers or dates as x."))
    return [Series(x, y) for y in ys]
