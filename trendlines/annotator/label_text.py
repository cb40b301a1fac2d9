"""The numbers in a label that someone has edited, which Excel then stops updating."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

_DIGITS = r"[0-9]+(?:[.,][0-9]+|[ \u00a0\u202f'][0-9]{3}(?![0-9]))*|[.,][0-9]+"
_NUMBER = re.compile(rf"(?:([-+])\s*)?(?<![0-9])({_DIGITS})(?:(?:[Ee]|\s*[*·×x]\s*10\^\{{?)([-+]?[0-9]{{1,3}}))?")
_R_SQUARED = re.compile(r"\bR\s*(?:²|\^\{?2\}?|2)\s*[=≈]\s*([-+]?[0-9.,Ee+-]*[0-9])(\s*%)?", re.IGNORECASE)
# A subscript, a digit that ends a name such as CO2, and an uncertainty after ±.
_NO_COEFFICIENT = re.compile(
    r"_\{[^{}]*\}|(?<=[A-DF-Za-df-wyz])[0-9]+(?![0-9.,])|±\s*[0-9][0-9.,]*(?:[Ee][-+]?[0-9]+)?"
)
_WHOLE_POWER = re.compile(r"(?<!10)\^\{?-?[1-6]\}?(?![0-9.,])|(?<=x)[2-6](?![0-9.,])")
_SHAPE_OF_EQUATION = re.compile(r"[0-9}][\s*·]*(?:x(?![A-Za-z])|e\^|exp\(|ln\s*\()|[0-9].*[^\W\d].*\s[-+]\s*[0-9]")


class TypedNumber(NamedTuple):
    """1,234 has two readings, each a value and the unit of its last digit."""

    text: str
    readings: tuple[tuple[float, float], ...]

    def reading_of(self, exact: float) -> float | None:
        """The typed value, if it is `exact` rounded or cut short."""
        for value, unit in self.readings:
            slack = 1e-9 * unit + 1e-13 * abs(value)
            is_cut = value * exact >= 0 and 0 <= abs(exact) - abs(value) < unit
            if abs(value - exact) <= unit / 2 + slack or is_cut:
                return value
        return None


class EditedLabel(NamedTuple):
    text: str  # On one line, for messages.
    coefficients: list[TypedNumber]  # Empty unless the text holds an equation.
    r_squared: TypedNumber | None


def parse_label(text: str, kind: str) -> EditedLabel:
    """Text such as "β = 0.02" names a curve, and is no equation."""
    text = text.replace("−", "-").replace("–", "-")
    shown = " ".join(re.sub(r"_?\{|\}", "", text).split())
    r_squared = None
    if (stated := _R_SQUARED.search(text)) and (number := _NUMBER.fullmatch(stated[1])):
        r_squared = _typed(number, -2 if stated[2] else 0)
    for line in _R_SQUARED.sub("\n", text).splitlines():
        left, equals, right = line.partition("=")
        right = _NO_COEFFICIENT.sub("", re.split(r"[=;]|,\s", right)[0])
        is_plain = left.strip() == "y" or re.search(r"[0-9][^0-9]+[0-9]", right)
        if equals and is_plain and _SHAPE_OF_EQUATION.search(right):
            right = right if kind in ("power", "exponential") else _WHOLE_POWER.sub(" ", right)
            return EditedLabel(shown, [_typed(number) for number in _NUMBER.finditer(right)], r_squared)
    return EditedLabel(shown, [], r_squared)


def _typed(number: re.Match[str], shift: int = 0) -> TypedNumber:
    sign, digits, exponent = number[1] or "", re.sub(r"[^0-9.,]", "", number[2]), int(number[3] or 0) + shift
    readings = []
    for decimal, group in (".,", ",."):
        whole, _, places = digits.partition(decimal)
        if re.fullmatch(rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+", whole) and (
            places.isdigit() or not places
        ):
            value = float(f"{sign}{whole.replace(group, '') or 0}.{places or 0}e{exponent}")
            readings.append((value, float(f"1e{exponent - len(places)}")))
    return TypedNumber(number[0].lstrip("+ "), tuple(reading for reading in readings if math.isfinite(reading[0])))


def typed_coefficients(label: EditedLabel, exact: Sequence[float]) -> tuple[list[float], list[TypedNumber]]:
    """The coefficients with the label's values in their places, and the label's numbers that match none."""
    typed, free, strays = list(exact), list(range(len(exact))), []
    for number in label.coefficients:
        matches = [(place, value) for place in free if (value := number.reading_of(exact[place])) is not None]
        if matches:
            place, value = matches[0]
            typed[place] = value
            free.remove(place)
        else:
            strays.append(number)
    # Once every coefficient is accounted for, any other number is a remark.
    return typed, strays if free else []
