"""The import order of docs/layout.md, and what start-up loads."""

import ast
import subprocess
import sys

import pytest

from support.shared import ROOT

FOLDERS = ["core", "curves", "regression", "xlsx", "tables", "reports", "annotator", "cli"]
NUMERIC = FOLDERS[:3]
HEAVY = {"chardet", "click", "holidays", "lxml", "matplotlib", "openpyxl", "pandas", "polars", "scipy", "xlwings"}


def imports(node, function=None):
    """Each module that the code imports, with the function that does so."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from ((alias.name, function) for alias in child.names)
        elif isinstance(child, ast.ImportFrom):
            yield from ((f"{child.module}.{alias.name}", function) for alias in child.names)
        yield from imports(child, child.name if isinstance(child, ast.FunctionDef) else function)


def folders_imported(folder):
    for path in folder.glob("*.py"):
        for module, function in imports(ast.parse(path.read_text(encoding="utf-8"))):
            package, _, rest = module.partition(".")
            if package == "trendlines" and (target := rest.partition(".")[0]) in FOLDERS:
                yield path.name, target, function or ""


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_imports_only_from_those_above_it(folder):
    allowed = FOLDERS[: FOLDERS.index(folder) + 1]
    offences = [
        (name, target)
        for name, target, function in folders_imported(ROOT / "trendlines" / folder)
        if target not in allowed and not (target == "reports" and function.startswith(("plot", "to_excel")))
    ]
    assert offences == []


def test_in_the_add_in_only_the_installer_looks_past_the_numeric_folders():
    imported = folders_imported(ROOT / "addin" / "trendlines_addin")
    assert {name for name, target, _ in imported if target not in NUMERIC} <= {"cli.py", "install.py"}


def loaded_by(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return HEAVY.intersection(done.stderr.split())


def test_fits_and_regressions_load_numpy_alone():
    fit = "repr(tl.fit(None, y, 'best').calibrate(2)), repr(tl.regress('y ~ trend()', {'y': y}).forecast(2))"
    assert loaded_by(f"import trendlines as tl; y = [1, 3, 2, 5, 4, 7]; {fit}") == set()


def test_help_loads_only_click():
    assert loaded_by("from trendlines.cli import main; sys.argv[1:] = ['--help']; main()") == {"click"}
