"""Tables as people keep them, each of which was once read in a way that its owner did not mean."""

import io

import numpy as np
import pytest

import trendlines as tl
from trendlines.data.tables.choose import NoClearTable
from trendlines.readers.choose_columns import choose_series, choose_table
from trendlines.readers.formats import csv_sheets

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def sheets(text):
    return csv_sheets(text.replace(" / ", "\n").encode(), "t.csv")


def table(text):
    return tl.read_table(io.StringIO(text.replace(" / ", "\n")))


def trend(data, y="Sales"):
    return tl.regress(f"{y} ~ trend()", data).coefficients["estimate"][1]


TIMES = {
    "Term": ["Spring 2022", "Summer 2022", "Fall 2022", "Winter 2022", "Spring 2023"],
    "Semester": ["Spring 2022", "Fall 2022", "Spring 2023", "Fall 2023"],
    "Year;Season": ["2022;Summer", "2022;Autumn", "2023;Winter", "2023;Spring"],
    "Season": ["98/99", "99/00", "00/01", "01/02"],
    "Quartal": ["III/2023", "IV/2023", "I/2024", "II/2024"],
    "Miesiąc": ["luty", "marzec", "kwiecień", "maj"],
    "Месяц": ["Ноябрь 2023", "Декабрь 2023", "Январь 2024"],
    "År;Månad": ["2023;11", "2023;12", "2024;1", "2024;2"],
    "月份": ["1月", "2月", "3月"],
    "年度": ["2021年", "2022年", "2023年"],
    "Sprint": ["Sprint 8", "Sprint 9", "Sprint 10"],
    "When": ["3 weeks ago", "2 weeks ago", "1 week ago"],
    "Week": ["Jan 8-14", "Jan 15-21", "Jan 22-28"],
    "Period": ["01/01/2024 - 07/01/2024", "08/01/2024 - 14/01/2024", "15/01/2024 - 21/01/2024"],
    "Time": ["8.30", "8.45", "9.00", "9.15", "9.30"],
    "Month;Week": ["Jan;3", "Jan;4", "Feb;1", "Feb;2", "Feb;3"],
    "min;sec": ["0;0", "0;30", "1;0", "1;30"],
    "Clock": ["14 : 14 : 01", "14 : 14 : 02", "14 : 14 : 03"],
    "Slot": ["08:00-09:00", "09:00-10:00", "10:00-11:00"],
    "Zeit": ["23.30", "23.45", "0.00", "0.15"],
    "Month": ["1123", "1223", "0124", "0224"],
    "Periode": ["112023", "122023", "012024", "022024"],
    "yy;mm": ["23;11", "23;12", "24;1", "24;2"],
    "Y;M;D": ["2023;12;30", "2023;12;31", "2024;1;1", "2024;1;2"],
    "#YY;MM;DD;hh;mm": ["2024;01;31;23;40", "2024;01;31;23;50", "2024;02;01;00;00", "2024;02;01;00;10"],
    "h;m;s": ["10;59;58", "10;59;59", "11;0;0", "11;0;1"],
    "Date;Time;AM/PM": ["2024-01-01;8:00;AM", "2024-01-01;4:00;PM", "2024-01-02;12:00;AM", "2024-01-02;8:00;AM"],
    "Hour;Half": ["10;am", "11;am", "12;pm", "1;pm"],
    "Day": ["D-2", "D-1", "D", "D+1"],
    "Qtr": ["Q-1", "Q-2", "Q-3"],
    "Date": ["011920", "012020", "012120", "012220"],
    "Age (weeks)": ["4", "5", "6", "7"],
}


@pytest.mark.parametrize("name", TIMES)
def test_a_time_that_is_newest_first_still_rises(name):
    rows = [f"{time};{100 + 10 * step}" for step, time in enumerate(TIMES[name])]
    assert trend(table("\n".join([f"{name};Sales", *rows[::-1]]))) == pytest.approx(10)


@pytest.mark.parametrize("labels", [["Build 9", "Build 8", "Build 7", "Build 6"], ["28", "14", "7", "3"]])
def test_a_column_that_counts_down_is_not_taken_in_the_order_of_the_rows(labels):
    with pytest.raises(tl.TrendlinesError, match="may be the time, newest first"):
        trend(table("\n".join(["dpi,Sales", *(f"{label},{row**2 + 11}" for row, label in enumerate(labels))])))


