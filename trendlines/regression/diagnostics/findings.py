"""Findings about a fit: first its rows and terms, and then its residuals."""

import math
import unicodedata
from collections.abc import Iterator

import numpy as np

from trendlines.core.findings import Finding, note, warning
from trendlines.core.text import counted, listed, quoted
from trendlines.curves.checks.closing_zeros import closing_zeros_warning, count_closing_zeros
from trendlines.data.time.frequency import Frequency
from trendlines.regression.diagnostics.residuals import residual_findings
from trendlines.regression.fitted import FittedRegression
from trendlines.regression.formula.design_matrix import MISSING_VALUE

_WARNED_INFLATION, _NOTED_INFLATION = 100, 10
_NOTED_CONDITION = 1000


@np.errstate(all="ignore")
def model_findings(fit: FittedRegression) -> tuple[Finding, ...]:
    """Return everything that there is to say about a fit."""
    zeros = tuple(_closing_zeros(fit))
    return (
        *fit.rows.findings,
        *_skipped_rows(fit),
        *_missing_periods(fit),
        *_similar_categories(fit),
        *_aliased_terms(fit),
        *_near_collinearity(fit),
        *(zeros or residual_findings(fit)),  # The zeros spoil the residuals, whose advice would then mislead.
    )


def _skipped_rows(fit: FittedRegression) -> Iterator[Finding]:
    undated = fit.rows.input_size - len(fit.rows.periods)
    if undated:
        yield note("skipped-points", f"Left out {counted(undated, 'row')} with no {fit.rows.time}.")
    for reason, rows in fit.design.selection.reasons.items():
        why = f"with {reason}" if reason == MISSING_VALUE else reason
        if reason == MISSING_VALUE and fit.formula.max_lag:
            why += ", or no earlier period for a lag"
        times = fit.listed_rows(fit.history.periods[rows])
        yield note("skipped-points", f"Left out {counted(len(rows), 'row')} {why}: {times}.")


def _missing_periods(fit: FittedRegression) -> Iterator[Finding]:
    if not fit.formula.uses_time:
        return
    periods = fit.history.periods
    missing = int(periods[-1] - periods[0]) + 1 - len(periods)
    if missing > len(periods) and not fit.frequency.has_dates and not fit.formula.max_lag:
        return  # A count such as Day 1, 2, 4, 8 is uneven by design, and the trend follows it.
    if missing > len(periods):
        yield warning(
            "irregular-time",
            f"{fit.rows.time} has no regular step, so the trend, lags and forecasts count each "
            f"{fit.frequency.step_name}. If the rows should be evenly spaced, correct their times.",
        )
    elif missing:
        first = fit.frequency.name(periods[np.argmax(np.diff(periods) > 1)] + 1)
        yield note("missing-periods", f"No row for {counted(missing, 'period')}, first {first}. They keep their place.")


def closing_zeros(name: str, periods: np.ndarray, values: np.ndarray, frequency: Frequency) -> Iterator[Finding]:
    """Warn of zeros that end a series which did not fade out to them, as formulas give for months still to come."""
    if count := count_closing_zeros(values):
        yield closing_zeros_warning(name, count, frequency.name(periods[len(values) - count - 1]))


def _closing_zeros(fit: FittedRegression) -> Iterator[Finding]:
    if fit.formula.uses_time:
        yield from closing_zeros(fit.response_name, fit.periods, fit.actual_history()[fit.used], fit.frequency)


def _similar_categories(fit: FittedRegression) -> Iterator[Finding]:
    for name, levels in fit.rows.levels.items():
        first_spellings: dict[str, str] = {}
        for level in levels:
            folded = "".join(unicodedata.normalize("NFKC", level).casefold().split()).rstrip(".")
            first = first_spellings.setdefault(folded, level)
            if first != level:
                message = f"{name} has both {quoted(first)} and {quoted(level)}, which count as different categories."
                yield warning("similar-categories", f"{message} If they are one, spell them alike.")
                break


def _aliased_terms(fit: FittedRegression) -> Iterator[Finding]:
    solution, names = fit.solution, fit.terms
    if not solution.alias_coefficients:
        return
    lengths = np.array([np.linalg.norm(column) for column in fit.design.complete_rows()[0]])
    if solution.intercept:
        lengths = np.append(math.sqrt(fit.n), lengths)
    for index, mix in solution.alias_coefficients.items():
        shares = np.abs(mix) * lengths[solution.kept]
        parts = [names[kept] for kept, share in zip(solution.kept, shares, strict=True) if share > 1e-7 * shares.max()]
        if parts == ["intercept"]:
            cause = "is the same in every fitted row, like the intercept"
        elif parts and lengths[index]:
            cause = f"is an exact combination of {listed(parts, 13)}"
        else:
            cause = "is 0 in every fitted row"
        yield warning("collinear", f"{names[index]} {cause}, so it has no coefficient. Remove a term.")


def _near_collinearity(fit: FittedRegression) -> Iterator[Finding]:
    inflated = _inflated_terms(fit)
    if inflated:
        worst = max(inflated.values())
        message = (
            f"The other predictors nearly determine {listed(list(inflated), 8)} (variance inflation up to "
            f"{worst:,.0f}), so the separate coefficients are unreliable. Consider removing one."
        )
        yield warning("collinear", message) if worst > _WARNED_INFLATION else note("collinear", message)
        return
    condition = fit.statistics.condition_number
    if _NOTED_CONDITION < condition < math.inf:
        message = f"The condition number is {condition:.3g}, from the columns' sizes or powers. The fit allows for it."
        yield note("condition-number", f"{message} Keep the coefficients' digits if you copy them.")


def _inflated_terms(fit: FittedRegression) -> dict[str, float]:
    """Return the variance inflation of each variable for which it is high.

    Powers, lags and products of one variable overlap by design, so each variable is judged by its first column.
    """
    if not fit.solution.variance_inflation.max() > _NOTED_INFLATION:
        return {}
    design, offset = fit.design, int(fit.solution.intercept)
    first_columns: dict[frozenset[str], int] = {}
    for kept in fit.solution.kept[offset:]:
        index = kept - offset
        variables = fit.formula.terms[design.term_of_column[index]].variables
        if len(variables) == 1 or design.names[index] in ("trend", "t"):
            first_columns.setdefault(variables, index)
    indices = list(first_columns.values())
    if len(indices) < 2:
        return {}
    correlations = np.corrcoef([design.columns[index][fit.used] for index in indices])
    inflation = np.linalg.inv(np.nan_to_num(correlations) + 1e-14 * np.eye(len(indices))).diagonal()
    is_high = (inflation > _NOTED_INFLATION) & (correlations.diagonal() > 0)  # A constant has no correlation.
    return {design.names[indices[row]]: float(inflation[row]) for row in np.flatnonzero(is_high)}
