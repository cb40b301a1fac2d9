"""What a column is for, by its name and its values: an id, a flag, an uncertainty, or a setting in order."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import cast

import numpy as np

from trendlines.core.immutable import lazy
from trendlines.core.sheet_size import LAST_COLUMN
from trendlines.data.field import Field
from trendlines.data.header_cells import is_failed_reading
from trendlines.data.tables.grid import GridField
from trendlines.data.tables.totals import column_summary
from trendlines.numerics.autocorrelation import autocorrelations
from trendlines.parsing.cell_types import DATE, MEASURE, NUMBER, TEXT

_CELLS_JUDGED = 5_000
_ROWS_ADDED = 50
_CELLS_SPELLED = 200  # Writing values as text is slow, so a rule that needs their digits looks at fewer.
_CELLS_FOR_A_SLIP = 20  # Text in more than one of so many cells is no slip.
_SEASONS = (2, 4, 7, 12, 24)
# Among n values in no order, a correlation has a standard error of about 1/sqrt(n).
_ERRORS_OF_A_LINK, _ERRORS_OF_A_DRIFT = 2.2, 1.7
_CLOSE_LINK = 0.9  # This correlation is enough however few the values are.
_SEASONAL_CORRELATION = 0.45
_SAME_QUANTITY = 0.99999  # The correlation of one quantity in two units, which only rounding keeps from 1
_VON_NEUMANN_LIMIT = 1.3
_CLEAR_RATIO, _CLEAR_DRIFT = 0.6, 0.5
_STEP_TOLERANCE, _SHARE_OF_EVEN_STEPS = 0.1, 0.8  # A logger's steps jitter, and it has gaps.
_STEPS_IN_A_SWEEP = 7  # A column that turns back more often is not swept.
_UNIT = re.compile(r"\s*(?:\(.*\)|\[.*\]|,.*)$")
_ROW_NUMBER = re.compile(
    r"#|№.*|n[ro°º]|num|s ?no?|s[lr] no|lp|index|idx|row|pos|rank|obs|observation|record|entry|unnamed 0"
    r"|序号|编号|編號|番号|номер"
)
_ID = re.compile(
    r"(?:.* )?(?:id|uid|code|key|ref|sku|zip|zipcode|postcode|plz|phone|fax|extension|ext|isbn|ean|upc|ssn|fips|код)"
    r"|(?:id|code|código|codigo) .*|.+ (?:no|nr|num|number|#)"
    r"|\w{2,}(?:nr|nummer|code)|account|acct|a c|gl|konto|compte|cuenta|.+ reference|serial|invoice"
)
_MEASURED_NUMBER = re.compile(
    r"(?:atomic|mass|wave|reynolds|mach|cycle|copy|cell|week|day|month|period|frame|step|channel|carbon|quantum) .*"
)
# A whole number under one of these names a thing, and does not measure it.
_THING = re.compile(
    r"sample|subject|student|patient|participant|respondent|person|customer|employee|store|shop|item|product|order"
    r"|ticket|case|specimen|station|site|plot|well|tube|animal|lot|batch|group|type|class|category|floor|room|rack"
    r"|cost cent(?:re|er)|dept|department|branch|vendor|supplier|client|member|mouse|rat|donor|machine|sensor|device"
    r"|probe|proband|kunde|filiale|artikel|kostenstelle|échantillon|sujet|muestra|paciente|amostra|campione|образец"
)
_REPEAT = re.compile(r"trial|run|experiment|rep|replicate|repeat|versuch|messung|essai|ensayo|опыт")
_MAY_COUNT = re.compile(r"test|exp|measurement|reading|point|number|n|i")
_UNCERTAINTY = re.compile(
    r"(?:.* )?(?:sd|se|sem|std|stdev|std dev|err|uncertainty|sigma|погрешность)(?: .*)?|(?:\u03c3|±|\+ ).*|\\sigma.*"
    r"|e[xy]|[xy]e(?:rr)?"
)
_PLACE = re.compile(r"lat|latitude|lon|lng|longitude")
_CALENDAR = re.compile(
    r"(?:(?:fiscal|calendar|iso) )?(?:year|yr|fy|quarter|qtr|month|week|weekday|day|hour)(?: no| num| number| of \w+)?"
)
_CLOCK = re.compile(
    r"(?:elapsed )?(?:time|timestamp|day fraction)(?: (?:elapsed|since .*))?|elapsed|t ?\d?"
    r"|seconds|minutes|hours"
)
_CODE = re.compile(r"[A-Z][A-Z\d./ -]*\d[A-Z]?|[A-Za-z]+-?\d+|\d{3,}[ -]?[A-Z]+")
_SPANS = (("upper", "lower"), ("lower", "upper"), ("top", "bottom"), ("start", "end"), ("from", "to"))
_SERIES_MARK = re.compile(r"\d+|(?<= )[a-z]$")


@lru_cache(maxsize=LAST_COLUMN)
def words_of(name: str) -> str:
    """Return a name as plain words: "order id" for OrderID, order_id or "Order ID (C)"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNIT.sub("", name) or name)
    return " ".join(re.sub(r"[_./:-]", " ", spaced).casefold().split())


