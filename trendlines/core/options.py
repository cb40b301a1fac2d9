"""The checks that options share, and how a message spells an option.

The library knows an option by its Python keyword. A message names it with `option`, and the interface that is running
decides how that reads: `date_order="dmy"` in Python, `--date-order dmy` on the command line.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

from trendlines.core.errors import TrendlinesError, choose_from
from trendlines.core.text import printable, quoted

OptionSpeller = Callable[[str, object], str]
_LOWEST_PERCENT = 50


def as_keyword(name: str, value: object) -> str:
    """Return an option as a Python caller types it."""
    if value is None:
        return name
    if isinstance(value, str):
        escaped = printable(value.replace("\\", "\\\\").replace('"', '\\"'))
        return f'{name}="{escaped}"'
    return f"{name}={value!r}"


class _Interface(threading.local):
    # Not a context variable, because the solvers run in a context of their own.
    speller: OptionSpeller = staticmethod(as_keyword)


_interface = _Interface()


def option(name: str, value: object = None) -> str:
    """Return an option's name, or the option with a value to paste, as the running interface spells it."""
    return _interface.speller(name, value)


def can_choose_rows() -> bool:
    """Return whether the running interface has options that choose rows, as only the commands do."""
    return option("to").startswith("-")


def option_speller() -> OptionSpeller:
    """Return the running interface's speller, to hand to a worker process or thread."""
    return _interface.speller


@contextmanager
def options_spelled_by(speller: OptionSpeller) -> Iterator[None]:
    """Make the messages that are written inside the block spell options in an interface's own way."""
    previous, _interface.speller = _interface.speller, speller
    try:
        yield
    finally:
        _interface.speller = previous


def one_of(word: object, name: str, choices: Iterable[str]) -> str:
    """Return the choice that a word names. Capitals do not matter, and a space, - and _ are the same."""
    by_folded = {_folded(choice): choice for choice in choices}
    if isinstance(word, str) and _folded(word) in by_folded:
        return by_folded[_folded(word)]
    raise TrendlinesError(option(name), f"is {quoted(word)}", choose_from(word, by_folded.values()))


def _folded(word: str) -> str:
    return word.strip().casefold().replace("-", "_").replace(" ", "_")


def whole_number(value: Any, name: str, lowest: int, highest: int | None = None) -> int:
    """Return an option's value as an int, if it is whole and within the bounds. A cell gives 3 as 3.0."""
    is_whole = type(value) is int or (_is_number(value) and float(value).is_integer())
    if not is_whole or value < lowest or (highest is not None and value > highest):
        span = f"from {lowest} up" if highest is None else f"from {lowest} to {highest}"
        raise TrendlinesError(option(name), f"is {quoted(value)}", f"Give a whole number {span}")
    return int(value)


def check_level(level: Any) -> float:
    """Return the level of an interval as a share. 0.95 and 95 mean the same."""
    if _is_number(level):
        if 0 < level < 1:
            return float(level)
        if _LOWEST_PERCENT <= level < 100:
            return float(level) / 100
    shown = f"{level:g}" if isinstance(level, float) else quoted(level)
    raise TrendlinesError(option("level"), f"is {shown}", "Give a share between 0 and 1, such as 0.95")


def level_name(level: float) -> str:
    """Return a level in percent, without the sign: "95" for 0.95."""
    return f"{100 * level:.10g}"


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
