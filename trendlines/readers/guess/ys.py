"""Which columns someone would want fitted. A note names each of the others."""

from collections.abc import Callable, Sequence

import numpy as np

from trendlines.core.findings import note, warning
from trendlines.core.options import option
from trendlines.core.text import listed, quoted
from trendlines.data.field import Field
from trendlines.data.tables.choose import NoClearTable
from trendlines.data.tables.column_roles import Profile, is_named_as_calendar, is_named_as_clock
from trendlines.readers.guess.candidates import Candidates, ask_for_columns
from trendlines.readers.guess.names import first_text, looks_like_numbers
from trendlines.readers.guess.neighbours import of_another_table


def ys_on(columns: Candidates, x_parts: Sequence[Field]) -> list[Field]:
    """Return the ys of a table whose one x is made of these columns."""
    sparse = [own for own in columns.profiles.values() if own.field in columns.remarks and own.field.header]
    _note_skipped(columns, sparse, "nearly empty")
    for field in filter(looks_like_numbers, columns.labels):
        message = f"{quoted(field.name)} is not fitted, as it holds mostly text or mixed units."
        columns.findings.append(note("skipped-column", message))
    apart = of_another_table(columns.table)
    numbers = _without(columns, columns.numbers, lambda own: own.field in apart, "part of a table beside this one")
    ys = ys_among(columns, numbers, x_parts)
    _check_some_change(columns, ys, is_form=len(columns.table.fields) > 2)
    return [own.field for own in ys]


def rows_to_fit(columns: Candidates) -> list[Field]:
    """Return the ys of a table that runs across. A row such as Rent may well be constant."""
    table = columns.table
    rows = [own for own in columns.profiles.values() if own.field not in table.fields[: table.axis_rows]]
    rows = _without(columns, rows, lambda own: own.field.name in table.grand_totals, "the total of the rest")
    rows = _without(columns, rows, lambda own: own.field.kind == "date", "dates")
    if not columns.named.every_y:
        rows = _without(columns, rows, lambda own: own.is_constant and not own.values.any(), "all zeros")
        rows = _without_mixed_text(columns, rows)
    _check_some_change(columns, rows, is_form=len(rows) > 1 or not any(own.values.any() for own in rows))
    return [own.field for own in rows]


def ys_among(columns: Candidates, numbers: list[Profile], x_parts: Sequence[Field] = ()) -> list[Profile]:
    """Return the columns that measure something."""
    named = columns.named
    x = columns.profiles.get(x_parts[0]) if x_parts else None
    start = columns.position.get(x_parts[0], 0) if x_parts else 0

    def is_id(own: Profile) -> bool:
        is_count_before_x = columns.position[own.field] < start and own.is_consecutive and len(numbers) > 1
        return columns.is_id(own) or is_count_before_x

    def is_time_again(own: Profile) -> bool:
        if is_named_as_calendar(own.field.name) and own.is_whole:
            return len(x_parts) > 1 or any(part.kind == "date" for part in x_parts)
        if own.words in ("decimal date", "decimal year", "date", "julian date") and own.is_monotone:
            return True
        return x is not None and is_named_as_clock(own.field.name) and own.is_in_step_with(x)

    def is_key(own: Profile) -> bool:
        return own.field in named.tested and 2 * len(np.unique(own.values)) <= len(own.values)

    ids = dict.fromkeys(filter(is_id, numbers))
    _note_skipped(columns, [own for own in ids if own.field.header], "a row number, an id or a code")
    ys = [own for own in numbers if own not in ids]
    ys = _without(columns, ys, lambda own: own.counts_repeats and own.words != "n", "a count of repeats")
    ys = _without(columns, ys, is_time_again, "the time again")
    if not named.every_y:
        ys = _without(columns, ys, lambda own: own.is_constant, "the same in every row")
        ys = _without_mixed_text(columns, ys)
        ys = _without(columns, ys, lambda own: own.is_flag, "only 0 and 1")
    ys = _without(columns, ys, is_key, "what the rows are chosen by")
    ys = _without(columns, ys, lambda own: own.is_uncertainty, "an uncertainty")
    return _without(columns, ys, lambda own: own.is_place, "a place")


def _check_some_change(columns: Candidates, ys: list[Profile], *, is_form: bool) -> None:
    """Raise an error if there is no y, or only those of a form that nobody has filled in."""
    if not ys:
        raise columns.nothing_to_fit()
    if is_form and not columns.named.every_y and all(own.is_constant for own in ys):
        raise NoClearTable(columns.file, "has no numbers to fit that change", ask_for_columns())


def _without(
    columns: Candidates, numbers: list[Profile], is_unwanted: Callable[[Profile], bool], reason: str
) -> list[Profile]:
    """Return the columns without some, which a note names. If none would be left, all stay."""
    unwanted = dict.fromkeys(filter(is_unwanted, numbers))
    if len(unwanted) == len(numbers):
        return numbers
    _note_skipped(columns, list(unwanted), reason)
    return [own for own in numbers if own not in unwanted]


def _without_mixed_text(columns: Candidates, numbers: list[Profile]) -> list[Profile]:
    """Return the columns that do not mix text with their numbers, if there are any."""
    clean = [own for own in numbers if not own.is_mixed]
    if not clean:
        return numbers
    for field in (own.field for own in numbers if own.is_mixed):
        cause = first_text(field)
        message = f"{quoted(field.name)} is not fitted, as {cause}. To fit it, correct or empty such cells."
        columns.findings.append(warning("skipped-column", message))
    return clean


def _note_skipped(columns: Candidates, skipped: list[Profile], reason: str) -> None:
    if skipped:
        names = listed([quoted(own.field.name) for own in skipped])
        remedy = f"{option('y', skipped[0].field.name)} fits {'it' if len(skipped) == 1 else 'one'}"
        columns.findings.append(note("skipped-column", f"Not fitted, being {reason}: {names}. {remedy}."))
