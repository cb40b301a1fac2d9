"""`fit_many` and `fit_groups`: one kind of trendline for many series."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from trendlines.core.columns import Column, to_array, to_column
from trendlines.core.dates import DateSystem
from trendlines.core.errors import TrendlinesError, choose_from
from trendlines.core.groups import group_codes
from trendlines.core.results import Summarised, Table, lazy, read_only
from trendlines.core.text import counted, quoted
from trendlines.curves.batched import Batch, Grouped, SharedX, fit_batch
from trendlines.curves.fit import fit_columns
from trendlines.curves.kinds import FAMILIES, Spec, parse_spec
from trendlines.curves.points import paired, positions, require_length
from trendlines.curves.trendline import Trendline

_ERRORS_SHOWN = 10


class _Columns(NamedTuple):
    x: Column
    grid: np.ndarray
    keys: tuple[Any, ...]
    unreadable: dict[int, TrendlinesError]

    def series(self, place: int) -> tuple[Column, Column]:
        if place in self.unreadable:
            raise self.unreadable[place]
        return self.x, Column(self.grid[:, place], f"ys[{self.keys[place]!r}]")


class _Groups:
    def __init__(self, x: Column, y: Column, codes: np.ndarray, keys: tuple[Any, ...]) -> None:
        self.x, self.y, self.codes, self.keys = x, y, codes, keys

    @lazy
    def _rows(self) -> list[np.ndarray]:
        return np.split(np.argsort(self.codes, kind="stable"), np.cumsum(np.bincount(self.codes)))

    def series(self, place: int) -> tuple[Column, Column]:
        rows = self._rows[place]

        def part(whole: Column) -> Column:
            name = f"{whole.name} in group {quoted(self.keys[place])}"
            return Column(whole.values[rows], name, whole.dates, lambda position: whole.locate(rows[position]))

        return part(self.x), part(self.y)


class Trendlines(Summarised):
    """A row for each series. `fits[3]` is the single fit of a row, and `fits["North"]` or `fits.by_key(2024)` of a key.

    A series that cannot be fitted has NaN in its row and its error in `errors`. Indexing it raises that error, and
    iterating gives None for it.
    """

    kind: str
    terms: tuple[str, ...]
    keys: tuple[Any, ...]
    n: np.ndarray
    coefficients: np.ndarray
    r_squared: np.ndarray
    r_squared_legacy: np.ndarray
    _spec: Spec
    _source: _Columns | _Groups

    def __init__(self, spec: Spec, source: _Columns | _Groups, counts: np.ndarray, batch: Batch) -> None:
        vars(self).update(kind=spec.kind, terms=spec.terms(spec.order or 1), keys=source.keys, n=read_only(counts))
        vars(self).update(_spec=spec, _source=source)
        coefficients, today, legacy, reliable = batch
        for place in np.flatnonzero(~reliable).tolist():
            coefficients[place] = today[place] = legacy[place] = np.nan
            if counts[place] >= spec.fewest_points and isinstance(line := self._attempt(place), Trendline):
                coefficients[place] = np.r_[np.zeros(len(self.terms) - len(line.terms)), line.coefficients]
                today[place], legacy[place] = line.r_squared, line.r_squared_legacy
        vars(self).update(coefficients=read_only(coefficients))
        vars(self).update(r_squared=read_only(today), r_squared_legacy=read_only(legacy))

    @lazy
    def errors(self) -> tuple[TrendlinesError | None, ...]:
        """For each row, why it has no fit, or None."""
        failed = np.isnan(self.coefficients[:, 0]).tolist()
        attempts = (self._attempt(place) if has_failed else None for place, has_failed in enumerate(failed))
        return tuple(attempt if isinstance(attempt, TrendlinesError) else None for attempt in attempts)

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, index: Any) -> Trendline:
        if not isinstance(index, (int, np.integer)):
            return self.by_key(index)
        if not -len(self) <= index < len(self):
            raise IndexError(f"There is no row {index} among {len(self):,}. For a key that is a number, use by_key.")
        return fit_columns(*self._source.series(int(index) % len(self)), self._spec)

    def __iter__(self) -> Iterator[Trendline | None]:
        return (line if isinstance(line, Trendline) else None for line in map(self._attempt, range(len(self))))

    def by_key(self, key: Any) -> Trendline:
        if key not in self._places:
            raise TrendlinesError(quoted(key), "is not one of the series", choose_from(key, map(str, self.keys)))
        return self[self._places[key]]

    def summary(self) -> Table:
        columns = {"series": self.keys, "n": self.n, **dict(zip(self.terms, self.coefficients.T, strict=True))}
        columns["r_squared"] = self.r_squared
        if not np.allclose(self.r_squared, self.r_squared_legacy, equal_nan=True):
            columns["r_squared_legacy"] = self.r_squared_legacy
        notes = [str(error) for error in self.errors if error]
        if len(notes) > _ERRORS_SHOWN:
            notes[_ERRORS_SHOWN:] = [f"See .errors for {len(notes) - _ERRORS_SHOWN:,} more."]
        return Table(columns, title=counted(len(self), f"{self.kind} trendline"), notes=notes)

    @lazy
    def _places(self) -> dict[Any, int]:
        return {key: place for place, key in enumerate(self.keys)}

    def _attempt(self, place: int) -> Trendline | TrendlinesError:
        try:
            return self[place]
        except TrendlinesError as error:
            return error.with_traceback(None)


def fit_many(
    x: Any,
    ys: Any,
    kind: str = "linear",
    *,
    order: int | None = None,
    intercept: float | None = None,
    date1904: bool = False,
) -> Trendlines:
    """Fit each column of `ys` against the same x. `ys` is a grid, a data frame, or a dict of columns."""
    spec = _equation_spec(kind, order, intercept)
    system: DateSystem = 1904 if date1904 else 1900
    grid, keys, unreadable = _grid(ys)
    x_column = positions(len(grid)) if x is None else to_column(x, "x", system)
    require_length(x_column, len(grid), "each column of ys")
    source = _Columns(_detached(x_column), grid, keys, unreadable)
    x_values, has_x = source.x.values, ~np.isnan(source.x.values)
    if not has_x.all():
        x_values, grid = x_values[has_x], grid[has_x]
    batch = fit_batch(SharedX(len(grid)), x_values[:, None], grid, spec)
    counts = np.full(len(keys), len(grid))
    if (again := np.flatnonzero(~batch.reliable)).size:  # Mostly for gaps, which give each series an x of its own.
        rows, codes = np.nonzero(~np.isnan(grid[:, again]))
        layout = Grouped(codes, again.size)
        counts[again] = layout.counts
        for whole, part in zip(batch, fit_batch(layout, x_values[rows], grid[rows, again[codes]], spec), strict=True):
            whole[again] = part
    return Trendlines(spec, source, counts, batch)


def fit_groups(
    x: Any,
    y: Any,
    keys: Any,
    kind: str = "linear",
    *,
    order: int | None = None,
    intercept: float | None = None,
    date1904: bool = False,
) -> Trendlines:
    """Fit the rows of each key. Rows of the result are in the keys' sorted order; x=None counts 1..n in each group."""
    spec = _equation_spec(kind, order, intercept)
    x_column, y_column = map(_detached, paired(x, y, date1904))
    labels, codes = group_codes(keys)
    require_length(Column(codes, "keys"), y_column.values.size, y_column.name)
    if x is None:
        by_group = np.argsort(codes, kind="stable")
        x_column.values[by_group] = np.arange(1, codes.size + 1) - np.searchsorted(codes[by_group], codes[by_group])
    kept = ~(np.isnan(x_column.values) | np.isnan(y_column.values))
    rows = slice(None) if kept.all() else kept
    layout = Grouped(codes[rows], len(labels))
    batch = fit_batch(layout, x_column.values[rows], y_column.values[rows], spec)
    return Trendlines(spec, _Groups(x_column, y_column, codes, labels), layout.counts, batch)


