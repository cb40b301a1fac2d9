"""Every snippet runs, and prints what its page shows."""

import os
import re
import shutil
import subprocess
import sysconfig

import pytest

from support.manual import PAGES, snippets
from support.shared import ROOT


def run_shell(code):
    if os.name == "nt" or not shutil.which("bash"):
        pytest.skip("bash is absent")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "COLUMNS": "100"}
    done = subprocess.run(
        ["bash", "-e"], input=code, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0, code + done.stdout
    return done.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if snippets(page)], ids=lambda page: page.name)
def test_snippets_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "workbooks", tmp_path / "workbooks")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "snippet"}
    for language, code, shown in snippets(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        printed = " ".join((capsys.readouterr().out if language == "python" else run_shell(code)).split())
        for piece in re.split(r"\n|\.\.\.", shown):
            assert " ".join(piece.split()) in printed, code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
