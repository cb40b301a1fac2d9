"""The reference data in ../shared, which belongs to others and is not part of the project."""

import csv
import json
from decimal import Decimal
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
ABSENT = "../shared, the folder of reference data, is absent"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason=ABSENT)


def shared_path(relative):
    if not SHARED.is_dir():
        pytest.skip(ABSENT)
    return SHARED / relative


def shared_cases(load):
    """Parameters for a test, or one that skips when the data is absent."""
    return list(load()) if SHARED.is_dir() else [pytest.param(None, marks=needs_shared, id="absent")]


def json_lines(relative):
    return [json.loads(line) for line in shared_path(relative).read_text(encoding="utf-8").splitlines()]


def reference_json(relative):
    return json.loads(shared_path(f"reference/{relative}").read_text(encoding="utf-8"))


def reference_columns(relative):
    """A reference CSV file as lists: floats where they parse, None where empty, else text."""

    def typed(text):
        try:
            return float(text)
        except ValueError:
            return text or None

    with shared_path(f"reference/{relative}").open(encoding="utf-8", newline="") as file:
        header, *rows = (row for row in csv.reader(file) if len(row) > 1)
    return {name: [typed(row[place]) for row in rows] for place, name in enumerate(header)}


def published(case_id):
    return next(case for case in reference_json("published.json") if case["id"] == case_id)


def assert_published(case, actual):
    """Every printed value of the case holds, to half a unit of its last digit or the case's own tolerance."""
    for key, printed in case["expected"].items():
        value = actual[key]
        if printed.startswith("<"):
            assert value < float(printed[1:]), key
            continue
        absolute = case.get("abs_tol", {})
        tolerance = absolute.get(key, absolute.get("*", 0.5 * 10.0 ** Decimal(printed).as_tuple().exponent))
        tolerance = max(tolerance, case.get("rel_tol", 0) * abs(float(printed)))
        assert abs(value - float(printed)) <= tolerance * (1 + 1e-9), f"{key}: {value} against {printed}"
