"""The snippets of the README and the docs."""

import re

from support.shared import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.MULTILINE | re.DOTALL)


def snippets(page):
    """The language, the code, and the output shown straight after it."""
    return _BLOCK.findall(page.read_text(encoding="utf-8"))
