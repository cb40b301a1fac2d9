"""Cells, which may hold numbers and dates as text, to a column of doubles.

What one cell cannot tell, such as the meaning of 1,234 or of 01/02/2024, its column decides. A column that cannot tell
either is an error.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import numpy as np

from trendlines.core.column import Column
from trendlines.core.dates import DateSystem, date_text, from_serials, in_system
from trendlines.core.immutable import lazy
from trendlines.core.text import quoted
from trendlines.core.time_scale import TimeScale
from trendlines.parsing.cell_sorter import FIRST_TYPED, STORED_DATE, STORED_NUMBER, CellSorter, SortedCells
from trendlines.parsing.cell_types import BLANK, DATE, MEASURE, NUMBER, TEXT, Form, shapes_of
from trendlines.parsing.decimal_mark import (
    NumberGroups,
    UsualDecimal,
    assumed_decimal,
    point_unless_grouped,
    proven_decimal,
)
from trendlines.parsing.numbers import NumberShape, is_known_unit
from trendlines.parsing.packed_texts import PackedTexts, characters_of, part_of
from trendlines.parsing.spelling import DATE_ORDERS, UNSTATED, Spelling, UnreadableCell
from trendlines.parsing.stored_values import scale_of_stored
from trendlines.parsing.time.calendar_days import calendar_days
from trendlines.parsing.time.clocks import ClockShape, read_clocks
from trendlines.parsing.time.column_names import SHORT_UNITS, UNIT_OF_WORD
from trendlines.parsing.time.date_readings import DateGroups, looks_half_converted, read_dates
from trendlines.parsing.time.date_shapes import NUMBERLIKE_DATES, DateShape
from trendlines.parsing.time.labels import SECONDS_IN

_CELLS_AT_A_TIME = 4096
_VALUES_AT_A_TIME = 32_768
_FEW_FORMS = 20  # For so few, a pass for each is quicker than one sort.
_MOST_CATEGORIES = 6  # More different texts than this with one unknown unit are measurements, and not names.
_COMPACT_LENGTHS = frozenset(map(len, NUMBERLIKE_DATES))
_FIRST_COMPACT_YEAR, _LAST_COMPACT_YEAR = np.datetime64("1900"), np.datetime64("2099")


class RawColumn:
    """One column or row of cells. `shown` has each as it was given, and `kinds` what it holds, from BLANK to DATE."""

    def __init__(self, cells: SortedCells) -> None:
        self.shown, self._typed, self._form_ids, self.kinds, self._forms, self._plain_numbers = cells

    @classmethod
    def of(cls, items: Sequence[object], *, dated: np.ndarray | None = None, system: DateSystem = 1900) -> "RawColumn":
        """Return Python values as a column. `dated` marks the numbers that are date serials."""
        sorter = CellSorter(len(items))
        for start in range(0, len(items), _CELLS_AT_A_TIME):
            part = slice(start, start + _CELLS_AT_A_TIME)
            sorter.put(start, items[part], None if dated is None else dated[part], system)
        return cls(sorter.sorted(len(items)))

    def __len__(self) -> int:
        return len(self.kinds)

    def take(self, indices: np.ndarray | slice) -> "RawColumn":
        """Return some of the cells."""
        shown = part_of(self.shown, indices)
        typed = shown if self._typed is self.shown else part_of(self._typed, indices)
        numbers = None if self._plain_numbers is None else self._plain_numbers[indices]
        return RawColumn(SortedCells(shown, typed, self._form_ids[indices], self.kinds[indices], self._forms, numbers))

    def in_columns(self, count: int) -> list["RawColumn"]:
        """Return the cells cut into `count` columns of one length. Short ones' plain numbers are read at once."""
        height, whole = len(self) // count, self
        if height <= _CELLS_AT_A_TIME:
            cells = self.shown, self._typed, self._form_ids, self.kinds, self._forms
            whole = RawColumn(SortedCells(*cells, self._read_plain_numbers()))
        return [whole.take(slice(start, start + height)) for start in range(0, len(self), height)]

    def count(self, *kinds: int) -> int:
        """Return how many cells are of any of these kinds."""
        return sum(map(self.kinds.tobytes().count, kinds))

    @lazy
    def kind(self) -> int:
        """What most of the filled cells hold: DATE, NUMBER or TEXT. BLANK if there are none."""
        numbers, dates, measures, texts = map(self.kinds.tobytes().count, (NUMBER, DATE, MEASURE, TEXT))
        filled = numbers + dates + measures + texts
        if not filled:
            return BLANK
        if measures:
            unit, cells_in_unit = self._usual_unit
            if unit not in ("", "%") and self._is_measured:
                numbers += cells_in_unit
        if 2 * (numbers + dates) < filled:
            return TEXT
        return DATE if dates >= numbers else NUMBER

    @lazy
    def kind_name(self) -> Literal["number", "date", "text", "empty"]:
        """`kind` as a word."""
        if self.kind >= NUMBER:
            return "date" if self.kind == DATE else "number"
        return "text" if self.kind == TEXT else "empty"

    @lazy
    def decimal(self) -> str | None:
        """The decimal mark that most cells prove, if any does."""
        return proven_decimal(self._typed, self._number_groups)

    @property
    def may_have_decimal_commas(self) -> bool:
        """Whether some number has a comma, or points that can only stand between thousands."""
        shapes = (form.shape for form in self._value_forms.values() if isinstance(form.shape, NumberShape))
        return any("," in shape.separators or "." not in shape.marks for shape in shapes)

    def labels(self, system: DateSystem = 1900) -> list[str | None]:
        """Return the cells as names: text without its outer spaces, and None for a blank."""
        if distinct := self.distinct():
            examples, codes = distinct
            return np.array(self.take(examples)._labels(system), dtype=object)[codes].tolist()
        return self._labels(system)

    def distinct(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Return the indices of examples, and each cell's index among them. None if that would save no time."""
        return self.shown.distinct() if isinstance(self.shown, PackedTexts) and len(self) > _CELLS_AT_A_TIME else None

    def _labels(self, system: DateSystem) -> list[str | None]:
        labels = [item.strip() if isinstance(item, str) else None for item in self.shown.tolist()]
        is_stored = (self._form_ids < FIRST_TYPED) | (self.kinds == BLANK)
        if self._typed is not self.shown:  # TRUE and FALSE count as typed, but are shown as booleans.
            is_stored |= np.array([label is None for label in labels], dtype=bool)
        for index in np.flatnonzero(is_stored).tolist():
            kind, typed = self.kinds[index], self._typed[index]
            if kind == BLANK:
                labels[index] = None
            elif isinstance(typed, str):
                labels[index] = typed
            else:
                labels[index] = date_text(typed, system) if kind == DATE else f"{typed:.15g}"
        return labels

    def with_compact_dates(self) -> "RawColumn":
        """Return the cells with 20240131 or 01.2024 as a date, if three or more are numbers and all are such dates."""
        first = self.kinds.tobytes().find(NUMBER)
        if first < 0 or self._form_ids[first] < FIRST_TYPED or len(self._typed[first]) not in _COMPACT_LENGTHS:
            return self
        _, [text_shape] = shapes_of([self._typed[first]])
        shape = NUMBERLIKE_DATES.get(text_shape)
        if not shape:
            return self
        is_number = self.kinds == NUMBER
        ids = self._form_ids[is_number]
        if len(ids) < 3 or ids.min() != ids.max():
            return self
        characters = characters_of(self._typed, np.flatnonzero(is_number))
        # Measurements may all lie near 10.2024, but are not padded with zeros.
        if b"." in text_shape and not (characters[:, 0] == ord("0")).any():
            return self
        found = shape.numbers(characters)
        years = calendar_days(found["y"], found["m"], found.get("d", 1)).astype("datetime64[Y]")
        if not ((years >= _FIRST_COMPACT_YEAR) & (years <= _LAST_COMPACT_YEAR)).all():
            return self
        forms = self._forms.copy()
        forms[ids[0]] = Form(DATE, shape)
        kinds = np.where(is_number, np.int8(DATE), self.kinds)
        return RawColumn(SortedCells(self.shown, self._typed, self._form_ids, kinds, forms))

    def to_column(
        self,
        name: str,
        *,
        cell: Callable[[int], str] | None = None,
        system: DateSystem = 1900,
        spelling: Spelling = UNSTATED,
        usual_decimal: UsualDecimal = point_unless_grouped,
    ) -> Column:
        """Return doubles, with NaN for blanks and gaps. Any other text is an error that names its cell.

        Where every cell is like 1,234, `usual_decimal` gives the decimal mark that the surroundings suggest.
        """
        if self._plain_numbers is not None and self._leaves_nothing_to_decide(spelling, usual_decimal):
            return Column(self._plain_numbers.copy(), name, None, cell)
        column = Column(np.full(len(self), np.nan), name, system if self.kind == DATE else None, cell)
        try:
            self._check_kinds()
            self._check_units()
            decimal = spelling.decimal or self.decimal
            if decimal is None:
                decimal = assumed_decimal(self._typed, self._number_groups, usual_decimal, spelling)
            self._check_decimal(decimal, spelling)
            self._read_numbers(column.values, decimal)
            scale = self._read_times(column.values, name, system, spelling)
            self._check_finite(column.values, scale.reading if scale else "", spelling)
            self._check_not_half_converted(column.values, system)
        except UnreadableCell as fault:
            raise fault.error(column.locate, self.shown[fault.index]) from None
        finally:
            vars(self).pop("_groups", None)  # They take as much memory as the values.
        return column._replace(time=scale)

    def _leaves_nothing_to_decide(self, spelling: Spelling, usual_decimal: UsualDecimal) -> bool:
        """Return whether every cell is a gap or a plain number, and the decimal mark is surely a point."""
        shapes = [form.shape for form in self._value_forms.values()]
        numbers = [shape for shape in shapes if isinstance(shape, NumberShape) and shape.is_plain]
        if len(numbers) < len(shapes) or spelling.decimal == "," or self.count(TEXT):
            return False
        is_proven = any(shape.marks == "." for shape in numbers) or not any(shape.ambiguous for shape in numbers)
        return is_proven or usual_decimal(".", True) == "."

    def _read_plain_numbers(self) -> np.ndarray | None:
        """Return the plain numbers, with NaN in the other cells. None if one is too large for a double."""
        numbers = np.full(len(self), np.nan)
        for form, indices in self._groups_in_pieces(_VALUES_AT_A_TIME):
            if isinstance(form.shape, NumberShape) and form.shape.is_plain:
                numbers[indices] = form.shape.read(characters_of(self._typed, indices), ".")
        return None if np.isinf(numbers).any() else numbers

    def _read_numbers(self, values: np.ndarray, decimal: str) -> None:
        for form, indices in self._groups_in_pieces(_VALUES_AT_A_TIME):
            if isinstance(form.shape, NumberShape):
                values[indices] = form.shape.read(characters_of(self._typed, indices), decimal)
            elif form.shape is None:
                typed = self._typed[indices]
                # The one number that has no digits is the accounting zero, "$ -".
                values[indices] = 0 if isinstance(typed[0], str) else typed

    def _read_times(self, values: np.ndarray, name: str, system: DateSystem, spelling: Spelling) -> TimeScale | None:
        """Put the typed dates or clock times among the values, and return how they were understood."""
        clocks = [(form.shape, indices) for form, indices in self._groups if isinstance(form.shape, ClockShape)]
        if dates := self._date_groups:
            reading = read_dates(self._typed, dates, in_system(values, system, 1900), name, spelling)
            values[:] = in_system(reading.values, 1900, system)
        elif clocks:
            reading = read_clocks(self._typed, clocks, name, spelling)
            np.copyto(values, reading.values, where=np.isnan(values))
        else:
            word, _ = self._usual_unit
            unit = SHORT_UNITS.get(word) or UNIT_OF_WORD.get(word.lower())
            if unit in SECONDS_IN and word not in ("kW", "kw"):  # Only KW may be the German calendar week.
                return TimeScale("count", unit)
            if not self._groups:
                return None
            _, first_indices = self._groups[0]
            return scale_of_stored(self.shown[first_indices[0]])
        return reading.scale

    @lazy
    def _value_forms(self) -> dict[int, Form]:
        """The forms of the values that are there, by their ids."""
        ids = self._form_ids
        if len(ids) > _CELLS_AT_A_TIME:
            starts_a_run = np.append(True, ids[1:] != ids[:-1])  # Most columns are a few long runs of one form.
            ids = np.flatnonzero(np.bincount(ids.compress(starts_a_run)))
        return {own: self._forms[own] for own in set(ids.tolist()) if self._forms[own].kind > TEXT}

    @lazy
    def _groups(self) -> list[tuple[Form, np.ndarray]]:
        """Each form of value with the indices of its cells, in the order in which the forms first come."""
        ids = self._form_ids
        if len(self._value_forms) <= _FEW_FORMS:
            groups = [np.flatnonzero(ids == own) for own in self._value_forms]
        else:
            indices = np.flatnonzero(self.kinds > TEXT)
            indices = indices[np.argsort(ids[indices], kind="stable")]
            groups = np.split(indices, np.flatnonzero(np.diff(ids[indices])) + 1)
        groups.sort(key=lambda group: group[0])
        return [(self._forms[self._form_ids[group[0]]], group) for group in groups]

    def _groups_in_pieces(self, size: int) -> Iterator[tuple[Form, np.ndarray]]:
        for form, indices in self._groups:
            for start in range(0, len(indices), size):
                yield form, indices[start : start + size]

    @property
    def _number_groups(self) -> NumberGroups:
        return [(form.shape, indices) for form, indices in self._groups if isinstance(form.shape, NumberShape)]

    @property
    def _date_groups(self) -> DateGroups:
        shapes = ((form.shape, indices) for form, indices in self._groups_in_pieces(_VALUES_AT_A_TIME))
        return [(shape, indices) for shape, indices in shapes if isinstance(shape, DateShape)]

    @lazy
    def _usual_unit(self) -> tuple[str, int]:
        """The commonest unit of the numbers, and how many have it."""
        units: Counter[str] = Counter()
        for shape, indices in self._number_groups:
            units[shape.unit] += len(indices)
        stored = int(np.count_nonzero(self._form_ids == STORED_NUMBER))
        if stored > max(units.values(), default=0) and "%" not in units:
            return "", stored
        return units.most_common(1)[0] if units else ("", 0)

    @lazy
    def _is_measured(self) -> bool:
        """Whether the usual unit is one of measure. 3G and 4G, or many rows of 1 term and 2 terms, are names."""
        unit, _ = self._usual_unit
        groups = [(shape, indices) for shape, indices in self._number_groups if shape.unit == unit]
        if not unit or is_known_unit(unit) or any(shape.separators or shape.sign < 0 for shape, _ in groups):
            return True
        texts = [text for _, indices in groups for text in self._typed[indices[:_CELLS_AT_A_TIME]]]
        count = len(set(texts))
        return count > _MOST_CATEGORIES or (count == len(texts) and " " in texts[0].strip())

    def _check_kinds(self) -> None:
        # Only typed values are compared, because among dates a stored number is a serial that lost its format.
        is_typed_value = (self._form_ids >= FIRST_TYPED) & (self.kinds > TEXT)
        is_other_kind = (self.kinds == DATE) != (self.kind == DATE)
        is_wrong = (self.kinds == TEXT) | (is_typed_value & is_other_kind)
        if not self._is_measured:
            is_wrong |= self.kinds == MEASURE
        if is_wrong.any():
            cause = "which is not a date" if self.kind == DATE else "which is not a number"
            raise UnreadableCell(int(is_wrong.argmax()), cause, "Correct the cell, or empty it to leave the point out")

    def _check_units(self) -> None:
        unit, _ = self._usual_unit
        currency = next((shape.currency for shape, _ in self._number_groups if shape.currency), "")
        for shape, indices in self._number_groups:
            if shape.unit != unit:
                # A bare 0 is 0 in any unit.
                other = next((index for index in indices if self._typed[index].strip(" 0.,")), None)
                if other is not None:
                    cause = f"but other cells are in {unit}" if unit else "but other cells have no unit"
                    raise UnreadableCell(other, cause, "Give the whole column one unit")
            if shape.currency not in ("", currency):
                cause = f"but other cells are in {currency}"
                raise UnreadableCell(indices[0], cause, "Give the whole column one currency")

    def _check_decimal(self, decimal: str, spelling: Spelling) -> None:
        for shape, indices in self._number_groups:
            if decimal not in shape.marks:
                cause = f"but the column's decimal mark is {quoted(decimal)}"
                raise UnreadableCell(indices[0], cause, spelling.correct_or_state("decimal"))

    def _check_finite(self, values: np.ndarray, order: str, spelling: Spelling) -> None:
        has_failed = (self.kinds > TEXT) & ~np.isfinite(values)
        if not has_failed.any():
            return
        index = int(has_failed.argmax())
        kind, shape = self._forms[self._form_ids[index]]
        if isinstance(shape, DateShape) and order in DATE_ORDERS:
            cause = f"which is not a date in the column's order, {order}"
            raise UnreadableCell(index, cause, spelling.correct_or_state("date_order"))
        if isinstance(shape, ClockShape):
            raise UnreadableCell(index, "which is not a time", "Correct the cell")
        cause = "which is not a date" if kind == DATE else "which is not a number that fits a double"
        raise UnreadableCell(index, cause, "Correct the cell")

    def _check_not_half_converted(self, serials: np.ndarray, system: DateSystem) -> None:
        is_stored, is_typed = self._form_ids == STORED_DATE, self._form_ids >= FIRST_TYPED
        if not is_stored.any() or not any("c" in shape.fields for shape, _ in self._date_groups):
            return
        dates = from_serials(serials, system)
        if looks_half_converted(dates[is_stored], dates[is_typed]):
            index = int(np.argmax(is_typed & (self.kinds == DATE)))
            cause = "left as text among dates whose day and month Excel has probably swapped"
            raise UnreadableCell(index, cause, "Import the data again with the right date order")


def read_column(
    items: Sequence[object],
    name: str,
    *,
    cell: Callable[[int], str] | None = None,
    system: DateSystem = 1900,
    spelling: Spelling = UNSTATED,
) -> Column:
    """Return numbers, dates and text that spells either as doubles. Blanks and gaps are NaN. Other text is an error."""
    return RawColumn.of(items, system=system).to_column(name, cell=cell, system=system, spelling=spelling)
