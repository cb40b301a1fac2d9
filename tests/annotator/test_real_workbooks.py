"""The workbooks that Excel and others saved, in ../shared, and our own examples."""

import csv
import runpy
from collections import Counter
from functools import cache

import pytest

from support import libreoffice
from support.ooxml import annotate, assert_nothing_is_lost, findings, inspect, loaded, parts, summary
from support.shared import ROOT, assert_published, published, shared_cases, shared_path
from support.tools import schema_errors

FOLDER = "excel-saved/workbooks"
EXAMPLES = runpy.run_path(str(ROOT / "workbooks" / "build.py"))["EXAMPLES"]


def manifest():
    with shared_path(f"{FOLDER}/MANIFEST.csv").open(encoding="utf-8", newline="") as file:
        return [pytest.param(row, id=row["file"][:3]) for row in csv.DictReader(file)]


@cache
def real(number):
    return next(shared_path(FOLDER).glob(f"{number}_*")).read_bytes()


def warnings(number, code):
    return [message for record in inspect(real(number)) if (message := findings(record, "warning").get(code))]


@pytest.mark.parametrize("row", shared_cases(manifest))
def test_nothing_is_lost_and_a_second_run_changes_nothing(row):
    data = real(row["file"][:3])
    for add in ("auto", "all"):
        outcome = annotate(data, add=add)
        assert_nothing_is_lost(data, outcome.output)
        assert annotate(outcome.output, add=add).output == outcome.output
        existing = sum(not record["added"] for record in outcome.records)
        is_filtered = any(b"filteredScatterSeries" in part for part in parts(data).values())
        assert existing == int(row["trendlines"]) or (is_filtered and existing == int(row["trendlines"]) - 1)


def test_only_the_frozen_labels_of_052_are_stale():
    assert len(warnings("052", "stale-label")) == 2
    for number in ("006", "010", "023", "081", "088", "089", "100", "117", "135"):
        assert warnings(number, "stale-label") == []


def test_retyped_exponents_matter_in_082_and_constants_elsewhere_do_not():
    assert any("'1'!S3" in message and "4.8% off" in message for message in warnings("082", "retyped-coefficient"))
    for number in ("089", "092", "100"):
        assert warnings(number, "retyped-coefficient") == []


def test_010_shows_its_repeated_line_once():
    assert [row["Type"] for row in summary(annotate(real("010")).output)] == [
        "Linear",
        "Polynomial, order 3, forward 7",
    ]


@pytest.mark.parametrize("number", ["010", "027", "048"])
def test_a_cubic_that_extends_forward_gets_its_numbers(number):
    outcome = annotate(real(number))
    rows = list(loaded(outcome.output, data_only=True)["Trendlines"].values)
    projected = [row[5] for row in rows[len(summary(outcome.output)) + 3 :] if row[5] is not None]
    assert len(projected) == outcome.records[-1]["forward"]


@pytest.mark.parametrize("number", ["001", "004", "020", "065"])
def test_there_is_no_new_schema_error(tmp_path, number):
    errors = []
    for name, data in (("before", real(number)), ("after", annotate(real(number), add="all").output)):
        (tmp_path / f"{name}.xlsx").write_bytes(data)
        errors.append(Counter(error["description"] for error in schema_errors(tmp_path / f"{name}.xlsx")))
    assert not errors[1] - errors[0]


def test_libreoffice_recalculates_summaries_to_their_cached_values(tmp_path):
    paths = [tmp_path / f"{number}.xlsx" for number in ("001", "006", "014", "027", "083", "092", "099")]
    for path in paths:
        path.write_bytes(annotate(real(path.stem), add="all").output)
    for ours, theirs in zip(paths, libreoffice.convert(paths, tmp_path / "out"), strict=True):
        for cached, calculated in zip(summary(ours.read_bytes()), summary(theirs.read_bytes()), strict=True):
            numbers = {title: value for title, value in cached.items() if isinstance(value, float)}
            assert calculated["Status"] == cached["Status"]
            assert {title: calculated[title] for title in numbers} == pytest.approx(numbers, rel=1e-6, abs=1e-10)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_what_its_builder_makes(name):
    built, kept = EXAMPLES[name](), (ROOT / "workbooks" / name).read_bytes()
    assert built.split() == kept.split() if name.endswith(".csv") else parts(built) == parts(kept)
    assert annotate(kept, name).records


def test_the_algal_example_gives_the_published_fits():
    linear, _, exponential, _, cubic, average = inspect(EXAMPLES["algal_bloom.xlsx"]())
    for case, record, names in [
        ("algal_linear", linear, ["slope", "intercept"]),
        ("algal_exponential", exponential, ["a", "b"]),
        ("algal_cubic", cubic, ["c3", "c2", "c1", "c0"]),
    ]:
        values = dict(zip(names, record["coefficients"], strict=True))
        assert_published(published(case), values | {"r2": record["r_squared_legacy"]})
    assert (average["kind"], average["period"], average["equation"]) == ("moving_average", 3, None)
