"""A trendline as the record that `annotate`, `inspect` and `fit` print."""

import math
import sys
from collections.abc import Iterable
from typing import Any

from trendlines.core.findings import Finding
from trendlines.curves.trendline import Trendline

KEYS = (
    *("file", "sheet", "chart", "series", "chart_part", "x_ref", "y_ref", "x_basis"),
    *("kind", "order", "period", "set_intercept", "forward", "backward", "added"),
    *("n", "terms", "coefficients", "std_errors", "r_squared", "r_squared_legacy", "rmse"),
    *("equation", "excel_formula", "findings"),
)


def trendline_record(
    line: Any, *, number_format: str = "General", findings: Iterable[Finding] | None = None, **keys: Any
) -> dict[str, Any]:
    """Every key of the format, null where there is no value.

    line: any fit, or None for a trendline that could not be computed.
    findings: in place of the line's own.
    keys: where the trendline is, and anything else that the caller knows. They override the line's.
    """
    record: dict[str, Any] = dict.fromkeys(KEYS) | {"added": False}
    if line is not None:
        record |= {"kind": line.kind, "order": line.order, "period": line.period, "set_intercept": line.intercept}
        record |= {"n": line.n, "rmse": finite(line.rmse)}
    if line is not None and line.terms:
        record |= {
            "terms": list(line.terms),
            "coefficients": list(map(finite, line.coefficients.tolist())),
            "std_errors": list(map(finite, line.std_errors.tolist())),
            "r_squared": finite(line.r_squared),
            "r_squared_legacy": finite(line.r_squared_legacy),
            "equation": line.equation(number_format),
            "excel_formula": line.excel_formula("A2"),
        }
    if isinstance(line, Trendline) and line.log_y and line.coefficients[0] < sys.float_info.min:
        record["coefficients"][0] = record["std_errors"][0] = None
    if findings is None:
        findings = () if line is None else line.findings
    return record | keys | {"findings": [finding._asdict() for finding in findings]}


def finite(value: float | None) -> float | None:
    """A plain float for JSON, which has no NaN or infinity."""
    return float(value) if value is not None and math.isfinite(value) else None
