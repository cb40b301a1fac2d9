"""Time zones. A column's times run on one steady clock, and its zone tells what the local clock showed."""

import datetime
from dataclasses import dataclass, replace

import numpy as np

_MICROSECOND = datetime.timedelta(microseconds=1)
_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_SECOND = 1_000_000
_DAY = 86_400 * _SECOND
_WEEK = 7 * _DAY  # No zone has changed its clocks and changed them back within this time.
_EARLIEST, _LATEST = np.array(["0002", "9998"], dtype="M8[us]").view(np.int64).tolist()


@dataclass(frozen=True)
class Zone:
    """The rules of a local clock. Offsets from UTC and instants are in microseconds.

    A named zone has `rules`. Offsets that were typed give only `changes`: from each instant on, an offset. The last
    of those holds for the future.
    """

    offset: int  # Of the steady clock
    rules: datetime.tzinfo | None = None
    changes: tuple[tuple[int, int], ...] = ()
    is_steady: bool = True  # False for times a day or more apart, which stay on the local clock.
    is_inferred: bool = False  # The rows showed when the clocks changed, but not how far from UTC they are.

    def __str__(self) -> str:
        if self.is_inferred:
            first_change = np.datetime64(self.changes[1][0] + self.changes[1][1], "us").astype("M8[D]")
            return f"elapsed time, as the clocks change on {first_change}"
        if self.rules:
            return str(self.rules)
        offsets = sorted({self.offset, *(offset for _, offset in self.changes)})
        return " and ".join(str(datetime.timezone(offset * _MICROSECOND)) for offset in offsets[:3])

    def from_utc(self, instants: np.ndarray) -> np.ndarray:
        """Return datetime64 instants as the column's own values."""
        return np.asarray(instants + _duration(self.offset if self.is_steady else self.offsets_at(instants)))

    def to_utc(self, datetimes: np.ndarray) -> np.ndarray:
        """Return the column's own datetime64 values as instants. It undoes `from_utc`."""
        steady = datetimes if self.is_steady else replace(self, is_steady=True).from_local(datetimes)
        return np.asarray(steady - _duration(self.offset))

    def to_local(self, datetimes: np.ndarray) -> np.ndarray:
        """Return what the local clock showed at the column's own datetime64 values."""
        if not self.is_steady:
            return datetimes
        instants = datetimes - _duration(self.offset)
        return np.asarray((instants + _duration(self.offsets_at(instants))).astype(datetimes.dtype))

    def from_local(self, datetimes: np.ndarray) -> np.ndarray:
        """Return local times as the column's own values. Of an hour that came twice, it is the first."""
        if not self.is_steady:
            return datetimes
        before = self.offsets_at(datetimes - _duration(_DAY))
        offsets = self.offsets_at(datetimes - _duration(before))
        return np.asarray((datetimes + _duration(self.offset - offsets)).astype(datetimes.dtype))

    def offsets_at(self, instants: np.ndarray) -> np.ndarray:
        """Return the local clock's offset at each datetime64 instant."""
        ticks = instants.astype("M8[us]", copy=False).view(np.int64)
        changes = self.changes
        if self.rules is not None:
            changes = _changes(self.rules, ticks[(ticks > _EARLIEST) & (ticks < _LATEST)])
        starts, offsets = np.array(changes or [(0, self.offset)], dtype=np.int64).T
        return np.asarray(offsets[np.maximum(np.searchsorted(starts, ticks, side="right") - 1, 0)])


def zoned(instants: np.ndarray, source: datetime.tzinfo | np.ndarray) -> tuple[np.ndarray, Zone]:
    """Return datetime64 instants as a column's values, with its zone. `source` is the zone, or each row's offset.

    The values are elapsed time, on the clock with the lowest offset. But times that all have one time of day stay on
    the local clock, because a day is then the unit, whether it has 23 hours or 25.
    """
    instants = instants.astype("M8[us]", copy=False) if instants.dtype != "M8[ns]" else instants
    ticks = instants.astype("M8[us]", copy=False).view(np.int64)
    is_known = (ticks > _EARLIEST) & (ticks < _LATEST)
    known = ticks if is_known.all() else ticks[is_known]
    if not known.size:
        return instants, Zone(0)
    if isinstance(source, np.ndarray):
        order = np.argsort(known, kind="stable")
        starts, offsets = known[order], source[is_known][order]
        is_change = np.append(True, offsets[1:] != offsets[:-1])
        rules, changes = None, tuple(zip(starts[is_change].tolist(), offsets[is_change].tolist(), strict=True))
    else:
        rules, changes = source, _changes(source, known)
    first, last = int(known.min()), int(known.max())
    offsets_used = {offset for start, offset in changes if first < start <= last}
    offsets_used.add([offset for start, offset in changes if start <= first][-1])
    zone = Zone(min(offsets_used), rules, changes)
    # The first rows nearly always show that the times of day differ.
    for rows in (known[:3], known):
        local = rows + Zone(0, None, changes).offsets_at(rows.view("M8[us]"))
        if np.ptp(local % _DAY) or first == last:
            return zone.from_utc(instants), zone
    zone = replace(zone, is_steady=False)
    return zone.from_utc(instants), zone


def offset_at(rules: datetime.tzinfo, instant: int) -> int:
    """Return a zone's offset from UTC at one instant."""
    local = (_EPOCH + instant * _MICROSECOND).astimezone(rules)
    return (local.utcoffset() or datetime.timedelta()) // _MICROSECOND


def _changes(rules: datetime.tzinfo, ticks: np.ndarray) -> tuple[tuple[int, int], ...]:
    """Return the offsets that hold at some instants. The rules are asked once a week, and not once a row."""
    if not ticks.size:
        return ()
    if (fixed := rules.utcoffset(None)) is not None:
        return ((_EARLIEST, fixed // _MICROSECOND),)
    first, last = int(ticks.min()) // _WEEK, int(ticks.max()) // _WEEK
    weeks = range(first, last + 1) if last - first < ticks.size else np.unique(ticks // _WEEK).tolist()
    return tuple(change for week in weeks for change in _changes_in_week(rules, week))


def _changes_in_week(rules: datetime.tzinfo, week: int) -> tuple[tuple[int, int], ...]:
    low, high = week * _WEEK // _SECOND, (week + 1) * _WEEK // _SECOND
    before, after = offset_at(rules, low * _SECOND), offset_at(rules, high * _SECOND)
    if before == after:
        return ((week * _WEEK, before),)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if offset_at(rules, middle * _SECOND) == before else (low, middle)
    return (week * _WEEK, before), (high * _SECOND, after)


def _duration(microseconds: int | np.ndarray) -> np.ndarray:
    return np.asarray(microseconds).astype("m8[us]")
