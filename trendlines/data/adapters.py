"""Lists, arrays, and pandas, polars and openpyxl objects, as columns of doubles."""

from collections.abc import Callable, Iterator, KeysView, Mapping, Set, ValuesView
from functools import partial
from typing import Any

import numpy as np

from trendlines.core.column import Column, is_missing
from trendlines.core.dates import DateSystem
from trendlines.core.errors import TrendlinesError
from trendlines.core.time_scale import DURATIONS
from trendlines.data.time.from_python import Datetimes, typed_times
from trendlines.parsing.spelling import NO_OPTIONS
from trendlines.parsing.stored_values import read_datetimes, read_stored, scale_of_stored
from trendlines.parsing.time.clock_changes import over_clock_changes
from trendlines.parsing.time.column_names import may_spell_time, read_name
from trendlines.parsing.time.rounds import StartsAnew, changes_at

_DOUBLE = np.dtype(float)
_NUMBER_KINDS = frozenset("fiub")


def to_column(data: Any, name: str, system: DateSystem = 1900, *, cell: Callable[[int], str] | None = None) -> Column:
    """Return one dimension of doubles, which may share memory with `data`.

    A single row or column of a grid counts. `cell` is what messages call each value, if not by its index.
    """
    if type(data) is np.ndarray and data.ndim == 1 and data.dtype is _DOUBLE:
        return Column(data, name, None, cell)
    column = to_numbers(data, name, system, cell=cell)
    values = column.values
    if values.ndim == 1:
        return column
    if values.ndim == 2 and 1 in values.shape:
        return column._replace(values=values.ravel())
    cause = f"has the shape {values.shape}" if values.ndim else "is a single value"
    raise TrendlinesError(name, cause, "Give one row or column of values")


def to_x(data: Any, name: str, system: DateSystem = 1900, *, groups: np.ndarray | None = None) -> Column:
    """Return what `to_column` does, but for an x, in which 202403, Week 7 and the names of months are times.

    `groups` has a code for each row's series. A new series whose months start again is not in the next year.
    """
    is_plain = type(data) is np.ndarray and data.ndim == 1 and data.dtype is _DOUBLE
    if is_plain and data.size and not may_spell_time(data.item(0)):
        return Column(data, name)
    if type(data) is Column:
        return data
    starts_anew = None if groups is None else partial(changes_at, groups)
    if hasattr(type(data), "as_x"):  # A field of a table from `read_table`
        return data.as_x(starts_anew)
    data = list(data) if hasattr(type(data), "__next__") else data
    header = getattr(data, "name", None)
    header = header if isinstance(header, str) else ""
    try:
        column = to_column(data, name, system)
    except TrendlinesError:
        times = _from_labels(data, name, header, system, starts_anew)
        if times is None:
            raise
        return times
    values = column.values
    is_named = bool(header and read_name(header).mentioned)
    if not values.size:
        return column
    if column.time is None and not is_named and (column.dates or not may_spell_time(values.item(0))):
        return over_clock_changes(column) if column.dates else column
    from trendlines.parsing.time.read import as_time

    return as_time(column, NO_OPTIONS, header=header, system=system, starts_anew=starts_anew)


def _from_labels(data: Any, name: str, header: str, system: DateSystem, anew: StartsAnew | None) -> Column | None:
    """Return the times that a list of labels such as Week 7 stands for, or None."""
    from trendlines.parsing.time.read import read_labels

    items = to_array(data, name)
    if items.size != max(items.shape, default=0):
        return None

    def labels(rows: slice) -> list[str | None]:
        values = (getattr(item, "value", item) for item in items.ravel()[rows].tolist())  # It may be openpyxl's cell.
        return [None if is_missing(value) else str(value).strip().removesuffix(".0") for value in values]

    times = read_labels(labels, header, lambda index: f"{name}[{index}]", NO_OPTIONS, system, anew)
    return None if times is None else times._replace(name=name, cell=None)


def by_label(first: Any, *others: Any) -> tuple[Any, ...]:
    """Return the arguments, with each pandas object in the order of the first one, if it has the same labels.

    Objects whose labels differ, or repeat, are left to pair by position.
    """
    given, order = [first, *others], None
    for position, data in enumerate(given):
        if not hasattr(type(data), "iloc"):
            continue
        if order is None:
            order = data.index
        elif data.index is not order and len(data) == len(order) and not data.index.equals(order):
            rows = data.index.get_indexer(order) if data.index.is_unique and order.is_unique else None
            if rows is not None and (rows >= 0).all():
                given[position] = data.iloc[rows]
    return tuple(given)


