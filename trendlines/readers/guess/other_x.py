"""The x of a table that has no time."""

from trendlines.core.findings import note
from trendlines.core.text import quoted
from trendlines.data.tables.column_roles import Profile
from trendlines.data.tables.grid import GridField
from trendlines.readers.guess.candidates import Candidates
from trendlines.readers.guess.lone_column import check_rows_have_an_order
from trendlines.readers.guess.plain_x import is_plainly_x


def other_x(columns: Candidates) -> GridField | None:
    """Return the first column of numbers if it is plainly x, or None for 1..n. Anything else is an error that asks."""
    named_ys = columns.named.ys
    rest = [own for own in columns.numbers if not columns.is_id(own)]
    needed = 1 if named_ys else 2
    follows_settings = False
    while len(rest) >= needed and (reason := _reason_to_pass_over(columns, rest, has_spare=len(rest) > needed)):
        first = rest.pop(0)
        follows_settings |= first.is_constant
        columns.numbers.remove(first)
        columns.findings.append(note("skipped-column", f"{quoted(first.field.name)} is not x, as {reason}."))
    if len(rest) < needed:
        if rest and not named_ys:
            check_rows_have_an_order(columns, rest[0])
        return None
    x = _likeliest_x(rest)
    if not named_ys and rest[1].ends(x):
        if len(rest) == 2:
            raise columns.unclear("has only the two ends of each span", x.field)
        columns.numbers.remove(rest.pop(1))
    others = [own for own in rest if own is not x and not (own.is_constant or own.is_uncertainty or own.is_mixed)]
    # A log that opens with its settings has its readings next, and none of those is an x.
    is_reading = follows_settings and not x.is_monotone and x.words != "x"
    is_sparse = not x.field.has_text and x.count < min(3, len(x.field))
    has_rival = not named_ys and _has_a_rival(x, rest)
    if is_reading or is_sparse or has_rival or not is_plainly_x(columns, x, others):
        raise columns.unclear("has no time, and no column that is plainly x", x.field)
    columns.numbers.remove(x)
    return x.field


def _likeliest_x(numbers: list[Profile]) -> Profile:
    """Return the column named x, or else the first. A measured "x, cm" after a column that was set is a distance."""
    first = numbers[0]
    x = next((own for own in numbers if own.words == "x"), first)
    has_y = any(own.words == "y" for own in numbers)
    is_distance = len(x.field.name) > 1 and not has_y and first.has_equal_steps and not x.has_equal_steps
    return first if is_distance and not first.is_consecutive else x


def _has_a_rival(x: Profile, numbers: list[Profile]) -> bool:
    """Return whether a column named x, which may be a measured distance, follows one that someone plainly set."""
    first = numbers[0]
    are_x_and_y = {"x", "y"} <= {own.field.name.lower() for own in numbers}
    return x is not first and len(numbers) > 2 and first.is_ordered and first.is_round and not are_x_and_y


def _reason_to_pass_over(columns: Candidates, rest: list[Profile], *, has_spare: bool) -> str | None:
    """Return why the first of some columns is not x, if it is not."""
    first = rest[0]
    if first.is_constant:
        return "it is the same in every row"
    if not has_spare:
        return None
    if first.counts_repeats and (rest[1].is_ordered or not first.is_consecutive):
        return "it only counts the rows"
    if first.has_codes and not first.is_ordered:
        return "it mixes codes with numbers"
    if first.is_flag and (rest[1].is_ordered or first.field in columns.named.tested):
        return "it holds only 0 and 1"
    return None
