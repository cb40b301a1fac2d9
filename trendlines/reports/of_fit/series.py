"""The series that a request picks from a file, and the values that it asks about."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from trendlines.core.column import Column
from trendlines.core.errors import TrendlinesError
from trendlines.core.findings import note
from trendlines.core.options import option
from trendlines.core.text import listed, quoted
from trendlines.curves.points import positions
from trendlines.curves.result import Fit, points_of
from trendlines.data.field import Field, to_field
from trendlines.data.groups import Groups, group_by
from trendlines.data.read_as import left_out
from trendlines.data.rows import RowSelection
from trendlines.data.selection.arithmetic import ComputedField
from trendlines.data.selection.choice import RowChoice, chosen_values, chosen_x, pooled
from trendlines.data.tables.column_roles import stem, summary_of
from trendlines.data.tables.grid import GridField
from trendlines.data.time.periods import per_period
from trendlines.data.x_values import typed_x
from trendlines.parsing.option_values import read_numbers
from trendlines.parsing.spelling import Spelling
from trendlines.readers.choose_columns import Selection, Series
from trendlines.readers.guess.stacked import second_run_starts, stacked_by
from trendlines.reports.inputs import Reader
from trendlines.reports.of_fit.request import FitRequest

_MANY = 200  # With fewer series, fitting each alone is quick enough.
Source = dict[str, str | None]  # The keys of a record that say where the points are


class SeriesColumns(NamedTuple):
    """What one fit is made from. The columns have every row, and `rows` says which are chosen."""

    x: Column | None  # None means 1, 2, ..., n.
    y: Column
    weights: Column | str | None
    sd: Column | None
    rows: RowSelection | None
    source: Source

    def part(self, indices: np.ndarray, source: Source) -> "SeriesColumns":
        """Return one group's rows."""
        return SeriesColumns(
            None if self.x is None else self.x.take(indices),
            self.y.take(indices),
            self.weights.take(indices) if isinstance(self.weights, Column) else self.weights,
            None if self.sd is None else self.sd.take(indices),
            None if self.rows is None else _part_of(self.rows, indices),
            source,
        )

    def final_rows(self, fit: Fit | None) -> RowSelection | None:
        """Return the selection that a fit of these points ended with, or else the one that it was to start from."""
        return self.rows if fit is None else points_of(fit).rows

    def left_out(self, fit: Fit | None = None) -> list[dict[str, Any]]:
        """Return a record's `left_out`. A point that is no row, being a period or a column, is named by its x."""
        rows = self.final_rows(fit)
        if rows is None or self.y.has_sheet_rows:
            return [row._asdict() for row in left_out([self.y], rows)]
        x = positions(rows.size) if self.x is None else self.x
        points = [{"row": None, "reason": reason, "x": x.text(x.values[index])} for index, reason in rows.left_out()]
        return [*(row._asdict() for row in left_out([self.y])), *points]


class Questions(NamedTuple):
    """The values that were typed. An unknown is a list of replicate readings."""

    new_x: np.ndarray
    unknowns: list[list[float]]
    slope_x: np.ndarray
    area_ends: np.ndarray


