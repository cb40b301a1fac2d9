"""Findings that follow from a fit alone."""

import math
from typing import Any

import numpy as np

from trendlines.core.findings import Finding, note, warning
from trendlines.curves.checks.closing_zeros import closing_zeros
from trendlines.curves.checks.outliers import outlier
from trendlines.curves.equation.label import r_squared_text
from trendlines.curves.fitted_function import FittedFunction
from trendlines.curves.polynomial.fitted import FittedPolynomial
from trendlines.numerics.autocorrelation import MIN_DF, autocorrelations, correlated_lag, lag_count
from trendlines.numerics.polynomial_fit import length
from trendlines.numerics.tuning import in_order_of

_NOISE = 1e-9  # As a share of y's size
# On level data an exponential or power loses to the mean by a hair, since it passes through the geometric mean.
_GEOMETRIC_MEAN_ALLOWANCE = 1.01


def all_findings(curve: FittedFunction, *, of_intervals: bool = True) -> tuple[Finding, ...]:
    """Return the findings about the points and the curve.

    A chart's trendline leaves `of_intervals` out, and with it the findings about the residuals and the table.
    """
    with np.errstate(all="ignore"):
        zeros = closing_zeros(curve.points) if of_intervals else None
        of_residuals = of_intervals and zeros is None  # The zeros spoil the residuals, whose advice would then mislead.
        findings = (
            *(curve.points.table_findings() if of_intervals else ()),
            *curve.points.findings,
            *curve.own_findings,
            _lost_multiplier(curve) if isinstance(curve, FittedPolynomial) else None,
            _worse_than_mean(curve),
            zeros,
            outlier(curve) if of_residuals else None,
            autocorrelated(curve) if of_residuals else None,
            _r_squared_versions(curve) if isinstance(curve, FittedPolynomial) else None,
        )
    return tuple(finding for finding in findings if finding is not None)


def _lost_multiplier(line: FittedPolynomial) -> Finding | None:
    """Return a warning if the multiplier of an exponential or a power does not fit a double."""
    if not line.multiplier_is_lost:
        return None
    return warning(
        "coefficient-range",
        f"The multiplier is e^{line.powers[0]:.7g}, which does not fit a double, so the label is of no use. "
        "Use the worksheet formula, or count x from the first date.",
    )


def _r_squared_versions(line: FittedPolynomial) -> Finding | None:
    return None if line.points.weighting else r_squared_note(line.r_squared, line.r_squared_legacy)


def r_squared_note(r_squared: float, r_squared_legacy: float) -> Finding | None:
    """Return a note if versions of Excel would show these two R² differently."""
    if r_squared == r_squared_legacy:
        return None
    today, legacy = r_squared_text(r_squared), r_squared_text(r_squared_legacy)
    if today == legacy:
        return None
    return note("r2-version", f"Excel shows {today} today. Versions from before May 2020 show {legacy}.")


def _worse_than_mean(curve: FittedFunction) -> Finding | None:
    """Return a warning if an unweighted curve misses y by more than y's mean does."""
    if curve.points.weighting:
        return None
    y = curve.points.y
    deviation = length(y - y.sum() / y.size) / math.sqrt(y.size)
    excess = excess_over_mean(curve.rmse, deviation, curve.log_y)
    if not (excess > 0 and excess > _NOISE * np.abs(y).max()):
        return None
    remedy = "Choose another type" if curve.intercept is None else "Free the intercept"
    return warning(
        "worse-than-mean",
        f"The curve typically misses y by {curve.rmse:.4g}, and y's plain mean by only {deviation:.4g}, "
        f"whatever R² says. {remedy}.",
    )


def excess_over_mean(rmse: Any, deviation: Any, log_y: bool) -> Any:
    """Return how much farther a curve misses y than y's mean does, for one series or for each of many."""
    return rmse - deviation * (_GEOMETRIC_MEAN_ALLOWANCE if log_y else 1 + _NOISE)


def autocorrelated(curve: FittedFunction) -> Finding | None:
    """Return a warning if the residuals, in the order of x, depend on each other. `regress` has the same rule."""
    size = length(curve.scaled_residuals)
    if curve.df < MIN_DF or not size > _NOISE * length(curve.to_scale(curve.points.y)):
        return None
    residuals = in_order_of(curve.points.x, curve.scaled_residuals) / size
    return autocorrelation_warning(autocorrelations(residuals, lag_count(curve.n)), curve.df)


def autocorrelation_warning(correlations: np.ndarray, df: int) -> Finding | None:
    """Return a warning if any of the residuals' autocorrelations, from lag 1 on, is too large to be chance."""
    lag = correlated_lag(correlations, df)
    if lag is None:
        return None
    correlation = correlations[lag - 1]
    which = "Neighbouring residuals" if lag == 1 else f"Residuals {lag} points apart"
    how, effect = ("move together", "too narrow") if correlation > 0 else ("alternate", "unreliable")
    return warning(
        "autocorrelated",
        f"{which} {how} (correlation {correlation:.2f}), so intervals and standard errors are {effect}. "
        "Try another type, or a regression with seasons or lags.",
    )
