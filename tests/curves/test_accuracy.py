"""Digits, against certified values and exact arithmetic."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import trendlines as tl
from support.rational import exact_polynomial, exact_values
from support.shared import assert_published, published, reference_columns, reference_json, shared_cases


def polynomial(x, y, order, intercept=None):
    options = {"kind": "polynomial", "order": order} if order > 1 else {}
    return tl.fit(x, y, intercept=intercept, **options)


def nist_sets():
    return [case for case in reference_json("data/nist_linear.json")["datasets"] if case["name"] != "Longley"]


@pytest.mark.parametrize("case", shared_cases(nist_sets), ids=lambda case: case["name"])
def test_nist_coefficients_have_13_digits(case):
    x, y, certified = np.array(case["x"], float), np.array(case["y"], float), case["certified"]
    line = polynomial(x, y, case["degree"], None if case["intercept"] else 0)
    free = len(certified["coef"])
    assert_allclose(line.coefficients[:free], np.array(certified["coef"], float)[::-1], rtol=1e-13)
    assert line.r_squared == pytest.approx(float(certified["r2"]), rel=1e-12)
    if float(certified["residual_sd"]):
        assert_allclose(line.std_errors[:free], np.array(certified["se"], float)[::-1], rtol=1e-11)


@pytest.mark.parametrize(
    ("case_id", "kind", "order", "names"),
    [
        ("algal_linear", "linear", None, "slope intercept"),
        ("algal_logarithmic", "logarithmic", None, "slope intercept"),
        ("algal_exponential", "exponential", None, "a b"),
        ("algal_power", "power", None, "a b"),
        ("algal_cubic", "polynomial", 3, "c3 c2 c1 c0"),
    ],
)
def test_algal_bloom_matches_the_article(case_id, kind, order, names):
    case = published(case_id)
    line = tl.fit(*reference_columns(case["data_file"]).values(), kind, order=order)
    assert_published(case, dict(zip(names.split(), line.coefficients, strict=True), r2=line.r_squared_legacy))


@pytest.mark.parametrize("n", [7, 30, 100])
def test_order_6_on_date_serials_has_13_digits(n):
    y = np.random.default_rng(n).normal(100, 10, n)
    line = tl.fit(np.datetime64("2023-03-15") + np.arange(n).astype("m8[D]"), y, "poly", order=6)
    assert_allclose(line.coefficients, np.array(exact_polynomial(45000 + np.arange(n), y, 6), float), rtol=1e-13)


SPREADS = {
    "dates": lambda rng, n: 45000.0 + np.arange(n),
    "timestamps": lambda rng, n: 1.7e9 + rng.random(n),
    "normal": lambda rng, n: rng.normal(size=n),
    "lognormal": lambda rng, n: rng.lognormal(0, 2, n),
    "decades": lambda rng, n: np.geomspace(1, 1e6, n),
    "outliers": lambda rng, n: np.r_[0.5, 1e3, -1e4, rng.random(n - 3)],
    "clusters": lambda rng, n: rng.integers(0, 2, n) + 1e-4 * rng.random(n),
    "repeating": lambda rng, n: np.resize(np.arange(35.0), n),
}


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize(
    ("n", "order", "intercept"), [(12, 6, None), (300, 3, 2.5), (700, 6, None), (9000, 1, None), (9000, 4, None)]
)
def test_predictions_are_right_to_1e_12_however_x_is_spread(spread, n, order, intercept):
    rng = np.random.default_rng(n)
    x, y = SPREADS[spread](rng, n), rng.normal(size=n) + np.linspace(0, 5, n)
    at = np.r_[x[:6], x[-6:], x.min(), x.max()]
    expected = exact_values(exact_polynomial(x, y, order, intercept), at)
    assert_allclose(polynomial(x, y, order, intercept).predict(at), expected, rtol=0, atol=1e-12 * np.abs(y).max())


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-150, 1e-150), (1e100, 1e200), (1, 1e-200), (1e140, 1e160)])
@pytest.mark.parametrize(("kind", "options"), [("linear", {}), ("poly", {}), ("exp", {}), ("linear", {"intercept": 0})])
def test_units_change_nothing(x_unit, y_unit, kind, options):
    x, y = np.arange(1.0, 9), np.array([2.0, 3, 5, 4, 8, 9, 14, 15])
    plain, scaled = tl.fit(x, y, kind, **options), tl.fit(x * x_unit, y * y_unit, kind, **options)
    assert_allclose(scaled.fitted / y_unit, plain.fitted, rtol=1e-12)
    assert_allclose([scaled.r_squared, scaled.rmse / y_unit], [plain.r_squared, plain.rmse], rtol=1e-11)
    assert_allclose(np.divide(scaled.prediction_interval(3 * x_unit), y_unit), plain.prediction_interval(3), rtol=1e-11)


thousandths = st.integers(-(10**6), 10**6).map(lambda value: value / 1000)


@given(
    st.lists(st.tuples(thousandths, thousandths), min_size=4, max_size=30, unique_by=lambda pair: pair[0]),
    st.integers(1, 3),
)
def test_typed_data_agrees_with_exact_arithmetic(pairs, order):
    x, y = zip(*pairs, strict=True)
    assert_allclose(
        polynomial(x, y, order).coefficients, np.array(exact_polynomial(x, y, order), float), rtol=1e-13, atol=1e-25
    )


@pytest.mark.parametrize("x", [[1, 2, 3], [3, 7, 19, 23], [45292, 45301, 45333, 45400]])
def test_a_coefficient_that_is_truly_0_is_0(x):
    assert tl.fit(x, [3 * v * v + 7 * v for v in x], "poly").coefficients.tolist() == [3, 7, 0]


def test_x_that_are_nearly_the_same_keep_their_digits():
    x = np.array([1, 1 + 2.0**-40, 1 + 2.0**-39, 1 + 2.0**-38, 5])
    assert tl.fit(x, 2 * x + 1, "poly", order=3).coefficients.tolist() == [0, 0, 2, 1]


@pytest.mark.parametrize("n", [10_000, 10_001, 30_000, 100_001])
@pytest.mark.parametrize("offset", [1, 45000])
@pytest.mark.parametrize("kind", ["linear", "log", "exp", "power"])
def test_long_runs_agree_with_numpy_whatever_the_last_block_holds(kind, offset, n):
    rng = np.random.default_rng(n)
    x = (offset + rng.uniform(0, 9, 2 * n))[::2]
    y = offset + (x - offset) * rng.uniform(1, 2, n)
    log_y = kind in ("exp", "power")
    u = np.log(x) if kind in ("log", "power") else x
    fitted = np.polynomial.Polynomial.fit(u, np.log(y) if log_y else y, 1)(u)
    fitted = np.exp(fitted) if log_y else fitted
    line = tl.fit(x, y, kind)
    assert_allclose(line.fitted, fitted, rtol=0, atol=1e-12 * y.max())
    assert line.r_squared == pytest.approx(np.corrcoef(y, fitted)[0, 1] ** 2, rel=1e-9)


@pytest.mark.parametrize("n", [11, 25_000])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("start", "rate"), [(100, -0.5), (100, 0.5), (1, -0.5), (1e6, 2e-6), (1e6, -1e-4)])
def test_r_squared_with_a_set_intercept_far_from_the_data(start, rate, weighted, n):
    rng = np.random.default_rng(n)
    x = start + np.linspace(0, 10, n)
    y = np.exp(rate * (x + rng.normal(0, 0.3, n)))
    weights = rng.uniform(1, 9, n) if weighted else np.ones(n)
    line = tl.fit(x, y, "exp", intercept=1, weights=weights if weighted else None)
    fitted_rate = (weights * x) @ np.log(y) / ((weights * x) @ x)
    (yy, yz), (_, zz) = np.cov(y / y[0], np.exp(fitted_rate * (x - start)), aweights=weights)
    assert line.r_squared == pytest.approx(yz**2 / (yy * zz), rel=1e-9)


@pytest.mark.parametrize("n", [3265, 3266, 10_001, 25_000])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("order", [2, 6, 12])
def test_long_polynomials_agree_with_numpy_whatever_the_last_block_holds(order, weighted, n):
    rng = np.random.default_rng(n)
    x, weights = rng.uniform(45000, 46000, n), rng.uniform(1, 9, n) if weighted else None
    y = np.sin(x / 150) + rng.normal(0, 0.1, n)
    expected = np.polynomial.Legendre.fit(x, y, order, w=np.sqrt(weights) if weighted else None)(x)
    assert_allclose(tl.fit(x, y, "poly", order=order, weights=weights).fitted, expected, rtol=0, atol=1e-11)


@pytest.mark.parametrize("copies", [2, 5000])
def test_as_many_distinct_x_as_the_order_lower_it_by_one(copies):
    x, y = np.tile([0.1, 0.7, 2.3], copies), np.tile([1.0, 5.0, 2.0], copies)
    line = tl.fit(x, y, "poly", order=3)
    assert_allclose(line.coefficients, np.array(exact_polynomial(x[:3], y[:3], 2), float), rtol=1e-12)


@pytest.mark.parametrize("offset", [0, 5, 2000, 45000])
@pytest.mark.parametrize("noise", [1e-9, 1e-5, 1e-2, 1])
def test_a_line_that_passes_near_the_origin_has_13_digits(noise, offset):
    rng = np.random.default_rng(offset)
    for _ in range(40):
        x = offset + rng.uniform(0, 10 ** rng.uniform(-1, 3), 11)
        y = rng.normal() * x + rng.normal(0, noise, 11) + rng.choice([0, 1e-3, 1])
        assert_allclose(tl.fit(x, y).coefficients, np.array(exact_polynomial(x, y, 1), float), rtol=1e-13)


@pytest.mark.parametrize("noise", [0.02, 0.1, 0.5])
def test_r_squared_of_a_long_and_nearly_perfect_line(noise):
    x = np.arange(100_000.0)
    y = 3 * x + 2 + np.random.default_rng(0).normal(0, noise, x.size)
    unexplained = np.var(y - np.polynomial.Polynomial.fit(x, y, 1)(x)) / np.var(y)
    assert 1 - unexplained - 1e-14 < tl.fit(x, y).r_squared <= min(1 - unexplained + 1e-14, 1)


@pytest.mark.parametrize("start", [0, 30_000, 45_000])
@pytest.mark.parametrize("order", [1, 3])
@pytest.mark.parametrize("n", [10_001, 100_000])
def test_r_squared_of_a_long_and_perfect_fit_is_1(n, order, start):
    x = start + np.arange(n) / 10
    for slope, level in ((3, 0), (0.37, 2), (-1e3, 1e5)):
        assert polynomial(x, slope * x + level, order).r_squared == 1
