"""Output that every command shares. Users' text stays text: in a terminal, and in a spreadsheet that opens our CSV."""

import codecs
import csv
import io
import json
import math
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from trendlines.core.text import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # noqa: RUF001
_STAND_INS = {"²": "2", "³": "3", "×": "x", "−": "-", "–": "-", "’": "'", "±": "+/-"}
_WIDEST = 120


def prepare_streams() -> None:
    """Spell out what a legacy encoding lacks, where Python would stop with an error."""

    def spelled_out(error: Any) -> tuple[str, int]:
        character = error.object[error.start]
        return _STAND_INS.get(character) or ascii(character)[1:-1], error.start + 1

    codecs.register_error("trendlines", spelled_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="trendlines")


def terminal_width() -> int:
    return max(40, min(shutil.get_terminal_size((80, 24)).columns, _WIDEST))


def wrapped(text: str, indent: str = "", hanging: str = "  ") -> str:
    """A paragraph that fits the terminal. A long word, such as a formula, stays whole so that it can be copied."""
    if len(indent) + len(text) <= terminal_width():
        return indent + printable(text)
    import textwrap

    return textwrap.fill(
        printable(text),
        terminal_width(),
        initial_indent=indent,
        subsequent_indent=indent + hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )


def print_text(text: str) -> None:
    print(text, flush=True)


def print_message(message: object) -> None:
    """One line on standard error."""
    print(printable(str(message)), file=sys.stderr, flush=True)


def print_error(error: object) -> None:
    print_message(f"Error: {error}")


def print_json(value: Any) -> None:
    """In ASCII, so that it survives any console. A list has a line for each item. NaN and infinity are null."""
    if isinstance(value, list) and value:
        print_text("[\n" + ",\n".join(map(_json, value)) + "\n]")
    else:
        print_text(_json(value, indent=2))


def print_csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """In UTF-8, unless to a terminal. Text that a spreadsheet would run as a formula gains an apostrophe."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_csv_cell, header))
    writer.writerows(map(_csv_cell, row) for row in rows)
    sys.stdout.flush()


def _json(value: Any, indent: int | None = None) -> str:
    try:
        return json.dumps(value, allow_nan=False, indent=indent, default=_plain)
    except ValueError:
        return json.dumps(json.loads(json.dumps(value, default=_plain), parse_constant=lambda _: None), indent=indent)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, str):
        text = printable(value)
        return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
    return value
