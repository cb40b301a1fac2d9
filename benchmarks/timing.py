"""Side-by-side timing. Runs are interleaved and the least time counts, which a noisy machine disturbs least."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence


def least_seconds(
    contenders: Mapping[str, Callable[[], object]], *, rounds: int = 7, clock: Callable[[], float] = time.perf_counter
) -> dict[str, float]:
    """Seconds a call for each contender. Quick calls are repeated until a run lasts about 10 ms."""

    def seconds_a_call(call: Callable[[], object], repeats: int) -> float:
        start = clock()
        for _ in range(repeats):
            call()
        return (clock() - start) / repeats

    repeats = {}
    for name, call in contenders.items():
        seconds = seconds_a_call(call, 1)
        if seconds < 0.5:  # The first call pays for imports and caches.
            seconds = seconds_a_call(call, 1)
        repeats[name] = max(1, min(2000, int(0.01 / max(seconds, 1e-9))))
    runs = [{name: seconds_a_call(call, repeats[name]) for name, call in contenders.items()} for _ in range(rounds)]
    return {name: min(run[name] for run in runs) for name in contenders}


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, as docs/speed.md holds it."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
