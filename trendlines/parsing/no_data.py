"""Numbers such as -999, which loggers and weather services write where they have no reading."""

import numpy as np

from trendlines.core.column import Column

_NINES = (999.9, 9999, 9999.9, 9999.99, 99_999, 999_999)
_CODES = frozenset({*_NINES, *(-code for code in _NINES), -99.9, -99.99, -999, -999.25, -999.99})
_TIMES_AS_FAR = 5  # A code lies this many times as far from 0 as any reading on its side.


def without_no_data_codes(column: Column) -> Column:
    """Return a column with NaN for its lowest or highest value, if that is such a code and lies far from the rest."""
    for extreme in (np.fmin, np.fmax):
        code = extreme.reduce(column.values, initial=0)
        if code in _CODES and _marks_gaps(code, column.values):
            column = column._replace(values=np.where(column.values == code, np.nan, column.values))
    return column


def _marks_gaps(code: float, values: np.ndarray) -> bool:
    """Return whether a code is no reading. A loss of 999 may be true, and so may a price of 9,999."""
    is_code = values == code
    readings = values[~is_code & ~np.isnan(values)]
    if not len(readings) or _TIMES_AS_FAR * (readings / code).max() > 1:
        return False
    if code > 0:
        return bool(1 < np.count_nonzero(is_code) < len(readings))
    return bool(np.count_nonzero(is_code) > 1 or readings.min() - code > np.ptp(readings))
