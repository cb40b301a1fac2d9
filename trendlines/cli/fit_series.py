"""The series that `fit` works on, and the curve that it fits to each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from trendlines.core.columns import Column
from trendlines.core.errors import TrendlinesError
from trendlines.core.findings import Finding
from trendlines.core.text import quoted
from trendlines.curves.curve import Fitted
from trendlines.curves.fit import fit
from trendlines.curves.kinds import Spec
from trendlines.curves.points import usable_points
from trendlines.tables.grid import Field


class Series(NamedTuple):
    name: str
    group: str | None
    x: Column | None
    y: Column
    weights: Column | str | None


class Groups(NamedTuple):
    """In the order in which they first come."""

    names: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, field: Field) -> "Groups":
        import unicodedata

        labels = field.labels()
        # Files that have been on a Mac may spell one accented name in two ways.
        names = {label: unicodedata.normalize("NFC", label or "(blank)") for label in dict.fromkeys(labels)}
        places = {name: place for place, name in enumerate(dict.fromkeys(names.values()))}
        codes = {label: places[name] for label, name in names.items()}
        return cls(list(places), np.fromiter(map(codes.__getitem__, labels), np.intp, len(labels)))

    def split(self, whole: Series, *, keep_name: bool) -> Iterator[Series]:
        by_group = np.split(np.argsort(self.codes, kind="stable"), np.cumsum(np.bincount(self.codes))[:-1])
        for group, rows in zip(self.names, by_group, strict=True):
            x, y, weights = (_part(column, rows, group) for column in (whole.x, whole.y, whole.weights))
            yield Series(f"{group}: {whole.name}" if keep_name else group, group, x, y, weights)


class Window(NamedTuple):
    """The options of --smooth, or of --savgol."""

    weights: list[float] | None
    left: int | None
    right: int | None
    savgol: int | None
    order: int | None
    ends: str | None


class Smoothed(Fitted):
    """Values from a window filter. Like a moving average, they have no equation."""

    order = period = intercept = None
    terms = ()
    findings: tuple[Finding, ...]
    _values: np.ndarray

    def __init__(self, series: Series, window: Window) -> None:
        from trendlines.curves import smoothing
        from trendlines.curves.points import positions

        points = usable_points(series.x or positions(len(series.y.values)), series.y)
        y = series.y._replace(values=points.by_input_row(points.y))
        ends = {"ends": window.ends} if window.ends else {}
        if window.savgol is not None:
            values = smoothing.savitzky_golay(y, window.savgol, 2 if window.order is None else window.order, **ends)
        elif window.weights and len(window.weights) == 1:
            width: Any = window.weights[0]
            values = smoothing.moving_average(y, width, align="center", **ends)
        else:
            values = smoothing.smooth(
                y, window.weights, left=window.left, right=window.right, ends=window.ends or "blank"
            )
        kind = "smoothed" if window.savgol is None else "savitzky_golay"
        vars(self).update(kind=kind, points=points, findings=points.findings, _values=values)

    @property
    def fitted(self) -> np.ndarray:
        return self._values


class Method(NamedTuple):
    """One of Excel's kinds, unless `curve` or `window` is set."""

    spec: Spec
    curve: str | None = None
    start: Any = None
    window: Window | None = None

    @property
    def is_excel(self) -> bool:
        return self.curve is None and self.window is None

    @property
    def has_equation(self) -> bool:
        return self.window is None and self.spec.kind != "moving_average"

    def fit(self, series: Series) -> Any:
        if self.window:
            return Smoothed(series, self.window)
        if self.curve is not None:
            from trendlines.curves.custom import fit_curve

            return fit_curve(series.x, series.y, self.curve, self.start, weights=series.weights)
        kind, order, period, intercept = self.spec
        return fit(series.x, series.y, kind, order=order, period=period, intercept=intercept, weights=series.weights)

    def compare(self, series: Series) -> Any:
        from trendlines.curves.comparison import compare

        order = self.spec.order if self.spec.kind == "best" else max(self.spec.order or 0, 3)
        return compare(series.x, series.y, order=order, intercept=self.spec.intercept, weights=series.weights)


def weights_rule(text: str | None) -> str | None:
    """The rule that --weights names, or None if it names a column."""
    rule = (text or "").lower().replace(" ", "").replace("**", "^").replace("²", "^2").replace("x2", "x^2")
    if rule.startswith("1/") and rule not in ("1/x", "1/x^2") and "y" in rule and len(rule) <= 5:
        raise TrendlinesError("--weights", f"is {quoted(text)}", "Give 1/x, 1/x^2, or a column of weights")
    return rule if rule in ("1/x", "1/x^2") else None


def _part(whole: Any, rows: np.ndarray, group: str) -> Any:
    if not isinstance(whole, Column):
        return whole
    name = f"{whole.name} in group {quoted(group)}"
    return Column(whole.values[rows], name, whole.dates, lambda position: whole.locate(rows[position]))