def test_an_index_with_no_name_may_be_the_time():
    pandas = pytest.importorskip("pandas")
    assert trend(pandas.DataFrame({"Sales": [30, 20, 10]}, ["Week 10", "Week 9", "Week 8"])) == pytest.approx(10)


@pytest.mark.parametrize("months", [MONTHS, MONTHS[6:] + MONTHS[:6], list(map(str, range(1, 13)))])
@pytest.mark.parametrize("years", [(2021, 2022, 2023), (2023, 2022, 2021)])
def test_a_calendar_is_one_series(months, years):
    rows = [",".join(map(str, [year, *(12 * (year - 2021) + np.arange(12) + 5)])) for year in years]
    calendar = sheets("\n".join([",".join(["Year", *months]), *rows]))
    [(x, y)] = choose_series(calendar).series
    assert y.as_y().values.tolist() == list(range(5, 41))
    assert set(np.diff(x.as_x().values)) == {28, 30, 31} | ({29} if months[0] == "Jul" else set())
    assert trend(choose_table(calendar, names=["Value"]), "Value") == pytest.approx(1)


def test_years_over_their_quarters_are_compared_by_a_fit_and_joined_by_a_forecast():
    calendar = sheets(",2021,2022,2023 / Q1,11,51,93 / Q2,23,62,104 / Q3,34,71,112 / Q4,42,85,127")
    assert [y.name for y in choose_series(calendar).ys] == ["2021", "2022", "2023"]
    assert choose_series(calendar, only_time=True).ys[0].as_y().values[:6].tolist() == [11, 23, 34, 42, 51, 62]


@pytest.mark.parametrize(("late", "early"), [("", ""), ("624", "464")])
def test_a_year_holds_for_the_quarters_that_it_heads(late, early):
    rows = f"2024,{late} / Q1,141 / Q2,151 / Q3,161 / Q4,171 / 2023,{early} / Q1,101 / Q2,111 / Q3,121 / Q4,131"
    assert trend(table(f"Row Labels,Sales / {rows}")) == pytest.approx(10)


def test_a_region_called_total_is_data_though_one_of_its_rows_adds_up():
    regions, amounts = ["North", "South", "Total"] * 3 + ["North"], [10, 20, 30, 14, 21, 17, 9, 25, 12, 8]
    rows = [f"2024-01-{day + 11},{regions[day]},{amounts[day]}" for day in range(10)]
    assert len(table("\n".join(["Date,Region,Amount", *rows]))) == 10


