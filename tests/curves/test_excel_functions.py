"""Excel's cached results of LINEST and its kin, wherever they are a fit of one variable."""

import numpy as np
import pytest

import trendlines as tl
from support.shared import json_lines, shared_cases


def is_numeric(grid):
    return all(type(value) in (int, float) for row in grid for value in row)


def one_variable_cases():
    for case in json_lines("excel-saved/functions.jsonl"):
        name, arguments = case["function"].split(".")[0], [*case["args"], None, None, None]
        new_x = arguments.pop(0) if name == "FORECAST" else arguments.pop(2) if name in ("TREND", "GROWTH") else None
        y, x, free = arguments[:3]
        grids = [np.atleast_2d(np.array(grid, dtype=object)) for grid in (y, x, new_x) if grid is not None]
        if not all(map(is_numeric, grids)) or type(case["excel_output"][0][0]) not in (int, float):
            continue
        y, order = np.ravel(y), None
        x = np.arange(1.0, y.size + 1) if x is None else np.array(x, dtype=float)
        if x.size != y.size:
            x = x if len(x) == y.size else x.T
            order = x.shape[1]
            if name != "LINEST" or not np.allclose(x, x[:, :1] ** np.arange(1, order + 1)):
                continue
            x = x[:, 0]
        if np.ptp(x) and np.ptp(y):  # Otherwise the functions have conventions of their own, and a chart has no line.
            yield case | {
                "name": name,
                "x": x.ravel(),
                "y": y,
                "new_x": new_x,
                "order": order,
                "free": free is None or bool(np.all(free)),
            }


@pytest.mark.parametrize("case", shared_cases(one_variable_cases), ids=lambda case: case["formula"][:40])
def test_fit_agrees_with_excels_cached_values(case):
    name, grows = case["name"], case["name"] in ("LOGEST", "GROWTH")
    kind = "exponential" if grows else "polynomial" if case["order"] else "linear"
    line = tl.fit(case["x"], case["y"], kind, order=case["order"], intercept=None if case["free"] else float(grows))
    if name in ("TREND", "GROWTH", "FORECAST"):
        ours = np.atleast_2d(line.predict(case["x"] if case["new_x"] is None else case["new_x"]))
        ours = ours.T if case["new_x"] is None and len(case["args"][0]) > 1 else ours
    elif name == "LOGEST":
        multiplier, rate = line.coefficients
        ours = [
            [np.exp(rate), multiplier],
            [line.std_errors[1], line.std_errors[0] / multiplier],
            [line.r_squared_legacy if case["free"] else None, line.sigma],
        ]
    elif name == "LINEST":
        ours = [line.coefficients, line.std_errors, [line.r_squared, line.sigma], [None, line.df]]
    else:
        ours = [
            [
                {
                    "SLOPE": line.coefficients[0],
                    "INTERCEPT": line.coefficients[1],
                    "RSQ": line.r_squared,
                    "STEYX": line.sigma,
                }[name]
            ]
        ]
    if case["index"]:
        row, column = [1, *case["index"]][-2:]
        ours = [[ours[row - 1][column - 1]]]
    pairs = [
        (value, cached)
        for our_row, cached_row in zip(ours, case["excel_output"], strict=False)
        for value, cached in zip(our_row, cached_row, strict=False)
        if type(cached) in (int, float) and value is not None and not (line.df == 0 and np.isnan(value))
    ]
    assert [value for value, _ in pairs] == pytest.approx(
        [cached for _, cached in pairs], rel=1e-9, abs=1e-12 * np.abs(case["y"]).max()
    )
    assert pairs
