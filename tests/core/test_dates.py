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
