"""What a column of text says about a table's rows: whether it names them, groups them or counts them."""

import re
from itertools import pairwise

import numpy as np

from trendlines.core.text import quoted
from trendlines.data.field import Field
from trendlines.data.tables.grid import GridField
from trendlines.data.tables.labels import period_form
from trendlines.parsing.cell_types import BLANK, TEXT
from trendlines.parsing.time.labels import differ_only_in_numbers, numbers_in

_LABELS_JUDGED = 200
DISTINCT_SHARE = 0.8  # A few names come twice by chance, but categories recur throughout.
_STARTS_AS_NUMBER = re.compile(r"[-+−<>~≈]? ?[.,]?\d")


def sampled_labels(field: Field) -> list[str | None]:
    """Return a column's first labels, and some from all along a long one."""
    stride = len(field) // _LABELS_JUDGED
    return field.labels(slice(_LABELS_JUDGED)) + (field.labels(slice(None, None, stride)) if stride else [])


def names_rows(field: GridField) -> bool:
    """Return whether a column has a text for most rows, and not the same one."""
    if field.kind != "text" or 2 * np.count_nonzero(field.cells.kinds != BLANK) <= len(field):
        return False
    return len(set(sampled_labels(field))) > 1


def are_distinct(field: Field) -> bool:
    """Return whether most rows have a label of their own, as names do and categories do not."""
    labels = _first_labels(field)
    return len(set(labels)) > DISTINCT_SHARE * len(labels)


def are_periods(field: GridField) -> bool:
    """Return whether every label is such as Jan, Q1 or Monday."""
    return all(map(period_form, _first_labels(field)))


def are_in_order(field: GridField) -> bool:
    """Return whether labels count, as Run 1, Run 2 or A, B or Mon, Tue do."""
    labels = _first_labels(field)
    if are_periods(field):
        return True
    if len({label[:-1] for label in labels}) == 1:
        return all(earlier < later for earlier, later in pairwise(labels))
    return differ_only_in_numbers(labels) and all(earlier <= later for earlier, later in pairwise(numbers_in(labels)))


def count_unevenly(field: GridField) -> bool:
    """Return whether the numbers in labels skip, as in Run 1, Run 2, Run 5, so that 1, 2, 3 would misplace them."""
    numbers = numbers_in(_first_labels(field))
    if len(set(map(len, numbers))) > 1:
        return False
    return len({tuple(np.subtract(later, earlier)) for earlier, later in pairwise(numbers)}) > 1


def are_letters(field: GridField) -> bool:
    """Return whether labels are such as A, B or Shop A, Shop B, which name things more often than they count them."""
    return all(re.fullmatch(r"(?:.* )?[A-Za-z]", label) for label in _first_labels(field))


def looks_like_numbers(field: GridField) -> bool:
    """Return whether a column that counts as text was perhaps meant as numbers."""
    labels = _first_labels(field) if field.kind == "text" else []
    like_numbers = [label for label in labels if _STARTS_AS_NUMBER.match(label)]
    return bool(labels) and len(like_numbers) >= len(labels) / 3


def first_text(field: GridField) -> str:
    """Return words on a column's first cell of text, such as 'B7 is the text "n/a"'."""
    first = int(np.argmax(field.cells.kinds == TEXT))
    return f"{field.locate(first)} is the text {quoted(field.cells.shown[first])}"


def _first_labels(field: Field) -> list[str]:
    return list(filter(None, field.labels(slice(_LABELS_JUDGED))))
