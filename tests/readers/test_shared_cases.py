"""The inputs in ../shared/cases/reading, with the right answers that its README gives."""

import pytest

import trendlines as tl
from support.command import records
from support.shared import shared_path


def case(name):
    return shared_path(f"cases/reading/{name}.csv")


@pytest.mark.parametrize(
    ("name", "slope"),
    [
        ("day_month", "10.011"),
        ("terms", "0.306"),
        ("dd_mm", "1"),
        ("logger", "24"),
        ("total_first", "-0.018"),
        ("total_in_a_name", "-74"),
        ("x_once_per_group", "0.020"),
    ],
)
def test_a_fit_has_the_right_slope(name, slope):
    [record] = records("fit", case(name))
    assert f"{record['coefficients'][0]:.{len(slope.partition('.')[2])}f}" == slope


@pytest.mark.parametrize("name", ["past_2029", "midnight", "mm_ss"])
def test_a_series_that_rises_is_fitted_so(name):
    assert records("fit", case(name))[0]["coefficients"][0] > 0


@pytest.mark.parametrize(("name", "n"), [("total_in_a_name", 5), ("ditto", 7), ("x_once_per_group", 8), ("mmm_dd", 6)])
def test_a_fit_has_every_row_of_data(name, n):
    assert records("fit", case(name))[0]["n"] == n


@pytest.mark.parametrize(
    ("name", "y", "trend"),
    [
        ("yyyyww", "Sales", 1),
        ("offsets", "y", 1),
        ("weeks_newest_first", "Sales", 10.06),
        ("years_newest_first", "Revenue", 10.2),
        ("uneven_days", "Size", 1),
        ("fiscal_year_month", "Sales", 10.01),
    ],
)
def test_a_trend_follows_the_time(name, y, trend):
    assert tl.regress(f"{y} ~ trend()", tl.read_table(case(name))).estimates[1] == pytest.approx(trend, rel=0.005)
