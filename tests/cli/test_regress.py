import csv
import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from support.command import call, records
from support.shared import assert_published, published, shared_path

FORMULA = "log(Sales) ~ trend() + Price"


@pytest.fixture
def data():
    random, steps = np.random.default_rng(0), np.tile(np.arange(1, 37), 2)
    months = np.tile(pd.date_range("2021-01-01", periods=36, freq="MS").strftime("%Y-%m"), 2)
    price, noise = random.uniform(4, 6, 72).round(2), random.normal(0, 0.02, 72)
    columns = {"Month": months, "Shop": np.repeat(["=North", "South"], 36), "Price": price}
    return pd.DataFrame(columns).assign(Sales=np.exp(8 + steps / 100 - price / 5 + noise).round(), step=steps)


@pytest.fixture
def file(data, tmp_path):
    data[:36].to_csv(tmp_path / "sales.csv", index=False)
    return tmp_path / "sales.csv"


def peer(rows):
    return smf.ols("np.log(Sales) ~ step + Price", rows).fit()


def column(rows, name):
    return [row[name] for row in rows]


def test_the_json_of_a_fit_and_its_forecast(data, file, tmp_path):
    (tmp_path / "future.csv").write_text("Month;Price\n2024-01;4,5\n2024-02;5,5\n")
    record = records("regress", file, FORMULA, "--time", "Month", "--future", tmp_path / "future.csv")
    fit = peer(data[:36])
    assert column(record["coefficients"], "term") == ["intercept", "trend", "Price"]
    for name, values in {"estimate": fit.params, "std_error": fit.bse, "t": fit.tvalues, "p": fit.pvalues}.items():
        assert column(record["coefficients"], name) == pytest.approx(values.tolist())
    names = "r_squared adjusted_r_squared sigma f cv aic aicc bic durbin_watson"
    assert set(names.split()) <= set(record["statistics"])
    expected = np.exp(fit.get_prediction(pd.DataFrame({"step": [37, 38], "Price": [4.5, 5.5]})).summary_frame())
    for name, theirs in {"estimate": "mean", "low": "obs_ci_lower", "high": "obs_ci_upper"}.items():
        assert column(record["forecast"], name) == pytest.approx(expected[theirs].tolist())
    assert column(record["forecast"], "time") == ["2024-01", "2024-02"]
    assert record["forecast"][0]["mean"] > record["forecast"][0]["estimate"]
    assert record["findings"] == []


def test_a_fred_download_runs_as_it_is():
    case = published("uspop_forecast")
    (row,) = records("regress", shared_path(f"reference/{case['data_file']}"), "POPTHM ~ trend()", "--forecast", 1)[
        "forecast"
    ]
    names = ("estimate", "std_error", "confidence_low", "confidence_high", "low", "high")
    assert_published(case, dict(zip(case["expected"], map(row.get, names), strict=True)))
    assert row["time"] == "2025-08-01"


@pytest.mark.parametrize("name", ["`amazon: (Worldwide)`", "amazon"])
def test_a_google_trends_download_runs_as_it_is(name):
    case = published("amazon_seasonal_forecast")
    path = shared_path(f"reference/{case['data_file']}")
    record = records("regress", path, f"{name} ~ trend(degree=3) + fourier(K=2)", "--forecast", 100)
    assert_published(case, {f"forecast[{step}]": row["estimate"] for step, row in enumerate(record["forecast"], 1)})


def test_scenarios_from_options_and_from_a_file_with_normal_intervals(data, file, tmp_path):
    (tmp_path / "plans.csv").write_text("Scenario,Price\nlow,4.5\nlow,4.5\nhigh,5\nhigh,9\n")
    options = ("regress", file, FORMULA, "--normal", "--level", 80)
    typed = records(*options, "--scenario", "low:price=4.5", "--scenario", "high:Price=5;9", "--forecast", 2)
    assert typed["forecast"] == records(*options, "--future", tmp_path / "plans.csv")["forecast"]
    assert column(typed["forecast"], "scenario") == ["low", "low", "high", "high"]
    expected = peer(data[:36]).get_prediction(pd.DataFrame({"step": [37], "Price": [4.5]}))
    assert np.log(typed["forecast"][0]["high"]) == pytest.approx(expected.predicted[0] + 1.2815516 * expected.se_obs[0])
    assert column(typed["findings"], "code") == ["extrapolation"]


