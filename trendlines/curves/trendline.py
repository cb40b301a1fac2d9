"""The result of fitting one of Excel's five equation types."""

import math
from typing import Any

import numpy as np

from trendlines.core.findings import Finding
from trendlines.core.results import Table, lazy, read_only
from trendlines.curves import polynomial
from trendlines.curves.curve import Curve
from trendlines.curves.kinds import FAMILIES, Spec
from trendlines.curves.least_squares import Solution, length, squared_correlation
from trendlines.curves.points import Points

# Exact arithmetic costs a few microseconds a point, so it is kept for sizes that people type.
EXACT_UP_TO = 256
_CANCELLATION_THAT_KEEPS_13_DIGITS = 200


class Trendline(Curve):
    """An equation fitted as an Excel chart fits it. Made by `trendlines.fit`."""

    spec: Spec
    solution: Solution
    _u: np.ndarray
    _v: np.ndarray

    def __init__(self, spec: Spec, points: Points, u: np.ndarray, v: np.ndarray, solution: Solution) -> None:
        self.__dict__.update(kind=spec.kind, spec=spec, solution=solution, points=points, _u=u, _v=v)

    period = None

    @property
    def order(self) -> int | None:
        """A polynomial's order as fitted, which too few points make lower than the one asked for."""
        return self.degree if self.spec.order else None

    @property
    def degree(self) -> int:
        return len(self.solution.nodes)

    @property
    def intercept(self) -> float | None:
        """The set intercept, if there is one."""
        return self.spec.intercept

    @property
    def log_x(self) -> bool:
        return FAMILIES[self.kind].log_x

    @property
    def log_y(self) -> bool:
        return FAMILIES[self.kind].log_y

    @property
    def df(self) -> int:
        return self.n - len(self.solution.norms)

    @property
    def terms(self) -> tuple[str, ...]:
        return self.spec.terms(self.degree)

    @lazy
    def powers(self) -> list[float]:
        """Coefficients of the rising powers on the rescaled axes."""
        powers = polynomial.to_powers(self.solution.nodes, self.solution.nested)
        if self._u.size <= EXACT_UP_TO and self._loses_digits(powers[0]):
            from trendlines.curves.exact import exact_powers

            return exact_powers(self._u, self._v, self.degree, self.intercept)
        return powers

    def _loses_digits(self, constant: float) -> bool:
        # Logarithms and weights are rounded already, so exact arithmetic gains them nothing.
        if self._v is not self.points.y or self._u is not self.points.x or self.points.weighting:
            return False
        nodes, nested, explained, norms, _ = self.solution
        if len(nodes) > 1 or not explained > 0.01:
            return True
        reach = abs(nested[0]) + abs(nested[1]) * (abs(nodes[0]) + norms[1] / norms[0]) / math.sqrt(explained)
        return reach > _CANCELLATION_THAT_KEEPS_13_DIGITS * abs(constant)

    @lazy
    def coefficients(self) -> np.ndarray:
        """In the order that the equation prints them, a set intercept included."""
        return read_only(np.array(self.spec.as_printed(self.powers)))

    @lazy
    @np.errstate(all="ignore")
    def std_errors(self) -> np.ndarray:
        """One for each coefficient; NaN for a set intercept. A multiplier's is its value times that of its log."""
        errors = self.sigma * self.solution.sensitivities()
        if self.intercept is not None:
            errors[0] = np.nan
        return read_only(errors * (self.coefficients[0], 1) if self.log_y else errors[::-1])

    @lazy
    def r_squared(self) -> float:
        """What Excel shows today. NaN for a constant y."""
        if self.spec.intercept is None and self._v is self.points.y:
            return self.r_squared_legacy
        return self._r_squared_in_y_units()

    @lazy
    def r_squared_legacy(self) -> float:
        """What Excel showed before May 2020: 1 - SSE/SST on the fitted scale."""
        explained = self.solution.explained
        # Near 1, the residuals have digits that the sums have lost.
        return max(explained, 0.0) if explained < 1 - 1e-10 else self.explained_on_fitted_scale()

    @np.errstate(all="ignore")
    def _r_squared_in_y_units(self) -> float:
        y, weights = self.points.y, self.points.weights
        nodes, nested, explained, norms, _ = self.solution
        if math.isnan(explained) and y.min() == y.max():
            return math.nan
        if self.spec.uncentred_r_squared:
            roots = 1 if weights is None else np.sqrt(weights)
            return min((length(self.solution.at(self._u) * roots) / length(y * roots)) ** 2, 1.0)
        # A correlation ignores the curve's level and size, and leaving them out keeps the digits of a nearly flat one.
        shape = polynomial.evaluate(nodes, (0.0, *nested[1:]), self._u)
        if self.log_y:
            spread = abs(nested[1]) * norms[-1]
            if spread > 300:
                shape -= max(shape.max() - 300, 0)
            (np.exp if spread > 0.01 * math.sqrt(y.size) and self.intercept is None else np.expm1)(shape, shape)
        return min(squared_correlation(shape, y, weights), 1.0)

    @lazy
    def findings(self) -> tuple[Finding, ...]:
        from trendlines.curves.checks import trendline_findings

        return (*self.points.findings, *trendline_findings(self))

    def equation(self, number_format: str = "General", decimal: str = ".") -> str:
        """The label's first line, such as 'y = 2E-07x^4.1144'. ^ starts a superscript."""
        from trendlines.curves.labels import equation

        return equation(self, number_format, decimal)

    def label(self, number_format: str = "General", decimal: str = ".", legacy: bool = False) -> str:
        """The equation, a newline, and R², as the chart shows them."""
        from trendlines.curves.labels import r_squared_text

        r_squared = self.r_squared_legacy if legacy else self.r_squared
        return f"{self.equation(number_format, decimal)}\n{r_squared_text(r_squared, number_format, decimal)}"

    def excel_formula(self, cell: str = "A2") -> str:
        """A worksheet formula that gives `predict` of the x in `cell`."""
        from trendlines.curves.formulas import formula_for_y

        return formula_for_y(self, cell)

    def excel_formula_for_x(self, cell: str = "B2") -> str | None:
        """A worksheet formula that gives `solve` of the y in `cell`, where one exists."""
        from trendlines.curves.formulas import formula_for_x

        return formula_for_x(self, cell)

    def summary(self) -> Table:
        from trendlines.curves.labels import r_squared_text

        title = f"{self.equation()}\n{r_squared_text(self.r_squared)}  ({self.kind}, n = {self.n:,})"
        columns = {"term": self.terms, "coefficient": self.coefficients, "std_error": self.std_errors}
        return Table(columns, title=title, notes=map(str, self.findings))

    @np.errstate(all="ignore")
    def to_u(self, x: np.ndarray) -> np.ndarray:
        """x on the scale where it was fitted."""
        if x is self.points.x:
            return self._u
        return np.log(x) if self.log_x else x

    def scaled_at(self, x: np.ndarray) -> np.ndarray:
        return self.solution.at(self.to_u(x))

    def leverage(self, x: np.ndarray) -> np.ndarray:
        return self.solution.leverage(np.asarray(self.to_u(x)))

    def slope_at(self, x: np.ndarray) -> np.ndarray:
        slope = polynomial.derivative(self.solution.nodes, self.solution.nested, self.to_u(x))
        return slope / x if self.log_x else slope

    def crossings(self, scaled_y: np.ndarray) -> np.ndarray:
        from trendlines.curves.labels import settled_powers
        from trendlines.curves.roots import polynomial_crossings

        # Terms that are only rounding noise would add crossings far away that mean nothing.
        degree = max((power for power, value in enumerate(settled_powers(self)) if value), default=0)
        nodes, nested = self.solution.nodes[:degree], self.solution.nested[: degree + 1]
        if degree > 1:
            return polynomial_crossings(nodes, nested, self.x_range, scaled_y)
        u: Any = nodes[0] + (scaled_y - nested[0]) / nested[1] if degree else np.full(scaled_y.shape, np.nan)
        return (np.exp(u) if self.log_x else u)[:, None]
