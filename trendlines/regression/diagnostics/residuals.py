"""What the residuals show: dependence, unequal variance, curvature and outliers.

Each test runs at about 0.2%, and on long series also asks for an effect that matters, so sound work gets no warning.
"""

import math
from collections.abc import Iterator

import numpy as np

from trendlines.core.findings import Finding, note, warning
from trendlines.core.options import can_choose_rows, option
from trendlines.core.text import counted, listed
from trendlines.numerics.autocorrelation import MIN_DF, correlated_lag
from trendlines.numerics.distributions import t_two_sided_p
from trendlines.numerics.linear_model import MAX_LEVERAGE
from trendlines.regression.fitted import FittedRegression

_MIN_CORRELATION = 0.1  # The least that is worth a warning
_MIN_PERSISTENCE = 0.7  # The lag-1 correlation of a series that drifts


def residual_findings(fit: FittedRegression) -> Iterator[Finding]:
    """Yield the findings about a fit's residuals."""
    y = fit.y
    if fit.solution.sse <= 1e-29 * (y @ y):
        yield note("exact-fit", "The model passes through every point, so its errors and tests say nothing.")
        return
    if fit.df_residual < MIN_DF:
        return
    has_slopes = len(fit.solution.kept) > fit.solution.intercept
    fitted = _standardised(y - fit.solution.residuals) if has_slopes else np.zeros(fit.n)
    yield from _autocorrelation(fit)
    yield from _spurious_regression(fit)
    yield from _unequal_variance(fit, fitted)
    yield from _curvature(fit, fitted)
    yield from _outliers(fit)


def influence(fit: FittedRegression, rows: slice | np.ndarray) -> dict[str, np.ndarray]:
    """Return the externally studentized residual and Cook's distance of some of the fitted rows."""
    solution, df = fit.solution, fit.df_residual
    leverage = solution.leverage[rows]
    residual_share = np.where(leverage < MAX_LEVERAGE, 1 - leverage, np.nan)
    standardised = solution.residuals[rows] / (fit.sigma * np.sqrt(residual_share))
    squared = standardised**2
    return {
        "studentized": standardised * np.sqrt((df - 1) / np.maximum(df - squared, 0)),
        "cooks_distance": squared * leverage / (residual_share * len(solution.kept)),
    }


def _autocorrelation(fit: FittedRegression) -> Iterator[Finding]:
    lag = correlated_lag(fit.autocorrelations, fit.df_residual)
    if lag is None:
        return
    correlation = fit.autocorrelations[lag - 1]
    effect = "too narrow and the p-values too small" if correlation > 0 else "unreliable"
    yield warning(
        "autocorrelated",
        f"Residuals {counted(lag, 'period')} apart have a correlation of {correlation:.2f}, so the intervals are "
        f"{effect}. Add a missing trend or season, or lag({fit.formula.response.node.text}, {lag}).",
    )


def _spurious_regression(fit: FittedRegression) -> Iterator[Finding]:
    """Granger and Newbold's sign of one is a high R² beside a low Durbin-Watson statistic."""
    durbin_watson = fit.statistics.durbin_watson
    residuals_drift = durbin_watson < 1 and fit.autocorrelations[0] * math.sqrt(fit.df_residual) > 2.6
    fits_well = fit.statistics.r_squared > max(durbin_watson, 0.3) / 2
    if not (residuals_drift and fits_well) or fit.formula.recursive_terms:
        return
    drifting = [name for name in fit.formula.predictors if name != fit.rows.time and _drifts(fit, name)]
    if drifting and _persistence(fit.y) > _MIN_PERSISTENCE:
        yield warning(
            "spurious-regression",
            f"{fit.response_name} and {listed(drifting)} drift over time, and so do the residuals (Durbin-Watson "
            f"{durbin_watson:.2f}). Unrelated series that drift fit as well as this, so the regression may be "
            "spurious. Check it on their changes, with diff() on both sides.",
        )