class FitData:
    """The chosen columns of a file. Each y is read only when its turn comes, so a bad one stops no other."""

    def __init__(self, file: str, selection: Selection, request: FitRequest, spelling: Spelling) -> None:
        self.file, self.request, self.spelling = file, request, spelling
        self._choice = request.rows
        self._given = selection
        if request.per:
            selection = _per_period(selection, request)
            self._choice = replace(request.rows, where=(), without_row=())
        self.selection = selection
        self._by_x: dict[Field | None, tuple[Column | None, RowSelection]] = {}

    @cached_property
    def bundles(self) -> list[tuple[Series, ...]]:
        """The columns of each fit, before any split into groups: one series each, or all of them if they are pooled."""
        series = self.selection.series
        return [series] if self.request.pool else [(own,) for own in series]

    @cached_property
    def groups(self) -> Groups | None:
        """The group of each row of a bundle."""
        if not self.selection.groups:
            return None
        data = self.selection.data.with_fields(self.selection.groups)
        groups = group_by(data, data.names)
        return Groups(groups.keys, np.tile(groups.codes, len(self.bundles[0])), groups.by)

    @cached_property
    def wanted_groups(self) -> list[int]:
        """The indices of the groups, less those of which no row meets the conditions."""
        if self.groups is None:
            return []
        return np.flatnonzero(np.bincount(self._relevant.take(self.groups.codes[: len(self.selection.data)]))).tolist()

    @property
    def suits_one_pass(self) -> bool:
        """Whether `many_series` can answer the request, and is worth using."""
        return self.request.is_plain and len(self.bundles) * max(1, len(self.wanted_groups)) > _MANY

    def source(self, bundle: tuple[Series, ...]) -> Source:
        """Return where a bundle's points are."""
        x, y = bundle[0]
        x_name, y_name = None if x is None else x.name, y.name
        x_ref, y_ref = _reference(x), _reference(y)
        if len(bundle) > 1:
            xs, ys = [own.x for own in bundle], [own.y for own in bundle]
            x_ref, y_ref = _references(xs), _references(ys)
            y_name = listed([own.name for own in ys])
            if x is not None:
                x_name = listed(list(dict.fromkeys(own.name for own in xs if own is not None)))
        column = self._by_x[x][0] if x in self._by_x else None
        return {
            "file": self.file,
            "sheet": self.selection.data.sheet,
            "series": y_name,
            "x_ref": x_ref,
            "y_ref": y_ref,
            "x_basis": "index" if _is_index(x) else "dates" if column and column.dates else "values",
            "x": x_name,
            "x_unit": column.scale.unit if column is not None and column.scale is not None else None,
            "y": y_name,
            "group": None,
        }

    def whole(self, bundle: tuple[Series, ...]) -> SeriesColumns:
        """Return all the points of a bundle."""
        self.x_and_rows(bundle[0].x)
        source = self.source(bundle)
        parts = [self._columns(series, source) for series in bundle]
        return parts[0] if len(parts) == 1 else _pooled(parts, source)

    def split(self, whole: SeriesColumns) -> Iterator[SeriesColumns]:
        """Yield the points of each group, or all of them where there are no groups."""
        if self.groups is None:
            yield whole
            return
        for rows, source in self.groups_of(whole):
            yield whole.part(rows, source)

    def groups_of(self, whole: SeriesColumns) -> Iterator[tuple[np.ndarray, Source]]:
        """Yield the indices of each group's rows, and where its points are."""
        assert self.groups is not None
        suffix = f": {whole.source['y']}" if len(self.bundles) > 1 else ""
        for index in self.wanted_groups:
            group = self.groups.names[index]
            yield self.groups.rows[index], whole.source | {"series": group + suffix, "group": group}

    def x_and_rows(self, x: Field | None) -> tuple[Column | None, RowSelection]:
        """Return an x, and the rows that are chosen by it and otherwise."""
        if x not in self._by_x:
            field = self._positions if _is_index(x) else x
            rows = self._choice.less_listed(self._relevant, self.selection.data)
            codes = None if self.groups is None else self.groups.codes[: rows.size]
            column = None if field is None else self._in_table(chosen_x(field, self._relevant, rows, codes))
            self._by_x[x] = column, self._choice.narrowed_by_x(rows, column, self.spelling)
        return self._by_x[x]

    def questions(self, x: Column | None) -> Questions:
        """Return the values that the request asks about, read as the data's own are written."""
        request, spelling = self.request, self.spelling
        area_ends = typed_x(x, request.area_between or (), option("area_between"), spelling)
        if len(area_ends) not in (0, 2):
            raise TrendlinesError(option("area_between"), f"has {len(area_ends)} values", "Give a start and an end")
        return Questions(
            typed_x(x, request.predict, option("predict"), spelling),
            [read_numbers(text, option("solve"), spelling) for text in request.solve],
            typed_x(x, request.slope_at, option("slope_at"), spelling),
            area_ends,
        )

    @cached_property
    def _relevant(self) -> RowSelection:
        """The rows that meet the conditions. The others are about something else, so are neither read nor drawn."""
        return RowChoice(where=self._choice.where).selection(self.selection.data)

    @cached_property
    def _positions(self) -> Field | None:
        """Each row's place among its group's relevant rows, where the choice of rows depends on it. Else None."""
        if self._relevant.is_whole and not (self.groups and self._choice.needs_x):
            return None
        is_relevant = self._relevant.is_used
        places = np.full(len(is_relevant), np.nan)
        for rows in [np.arange(len(places))] if self.groups is None else self.groups.rows:
            own = rows[rows < len(places)]  # Pooled groups have each row several times.
            places[own[is_relevant[own]]] = np.arange(1, is_relevant[own].sum() + 1)
        return to_field(places, "position")

    def _columns(self, series: Series, source: Source) -> SeriesColumns:
        x, rows = self.x_and_rows(series.x)
        weights, sd = self.selection.weights, self.selection.sd
        return SeriesColumns(
            x,
            self._read(series.y, rows),
            self.request.weights if weights is None else self._read(weights, rows),
            None if sd is None else self._read(sd, rows),
            None if rows.is_whole else rows,
            source,
        )

    def _read(self, field: Field, rows: RowSelection) -> Column:
        """Return a column with the values of the points that are left out too, to draw them, if all can be read."""
        return self._in_table(chosen_values(field, self._relevant, rows))

    def _in_table(self, column: Column) -> Column:
        origin = self.selection.data.fields[0].origin
        return column if column.origin is origin else column._replace(origin=origin)


