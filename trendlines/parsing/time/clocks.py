"""Times of day and durations, which Excel holds as a number of days."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trendlines.core.time_scale import TimeScale
from trendlines.parsing.packed_texts import Texts, characters_of
from trendlines.parsing.spelling import Spelling, UnreadableCell
from trendlines.parsing.time.column_names import is_named_as_ratio, read_name
from trendlines.parsing.time.readings import Reading
from trendlines.parsing.time.rounds import StartsAnew, rounds_of

_CLOCK = re.compile(
    r"\s*(?:(?P<days>9+) ?(?:days?|d),? +)?(?P<first>9{1,4})(?:(?-i: ?: ?|h)(?P<middle>99)(?: ?: ?(?P<last>99))?"
    r"(?:[.,](?P<fraction>9{1,9}))?|(?= ?[ap]\.?m\.?\s*$)) *(?:(?P<half>[ap])\.? ?m\.?|uhr|h|hrs)?\s*"
    r"(?:(?:-|to)\s*9{1,2}:99(?: ?[ap]m)?\s*)?",  # A span, such as 08:00-09:00, is its start.
    re.IGNORECASE,
)
_SECONDS_A_DAY = 86_400


class ClockShape(NamedTuple):
    """Where the numbers of a time such as 12:30 or 1:00:41.5 stand in its text."""

    fields: dict[str, slice]
    half: str  # "a" for AM, "p" for PM, or empty

    @property
    def is_open(self) -> bool:
        """Whether it may be hours and minutes, or minutes and seconds."""
        return self.fields.keys() == {"first", "middle"} and not self.half

    def read(self, characters: np.ndarray, *, as_minutes: bool = False) -> np.ndarray:
        """Return days, with NaN where a clock has no such time. `as_minutes` is how to read a shape that is open."""
        digits = characters & 15
        found = {
            name: digits[:, span] @ 10.0 ** np.arange(span.stop - span.start)[::-1]
            for name, span in self.fields.items()
        }
        first, middle, last = found["first"], found.get("middle", 0), found.get("last", 0)
        valid = (middle < 60) & (last < 60) & (first <= 12 if self.half else True)
        if self.half:
            first = first % 12 + (12 if self.half == "p" else 0)
        if "last" not in found and ("fraction" in found or (as_minutes and self.is_open)):
            seconds = first * 60 + middle
        else:
            seconds = ((found.get("days", 0) * 24 + first) * 60 + middle) * 60 + last
        if "fraction" in found:
            span = self.fields["fraction"]
            seconds = seconds + found["fraction"] / 10 ** (span.stop - span.start)
        return np.where(valid, seconds / _SECONDS_A_DAY, np.nan)


def clock_shape(shape: str) -> ClockShape | None:
    """Return how to read the times of a shape such as 99:99, or None if it is no time."""
    match = _CLOCK.fullmatch(shape)
    if not match:
        return None
    fields = {name: slice(*match.span(name)) for name, text in match.groupdict().items() if text and name != "half"}
    return ClockShape(fields, (match["half"] or "").lower())


def read_clocks(
    texts: Texts, groups: Sequence[tuple[ClockShape, np.ndarray]], name: str, spelling: Spelling
) -> Reading:
    """Return a column's times in days, with NaN in its other cells."""
    as_hours, is_open = np.full(len(texts), np.nan), np.zeros(len(texts), dtype=bool)
    for shape, indices in groups:
        as_hours[indices], is_open[indices] = shape.read(characters_of(texts, indices)), shape.is_open
    has_fractions = any("fraction" in shape.fields and "last" not in shape.fields for shape, _ in groups)
    has_halves = any(shape.half for shape, _ in groups)
    if not is_open.any() or has_halves:
        scale = _scale(as_hours, has_halves)
        return Reading("", as_hours, TimeScale("duration", reading="m:ss") if has_fractions else scale)
    if is_named_as_ratio(name) and not spelling.time_as:
        remedy = "Write it as one number, such as 0.1 for 1:10"
        raise UnreadableCell(int(is_open.argmax()), "which is a ratio", remedy)
    as_minutes = np.where(is_open, as_hours / 60, as_hours)
    readings = [
        Reading("h:mm", as_hours, _scale(as_hours, False)._replace(words="hours and minutes", reading="h:mm")),
        Reading("m:ss", as_minutes, TimeScale("duration", words="minutes and seconds", reading="m:ss")),
    ]
    stated = [reading for reading in readings if reading.name == spelling.time_as]
    if stated:
        return stated[0]
    hours, minutes = readings
    if (as_hours[~is_open] > 0).any():
        # Beside 1:00:41, 58:30 is minutes. Beside 9:00:30, 9:01 is hours.
        return minutes if has_fractions or _spread(as_minutes) < _spread(as_hours) else hours
    chosen, other = (minutes, hours) if has_fractions or read_name(name).is_minutes else (hours, minutes)
    if spelling.time_as or not spelling.has_options or chosen.scale is None:
        return chosen
    # Nothing in the column can tell, so the result says how to get the other reading.
    return chosen._replace(scale=chosen.scale._replace(other=other.name))


def _spread(days: np.ndarray) -> float:
    """Return the ratio of the longest time to the shortest that is above 0."""
    return float(np.nanmax(days) / np.nanmin(days[days > 0]))


def past_midnight(reading: Reading, starts_anew: StartsAnew | None = None) -> Reading:
    """Return a clock's times as elapsed time, where they go past midnight, past noon on a dial, or past the hour."""
    values, scale = reading.values, reading.scale
    if scale is None or np.isnan(values).all():
        return reading
    low, high = np.nanmin(values), np.nanmax(values)
    cycles = [(1.0, "past midnight")] if scale.kind == "clock" else []
    if cycles and low >= 1 / 24 and high < 13 / 24 and not scale.cycle:
        cycles.append((0.5, "past 12 o'clock"))
    if scale.reading == "m:ss" and high < 1 / 24:
        cycles.append((1 / 24, "past the hour"))
    for cycle, words in cycles:
        rounds = rounds_of(values, cycle, starts_anew)
        if rounds is not None:
            scale = scale._replace(words=", ".join(filter(None, [scale.words, words])), cycle=cycle, other="")
            return Reading(reading.name, values + cycle * rounds, scale)
    return reading


def _scale(days: np.ndarray, has_halves: bool) -> TimeScale:
    """Return the scale of times of day, unless some are too long to be. AM and PM tell that the cycle is a day."""
    return TimeScale("duration") if (days > 1).any() else TimeScale("clock", cycle=float(has_halves))
