"""A table with time across the top, whose rows are chosen or grouped by the columns beside them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from trendlines.core.errors import TrendlinesError
from trendlines.data.dataset import Dataset, dataset_from_table
from trendlines.data.field import Field, to_field
from trendlines.data.groups import group_by
from trendlines.data.selection.choice import RowChoice, pooled
from trendlines.data.tables.choose import best_table
from trendlines.data.tables.grid import GridField
from trendlines.readers.choose_columns import choose_series
from trendlines.readers.formats import open_sheets
from trendlines.reports.inputs import Reader

VALUE = "Value"


class Chosen(NamedTuple):
    """A table, the names of its time, its series and its groups, and which of its rows to use."""

    data: Dataset
    time: str | None
    ys: list[str]
    by: list[str]
    rows: RowChoice


def chosen_rows(path: Path, reader: Reader, ys: Sequence[str], by: Sequence[str], choice: RowChoice) -> Chosen | None:
    """Return the rows that `choice` keeps, or their sum in each group.

    It is None unless time runs across, and the names in `by` and in the conditions are those of side columns.
    """
    sheets = open_sheets(path, spelling=reader.spelling, encoding=reader.encoding)
    try:
        down = best_table(sheets, sheet=reader.sheet, wants_series=True).down
        across = choose_series(sheets, sheet=reader.sheet, ys=ys, only_time=True)
    except TrendlinesError:
        return None
    if down is None or across.x is None or not all(down.find(name) is not None for name in (*by, *choice.column_names)):
        return None
    sides = RowChoice(where=choice.where, without_row=choice.without_row).apply(dataset_from_table(down))
    by_row = {int(y.rows[0]): y for y in across.ys if isinstance(y, GridField) and y.across}
    if sides.row_numbers is None or len(by_row) != len(across.ys):
        return None
    sides = sides.take(np.isin(sides.row_numbers, list(by_row)))
    series = [by_row[row] for row in np.asarray(sides.row_numbers).tolist()]
    by_time = RowChoice(from_=choice.from_, to=choice.to, without=choice.without)
    if not by:
        return Chosen(across.data, across.x.name, [y.name for y in series], [], by_time)
    names = [sides[name].name for name in by]
    fields = _sums_by_group(across.x, series, sides, names)
    data = Dataset(fields, sheet=across.data.sheet, area=across.data.area, findings=across.data.findings)
    return Chosen(data, across.x.name, [VALUE], names, by_time)


def _sums_by_group(time: Field, series: Sequence[Field], sides: Dataset, by: Sequence[str]) -> tuple[Field, ...]:
    """Return the columns of a table that has a row for each group and period. `sides` has a row for each series."""
    groups = group_by(sides, by)
    values = np.array([y.column().values for y in series])
    sums = [
        np.where(np.isnan(values[rows]).all(axis=0), np.nan, np.nansum(values[rows], axis=0)) for rows in groups.rows
    ]
    first_rows = np.repeat([rows[0] for rows in groups.rows], len(time))
    return (
        to_field(pooled([time.as_x()] * len(groups))._replace(origin=None), time.name),
        to_field(np.concatenate(sums), VALUE),
        *(to_field(np.array(sides[name].labels(), dtype=object)[first_rows].tolist(), name) for name in by),
    )