@lru_cache(maxsize=LAST_COLUMN)
def stem(name: str) -> str:
    """Return what the names of like columns share: "t" for t1 and t_2, and "time" for "Time A (s)"."""
    return " ".join(_SERIES_MARK.sub("", words_of(name)).split())


def is_named_as_id(name: str) -> bool:
    """Return whether a name is that of a row number, an id or a code."""
    words = words_of(name)
    return bool(_ROW_NUMBER.fullmatch(words) or (_ID.fullmatch(words) and not _MEASURED_NUMBER.fullmatch(words)))


def is_named_as_clock(name: str) -> bool:
    """Return whether a name is such as "Time (s)" or t. A capital T is more often a temperature."""
    return bool(_CLOCK.fullmatch(words_of(name))) and not re.fullmatch(r"T_?\d?", _UNIT.sub("", name))


def is_named_as_calendar(name: str) -> bool:
    """Return whether a name is that of a part of a date, such as Month."""
    return bool(_CALENDAR.fullmatch(words_of(name)))


def summary_of(field: Field, others: Sequence[Field]) -> str | None:
    """Return "total" or "mean" if a column is that of the others, row by row, and else None."""
    if len(others) < 2 or not all(isinstance(own, GridField) for own in (field, *others)):
        return None
    first, *rest = (cast(GridField, own).only(slice(_ROWS_ADDED)).readable_values() for own in (field, *others))
    return column_summary(first, np.column_stack(rest))


def _second_column_is_named(field: GridField) -> bool:
    """Return whether column B has anything above a field's first row, which a title in the corner does not give it."""
    grid = field.grid
    return 2 in grid.columns and bool(grid.columns[2].kinds[: grid.rows.searchsorted(field.rows[0])].any())


@np.errstate(all="ignore")
def _correlation(two_lines: np.ndarray) -> float:
    """Return the size of the correlation between the two lines of a matrix."""
    return float(abs(np.corrcoef(two_lines)[0, 1]))