CHOICES = {
    "x1,x2,y1,y2 / 1,10,2,5 / 2,20,4.1,6 / 3,40,6,8.1": [("x1", "y1"), ("x2", "y2")],
    "Old time,Old OD,New time,New OD / 1,2,10,5 / 2,4.1,20,6 / 5,9,50,9": [
        ("Old time", "Old OD"),
        ("New time", "New OD"),
    ],
    "Day,Height,Week,Mass / 1,2.1,1,5 / 2,4.3,2,6 / 5,9.2,3,9.5 / 9,15,4,11": [("Day", "Height"), ("Week", "Mass")],
    "Tup,pup,Tdown,pdown / 22,64,15,48 / 23,65,16,49 / 24,70,18,53 / 26,75,19,55": [("Tup", "pup"), ("Tdown", "pdown")],
    "Month,Sales,Month,Costs / Jan,1,Jul,7 / Feb,2,Aug,8.2 / Mar,3.1,Sep,9": [
        ("Month (A)", "Sales"),
        ("Month (C)", "Costs"),
    ],
    "Shop,Sales 2021,Sales 2022,Sales 2023 / Ely,70,81,90 / Rye,120,130,150": [("Year", "Ely"), ("Year", "Rye")],
    "Land,X2000,X2010,X2020 / Peru,26,29,33 / Mali,11,15,21": [("Year", "Peru"), ("Year", "Mali")],
    "Shop,Jan Sales,Feb Sales,Mar Sales,Total Sales / Ely,70,81,90,241": [("Month", "Ely")],
    "Month,Sales 2022,Sales 2023,Sales 2024 / Jan,7,8,9 / Feb,12,13,15 / Mar,10,11,15": [
        ("Month", f"Sales {year}") for year in (2022, 2023, 2024)
    ],
    "A title / 0,1.2,4 / 1,2.3,5 / 2,3.1,7 / 3,4.4,8": [("Column A", "Column B"), ("Column A", "Column C")],
    "Paid,Bank Reference,Amount / 2024-01-05,30008,15 / 2024-01-09,30017,51 / 2024-01-22,30035,87": [
        ("Paid", "Amount")
    ],
    "2023,11,1.5 / 2023,12,2.1 / 2024,1,3 / 2024,2,4.2": [("Column A and Column B", "Column C")],
    "Year,Month,Decimal date,CO2 / 2023,11,2023.875,420.1 / 2023,12,2023.958,421.3 / 2024,1,2024.042,422.8": [
        ("Year and Month", "CO2")
    ],
    "h,m,v / 1,5,2.2 / 2,9,4.1 / 3,2,6.3 / 4,7,7.9": [("h", "m"), ("h", "v")],
    "x,y,ey,ex / 1,2.2,0.1,0.01 / 2,4.1,0.2,0.02 / 3,6.3,0.2,0.02": [("x", "y")],
    "Load,Fails / 1,2 / 1,1 / 1,2 / 2,4 / 2,5 / 2,4 / 3,7 / 3,6 / 3,8": [("Load", "Fails")],
    "Calibration / 4339.2,,97 / 4358.4,,146 / 4916.1,,1206 / 5025.6,,1361": [("Calibration", "Column C")],
    "Iu,mu,Id,md,d / 1,37.1,7,36.6,5.5 / 2,37,6,36.7, / 4,36.9,4,36.8, / 7,36.6,1,37.2,": [("Iu", "mu"), ("Id", "md")],
    "Line,2021,2022,2023 / Sales,70,81,90 / Filed,2022-03-01,2023-03-04,2024-02-28": [("Year", "Sales")],
    "Town,Pop,Shops / Ely,1200,31 / Rye,900,55 / Ayr,1700,40 / Hay,1100,28 / Looe,1400,52": [("Pop", "Shops")],
    "Lap,Time / 1,61.2 / 2,61.9 / 3,62.3 / 4,63.8": [("Lap", "Time")],
    "Distance,Minutes / 5,24 / 10,51 / 15,79 / 21.1,115": [("Distance", "Minutes")],
    "Cost centre,Staff,Spend / 4100,5,130 / 4200,3,80 / 4300,11,245 / 4400,8,198": [("Staff", "Spend")],
    "m (g),x (cm) / 10,1.2 / 20,2.3 / 30,3.7 / 40,4.8": [("m (g)", "x (cm)")],
    "Year,Qtr,Month,Rev / 2023,4,11,100 / 2023,4,12,111 / 2024,1,1,120 / 2024,1,2,131": [("Year and Month", "Rev")],
    "Subject,Baseline,Week 2,Week 4,Week 8 / 1,10,20,31,50 / 2,5,6,7,9": [("Week", "1"), ("Week", "2")],
    "R,600,1000,1400,1800 / U,5.6,4.9,3.4,3.8": [("R", "U")],
    "Born,Height,Mass / 1990-01-05,170,70 / 1985-03-02,182,85 / 2001-07-09,160,55 / 1979-12-01,175,80": [
        ("Height", "Mass")
    ],
}


