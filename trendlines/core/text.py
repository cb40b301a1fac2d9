"""Users' text, made safe to show."""

import re

_CONTROLS = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """One line that cannot steer a terminal: control characters are spelled out, as in \\x1b."""
    if text.isprintable():
        return text
    return re.sub(_CONTROLS, lambda match: ascii(match[0])[1:-1], text)


def quoted(value: object, limit: int = 40) -> str:
    """A user's value for a message, in quotes and cut short."""
    text = printable(str(value)[: limit + 1])
    return f'"{text[:limit]}..."' if len(text) > limit else f'"{text}"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
