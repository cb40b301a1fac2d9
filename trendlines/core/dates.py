"""Dates to Excel's serial numbers, and back."""

from typing import Any, Literal

import numpy as np

DateSystem = Literal[1900, 1904]

_DAY_ZERO = {1900: np.datetime64("1899-12-30", "us"), 1904: np.datetime64("1904-01-01", "us")}
_DAY = np.timedelta64(1, "D")
_MILLISECONDS_A_DAY = 86_400_000
# Excel counts a 29 February 1900 that never was, so earlier serials are one lower than the calendar says.
_FIRST_OF_MARCH_1900 = 61
_FAR_PAST_ANY_DATE = 10_000_000


def to_serials(moments: Any, system: DateSystem = 1900) -> np.ndarray:
    """Serials of anything that numpy reads as datetime64. NaT and None become NaN."""
    days = (np.asarray(moments, dtype="datetime64[us]") - _DAY_ZERO[system]) / _DAY
    if system == 1900:
        days = days - (days < _FIRST_OF_MARCH_1900)
    return np.asarray(days)


def from_serials(serials: Any, system: DateSystem = 1900) -> np.ndarray:
    """datetime64 values to the millisecond, which is all that Excel keeps. NaN becomes NaT."""
    days = np.asarray(serials, dtype=float)
    if system == 1900:
        days = days + (days < _FIRST_OF_MARCH_1900 - 1)
    days = np.where(np.abs(days) < _FAR_PAST_ANY_DATE, days, np.nan)
    return np.asarray(_DAY_ZERO[system] + np.round(days * _MILLISECONDS_A_DAY).astype("timedelta64[ms]"))


def date_text(serial: float, system: DateSystem = 1900) -> str:
    """ISO 8601, with the time of day only where there is one."""
    return str(from_serials(serial, system).astype("datetime64[s]")).removesuffix("T00:00:00").replace("T", " ")
