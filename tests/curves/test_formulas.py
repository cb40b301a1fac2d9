import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose

import trendlines as tl
from support.libreoffice import convert

X = np.linspace(1, 10, 40)
Y = 3 + X**1.5 + np.random.default_rng(6).normal(0, 0.2, 40)
OPTIONS = [
    *({"kind": kind} for kind in ("linear", "log", "exp", "power", "poly")),
    {"kind": "poly", "order": 6},
    {"kind": "poly", "intercept": 2},
    {"kind": "exp", "intercept": 2},
    {"intercept": 0},
]
TEXTS = ["power", "exp_offset", "-a*x^2 + b*2^-x^0.5 + c*log(x)", "-x^2 + a*e^(b*x)/arctan(x) + log2(x)*(x > 4)"]


def test_libreoffice_gets_the_same_values_from_the_formulas(tmp_path):
    curves = [
        tl.fit(x, y, **options)
        for x in (X, 45000 + 4 * X, -X[::-1] + 20.5)
        for y in (Y, Y[::-1])
        for options in OPTIONS
    ]
    curves += [tl.fit_curve(X, Y, text, None if place < 3 else [1, 0.3]) for place, text in enumerate(TEXTS)]
    book, expected = openpyxl.Workbook(), []
    for curve in curves:
        for x in curve.x[[0, 13, 39]].round(8).tolist():
            row = len(expected) + 1
            for_x = curve.excel_formula_for_x(f"B{row}") if isinstance(curve, tl.Trendline) else None
            book.active.append([x, curve.excel_formula(f"A{row}"), for_x or f"=A{row}"])
            expected.append((curve.predict(x), x))
    book.save(tmp_path / "formulas.xlsx")
    [result] = convert([tmp_path / "formulas.xlsx"], tmp_path / "out")
    calculated = np.array(list(openpyxl.load_workbook(result, data_only=True).active.values), dtype=float)
    assert_allclose(calculated[:, 1], np.array(expected)[:, 0], rtol=0, atol=1e-12 * Y.max())
    assert_allclose(calculated[:, 2], np.array(expected)[:, 1], rtol=1e-10)


def test_a_formula_reads_like_the_label_where_that_is_safe():
    assert tl.fit([1, 2, 3], [1, 3, 5]).excel_formula("$B$7") == "=2*$B$7-1"


def test_there_is_no_formula_for_x_where_the_curve_turns():
    assert tl.fit(X, (X - 5) ** 2, "poly").excel_formula_for_x() is None
    assert tl.fit(X, Y, "poly").excel_formula_for_x() is not None


def test_only_a_reference_goes_into_a_formula():
    assert "'It''s'!A2" in tl.fit(X, Y).excel_formula("'It''s'!A2")
    with pytest.raises(tl.TrendlinesError, match="not a cell reference"):
        tl.fit(X, Y).excel_formula("A2+1")
