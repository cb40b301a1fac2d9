"""Dates to Excel's serial numbers, and back."""

from typing import Any, Literal

import numpy as np

DateSystem = Literal[1900, 1904]

_DAY_ZERO = {1900: np.datetime64("1899-12-30", "us"), 1904: np.datetime64("1904-01-01", "us")}
_UNIX_EPOCH = np.datetime64("1970-01-01")
_DAY = np.timedelta64(1, "D")
_MILLISECONDS_A_DAY = 86_400_000
# Excel counts a 29 February 1900 that never was, so earlier serials are one lower than the calendar says.
_FIRST_OF_MARCH_1900 = 61
_FAR_PAST_ANY_DATE = 10_000_000


def to_serials(moments: Any, system: DateSystem = 1900) -> np.ndarray:
    """Serials of anything that numpy reads as datetime64. NaT and None become NaN."""
    moments = np.asarray(moments, dtype="datetime64")
    if moments.dtype == "datetime64[D]":  # Whole days are the usual case, and need no change of unit.
        days = np.asarray(moments.view(np.int64) + (_UNIX_EPOCH - _DAY_ZERO[system]) / _DAY)
        days[np.isnat(moments)] = np.nan
    else:
        days = (moments.astype("datetime64[us]", copy=False) - _DAY_ZERO[system]) / _DAY
    if system == 1900 and (early := days < _FIRST_OF_MARCH_1900).any():
        days = days - early
    return np.asarray(days)


def from_serials(serials: Any, system: DateSystem = 1900) -> np.ndarray:
    """datetime64 values to the millisecond, which is all that Excel keeps. NaN becomes NaT."""
    days = np.asarray(serials, dtype=float)
    if system == 1900:
        days = days + (days < _FIRST_OF_MARCH_1900 - 1)
    days = np.where(np.abs(days) < _FAR_PAST_ANY_DATE, days, np.nan)
    return np.asarray(_DAY_ZERO[system] + np.round(days * _MILLISECONDS_A_DAY).astype("timedelta64[ms]"))


def iso_texts(moments: np.ndarray) -> list[str | None]:
    """To the nearest second, with the time of day only where there is one. None for NaT."""
    texts = (moments + np.timedelta64(500, "ms")).astype("datetime64[s]").astype(str).tolist()
    return [None if text == "NaT" else text.removesuffix("T00:00:00") for text in texts]


def date_text(serial: float, system: DateSystem = 1900) -> str:
    """For a message. A serial that is far past any date stays a number."""
    [text] = iso_texts(from_serials([serial], system))
    return text.replace("T", " ") if text else f"{serial:.7g}"
