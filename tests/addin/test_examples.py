"""The reference and the example workbook follow from the functions' definitions."""

import json
import re
import runpy

import openpyxl
from openpyxl.utils.datetime import to_excel

from addin.calls import as_grid, assert_same
from support.shared import ROOT
from support.tools import schema_errors
from trendlines_addin import functions

EXAMPLE = ROOT / "workbooks" / "functions.xlsx"


def test_the_reference_is_up_to_date():
    script = runpy.run_path(str(ROOT / "docs" / "functions_page.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "Run python docs/functions_page.py"


def test_the_example_shows_every_function_with_the_answer_that_it_gives_today():
    stored, shown = openpyxl.load_workbook(EXAMPLE, data_only=True), set()

    def cells(sheet, reference):
        return [
            [to_excel(cell.value) if cell.is_date else cell.value for cell in row]
            for row in stored[sheet.title][reference]
        ]

    def argument(sheet, text):
        return cells(sheet, text) if ":" in text else json.loads(text or "null")

    for sheet in openpyxl.load_workbook(EXAMPLE):
        for formula in (cell.value for row in sheet for cell in row if cell.data_type == "f"):
            name, texts = re.fullmatch(r"=(\w+)\((.*)\)", formula.text).groups()
            answer = getattr(functions, name.lower())(*(argument(sheet, text) for text in texts.split(",")))
            saved = cells(sheet, formula.ref if ":" in formula.ref else f"{formula.ref}:{formula.ref}")
            assert_same(saved, [[None if cell == "" else cell for cell in row] for row in as_grid(answer)])
            shown.add(name.lower())
    assert shown == set(functions.__all__)


def test_the_example_passes_the_schema_validator():
    assert schema_errors(EXAMPLE) == []
