"""Small workbooks with a scatter chart and no trendline, for batches."""

import io
from functools import cache

import openpyxl
from openpyxl.chart import Reference, ScatterChart, Series


def line_book(slope=2, sheet="Data", series="y"):
    """y = slope * x + 1."""
    book = openpyxl.Workbook()
    book.active.title = sheet
    for row in [["x", series], *([x, slope * x + 1] for x in range(1, 9))]:
        book.active.append(row)
    book.active["B1"].data_type = "s"
    chart = ScatterChart(scatterStyle="lineMarker")
    chart.series.append(Series(Reference(book.active, 2, 2, 2, 9), Reference(book.active, 1, 2, 1, 9), title=series))
    book.active.add_chart(chart, "D2")
    return book


@cache
def line_bytes(**options):
    data = io.BytesIO()
    line_book(**options).save(data)
    return data.getvalue()


def write_books(folder, *names):
    """The first has the slope 1, the second 2, and so on."""
    for slope, name in enumerate(names, 1):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(line_bytes(slope=slope))
    return folder


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