def to_numbers(data: Any, name: str, system: DateSystem = 1900, *, cell: Callable[[int], str] | None = None) -> Column:
    """Return doubles in the shape of `data`.

    Dates become serials, durations days, and missing values NaN. Text is read as the cells of a file are.
    """
    if type(data) is Column:
        return data
    if hasattr(type(data), "__column__"):  # A field of a table from `read_table`
        return data.__column__()
    if type(data) is np.ndarray:
        array = data
    elif times := typed_times(data):
        return times.to_column(name, system, cell)
    else:
        array = to_array(data, name)
    kind = array.dtype.kind
    if kind in _NUMBER_KINDS:
        return Column(array.astype(float, copy=False), name, None, cell)
    if kind == "M":
        return Datetimes(array).to_column(name, system, cell)
    if kind == "m":
        return Column(np.asarray(array / np.timedelta64(1, "D")), name, None, cell, DURATIONS)
    return _from_objects(array, name, system, cell)


def to_array(data: Any, name: str) -> np.ndarray:
    """Return an array of whatever type `data` holds. Dates with a time zone keep their wall-clock time."""
    has_array = hasattr(type(data), "__array__")
    if has_array:
        if getattr(getattr(data, "dtype", None), "time_zone", None):
            data = data.dt.replace_time_zone(None)
        elif isinstance(data, np.ndarray) and hasattr(data, "mask"):
            gap = np.array(None).astype(data.dtype if data.dtype.kind in "Mmf" else object)
            return np.where(np.ma.getmaskarray(data), gap, np.ma.getdata(data))
    elif isinstance(data, (list, tuple)):
        pass
    elif isinstance(data, (Iterator, KeysView, ValuesView)):
        data = list(data)
    elif isinstance(data, (Mapping, Set)):
        raise TrendlinesError(name, f"is a {type(data).__name__}, which has no rows", "Give a list or an array")
    try:
        # numpy would first ask for other protocols, which pandas is slow to deny.
        array = np.asarray(data.__array__() if has_array else data)
    except (ValueError, TypeError):
        raise TrendlinesError(name, "has rows of different lengths", "Give one value for each point") from None
    if array.ndim == 2 and array.dtype.kind == "O":
        from trendlines.data.openpyxl_cells import is_cell_range, row_by_row

        if is_cell_range(data):
            return row_by_row(array)
    # One text or complex number among the rest makes numpy turn them all into its like.
    return np.array(data, dtype=object) if array.dtype.kind in "USc" and isinstance(data, (list, tuple)) else array


def to_keys(data: Any, array: np.ndarray) -> np.ndarray:
    """Return `array`, which is from `to_array`, unless that rounded a series' large integers to make room for a gap."""
    is_rounded = array.dtype.kind == "f" and hasattr(data, "to_list") and (np.abs(array) >= 2**53).any()
    return np.array(data.to_list(), dtype=object) if is_rounded else array


def _from_objects(array: np.ndarray, name: str, system: DateSystem, cell: Callable[[int], str] | None) -> Column:
    """Return an array of numbers, dates, text or openpyxl cells as doubles."""

    def locate(index: int) -> str:
        if cell is not None:
            return cell(index)
        return name + "".join(f"[{position}]" for position in np.unravel_index(index, array.shape))

    items = array.ravel()
    types = set(map(type, items))
    if types <= {float, type(None)}:
        return Column(array.astype(float), name, None, cell)
    if any(item_type.__module__.startswith("openpyxl.cell.") and hasattr(item_type, "value") for item_type in types):
        from trendlines.data.openpyxl_cells import read_range

        cells = read_range(array)
        return _from_objects(cells.values, name, cells.system, cells.locate)
    if any(issubclass(item_type, str) for item_type in types):
        from trendlines.parsing.raw_column import read_column

        column = read_column(items.tolist(), name, cell=locate, system=system, spelling=NO_OPTIONS)
        return column._replace(values=column.values.reshape(array.shape), cell=cell)
    if found := read_datetimes(items.tolist(), types):
        return Datetimes.in_zone(found[0].reshape(array.shape), found[1]).to_column(name, system, cell)
    values, has_dates = read_stored(items, locate, system)
    scale = scale_of_stored(next((item for item in items if not is_missing(item)), None))
    return Column(values.reshape(array.shape), name, system if has_dates else None, cell, scale)
