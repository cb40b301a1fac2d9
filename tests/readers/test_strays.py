"""Cells, rows and columns that stand in a table and are not of its series."""

import io
import json

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner

import trendlines as tl
from support.libreoffice import convert
from trendlines.cli import commands


@pytest.fixture
def run(tmp_path):
    def run(text, *options, command="fit"):
        path = tmp_path / "t.csv"
        path.write_text(text.replace(" / ", "\n"))
        return CliRunner().invoke(commands, [command, str(path), *options, "--format", "json"])

    return run


def slopes(result):
    return {record["y"]: round(record["coefficients"][0], 9) for record in json.loads(result.stdout)}


def rising(name, labels):
    return " / ".join([f"{name},y", *(f"{label},{100 + 10 * row}" for row, label in enumerate(labels.split()))])


@pytest.mark.parametrize("code", ["-999", "-999.0000", "-9999", "-99.99", "9999.9"])
def test_a_loggers_code_for_no_reading_is_a_gap(run, code):
    text = f"t,y / 1,{code} / 2,4 / 3,6 / 4,{code} / 5,10 / 6,12"
    assert slopes(run(text)) == {"y": 2}
    table = tl.read_table(io.StringIO(text.replace(" / ", "\n")))
    assert tl.regress("y ~ t", table).coefficients["estimate"][1] == pytest.approx(2)
    assert json.loads(run(text, "--x", "A2:A7", "--y", "B2:B7").stdout)[0]["n"] == 6


@pytest.mark.parametrize("values", [(-999, 200, 1500, 3000), (-999, -700, -400, -90), (120, 400, 9999, 300)])
def test_such_a_number_among_its_like_is_a_value(run, values):
    text = " / ".join(["t,y", *(f"{t},{y}" for t, y in enumerate(values))])
    assert slopes(run(text))["y"] == pytest.approx(np.polyfit(range(4), values, 1)[0])


def test_a_chart_does_not_plot_the_code_after_it_is_recalculated(tmp_path):
    book = openpyxl.Workbook()
    for row in [("t", "y"), (1, 2.1), (2, -999), (3, 5.9), (4, 8.2), (5, -999), (6, 11.9), (7, 14.1)]:
        book.active.append(row)
    book.save(tmp_path / "log.xlsx")
    CliRunner().invoke(commands, ["annotate", str(tmp_path / "log.xlsx"), "--out", str(tmp_path / "charted")])
    [recalculated] = convert([tmp_path / "charted" / "log.xlsx"], tmp_path / "recalculated")
    copy = openpyxl.load_workbook(recalculated, data_only=True)["Trendlines data"]
    assert [cell.value for cell in copy["B"]] == ["y", 2.1, "#N/A", 5.9, 8.2, "#N/A", 11.9, 14.1]


@pytest.mark.parametrize(
    ("name", "labels", "row"),
    [
        ("Date", "2023-01-05 1900-01-21 2023-01-19 2023-01-26 2023-02-02", 3),
        ("Date", "2023-03-05 2023-01-12 2023-06-19 2023-01-26 2203-02-02", 6),
        ("Date", "2023-12-18 2023-12-25 2023-01-01 2023-01-08 2024-01-15 2024-01-22 2024-01-29", 4),
        ("Month", "2024-03 2024-02 2025-01 2023-12 2023-11 2023-10", 4),
        ("Year", "2018 2019 202 2021 2022 2023", 4),
        ("Year", "2018 2019 2002 2021 2022 2023", 4),
    ],
)
def test_a_mistyped_year_is_named(run, name, labels, row):
    for command in ("fit", "forecast"):
        result = run(rising(name, labels), command=command)
        assert (result.exit_code, f"A{row} " in result.output, "mistyped" in result.output) == (1, True, True)
    assert run(rising(name, labels), "y ~ trend()", command="regress").exit_code == 1
    assert run(rising(name, labels), "--x", name).exit_code == 0


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("Year", "1800 1900 1950 2000 2010 2020"),
        ("Year", "2018 2020 2019 2021 2022 2023"),
        ("Date", "2023-01-05 2023-01-12 2022-10-30 2023-01-19 2023-01-26 2023-02-02"),
    ],
)
def test_early_years_and_late_entries_are_no_mistakes(run, name, labels):
    assert run(rising(name, labels)).exit_code == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Line,2021,2022,2023", "Line,2018,2019,2020"),
        ("Line,2021,2022,2023", ",2018,2019,2020"),
        ("Line,Jan,Feb,Mar", "Line,Apr,Jun,Sep"),
        ("Line,2023-12-31,2024-12-31,2025-12-31", " / Quarters,2025-06-30,2025-09-30,2025-12-31"),
    ],
)
def test_rows_under_a_later_header_have_its_periods(run, first, second):
    text = f"{first} / Sales,70,81,90 / Cost,50,55,61 / {second} / Tax,30,41,50 / Rent,20,25,31"
    assert "has 2 tables" in run(text).output
    alone = run(f"{second.removeprefix(' / ')} / Tax,30,41,50 / Rent,20,25,31", "--y", "Tax")
    [record], [expected] = (json.loads(result.stdout) for result in (run(text, "--y", "Tax"), alone))
    assert record["coefficients"] == expected["coefficients"]


