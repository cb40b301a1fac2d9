"""A time that is kept in several columns, such as Year and Month, as one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from trendlines.core.column import Column
from trendlines.core.dates import from_serials, in_system
from trendlines.core.errors import TrendlinesError
from trendlines.core.text import listed
from trendlines.core.time_scale import TimeScale
from trendlines.data.field import ALL_ROWS, Field, FieldKind
from trendlines.data.time.initials import parts_by_initials
from trendlines.parsing.spelling import Spelling, UnreadableCell
from trendlines.parsing.time.clock_changes import over_clock_changes
from trendlines.parsing.time.column_names import read_name
from trendlines.parsing.time.parts import MARKS, Parts, assemble, filled_down
from trendlines.parsing.time.read import are_years, parts_of_labels, with_reading
from trendlines.parsing.time.readings import Reading, sense_of
from trendlines.parsing.time.rounds import StartsAnew

# The highest number of each part of a time. Above it, a column such as Month counts on, and is no part.
_HIGHEST = {"half year": 2, "quarter": 4, "month": 12, "week": 53, "weekday": 7, "hour": 24, "minute": 59, "second": 60}
_DAY_UNITS = frozenset({"clock", "hour", "minute", "second"})
_UNITS = (
    "year",
    "short year",
    "half year",
    "quarter",
    "month",
    "week",
    "time",
    "date",
    "day",
    "weekday",
    *sorted(_DAY_UNITS),
    "half day",
)
# The units that may make up one time.
_JOINS = (
    {"date", *_DAY_UNITS, "half day"},
    {"year", "short year", "month", "day", *_DAY_UNITS, "half day"},
    {"year", "short year", "week", "weekday"},
    {"year", "short year", "quarter"},
    {"year", "short year", "half year"},
    {"year", "time"},
    {"week", "day"},
    {"year", "month", "week"},
    {"weekday", *_DAY_UNITS, "half day"},
)
ROWS_SAMPLED = 2000
_MOST_WEEKS_IN_A_MONTH = 6
_LONGEST_RACE = 5 / 24  # In days


@dataclass(frozen=True, eq=False, repr=False)
class TimeField(Field):
    """A time that no one column gives alone: one that is joined from several, or that others show to go round."""

    parts: tuple[Field, ...]
    read: Callable[[], Column]

    def __len__(self) -> int:
        return len(self.parts[0])

    @property
    def kind(self) -> FieldKind:
        with suppress(TrendlinesError):
            return "date" if self.column().dates else "number"
        return "date"

    def column(self) -> Column:
        return self._column

    def labels(self, rows: slice = ALL_ROWS) -> list[str | None]:
        return [text or None for text in self._column.texts(self._column.values[rows])]

    def locate(self, index: int) -> str:
        return self.parts[-1].locate(index)

    def first_value(self) -> object:
        return None

    def _read_x(self, _: StartsAnew | None) -> Column:
        return self._column

    @cached_property
    def _column(self) -> Column:
        return self.read()._replace(name=self.name)


def join_times(field: Field, partners: list[Field], *, keeps_date: bool) -> TimeField | None:
    """Return the time that a column makes with some partners, if that tells more rows apart than it does alone."""
    own = _parts_of(field) if partners else None
    if own is None:
        return None
    found = [(field, own), *((other, parts) for other in partners if (parts := _parts_of(other)) is not None)]
    best, most = None, _distinct(own)
    for members in _combinations(found):
        parts = {unit: values for _, own in members for unit, values in own.items()}
        if _distinct(parts) <= most and not (best is None and _is_completed(own, parts)):
            continue
        if "date" in parts and not keeps_date and np.nanmin(parts["date"]) == np.nanmax(parts["date"]):
            continue
        try:
            reading = _assembled(parts, field.spelling)
        except UnreadableCell as fault:
            last = members[-1][0]
            unclear = partial(_refuse, fault.error(last.locate, last.labels()[fault.index]))
            fields = tuple(member for member, _ in members)
            return TimeField(listed([own.name for own in fields]), (), fields, unclear, origin=field.origin)
        if reading is not None and _is_plausible(reading, parts):
            best, most = (members, reading), _distinct(parts)
    if best is None:
        return None
    members, reading = best
    in_order = sorted((member for member, _ in members), key=lambda member: _coarseness(dict(found)[member]))
    name = listed([member.name for member in in_order], len(in_order))
    read = partial(_checked, reading, in_order, name)
    return TimeField(name, (), tuple(in_order), read, origin=field.origin)


def join_by_initials(fields: Sequence[Field]) -> TimeField | None:
    """Return the time of columns such as Y, M and D, if its rows are in order and leave few gaps."""
    found = parts_by_initials(fields)
    if found is None:
        return None
    members, parts = found
    reading = assemble(parts, members[0].spelling)
    if reading is None or np.isnan(reading.values).any():
        return None
    sense = sense_of(reading)
    if not (sense.is_in_order and sense.is_regular):
        return None
    name = listed([member.name for member in members], len(members))
    return TimeField(name, (), members, partial(_checked, reading, list(members), name), origin=members[0].origin)


def is_am_or_pm(field: Field) -> bool:
    """Return whether a column holds the AM and PM of the clock times in another."""
    if not isinstance(field.first_value(), str) or _half_of_day(str(field.first_value())) is None:
        return False
    return all(_half_of_day(label) is not None for label in set(field.labels()) if label)


def _half_of_day(label: str | None) -> float | None:
    return {"am": 0.0, "pm": 0.5}.get((label or "").strip().replace(".", "").lower())


def is_named_min(field: Field) -> bool:
    """Return whether a column is called Min, which is minutes only beside hours or seconds."""
    return field.name.strip(" .").lower() in ("min", "mins")


def _assembled(parts: Parts, spelling: Spelling) -> Reading | None:
    """Return the time that some parts make. Weeks that start again at 1 in each month are counted on."""
    if "half day" in parts:
        parts = _on_24_hours(parts)
    if "minute" in parts and not parts.keys() & {"hour", "second"}:
        return None  # Beside a date alone, Min is a minimum.
    if not {"month", "week"} <= parts.keys():
        return assemble(parts, spelling)
    weeks = parts["week"]
    months = assemble({unit: filled_down(own) for unit, own in parts.items() if unit != "week"}, spelling)
    if months is None or np.nanmax(weeks) > _MOST_WEEKS_IN_A_MONTH:
        return None
    keys = months.values * (_MOST_WEEKS_IN_A_MONTH + 1) + weeks
    counts = np.where(np.isnan(keys), np.nan, np.unique(keys, return_inverse=True)[1] + 1)
    return Reading("", counts, TimeScale("count", "week", words="counted on from month to month"))


def _on_24_hours(parts: Parts) -> Parts:
    """Return the parts with AM and PM worked into the clock's time or the hour. With neither, they make no time."""
    others = {unit: values for unit, values in parts.items() if unit != "half day"}
    if "clock" in parts:
        return others | {"clock": parts["clock"] % 0.5 + parts["half day"]}
    if "hour" in parts:
        return others | {"hour": parts["hour"] % 12 + 24 * parts["half day"]}
    return parts