def _drifts(fit: FittedRegression, name: str) -> bool:
    """Return whether a predictor wanders. One that only counts time, or that switches on once, does not."""
    if name in fit.history.levels or name in fit.history.dates:
        return False
    values = fit.history.columns[name][fit.used]
    sample = values[:: fit.n // 99 + 1]
    if len(np.unique(sample)) < 5:
        return False
    rates = np.diff(values) / np.diff(fit.periods)
    return bool(np.ptp(rates) > 0.25 * abs(rates.mean())) and _persistence(values) > _MIN_PERSISTENCE


def _persistence(values: np.ndarray) -> float:
    return float(np.corrcoef(values[1:], values[:-1])[0, 1])


def _unequal_variance(fit: FittedRegression, fitted: np.ndarray) -> Iterator[Finding]:
    """`fitted` is standardised, so its product with the residuals' standardised sizes is their correlation."""
    sizes = _standardised(np.abs(fit.solution.residuals))
    candidates = {"the fitted value": fitted}
    if fit.formula.uses_time:
        candidates["time"] = _standardised(fit.periods.astype(float))
    response = fit.formula.response
    for name, values in candidates.items():
        correlation = float(sizes @ values)
        if abs(correlation) > max(_MIN_CORRELATION, 3.2 / math.sqrt(fit.df_residual + 5)):
            log_may_help = correlation > 0 and not response.is_curved and fit.y.min() >= 0
            advice = f"Try log({response.node.text})." if log_may_help else "Check the residual plot."
            yield warning(
                "unequal-variance",
                f"The residuals {'grow' if correlation > 0 else 'shrink'} with {name}, so the intervals are too wide "
                f"in some places and too narrow in others. {advice}",
            )
            return


def _curvature(fit: FittedRegression, fitted: np.ndarray) -> Iterator[Finding]:
    """Test the residuals against the square of the standardised fitted values, as Ramsey's RESET does."""
    residuals = fit.solution.residuals
    squares = fitted * fitted
    bend = _standardised(squares - (squares @ fitted) * fitted)
    curvature_score = abs(float(bend @ residuals))
    # Weighing by each residual's own size keeps unequal variance from passing for a bend.
    weighted = bend * residuals
    std_error = math.sqrt(min(weighted @ weighted, 4 * fit.sigma**2))
    if curvature_score > 3.2 * std_error and curvature_score > _MIN_CORRELATION * math.sqrt(fit.solution.sse):
        yield warning("curvature", "The residuals bend against the fitted values. Try a log, a square or a knot.")


def _standardised(values: np.ndarray) -> np.ndarray:
    """Return the values centred and scaled to length 1, or all 0 if they differ only by rounding."""
    mean = values.sum() / len(values)
    centred = values - mean
    length = math.sqrt(centred @ centred)
    if not length > 1e-9 * abs(mean) * math.sqrt(len(values)):
        return np.zeros(len(values))
    centred *= 1 / length
    return centred


def _outliers(fit: FittedRegression) -> Iterator[Finding]:
    solution = fit.solution
    suspects = np.flatnonzero(np.square(solution.residuals) > 4 * fit.sigma**2 * (1 - solution.leverage))
    measured = influence(fit, suspects)
    sizes = np.fmax(np.abs(measured["studentized"]), 0)
    large = np.flatnonzero(sizes > 3)
    if not len(large):
        return
    large = large[np.argsort(-sizes[large])]
    periods = fit.periods[suspects[large]]
    bonferroni_p = t_two_sided_p(sizes[large], fit.df_residual - 1) * fit.n
    is_outlier = bonferroni_p < 0.002
    if is_outlier.any():
        worst_time = fit.frequency.name(periods[0]).removeprefix("row ")
        advice = f'A real one-off event can have a term of its own, such as spike("{worst_time}").'
        if fit.rows.time is None and fit.sheet_rows is not None and can_choose_rows():
            advice = f"{option('without_row', fit.listed_rows(periods[:1]).removeprefix('row '))} leaves it out."
        yield warning(
            "outlier",
            f"Far from the fit, by up to {min(sizes.max(), 1e6):,.1f} standard errors: "
            f"{fit.listed_rows(periods[is_outlier])}. Check the data. {advice}",
        )
    is_influential = (measured["cooks_distance"][large] > 1) & (bonferroni_p < 0.1)
    if is_influential.any():
        yield note(
            "influential",
            f"The coefficients depend heavily on {fit.listed_rows(periods[is_influential])} "
            "(Cook's distance over 1). Compare the fit with and without.",
        )