@pytest.mark.parametrize("text", CHOICES)
def test_each_y_has_the_x_that_its_owner_meant(text):
    assert [(x.name, y.name) for x, y in choose_series(sheets(text)).series] == CHOICES[text]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Temp,Rate,pH,Activity / 20,2.1,4,55 / 25,3.9,5,70 / 30,6.2,6,93 / 37,8,7,81", "pairs side by side"),
        ("State,Year,Sales / NSW,2021,123 / ,2022,247 / ,2023,311 / VIC,2021,41 / ,2022,53 / ,2023,79", "each .State"),
        (
            "Task,Start,End,Crew / Plan,2024-01-15,2024-01-19,4 / Dig,2024-01-22,2024-02-20,9 / "
            "Pour,2024-02-21,2024-02-23,6",
            "schedule",
        ),
        ("Cell,Now,Low,High / Price,35,30,40 / Units,2140,2461,1819 / Profit,80000,67594,55188", "plainly x"),
        ("Hours,1000,Effort,11594 / Staff,4,Days,30 / Rate,55,Cost,2200 / Overhead,100000,Revenue,868405", "plainly x"),
        ("1,2,3,4 / 5,6,7,8 / 9,10,11,12 / 13,14,15,0", "plainly x"),
        ("Product,Weight / A,15.1 / B,10.9 / C,0.86 / D,22.3 / E,4.1", "each name"),
        ("Version,Users / 1.8,100 / 1.9,111 / 1.10,120 / 1.11,131", "each name"),
        ("Time,Level / PT1M,100 / PT2M,111 / PT5M,120", "even steps"),
        ("Dilution,OD / 1/2,1.9 / 1/4,1.1 / 1/8,0.6 / 1/16,0.3", "even steps"),
        ("Month,Level / M-3,100 / M-2,111 / M-1,120", "cannot be read as times"),
        ("Month,Level / M-1,120 / M-2,111 / M-3,100", "cannot be read as times"),
        ("Q,Z,Next / 0,0,5 / 0,1,1 / 0,2,3 / 1,0,0 / 1,1,4 / 1,2,2 / 2,0,3 / 2,1,0 / 2,2,4", "plainly x"),
        ("Band,Bronze,Silver,Gold / A,3.5,5.5,7.5 / B,4.5,6.5,8.5 / C,5.5,7.5,9.5 / D,6.5,8.5,10.5", "plainly x"),
        ("690,1040 / 550,740 / 680,700 / 615,600 / 575,910", "plainly x"),
        ("Cell,20 Weeks,30 Weeks,42 Weeks / $B$7,11.3,10,4.1 / $E$20,-867,799,468", "scenarios"),
        ("9.69 / 20.2", "scattered"),
        ("7.9 /  / 8 / 7.4 /  / 7.8 /  / 7.5 /  / 7.6", "scattered"),
        (
            "Firm,Name,Town,Joined,Visits / Acme,Ann,Ely,2014-01-20,3 / Bolt,Bob,Rye,2012-12-10,2 / "
            "Cork,Cy,Ayr,2015-04-02,1 / Dart,Di,Hay,2012-05-13,9",
            "lists records",
        ),
        ("Gain,X,I / 10,47,0.215 / 20,49,0.45 / 50,48,1.151", "plainly x"),
        ("m,deg,min,sec / 0,217,9,5 / 0,217,18,52 / 1,229,55,4 / -1,200,31,4 / 2,241,57,9", "plainly x"),
        ("2024-01-01,5,6,7,9 / 2024-02-01,450,450,460,470", "under three dates"),
        ("Line,2021,2022,2023,2024", "plainly x"),
        ("Mark / 7.7 / 2.6 / 5.2 / 5.7 / 8.8 / 3.6 / 4.1 / 9 / 6.3 / 4.4", "in no order"),
        ("Who,Test 1,Test 2,Test 3 / Al,50,60,70 / Bo,55,43,81 / Cy,70,72,68 / Di,90,85,88", "plainly x"),
        ("Team,Won,Lost / Reds,23,77 / Blues,43,57 / Greens,54,46 / Pinks,31,69", "plainly x"),
        ("Year,Sales / NSW,681 / 2021,123 / 2022,247 / 2023,311 / VIC,173 / 2021,41 / 2022,53 / 2023,79", "headings"),
    ],
)
def test_a_table_with_no_plain_series_asks(text, cause):
    with pytest.raises(NoClearTable, match=cause):
        choose_series(sheets(text))


def test_a_word_among_the_months_does_not_leave_the_year_alone():
    text = "Year,Month,Value / 2022,11,10 / 2022,12,12 / 2022,Annual,7 / 2023,1,15 / 2023,2,17"
    with pytest.raises(tl.TrendlinesError, match=r"B4 .*Annual"):
        choose_series(sheets(text)).x.as_x()


def test_columns_named_for_their_years_stay_columns_in_python():
    read = table("Shop,Sales 2021,Sales 2022,Sales 2023 / Ely,70,81,90 / Rye,120,130,150 / Ayr,11,15,19")
    assert read["Sales 2022"].column().values.tolist() == [81, 130, 15]


def test_a_ratio_is_no_time_of_day():
    with pytest.raises(tl.TrendlinesError, match=r"A2 .* is a ratio"):
        table("Dilution,OD / 1:10,1.9 / 1:20,1.1 / 1:40,0.6")["Dilution"].as_x()


def test_a_time_with_no_rows_is_an_error_of_ours():
    with pytest.raises(tl.TrendlinesError):
        trend({"Month": [], "Sales": []})


def test_a_huge_number_among_dates_is_asked_about_without_overflow():
    with pytest.raises(tl.TrendlinesError, match="may be 2024-02-01 or 2024-01-02"):
        tl.fit(["01/02/24", -1e308], [1, 2])