@pytest.mark.parametrize(("day", "n"), [("04", 4), ("05", 5)])
def test_a_row_that_adds_up_is_a_total_unless_its_date_is_its_own(run, day, n):
    text = f"Date,y / 2024-01-01,112 / 2024-01-02,127 / 2024-01-03,131 / 2024-01-04,148 / 2024-01-{day},518"
    assert json.loads(run(text).stdout)[0]["n"] == n


def test_a_header_that_comes_again_is_no_series(run):
    text = "Line,2021,2022,2023 / Sales,70,80,90 / Cost,50,55,60 / Line,2021,2022,2023 / Tax,3,4,5 / Rent,21,23,25"
    assert slopes(run(text)) == {"Sales": 10, "Cost": 5, "Tax": 1, "Rent": 2}


@pytest.mark.parametrize(
    "text",
    [
        "Row Labels,Sales,Row Labels,Staff / Jan,10,East,7 / Feb,12,North,3 / Mar,14,South,9 / Apr,16,West,4",
        "Day,Sales,Statistic,Value / 1,10,Alpha,0.2 / 2,12,Beta,0.1 / 3,14,Gamma,0.7 / 4,16,, / 5,18,, / 6,20,,",
    ],
)
def test_a_table_that_touches_this_one_is_not_fitted_on_its_x(run, text):
    assert slopes(run(text)) == {"Sales": 2}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Lot,x,y / A,1,1 / A,2,2.1 / A,3,3 / A,4,4.2 / B,1,10 / B,2,20.4 / B,3,30 / B,4,41", "--by Lot"),
        ("x,y / 1,1 / 2,2.1 / 3,3 / 4,4.2 /  / 1,10 / 2,20.4 / 3,30 / 4,41", "from row 7 on"),
    ],
)
def test_series_one_under_another_are_asked_about_whatever_their_x(run, text, cause):
    assert cause in run(text).output
    assert slopes(run(text, "--pool")) == {"y": pytest.approx(5.655)}


def test_long_noisy_series_one_under_another_are_asked_about(run):
    noise = iter(np.random.default_rng(3).normal(0, 60, 12_000))
    methods = {"heap": 1, "merge": 1.1, "bubble": 3}
    rows = (f"{name},{n},{cost * n + next(noise):.1f}" for name, cost in methods.items() for n in [*range(100)] * 40)
    assert "--by Method" in run(" / ".join(["Method,n,Cost", *rows])).output


def test_remarks_in_a_log_whose_times_are_rounded_start_no_other_series(run):
    rows = [f"{step // 5},{step % 3 + (100 if 15 <= step < 30 else 0)}" for step in range(45)]
    assert run(" / ".join(["t,y", *rows[:15], "pump on", *rows[15:30], "pump off", *rows[30:]])).exit_code == 0


def test_repeated_runs_are_one_series(run):
    assert slopes(run("x,y / 1,1.1 / 2,2 / 3,3.1 /  / 1,0.9 / 2,2 / 3,2.9")) == {"y": 1}


@pytest.mark.parametrize("groups", [1, 250])
def test_zeros_for_months_still_to_come_get_a_warning_whose_remedy_works(run, groups):
    months = ["2024-07", "2024-06", "2024-05", "2024-04", "2024-03", "2024-02", "2024-01"]
    rows = [
        f"S{group},{month},{y}"
        for group in range(groups)
        for month, y in zip(months, [0, 0, 0, 141, 135, 120, 110], strict=True)
    ]
    text = " / ".join(["Shop,Month,y", *rows])
    [warning] = json.loads(run(text, "--by", "Shop").stdout)[-1]["findings"]
    assert (warning["code"], warning["message"].endswith("give --to 2024-04.")) == ("closing-zeros", True)
    assert json.loads(run(text, "--by", "Shop", "--to", "2024-04").stdout)[-1]["n"] == 4


def test_a_response_that_is_0_at_the_top_doses_gets_no_such_warning():
    assert "closing-zeros" not in [own.code for own in tl.fit([1, 2, 4, 8, 16, 32], [90, 95, 88, 80, 0, 0]).findings]
