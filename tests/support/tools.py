"""What .ci/addin installs outside the checkout. A test that needs one of these skips when it is absent."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

TOOLS = Path(os.environ.get("TRENDLINES_TEST_TOOLS") or Path.home() / ".cache" / "trendlines-tests")


def tool(relative, *, needs):
    """A path among the tools, and the program that runs it."""
    program = shutil.which(needs)
    if not program or not (TOOLS / relative).exists():
        pytest.skip(f"{relative} or {needs} is absent: run .ci/addin")
    return TOOLS / relative, program


def schema_errors(path):
    """What Microsoft's Open XML validator finds in a file."""
    validator, node = tool("node/node_modules/.bin/ooxml-validator", needs="node")
    run = subprocess.run([node, validator, path], capture_output=True, text=True, timeout=120)
    return json.loads(run.stdout)["errors"]
