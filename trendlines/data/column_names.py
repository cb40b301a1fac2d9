"""The one rule by which a name that a user typed finds its column."""

import re
import unicodedata
from collections.abc import Sequence

from trendlines.core.errors import TrendlinesError, choose_from
from trendlines.core.text import printable, quoted

# The end of "Sales (USD)", "Mass [kg]" or "amazon: (Worldwide)".
_UNIT_AT_END = re.compile(r":? (?:\([^()]*\)|\[[^\[\]]*\])$")
_SHORTEST_PREFIX = 3


def folded(name: str) -> str:
    """Return a name in the form that is compared: without letter case, extra spaces or a choice of accent's form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def match_name(name: str, names: Sequence[str], aliases: Sequence[Sequence[str]] = ()) -> int | None:
    """Return the index of the column that a name means, or None if it means none.

    The first of these that matches decides: the exact name; the name in any letter case and spacing; one of the
    column's `aliases`, such as its other header rows; the name without a unit in brackets at its end. If several
    columns match equally well, that is an error.
    """
    matches = [index for index, own in enumerate(names) if own == name]
    key = name if matches else folded(name)
    if not matches:
        matches = [index for index, own in enumerate(names) if folded(own) == key]
    if not matches:
        matches = [index for index, others in enumerate(aliases) if key in map(folded, others)]
    if not matches:
        matches = [index for index, own in enumerate(names) if _bare(own) == key]
    if len(matches) > 1:
        choices = dict.fromkeys(names[index] for index in matches[:12])
        remedy = printable("Choose from: " + ", ".join(choices)) if len(choices) > 1 else "Rename one"
        raise TrendlinesError(quoted(name), "names more than one column", remedy)
    return matches[0] if matches else None


def _bare(name: str) -> str:
    """Return a name without its unit, and without the "# " that numpy writes before the first."""
    return _UNIT_AT_END.sub("", folded(name)).removeprefix("# ")


def suggest_name(name: object, names: Sequence[str]) -> str:
    """Return the remedy for a name that finds no column: the nearest name, and the list."""
    start = str(name).casefold()
    longer = [own for own in names if len(start) >= _SHORTEST_PREFIX and own.casefold().startswith(start)]
    return printable(choose_from(longer[0] if longer else name, names))