def _is_plausible(reading: Reading, parts: Parts) -> bool:
    """Return whether parts belong together. Days of leave beside a year, or a lap's time beside a date, do not."""
    is_doubtful = ("day" in parts and "month" not in parts) or (
        "clock" in parts and np.nanmax(parts["clock"]) < _LONGEST_RACE
    )
    sense = sense_of(reading) if is_doubtful else None
    return sense is None or not sense.strays or sense.is_in_order or sense.is_regular


def _combinations(found: list[tuple[Field, Parts]]) -> Iterator[list[tuple[Field, Parts]]]:
    """Yield the sets of columns that may make a time with the first, each with one column for a unit."""
    for join in _JOINS:
        members, taken = [], set[str]()
        for field, parts in found:
            units = parts.keys() - set(MARKS)
            if units <= join and not units & taken:
                members.append((field, parts))
                taken |= units
                # A clock time does not go with an hour, a minute or a second of another column.
                if "clock" in units:
                    taken |= _DAY_UNITS
                elif units & _DAY_UNITS:
                    taken.add("clock")
        if len(members) > 1 and members[0][0] is found[0][0]:
            yield members


def _coarseness(parts: Parts) -> int:
    """Return the position of the finest unit among some parts, which sorts a Year before its Month."""
    return max(_UNITS.index(unit) for unit in parts if unit in _UNITS)


def _is_completed(own: Parts, joined: Parts) -> bool:
    """Return whether the join gives months their year, or a clock its date or its PM, though no row repeats."""
    return any(unit in joined and unit not in own for unit in ("year", "short year", "date", "half day"))


def _distinct(parts: Parts) -> int:
    """Return how many different times the first rows have."""
    columns = [values[:ROWS_SAMPLED] for unit, values in parts.items() if unit not in MARKS]
    return len(np.unique(np.nan_to_num(np.column_stack(columns), nan=-1), axis=0))


def _refuse(error: TrendlinesError) -> Column:
    """Stand for the reading of a time that is unclear, which is an error only when the time is used."""
    raise error


