"""Parts of a time that only their order tells apart: columns named Y, M, D or hh, mm, ss, or not named at all."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from trendlines.data.field import Field
from trendlines.parsing.time.parts import Parts
from trendlines.parsing.time.read import are_years

# The parts in the order that they are written, each with its initial and its highest number
_PARTS = (
    ("year", "y", 2500), ("month", "m", 12), ("day", "d", 31),
    ("hour", "h", 24), ("minute", "m", 59), ("second", "s", 60),
)  # fmt: skip
_UNNAMED = re.compile(r"Column [A-Z]+")
_COLUMNS_TRIED = 5


def parts_by_initials(fields: Sequence[Field]) -> tuple[tuple[Field, ...], Parts] | None:
    """Return the neighbouring columns that open with a year or an hour, and their parts. None if there are none."""
    for start, (first, second) in enumerate(pairwise(fields[:_COLUMNS_TRIED])):
        if not _may_be(second, "month", "m"):
            continue
        for offset, (unit, initial, _) in enumerate(_PARTS):
            opens = unit == "year" or (unit == "hour" and not _UNNAMED.fullmatch(first.name))
            if opens and _may_be(first, unit, initial) and (parts := _parts(fields[start:], offset)):
                return tuple(fields[start : start + len(parts)]), parts
    return None


def _may_be(field: Field, unit: str, initial: str) -> bool:
    """Return whether a column's name is such as M or mm, is its unit's own, or is missing."""
    name = field.name.strip("# ").lower()
    return set(name) == {initial} or name == unit or bool(_UNNAMED.fullmatch(field.name))


def _parts(fields: Sequence[Field], offset: int) -> Parts | None:
    """Return as many parts as tell the rows apart, or None unless several do so and their names leave them open."""
    parts: Parts = {}
    for field, (unit, initial, highest) in zip(fields, _PARTS[offset:], strict=False):
        if not _may_be(field, unit, initial) or not field.holds_numbers():
            return None
        values = field.column().values
        if not ((values % 1 == 0) & (values >= 0) & (values <= highest)).all():
            return None
        if unit == "year" and not are_years(values):
            if _UNNAMED.fullmatch(field.name) or values.max() > 99:
                return None
            unit = "short year"
        parts[unit] = values
        if (np.diff(list(parts.values())) != 0).any(axis=0).all():
            are_all_named = all(own.name.lower() == name for own, name in zip(fields, parts, strict=False))
            return parts if len(parts) > 1 and not are_all_named else None
    return None
