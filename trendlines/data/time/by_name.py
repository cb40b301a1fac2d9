"""A dataset's time, by its name, for the models that count periods."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from trendlines.core.column import Column
from trendlines.core.dates import DateSystem, in_system
from trendlines.core.errors import TrendlinesError
from trendlines.core.options import option
from trendlines.core.text import quoted
from trendlines.core.time_scale import DATES
from trendlines.data.dataset import Dataset
from trendlines.data.field import FIRST_ROWS, Field, to_field
from trendlines.data.time.find import time_among
from trendlines.data.time.mistyped import check_no_year_is_mistyped
from trendlines.parsing.spelling import UnclearTimeError
from trendlines.parsing.time.column_names import SHORT_UNITS, UNIT_OF_WORD, read_name
from trendlines.parsing.time.labels import SECONDS_IN, differ_only_in_numbers, numbers_in
from trendlines.parsing.time.read import are_years, as_time
from trendlines.parsing.time.readings import Reading, sense_of
from trendlines.parsing.time.rounds import StartsAnew

BY_ROW = "row"  # As the name of the time, it asks for the order of the rows.
# Serials in this range lie above any year, and below any month written as 202403.
_LOWEST_SERIAL, _HIGHEST_SERIAL = 2_500, 100_000
_ELAPSED = ("age", "alter", "duration", "dauer", "incubation", "storage", "exposure", "follow")
_RECENT = (25_000, 60_000)  # The serials of about 1970 and 2065


def likely_time(
    data: Dataset, among: Sequence[str], *, read_text: bool, predictors: Collection[str] = ()
) -> str | None:
    """Return the name of the time that some columns hold, such as "Date" or "Year and Month". None if they hold none.

    A column that may be the time, but is in no order, is an error unless it is one of a model's `predictors`. Without
    `read_text`, which is for callers that can do without a time, only dates and years are taken.
    """
    wanted = set(among)
    fields = [field for field in data if field.name in wanted]
    if not read_text:
        years = (field.name for field in fields if read_name(field.name).unit == "year")
        return first_dates(data, among, read_text=False) or next(years, None)
    found = time_among(fields)
    if found is not None and not found.is_sure and found.field.name in predictors:
        return likely_time(
            data, [name for name in among if name != found.field.name], read_text=True, predictors=predictors
        )
    if found is not None and found.is_sure:
        check_no_year_is_mistyped(found.field, "time")
        return found.field.name
    by_row = f"{option('time', BY_ROW)} to keep the order of the rows"
    if found is not None:
        found.field.as_x()  # This raises for a bad cell.
        remedy = f"Give {option('time', found.field.name)} to sort by it, or {by_row}"
        raise TrendlinesError(found.field.name, "may be the time, but its rows are in no order", remedy)
    if leading := _leading_count(data, fields, predictors):
        return leading
    for field in fields:
        if field.name in predictors or field.kind != "text" or not _names_each_row(field):
            continue
        is_named = bool(read_name(field.name).unit)
        if is_named or _counts_down(field):
            claim = "is named as a time" if is_named else "may be the time, newest first"
            cause = f"{claim}, but {quoted(field.first_value())} cannot be read as one"
            raise TrendlinesError(field.name, cause, f"Write its times as in 2024-03-31 or 2024 Q1, or give {by_row}")
    return None


def _leading_count(data: Dataset, fields: list[Field], predictors: Collection[str]) -> str | None:
    """Return the name of a first column that is in order and is years, or has a unit of time as "Age (weeks)" has.

    Any other first column that falls from row to row may be a time that runs backwards, and is an error.
    """
    first = data.fields[0]
    if not fields or fields[0].name != first.name or first.name in predictors or not first.holds_numbers():
        return None
    values = first.column().values
    steps = np.diff(values)
    if len(values) < 3 or not ((steps > 0).all() or (steps < 0).all()):
        return None
    unit = re.search(r"(?:[(\[]|, | in )(\w+)[)\]]?$", first.name)
    has_unit = unit is not None and (unit[1] in SHORT_UNITS or UNIT_OF_WORD.get(unit[1].lower()) in SECONDS_IN)
    is_whole = not (values % 1).any()
    if (has_unit and first.name.lower().startswith(_ELAPSED)) or (is_whole and are_years(values)):
        return first.name
    if steps[0] < 0 and len(values) > 3 and (is_whole or has_unit):
        remedy = f"Give {option('time', first.name)} to sort by it, or {option('time', BY_ROW)} to keep the rows' order"
        raise TrendlinesError(first.name, "may be the time, newest first", remedy)
    return None


def _names_each_row(field: Field) -> bool:
    labels = field.labels(slice(FIRST_ROWS))
    return len(set(labels)) == len(labels)


def _counts_down(field: Field) -> bool:
    """Return whether the years in a column's labels fall, or else their numbers do, as in Release 9, Release 8."""
    labels = [label or "" for label in field.labels(slice(FIRST_ROWS))]
    years = [re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", label)[:1] for label in labels]
    if all(years) and years[0] != years[-1]:
        return years == sorted(years, reverse=True)
    numbers = numbers_in(labels)
    return len(labels) > 2 and differ_only_in_numbers(labels) and numbers == sorted(numbers, reverse=True)


def first_dates(data: Dataset, among: Sequence[str], *, read_text: bool) -> str | None:
    """Return the name of the first column of dates `among` some, or None."""
    wanted = set(among)
    return next((field.name for field in data if field.name in wanted and field.holds_dates(read_text=read_text)), None)


def find_time(data: Dataset, name: str) -> Field | None:
    """Return the column that a name means, or the columns that one such as "Year and Month" joins. Else None."""
    field = data.find(name)
    if field is not None or not (" and " in name or "," in name):
        return field
    parts = [data.find(part.strip()) for part in name.replace(" and ", ",").split(",")]
    fields = [part for part in parts if part is not None]
    if len(fields) < len(parts):
        return None
    found = time_among(fields[:-1], fields[-1], keeps_date=True)
    if found is None or len(found.parts) < len(fields):
        found = time_among(fields, keeps_date=True)
    return found.field if found is not None and len(found.parts) > 1 else None


def time_field(data: Dataset, name: str) -> Field:
    """Return the column that `find_time` gives, or that has this letter. Any other name is an error."""
    field = find_time(data, name)
    if field is None and name == BY_ROW:
        return to_field(Column(np.arange(1.0, len(data) + 1), BY_ROW), BY_ROW)
    return data[name] if field is None else field


def whole_time(data: Dataset, field: Field, without: Collection[str] = ()) -> Field:
    """Return a time with the other columns that it needs, as a Month does its Year. Those `without` are not asked."""
    found = time_among([other for other in data if other.name not in without], field, keeps_date=True)
    return field if found is None else found.field


def read_times(field: Field, starts_anew: StartsAnew | None = None) -> Column:
    """Return a column's times as numbers or serials, even if they were declared as categories."""
    try:
        column = field.as_x(starts_anew)
    except TrendlinesError as error:
        if field.kind != "text" or isinstance(error, UnclearTimeError):
            raise
        remedy = "Give dates, years, or periods such as 2024-03, 2024 Q1 or Week 5"
        raise TrendlinesError(
            field.name, f"holds text such as {quoted(field.first_value())}, not times", remedy
        ) from None
    if column.scale is None and column.values.size and np.fmax.reduce(column.values) > _HIGHEST_SERIAL:
        # A column that is taken for the time needs no name to say that 202403 is a month.
        column = as_time(column, field.spelling, header="date", system=field.date_system)
    infinite = np.isinf(column.values)
    if infinite.any():
        raise TrendlinesError(column.locate(int(infinite.argmax())), "is infinite", "Correct it")
    return column


def _has_step_of_dates(serials: np.ndarray, system: DateSystem) -> bool:
    """Return whether numbers would be recent dates that come each day, week or month, with few gaps."""
    sense = sense_of(Reading("", in_system(serials, system, 1900), DATES))
    return sense.size > 3 and sense.is_regular and _RECENT[0] < serials.min() and serials.max() < _RECENT[1]


def with_serial_dates(
    data: Dataset,
    system: DateSystem,
    *,
    time: str | None = None,
    responses: Collection[str] = (),
    variables: Collection[str] = (),
) -> Dataset:
    """Return a dataset whose time is marked as dates, for cells that come without their number formats.

    A date then arrives as a bare serial. The column is `time`, or by default the first that is not among the
    `responses` and whose name, order and position suggest a time. One of a model's `variables` needs more evidence.
    """
    candidates = [field for field in data if field.name not in responses] if time is None else [data.find(time)]
    for field in candidates:
        if field is None or field.holds_dates():
            return data
        is_named = read_name(field.name).mentioned not in ("", "year", "hour", "minute", "second")
        is_first = field is data.fields[0]
        if not field.holds_numbers():
            continue
        column = field.column()
        if column.values[0] > _LOWEST_SERIAL and field.holds_times() and field.as_x().dates:  # 20241 may be a quarter.
            return data
        serials = column.values[~np.isnan(column.values)]
        if serials.min() <= _LOWEST_SERIAL or serials.max() >= _HIGHEST_SERIAL:
            continue
        steps = np.diff(serials)
        in_order, is_unused = (steps >= 0).all() or (steps <= 0).all(), field.name not in variables
        is_likely = in_order and is_unused and (is_first or _has_step_of_dates(serials, system))
        if time or (is_named and (in_order or is_unused)) or is_likely:
            dated = to_field(column._replace(dates=system), field.name).renamed(field.name, field.aliases)
            return data.with_fields(dated if own is field else own for own in data)
    return data
