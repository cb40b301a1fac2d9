"""One table in every format. LibreOffice writes the .xls and .ods files, and the .xlsb is built from its records."""

import datetime
import io
import struct
import zipfile

import openpyxl
import pytest
from numpy.testing import assert_allclose
from openpyxl.chart import BarChart

from support.libreoffice import convert
from trendlines import fit
from trendlines.core.errors import TrendlinesError
from trendlines.readers.choose_columns import choose_series
from trendlines.readers.formats import open_sheets
from trendlines.readers.read_table import read_table

PACKAGE = "http://schemas.openxmlformats.org/package/2006"
ROWS = [
    ("Day", "Clock", "Größe"),
    (datetime.date(2024, 1, 1), datetime.time(6), 1.5),
    (datetime.date(2024, 1, 2), datetime.time(12), "=1/0"),
    (datetime.date(2024, 1, 4), datetime.time(18), "=2*2"),
    (datetime.date(2024, 1, 5), datetime.time(3), 7),
    ("Total", None, 12.5),
]


@pytest.fixture(scope="module", params=["xls", "ods"])
def saved(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    book = openpyxl.Workbook()
    book.active.title = "Growth"
    book.active["B1"] = "A title"
    for row, cells in enumerate(ROWS, 3):
        for column, value in enumerate(cells, 2):
            book.active.cell(row, column, value)
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.create_sheet("Empty")
    book.save(folder / "growth.xlsx")
    return convert([folder / "growth.xlsx"], folder, request.param)[0]


def test_a_workbook_gives_its_table_from_a_path_or_a_stream(saved):
    for source in (saved, io.BytesIO(saved.read_bytes())):
        table = read_table(source)
        assert (table.area, table.left_out) == ("Growth!B3:D7", ((8, "total"),))
        columns = [field.column().values for field in table]
        assert_allclose(columns, [[45292, 45293, 45295, 45296], [0.25, 0.5, 0.75, 0.125], [1.5, float("nan"), 4, 7]])


def test_a_missing_sheet_and_a_damaged_file_are_named(saved):
    with pytest.raises(TrendlinesError, match="Did you mean Growth"):
        read_table(saved, sheet="Grwth")
    with pytest.raises(TrendlinesError, match="cannot be read as a workbook"):
        read_table(io.BytesIO(saved.read_bytes()[:700]))


def record(kind, body=b""):
    """Return a record of an .xlsb part. Its kind and size are written seven bits at a time."""
    return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(body)]) + body


def wide_string(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def binary_workbook(rows, hidden_rows=(), hidden_columns=()):
    """Return the bytes of an .xlsb file whose first row is text. Hidden rows and columns count from 0."""
    cells = b""
    for row, values in enumerate(rows):
        cells += record(0, struct.pack("<IIHBBBI", row, 0, 300, 0, 16 if row in hidden_rows else 0, 0, 0))
        for column, value in enumerate(values):
            start = struct.pack("<II", column, 0)
            cells += record(6, start + wide_string(value)) if row == 0 else record(5, start + struct.pack("<d", value))
    columns = b"".join(record(60, struct.pack("<4IH", column, column, 2000, 0, 1)) for column in hidden_columns)
    sheet = record(156, struct.pack("<II", 0, 1) + wide_string("rId1") + wide_string("Data"))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as package:
        main = 'Extension="bin" ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"'
        package.writestr("[Content_Types].xml", f'<Types xmlns="{PACKAGE}/content-types"><Default {main}/></Types>')
        package.writestr("xl/workbook.bin", record(131) + record(143) + sheet + record(144) + record(132))
        for part, kind, target in (
            ("_rels/.rels", "officeDocument", "xl/workbook.bin"),
            ("xl/_rels/workbook.bin.rels", "worksheet", "worksheets/sheet1.bin"),
        ):
            kind = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
            link = f'<Relationship Id="rId1" Type="{kind}" Target="{target}"/>'
            package.writestr(part, f'<Relationships xmlns="{PACKAGE}/relationships">{link}</Relationships>')
        size = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1))
        body = size + record(390) + columns + record(391) + record(145) + cells + record(146)
        package.writestr("xl/worksheets/sheet1.bin", record(129) + body + record(130))
    return data.getvalue()


def test_a_binary_workbook_gives_its_table():
    table = read_table(io.BytesIO(binary_workbook([("x", "y"), (1, 2.5), (2, 4.5), (4, 9)])))
    assert (table.area, table["y"].column().values.tolist()) == ("Data!A1:B4", [2.5, 4.5, 9])


PARTLY_HIDDEN = [("x", "Old", "y"), (1, 7, 3), (2, 1, 50), (3, 9, 60), (4, 2, 9), (5, 8, 11), (6, 3, 70), (7, 5, 15)]


def assert_only_what_is_shown_is_fitted(source):
    selection = choose_series(open_sheets(source))
    [(x, y)] = selection.series
    assert selection.data.left_out == ((3, "hidden"), (4, "hidden"), (7, "hidden"))
    assert fit(x, y).equation() == "y = 2x + 1"


@pytest.fixture
def partly_hidden(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Nothing is hidden here"])
    book.create_chartsheet().add_chart(BarChart())
    sheet = book.create_sheet("Größe")
    for row in PARTLY_HIDDEN:
        sheet.append(row)
    sheet.row_dimensions.group(3, 4, hidden=True)
    sheet.row_dimensions[7].hidden = sheet.column_dimensions["B"].hidden = True
    book.save(tmp_path / "hidden.xlsx")
    return tmp_path / "hidden.xlsx"


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_hidden_rows_and_columns_are_left_out(partly_hidden, suffix):
    assert_only_what_is_shown_is_fitted(convert([partly_hidden], partly_hidden.parent, suffix)[0])


def test_hidden_rows_and_columns_of_a_read_only_workbook_are_left_out(partly_hidden):
    assert_only_what_is_shown_is_fitted(openpyxl.load_workbook(partly_hidden, read_only=True))


def test_a_binary_workbook_hides_from_us_what_it_hides_from_libreoffice(tmp_path):
    path = tmp_path / "hidden.xlsb"
    path.write_bytes(binary_workbook(PARTLY_HIDDEN, hidden_rows=(2, 3, 6), hidden_columns=(1,)))
    assert_only_what_is_shown_is_fitted(path)
    assert_only_what_is_shown_is_fitted(convert([path], tmp_path)[0])


def test_text_that_an_instrument_named_xls_is_read_as_text(tmp_path):
    (tmp_path / "log.xls").write_text("t\ty\n1\t2.5\n2\t4\n")
    assert read_table(tmp_path / "log.xls").names == ["t", "y"]


def test_an_excel_2_file_is_not_taken_for_text(tmp_path):
    numbers = (struct.pack("<HHHH3sd", 3, 15, row, 0, b"", 2.5 * row) for row in range(5))
    (tmp_path / "old.xls").write_bytes(struct.pack("<HHHH", 9, 4, 2, 16) + b"".join(numbers))
    with pytest.raises(TrendlinesError, match=r"save it from there as \.xlsx"):
        read_table(tmp_path / "old.xls")


def test_bytes_in_no_encoding_are_not_said_to_be_in_one(tmp_path):
    (tmp_path / "data.csv").write_bytes(struct.pack("<40d", *range(40)))
    with pytest.raises(TrendlinesError, match="is not text in any usual encoding"):
        read_table(tmp_path / "data.csv")