def test_groups_with_their_futures_at_the_end_of_the_table(data, file):
    data.assign(Sales=data.Sales.where(data.step < 35)).to_csv(file, index=False)
    found = records("regress", file, FORMULA, "--by", "shop", "--holdout", 4)
    for record, (shop, rows) in zip(found, data.groupby("Shop"), strict=True):
        assert record["group"] == {"Shop": shop}
        assert column(record["forecast"], "estimate") == pytest.approx(list(np.exp(peer(rows[:34]).predict(rows[34:]))))
        errors = rows.Sales[30:34] - np.exp(peer(rows[:30]).predict(rows[30:34]))
        assert record["accuracy"]["mae"] == pytest.approx(errors.abs().mean())
    rows = list(csv.DictReader(io.StringIO(call("regress", file, FORMULA, "--by", "Shop", "--format", "csv").stdout)))
    assert column(rows, "Shop") == ["'=North", "'=North", "South", "South"]


def test_a_group_that_fails_is_reported_beside_the_others(data, file):
    data[:38].to_csv(file, index=False)
    north, south = records("regress", file, FORMULA, "--by", "Shop", status=1)
    assert (north["statistics"]["n"], south["findings"][0]["code"]) == (36, "not-fitted")


def test_selection_comparison_and_lists(data, file):
    options = ("--select", "subsets", "--compare", "log(Sales) ~ 1", "--acf", 3, "--ccf", "Price", "--ljung-box", 6)
    arguments = ("regress", file, f"{FORMULA} + season()", *options, "--fitted", "--explain", "--without", "2021-05")
    record = records(*arguments)
    assert record["formula"] == record["selection"][0]["formula"] == FORMULA
    assert column(record["fitted"], "fitted") == pytest.approx(list(np.exp(peer(data[:36].drop(4)).fittedvalues)))
    sizes = {"selection": 8, "comparison": 2, "acf": 4, "ccf": 7, "ljung_box": 1, "explanation": 3}
    assert {key: len(record[key]) for key in sizes} == sizes
    assert "Each month, Sales is" in call(*arguments).stdout


def test_the_table_fits_a_terminal(file):
    lines = call("regress", file, f"{FORMULA} + season()", "--scenario", "Price=5", "--forecast", 2).stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert any(line.startswith("season[Dec]") for line in lines)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["Sales ~ Prise"], 1, '"Prise" at character 9'),
        (["Sales ~ Price +"], 2, "The end of the formula"),
        ([FORMULA, "--forecast", 2], 1, "needs Price for 2024-01"),
        ([FORMULA, "--scenario", "Cost=2"], 1, "not a predictor"),
        ([FORMULA, "--scenario", "high"], 2, "not a name and values"),
        ([FORMULA, "--time", "Mnth"], 1, "Did you mean Month"),
        ([FORMULA, "--level", 2], 2, "0.95"),
        ([FORMULA, "--out", "report.csv"], 2, ".xlsx"),
        (["log(Sales - 2000) ~ Price"], 1, "D2"),
    ],
)
def test_mistakes(file, arguments, status, message):
    result = call("regress", file, *arguments, status=status)
    assert message in result.stderr and not result.stdout


def test_the_report_never_replaces_the_data_or_another_file(data, tmp_path):
    book, report = tmp_path / "sales.xlsx", tmp_path / "report.xlsx"
    data[:36].to_excel(book, index=False)
    call("regress", book, FORMULA, "--out", book, "--overwrite", status=2)
    for _ in range(2):
        call("regress", book, FORMULA, "--out", report, "--plot", tmp_path / "fit.png")
    before = report.read_bytes()
    call("regress", book, "Sales ~ Price", "--out", report, status=1)
    assert report.read_bytes() == before
    call("regress", book, "Sales ~ Price", "--out", report, "--overwrite")
    assert report.read_bytes() != before
