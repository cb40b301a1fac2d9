"""LibreOffice shows that a file opens and that a formula calculates. It is no guide to R² or label text."""

import shutil
import subprocess

import pytest

_ALWAYS_RECALCULATE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item></oor:items>"""


def convert(paths, folder, extension="xlsx"):
    """Open the workbooks, recalculate every formula, and save them into `folder`. Returns the new paths."""
    program = shutil.which("soffice")
    if not program:
        pytest.skip("LibreOffice is absent")
    profile = folder / "profile"
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user" / "registrymodifications.xcu").write_text(_ALWAYS_RECALCULATE)
    options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", extension, "--outdir"]
    subprocess.run([program, *options, folder, *paths], check=True, capture_output=True, timeout=1200)
    return [folder / f"{path.stem}.{extension}" for path in paths]