def read_fit_data(path: Path, name: str, reader: Reader, request: FitRequest) -> FitData:
    """Return the columns of a file that a request names, or else those that suit a fit. Records call it `name`."""
    selection = reader.series(
        path,
        x=request.x,
        ys=request.y,
        by=request.by,
        weights=request.weights_column,
        sd=request.sd,
        uses=request.rows.column_names,
        every_y=request.spec.curve is not None,  # A compound that cannot be fitted still needs its row.
    )
    if request.crossings and (len(selection.series) == 1 or request.pool) and not request.by:
        remedy = f"Give another {option('y')}, or {option('solve')} for where it reaches a level"
        raise TrendlinesError(option("crossings"), "needs two series", remedy)
    if request.pool and not request.y:
        selection = _without_summaries(selection)
    names_plain_x = request.x and selection.x is not None and not selection.x.holds_times()
    if not (request.y or request.by or request.pool or request.per or request.rows.where or names_plain_x):
        _require_one_series(name, selection)
    spelling = reader.spelling
    y = selection.series[0].y
    fields = y.sources.values() if isinstance(y, ComputedField) else [y]
    if spelling.decimal is None and any(isinstance(own, GridField) and own.cells.decimal == "," for own in fields):
        spelling = replace(spelling, decimal=",")  # Whoever saved the file types that way too.
    data = FitData(name, selection, request, spelling)
    data.x_and_rows(data.selection.x)  # A fault here is the file's, and not one series'.
    return data


def _require_one_series(file: str, selection: Selection) -> None:
    """Raise if the rows are plainly several series, one under another."""
    names = stacked_by(selection)
    if names is not None:
        cause = f"has a different series for each {quoted(names.name)}"
        remedy = f"Give {option('by', names.name)} for a line each, or {option('pool')} for one line through all"
        raise TrendlinesError(file, cause, remedy)
    row = second_run_starts(selection)
    if row is not None:
        remedy = f"Give its ranges as {option('x')} and {option('y')}, or {option('pool')} for one line through all"
        raise TrendlinesError(file, f"has a different series from row {row} on", remedy)


def _is_index(x: Field | None) -> bool:
    """Return whether a series is fitted on 1, 2, ..., n, as it is beside labels."""
    return x is None or (x.kind == "text" and not x.holds_times())


def _without_summaries(selection: Selection) -> Selection:
    """Return the series less a first or last that is the others' mean or total, unless it is named as they are."""
    for end in (-1, 0):
        y = selection.ys[end]
        others = [own for own in selection.ys if own is not y]
        summary = summary_of(y, others)
        if summary and stem(y.name) not in {stem(own.name) for own in others}:
            remark = note("skipped-column", f"{quoted(y.name)} is not pooled, as it is the {summary} of the others.")
            data = replace(selection.data, findings=(*selection.findings, remark))
            selection = replace(selection, data=data, series=tuple(own for own in selection.series if own.y is not y))
    return selection


def _per_period(selection: Selection, request: FitRequest) -> Selection:
    """Return the same series, gathered into periods. Rows are chosen by their time only afterwards."""
    data = RowChoice(where=request.rows.where, without_row=request.rows.without_row).apply(selection.data)
    time = None if selection.x is None else selection.x.name
    values, by = [y.name for y in selection.ys], [field.name for field in selection.groups]
    data = per_period(data, str(request.per), request.aggregate, time=time, values=values, by=by)
    return Selection(
        data, tuple(Series(data.fields[0], data[name]) for name in values), tuple(data[name] for name in by)
    )


def _pooled(parts: list[SeriesColumns], source: Source) -> SeriesColumns:
    first = parts[0]
    size = len(first.y.values)
    xs = [positions(size) if part.x is None else part.x for part in parts]
    if len({x.dates for x in xs}) > 1:
        raise TrendlinesError(str(source["x"]), "are dates in only some of the series", "Pool series of one kind of x")
    rows = RowSelection(size * len(parts))
    for number, part in enumerate(parts):
        for reason, indices in ({} if part.rows is None else part.rows.reasons).items():
            rows = rows.without(np.isin(np.arange(rows.size), indices + number * size), reason)
    return SeriesColumns(
        pooled(xs, source["x"] or "position"),
        pooled([part.y for part in parts], source["y"]),
        pooled([first.weights] * len(parts)) if isinstance(first.weights, Column) else first.weights,
        None if first.sd is None else pooled([first.sd] * len(parts)),
        None if rows.is_whole else rows,
        source,
    )


def _part_of(rows: RowSelection, indices: np.ndarray) -> RowSelection | None:
    """Return the selection among some of the rows, or None if all of those are chosen."""
    if rows.is_used[indices].all():
        return None
    part = RowSelection(len(indices))
    for reason, dropped in rows.reasons.items():
        nearest = dropped[np.minimum(np.searchsorted(dropped, indices), len(dropped) - 1)]
        part = part.without(nearest == indices, reason)
    return part


def _reference(field: Field | None) -> str | None:
    """Return the cells of a field, or None for one that was worked out."""
    return field.ref if isinstance(field, GridField) else None


def _references(fields: Iterable[Field | None]) -> str | None:
    """Return the cells of some fields, with commas between them."""
    return ",".join(dict.fromkeys(filter(None, map(_reference, fields)))) or None
