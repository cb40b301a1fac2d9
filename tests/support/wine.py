"""A real Windows Python, under Wine, that has the checkout on its path and all of the product's dependencies."""

import os
import subprocess

from support.shared import ROOT
from support.tools import TOOLS, tool


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def windows_python(*arguments, interpreter=None, cwd=None, env=None, timeout=180):
    """Runs python.exe to its end. The output is bytes, in whichever encoding Windows chose for a pipe."""
    python, wine = tool("winpy/python.exe", needs="wine")
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith("PYTHON")},
        "LC_ALL": "C.UTF-8",  # Wine reads file names as UTF-8, and takes code pages 1252 and 437.
        "PYTHONPATH": f"{windows_path(ROOT)};{windows_path(ROOT / 'addin')}",
        "WINEPREFIX": str(TOOLS / "wine"),
        "WINEPATH": windows_path(python.parent / "Library" / "bin"),
        "WINEDEBUG": "-all",
        # numpy calls functions that Wine's own C runtime lacks, so Microsoft's comes first.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=;winedbg.exe=d;ucrtbase=n,b",
        **(env or {}),
    }
    command = [wine, interpreter or python, *arguments]
    # Windows Python cannot start on a Unix file or terminal, so all three streams are pipes.
    return subprocess.run(command, input=b"", capture_output=True, cwd=cwd, env=environment, timeout=timeout)
