"""A known series, written with every spelling of time in every layout, order and file type, comes back through each
interface. The expected slopes are worked out here, with Python's own dates."""

import csv
import datetime
import itertools
import os
import random
from collections.abc import Callable
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import openpyxl
import pytest

import trendlines as tl
from support.command import records
from trendlines_addin import functions as cells

BERLIN = ZoneInfo("Europe/Berlin")
GERMAN_MONTHS = "Jan Feb Mrz Apr Mai Jun Jul Aug Sep Okt Nov Dez".split()  # noqa: SIM905
# Each spelling is tried in so many of its combinations. Set it to 100 to try them all.
COMBINATIONS_TRIED = int(os.environ.get("TIME_COMBINATIONS", "2"))


def steps(start, count, **step):
    return [start + index * datetime.timedelta(**step) for index in range(count)]


def months(year, month, count, step=1):
    return [
        datetime.datetime(year + own // 12, own % 12 + 1, 1) for own in range(month - 1, month - 1 + count * step, step)
    ]


def quarter(time):
    return (time.month + 2) // 3


DAYS = steps(datetime.datetime(2022, 12, 20), 25, days=1)
WEEKS = steps(datetime.datetime(2020, 11, 2), 20, weeks=1)
MONTHS, QUARTERS, YEARS = months(2022, 7, 30), months(2021, 7, 14, 3), months(2016, 1, 9, 12)
PLAN = months(2029, 3, 20)
NIGHT = steps(datetime.datetime(2024, 1, 30, 21), 14, minutes=30)
RACE = steps(datetime.datetime(2024, 1, 1, 0, 55), 12, seconds=50)
AUTUMN = [
    time.astimezone(BERLIN) for time in steps(datetime.datetime(2024, 10, 26, 20, tzinfo=datetime.UTC), 12, hours=1)
]


class Spelled(NamedTuple):
    headers: str  # With commas between them
    times: list
    write: Callable  # From a time to its cell, or its cells
    x_per_step: float | None = None  # None where x is days, which are then taken from the times.
    needs_order: bool = False  # Nobody could tell the round, or the fiscal year, of rows in no order.
    once: bool = False  # The first column is written only where it changes.


def fmt(pattern):
    return lambda time: time.strftime(pattern)


def week(time):
    return time.isocalendar()


QUARTER_PATTERNS = ("{:%Y} Q{}", "Q{1} {0:%Y}", "{1}Q{0:%y}", "FY{:%y} Q{}", "Q{1} FY{0:%y}", "Q{1}'{0:%y}")
QUARTER_PATTERNS += ("{:%y}Q{}", "{1}Q{0:%y}E")
SPELLINGS = [
    Spelled("Date", DAYS, lambda time: time),
    *(Spelled("Date", DAYS, fmt(own)) for own in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%b %d, %Y")),
    *(Spelled("Day", DAYS, fmt(own), needs_order=True) for own in ("%d-%b", "%b-%d", "%b %d", "%a %d %b")),
    *(Spelled("Day", DAYS, fmt(own), needs_order=True) for own in ("%d.%m", "%d.%m.", "%m/%d")),
    Spelled("Date", DAYS, lambda time: int(f"{time:%Y%m%d}")),
    Spelled("Year,Month,Day", DAYS, lambda time: (time.year, time.month, time.day)),
    Spelled("Day,Month,Year", DAYS, lambda time: (time.day, f"{time:%B}", time.year)),
    Spelled("Year,Date", DAYS, lambda time: (time.year, f"{time:%d-%b}")),
    Spelled("Year,Day of year", DAYS, lambda time: (time.year, time.timetuple().tm_yday)),
    Spelled("Month,Day", DAYS, lambda time: (f"{time:%b}", time.day), needs_order=True),
    Spelled("Day", DAYS, lambda time: f"Day {DAYS.index(time) + 1}", 1),
    Spelled("Day", DAYS, fmt("%a"), 1, needs_order=True),
    Spelled("Week", WEEKS, lambda time: f"{week(time).year}-W{week(time).week:02}"),
    Spelled("Week", WEEKS, lambda time: week(time).year * 100 + week(time).week),
    Spelled("Woche", WEEKS, lambda time: f"KW {week(time).week}/{week(time).year}"),
    Spelled("Year,Week", WEEKS, lambda time: week(time)[:2]),
    Spelled("Year,Week", WEEKS, lambda time: week(time)[:2], needs_order=True, once=True),
    Spelled("Week", WEEKS, lambda time: f"Week {week(time).week}", 1, needs_order=True),
    Spelled("Week no.", WEEKS, lambda time: week(time).week, 1, needs_order=True),
    Spelled("Period", WEEKS, lambda time: f"Wk{WEEKS.index(time) + 1}", 1),
    *(Spelled("Month", MONTHS, fmt(own)) for own in ("%Y-%m", "%b-%y", "%b %y", "%B %Y", "%m/%Y")),
    *(Spelled("Month", MONTHS, fmt(own)) for own in ("%m/%y", "%YM%m", "%y-%b", "%d/%m/%Y")),
    Spelled("Monat", MONTHS, lambda time: f"{GERMAN_MONTHS[time.month - 1]} {time:%y}"),
    Spelled("Period", MONTHS, lambda time: time.year * 100 + time.month),
    Spelled("Month", MONTHS, lambda time: float(f"{time:%Y.%m}")),
    Spelled("Month", MONTHS, lambda time: f"{time:%b-%y}{'A' if time.year < 2024 else 'F'}"),
    Spelled("Month", PLAN, fmt("%b-%y")),
    Spelled("Date", PLAN, fmt("%d-%b-%y")),
    Spelled("Month", MONTHS, fmt("%B"), 1, needs_order=True),
    Spelled("Month", MONTHS, lambda time: time.month, 1, needs_order=True),
    Spelled("Year,Month", MONTHS, lambda time: (time.year, time.month)),
    Spelled("Jahr,Monat", MONTHS, lambda time: (time.year, GERMAN_MONTHS[time.month - 1])),
    Spelled("Year,Quarter,Month", MONTHS, lambda time: (time.year, f"Q{quarter(time)}", f"{time:%b}")),
    Spelled("Year,Month", MONTHS, lambda time: (time.year, f"{time:%b}"), needs_order=True, once=True),
    Spelled("Year,Month", MONTHS, lambda time: (time.year - (time.month < 7), f"{time:%b}"), needs_order=True),
    Spelled("FY,Month", MONTHS, lambda time: (f"FY{time.year + (time.month >= 7)}", f"{time:%b}"), needs_order=True),
    *(
        Spelled("Quarter", QUARTERS, lambda time, own=own: own.format(time, quarter(time)))
        for own in QUARTER_PATTERNS
    ),
    Spelled("Quarter", QUARTERS, lambda time: time.year * 10 + quarter(time)),
    Spelled("Year,Qtr", QUARTERS, lambda time: (time.year, quarter(time))),
    Spelled("Year,Quarter", QUARTERS, lambda time: (time.year, f"Q{quarter(time)}"), needs_order=True, once=True),
    Spelled("Quarter", QUARTERS, lambda time: f"Q{quarter(time)}", 1, needs_order=True),
    Spelled("Year", YEARS, lambda time: time.year, 1),
    *(Spelled("Year", YEARS, fmt(own), 1) for own in ("FY%y", "FY %Y", "%YA")),
    Spelled("Year", YEARS, lambda time: f"{time.year}{'A' if time.year < 2022 else 'E'}", 1),
    Spelled("Year", YEARS, lambda time: time.year if time.year < 2023 else f"{time.year}E", 1),
    Spelled("Year", YEARS, lambda time: f"{time.year}/{time.year % 100 + 1}"),
    Spelled("Season", YEARS, lambda time: f"{time.year}-{time.year + 1}", 1),
    Spelled("Year", YEARS, lambda time: f"Year {time.year - 2015}", 1),
    *(Spelled("Time", NIGHT, fmt(own), needs_order=True) for own in ("%H:%M", "%H:%M:%S", "%I:%M %p")),
    Spelled("Time", NIGHT, lambda time: time.time(), needs_order=True),
    *(Spelled("When", NIGHT, fmt(own)) for own in ("%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M", "%m/%d/%y %I:%M:%S  %p")),
    Spelled("Date,Time", NIGHT, lambda time: (f"{time:%Y-%m-%d}", f"{time:%H:%M}")),
    Spelled("Date,Time", NIGHT, lambda time: (f"{time:%d.%m.%Y}", f"{time:%H:%M}"), needs_order=True, once=True),
    Spelled("Date,Hour,Minute", NIGHT, lambda time: (f"{time:%Y-%m-%d}", time.hour, time.minute)),
    Spelled("Elapsed", RACE, lambda time: f"{time.hour}:{time:%M:%S}".removeprefix("0:")),
    Spelled("Time (mm:ss)", RACE, fmt("%M:%S"), needs_order=True),
    *(Spelled("t", AUTUMN, fmt(own)) for own in ("%Y-%m-%d %H:%M%z", "%Y-%m-%d %H:%M:%S %Z")),
    Spelled("Time", AUTUMN, fmt("%Y-%m-%d %H:%M"), needs_order=True),
    Spelled("Date,Time", AUTUMN, lambda time: (f"{time:%d.%m.%Y}", f"{time:%H:%M}"), needs_order=True),
    Spelled("Date,Time,AM/PM", NIGHT, lambda time: (f"{time:%Y-%m-%d}", f"{time:%I:%M}", f"{time:%p}")),
    *(Spelled("Time", NIGHT, fmt(own), needs_order=True) for own in ("%H : %M : %S", "%H.%M", "%H:%M-%H:59")),
    Spelled("YY,MM,DD", DAYS, lambda time: (time.year, time.month, time.day), needs_order=True),
    *(Spelled("Month", MONTHS, fmt(own)) for own in ("%m%y", "%m%Y")),
    Spelled("Day", DAYS, lambda time: f"D{DAYS.index(time) - 7:+}", 1),
]  # fmt: skip
COMBINATIONS = list(
    itertools.product(
        ("down", "after y", "titled", "across"), ("oldest", "newest", "shuffled"), ("csv", "semicolons", "xlsx")
    )
)


def table_of(spelled, kept, layout):
    times = [spelled.write(spelled.times[index]) for index in kept]
    times = [list(own) if isinstance(own, tuple) else [own] for own in times]
    if spelled.once:
        times = [
            times[0],
            *([None, *own[1:]] if own[0] == above[0] else own for above, own in itertools.pairwise(times)),
        ]
    rows = [
        [*spelled.headers.split(","), "Sales"],
        *([*own, sales(index)] for own, index in zip(times, kept, strict=True)),
    ]
    if layout == "after y":
        return [[row[-1], *row[:-1]] for row in rows]
    return [list(line) for line in zip(*rows, strict=True)] if layout == "across" else rows


def sales(index):
    return 101 + 7 * index + index * index % 5


def saved(rows, folder, file_type):
    if file_type == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(folder / "series.xlsx")
        return folder / "series.xlsx"
    with (folder / "series.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="," if file_type == "csv" else ";").writerows(rows)
    return folder / "series.csv"


def as_a_host_gives(cell):
    if isinstance(cell, datetime.time):
        return (cell.hour * 60 + cell.minute) / 1440
    if isinstance(cell, datetime.datetime):
        return float((cell - datetime.datetime(1899, 12, 30)).days)
    return float(cell) if isinstance(cell, int) else cell


@pytest.mark.parametrize("spelled", SPELLINGS, ids=lambda own: f"{own.headers} {own.write(own.times[3])}")
def test_a_series_comes_back_however_its_time_is_written(spelled, tmp_path):
    rng = random.Random(f"{spelled.headers} {spelled.write(spelled.times[0])}")
    combinations = [own for own in COMBINATIONS if own[1] != "shuffled" or not spelled.needs_order]
    for layout, order, file_type in rng.sample(combinations, min(COMBINATIONS_TRIED, len(combinations))):
        kept = [index for index in range(len(spelled.times)) if index != 2]  # A gap tells time from the order of rows.
        kept = {"oldest": kept, "newest": kept[::-1], "shuffled": rng.sample(kept, len(kept))}[order]
        y = list(map(sales, kept))
        start = spelled.times[0].replace(tzinfo=spelled.times[0].tzinfo or datetime.UTC).timestamp()
        days = [
            (time.replace(tzinfo=time.tzinfo or datetime.UTC).timestamp() - start) / 86_400 for time in spelled.times
        ]
        slope = np.polyfit([days[index] for index in kept] if spelled.x_per_step is None else kept, y, 1)[0]
        trend = np.polyfit(kept, y, 1)[0]
        rows = table_of(spelled, kept, layout)
        path = saved([["Shop 12, as exported"], [], *rows] if layout == "titled" else rows, tmp_path, file_type)
        case = f"{layout}, {order} first, {file_type}"

        [record] = records("fit", path)
        assert (record["n"], record["coefficients"][0]) == (len(y), pytest.approx(slope, rel=1e-6)), case
        model = tl.regress("Sales ~ trend()", tl.read_table(path))
        assert (model.n, model.estimates[1]) == (len(y), pytest.approx(trend)), case
        grid = [list(map(as_a_host_gives, row)) for row in rows]
        assert cells.trendline_regress(grid, "Sales ~ trend()")[2][1] == pytest.approx(trend), case
        if (
            "," not in spelled.headers
            and layout == "down"
            and (spelled.x_per_step is None or isinstance(rows[1][0], str))
        ):
            known_x, known_y = ([[row[column]] for row in grid] for column in (0, 1))
            assert cells.trendline_coefficients(known_y, known_x)[0][0] == pytest.approx(slope, rel=1e-6), case
