import numpy as np
import pytest

from trendlines.core.dates import date_text, to_serials


@pytest.mark.parametrize(
    ("text", "system", "serial"),
    [
        ("1899-12-31", 1900, 0),
        ("1900-01-01", 1900, 1),
        ("1900-02-28", 1900, 59),
        ("1900-03-01", 1900, 61),
        ("2011-07-05", 1900, 40729),
        ("2011-07-05 18:00:00", 1904, 39267.75),
        ("9999-12-31", 1900, 2958465),
    ],
)
def test_serials_go_both_ways(text, system, serial):
    assert to_serials(np.datetime64(text), system) == serial
    assert date_text(serial, system) == text


def test_whole_days_and_finer_units_give_the_same_serials():
    days = np.array(["1900-02-28", "1900-03-01", "NaT", "2024-01-01"], dtype="M8[D]")
    for moments in (days, days.astype("M8[ns]")):
        np.testing.assert_array_equal(to_serials(moments), [59, 61, np.nan, 45292])
    assert to_serials(days[-1], 1904) == 43830


def test_text_is_to_the_nearest_second():
    assert date_text(45292 + 0.7 / 86_400) == "2024-01-01 00:00:01"