class Profile:
    """The evidence on one column of numbers. A long column is judged by its first cells."""

    def __init__(self, field: GridField) -> None:
        self.field = field
        self.words = words_of(field.name) if field.header else ""
        self.head = field if len(field) <= _CELLS_JUDGED else field.only(slice(_CELLS_JUDGED))

    @lazy
    def values(self) -> np.ndarray:
        values = self.head.readable_values()
        return values[~np.isnan(values)]

    @lazy
    def steps(self) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.diff(self.values)

    @lazy
    def count(self) -> int:
        """How many cells hold a value."""
        return self.field.cells.count(MEASURE, NUMBER, DATE)

    @property
    def is_mixed(self) -> bool:
        """Whether its text is more than failed readings, such as ND and <0.01, and a rare slip, such as "about 12"."""
        if not self.field.has_text:
            return False
        texts = map(str, self.field.cells.shown[self.field.cells.kinds == TEXT][:_CELLS_JUDGED])
        others = [text for text in texts if not is_failed_reading(text) and not text.lstrip().startswith(("<", ">"))]
        are_slips = all(any(map(str.isdigit, text)) and not _CODE.fullmatch(text.strip()) for text in others)
        return not are_slips or len(others) > max(1, len(self.field) // _CELLS_FOR_A_SLIP)

    @lazy
    def is_whole(self) -> bool:
        """Whether it has values, and all are whole numbers."""
        return len(self.values) > 0 and self.values.item(0).is_integer() and not (self.values % 1).any()

    @property
    def is_constant(self) -> bool:
        """Whether every value is the same, as a station's number or a setting is."""
        if len(self.values) < 2 or self.values[0] != self.values[1] or self.steps.any():
            return False
        cells = self.field.cells.shown[self.field.cells.kinds > TEXT]
        return self.head is self.field or bool((cells == cells[0]).all())

    @property
    def is_flag(self) -> bool:
        """Whether it holds nothing but 0 and 1."""
        return (
            len(self.values) > 3
            and self.is_whole
            and (self.values.min(), self.values.max()) == (0, 1)
            and self.head is self.field
        )

    @property
    def is_consecutive(self) -> bool:
        """Whether it goes up by one from row to row."""
        return len(self.steps) > 1 and self.is_whole and bool((self.steps == 1).all())

    @lazy
    def is_id(self) -> bool:
        """Whether it numbers or names the rows."""
        field = self.field
        if field.kind != "number":
            return False
        if not self.is_whole:
            return self.words in ("version", "release") and not self.is_monotone  # 1.10 follows 1.9.
        if field.header is None and field.columns[0] == 1 and _second_column_is_named(field):
            return self.is_consecutive and self.values[0] in (0, 1)  # pandas and R give their row numbers no name.
        if _ROW_NUMBER.fullmatch(self.words):  # NO is also a gas, and an index may be one of prices.
            return bool((self.steps > 0).all() and np.median(self.steps if len(self.steps) else 1) == 1)
        if field.header and (is_named_as_id(field.name) or _THING.fullmatch(self.words)):
            return True
        # Shorter numbers with a leading zero are more often a month or a day of the year.
        labels = filter(None, field.labels(slice(_CELLS_SPELLED)))
        return any(text[0] == "0" and len(text) > 3 and text.isdigit() for text in labels)

    @property
    def counts_repeats(self) -> bool:
        """Whether it counts trials or runs. It is the x only if no other column is in order."""
        if _REPEAT.fullmatch(self.words):
            return self.is_whole
        return bool(_MAY_COUNT.fullmatch(self.words)) and self.is_consecutive

    @property
    def is_uncertainty(self) -> bool:
        """Whether it is named like SD or err_x."""
        return bool(_UNCERTAINTY.fullmatch(self.words))

    @property
    def is_place(self) -> bool:
        """Whether it is a latitude or a longitude."""
        return bool(_PLACE.fullmatch(self.words))

    @property
    def is_monotone(self) -> bool:
        """Whether it only rises or only falls, through three values or more."""
        moves = self.steps[self.steps != 0]
        return len(moves) >= min(2, max(len(self.steps), 1)) and bool((moves > 0).all() or (moves < 0).all())

    @property
    def is_evenly_spaced(self) -> bool:
        """Whether most of its steps are alike."""
        moves = self.steps[self.steps != 0]
        if not len(moves):
            return False
        is_usual = np.isclose(moves, np.median(moves), rtol=_STEP_TOLERANCE, atol=0)
        return bool(is_usual.mean() > _SHARE_OF_EVEN_STEPS)

    @property
    def has_equal_steps(self) -> bool:
        """Whether all of its steps are the same, as no measured values' are."""
        with np.errstate(all="ignore"):
            return len(self.steps) > 1 and bool(np.allclose(self.steps, self.steps[0], rtol=1e-6, atol=0))

    def goes_with(self, other: "Profile") -> bool:
        """Return whether two columns are more closely related than chance would make them."""
        both = self._pairs(other)
        return both.shape[1] > 2 and _correlation(both) > min(_ERRORS_OF_A_LINK / both.shape[1] ** 0.5, _CLOSE_LINK)

    def correlation(self, other: "Profile") -> float:
        """Return the size of two columns' correlation, or 0 if they share too few rows to tell."""
        both = self._pairs(other)
        return _correlation(both) if both.shape[1] > 2 else 0

    def _pairs(self, other: "Profile") -> np.ndarray:
        both = np.array([self.head.readable_values(), other.head.readable_values()])
        return np.asarray(both[:, ~np.isnan(both).any(axis=0)])

    @property
    def follows_on(self) -> bool:
        """Whether each value is near the one before it, as in a series and not in a sample."""
        return len(self.values) > 2 and self._von_neumann_ratio < _VON_NEUMANN_LIMIT

    @property
    def has_pattern(self) -> bool:
        """Whether the order of the rows matters: the values drift, follow on, or come round as seasons do."""
        if not self.steps.any():
            return True
        drifts = self._drift > _ERRORS_OF_A_DRIFT / len(self.values) ** 0.5
        return self.follows_on or drifts or self._has_seasons

    @property
    def has_clear_pattern(self) -> bool:
        """Whether the values drift or follow on so much that anyone would see it."""
        return not self.steps.any() or self._von_neumann_ratio < _CLEAR_RATIO or self._drift > _CLEAR_DRIFT

    @property
    @np.errstate(all="ignore")
    def _von_neumann_ratio(self) -> float:
        """The mean squared step over the variance, which is 2 for values in no order."""
        return float(np.sum(self.steps**2) / (len(self.values) * self.values.var()))

    @property
    def _drift(self) -> float:
        """The size of the values' correlation with their order."""
        return _correlation(np.array([self.values, np.arange(len(self.values))]))

    @property
    @np.errstate(all="ignore")
    def _has_seasons(self) -> bool:
        by_lag = autocorrelations(self.values, max(_SEASONS))
        return any(by_lag[lag - 1] > _SEASONAL_CORRELATION for lag in _SEASONS if 2 * lag <= len(self.values))

    @property
    def is_any_quantity(self) -> bool:
        """Whether its name is just Value, as in a list of many kinds of readings."""
        return self.words in ("value", "obs value", "reading", "wert", "valor", "valeur", "значение")

    @property
    def is_round(self) -> bool:
        """Whether its values have two digits at most, as those that someone chose do."""
        return all(float(f"{value:.2g}") == value for value in self.values[:_CELLS_SPELLED].tolist())

    @property
    def numbers_rows(self) -> bool:
        """Whether it is an id that only gives the order of the rows."""
        if _ROW_NUMBER.fullmatch(self.words) or not self.words:
            return self.is_monotone
        return self.is_consecutive and self.values[0] == 1

    @property
    def has_codes(self) -> bool:
        """Whether texts such as "B 2210" stand among whole numbers."""
        texts = self.head.cells.shown[self.head.cells.kinds == TEXT]
        return self.is_whole and any(_CODE.fullmatch(str(text).strip()) for text in texts)

    def is_in_step_with(self, other: "Profile") -> bool:
        """Return whether it is another column in a different unit. That one may be coarsely rounded."""
        if len(self.values) != len(other.values) or not self.is_monotone or other.is_constant:
            return False
        is_rounded = other.is_monotone and 2 * np.count_nonzero(other.steps) < np.count_nonzero(self.steps)
        with np.errstate(all="ignore"):
            return bool(np.corrcoef(self.values, other.values)[0, 1] > (_CLOSE_LINK if is_rounded else _SAME_QUANTITY))

    def ends(self, start: "Profile") -> bool:
        """Return whether it is where a span ends that another column starts, as Lower depth is for Upper depth."""
        return any(
            first in start.words.split() and start.words.replace(first, last) == self.words for first, last in _SPANS
        )

    def groups(self, other: "Profile") -> bool:
        """Return whether it stays put while another column sweeps, as the setting of each of several curves does."""
        if len(self.values) != len(other.values) or other.counts_repeats:
            return False
        stays = self.steps == 0
        if stays.all() or 3 * np.count_nonzero(~stays) > np.count_nonzero(stays):
            return False
        steps = other.steps * np.sign(np.median(other.steps[stays]))
        nearly_always_advances = np.mean(steps[stays] > 0) > 0.95
        mostly_starts_again = np.mean(steps[~stays] < 0) > 0.5
        return bool(nearly_always_advances and mostly_starts_again)

    @property
    def is_ordered(self) -> bool:
        """Whether it looks set by someone: in order, in a few sweeps, or at a few levels that all recur."""
        if self.is_monotone:
            return True
        moves = np.sign(self.steps[self.steps != 0])
        levels, counts = np.unique(self.values, return_counts=True)
        if len(levels) < 3:
            return False
        turns = np.count_nonzero(np.diff(moves))
        if _STEPS_IN_A_SWEEP * min(np.sum(moves > 0), np.sum(moves < 0), turns) <= len(moves):
            return True
        return bool(counts.min() > 1 and counts.max() - counts.min() <= 1)