def _equation_spec(kind: str, order: int | None, intercept: float | None) -> Spec:
    spec = parse_spec(kind, order, None, intercept)
    if spec.kind not in FAMILIES:
        cause = "gives no coefficients that series could share a table of"
        raise TrendlinesError(f"The kind {spec.kind}", cause, "Call fit for each series")
    return spec


def _detached(column: Column) -> Column:
    return column._replace(values=column.values.copy())


def _grid(ys: Any) -> tuple[np.ndarray, tuple[Any, ...], dict[int, TrendlinesError]]:
    """A copy of the numbers, the columns' names, and the error of each column that holds something else."""
    if isinstance(ys, Mapping):
        keys, columns = tuple(ys), list(ys.values())
    else:
        array = to_array(ys, "ys")
        if array.ndim not in (1, 2):
            raise TrendlinesError("ys", f"has the shape {array.shape}", "Give a grid with a column for each series")
        array = array[:, None] if array.ndim == 1 else array
        keys = tuple(getattr(ys, "columns", range(array.shape[1])))
        if array.dtype.kind in "fiub":
            return np.array(array, dtype=float), keys, {}
        columns = list(array.T)
    arrays = [np.atleast_1d(to_array(column, f"ys[{key!r}]")) for key, column in zip(keys, columns, strict=True)]
    grid, unreadable = np.full((len(arrays[0]) if arrays else 0, len(keys)), np.nan), {}
    for place, (key, array) in enumerate(zip(keys, arrays, strict=True)):
        require_length(Column(array, f"ys[{key!r}]"), len(grid), "the first column")
        try:
            grid[:, place] = to_column(array, f"ys[{key!r}]").values
        except TrendlinesError as error:
            unreadable[place] = error
    return grid, keys, unreadable