def _checked(reading: Reading, fields: list[Field], name: str) -> Column:
    """Return a joined time as a column. A row that has its last part but makes no time is an error."""
    last = fields[-1]
    for field in fields:
        if field.kind != "text":
            field.as_x()  # This raises for a bad cell.
    gaps = np.flatnonzero(np.isnan(reading.values))
    labels = [field.labels() for field in fields] if len(gaps) else []
    for row in gaps.tolist():
        if all(own[row] for own in labels):
            cause = f"makes {' '.join(str(own[row]) for own in labels)}, which is no time"
            raise TrendlinesError(last.locate(row), cause, "Correct the row, or empty the cell to leave the row out")
    column = with_reading(Column(reading.values, name, None, last.locate), reading, fields[0].date_system)
    return over_clock_changes(column, last.spelling)


def _parts_of(field: Field) -> Parts | None:
    """Return the parts of a time that a column holds, or None if it holds none that another could complete."""
    name = read_name(field.name)
    fiscal = {"fiscal": np.ones(1)} if name.is_fiscal else {}
    try:
        column = field.column()
    except TrendlinesError:
        return _parts_of_text(field, fiscal)
    values, scale = column.values, column.scale
    if values.ndim != 1 or np.isnan(values).all():
        return None
    low, high = np.nanmin(values), np.nanmax(values)
    with suppress(TrendlinesError):
        read = field.as_x()
        if scale is None and read.scale and read.scale.kind == "clock":  # 930, or a time with no format
            return {"clock": read.values % 1}
        if scale is None and read.dates and name.unit != "year":
            column, values, scale = read, read.values, read.scale
    if scale is not None and scale.kind != "count":
        return _parts_of_times(column, fiscal) if high > 1 else {"clock": values}
    if low >= 0 and high < 1 and name.unit == "time":
        return {"clock": values}
    return _parts_of_counts(field, values, low, high, fiscal)


def _parts_of_text(field: Field, fiscal: Parts) -> Parts | None:
    """Return the parts of labels, or of numbers among which is a word. That cell is an error when the time is read."""
    if field.kind == "date":
        return None
    labels = field.labels()
    if is_am_or_pm(field):
        return {"half day": np.array(list(map(_half_of_day, labels)), dtype=float)}
    parts = parts_of_labels(labels, field.name)
    if parts is not None or field.kind != "number":
        return parts if parts and parts.keys() <= {*_UNITS, *MARKS} else None
    values = np.array([label if label and label.isdecimal() else "nan" for label in labels], dtype=float)
    if np.isnan(values).all():
        return None
    return _parts_of_counts(field, values, np.nanmin(values), np.nanmax(values), fiscal)


def _parts_of_counts(field: Field, values: np.ndarray, low: float, high: float, fiscal: Parts) -> Parts | None:
    """Return whole numbers as the part that their name or their size shows them to be, or None if they are none."""
    name = read_name(field.name)
    if (values % 1 > 0).any() or low < 0:
        return None
    if are_years(values) and name.unit in ("year", ""):
        return {"year": values, **fiscal}
    if name.unit == "year":
        return {"short year" if low > 9 and high < 100 else "year": values, **fiscal}
    if name.unit == "time" and "per" in field.name.lower() and high <= _HIGHEST["week"]:
        # The last of a year's periods tells what they are.
        unit = {2: "half year", 4: "quarter", 13: "time"}.get(int(high), "month" if high < 13 else "week")
        return {unit: values, **fiscal}
    unit = "minute" if is_named_min(field) else name.unit
    # A month 13 among many is a mistake to name, and not a sign that the column is something else.
    is_part = unit == "day" or (unit in _HIGHEST and np.mean(values > _HIGHEST[unit]) < 0.1)
    return {unit: values, **fiscal} if is_part else None


def _parts_of_times(column: Column, fiscal: Parts) -> Parts | None:
    """Return the parts that whole dates give, or None if no other column could complete them."""
    scale, values = column.scale, column.values
    if scale is None or not column.dates or scale.zone or (values % 1 > 0).any():
        return None
    datetimes = from_serials(values, column.dates)
    months = np.where(np.isnan(values), np.nan, datetimes.astype("M8[M]").view(np.int64))
    if not scale.has_year:
        days = (datetimes - datetimes.astype("M8[M]")) / np.timedelta64(1, "D") + 1
        return {"month": months % 12 + 1, "day": days}
    if scale.period == "year":
        marks = {"fiscal": np.ones(1), "two years": np.ones(1)} if scale.is_fiscal else fiscal
        return {"year": months // 12 + 1970, **marks}
    if scale.period == "month":
        return {"year": months // 12 + 1970, "month": months % 12 + 1}
    return None if scale.period else {"date": in_system(values, column.dates, 1900)}
