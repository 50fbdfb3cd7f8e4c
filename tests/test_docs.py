"""The manual's Python runs as it is printed, and its links lead somewhere.

A block with a title, such as "needs lerobot", says there why it cannot run by itself.
"""

import re
from pathlib import Path

import pytest

from tests.support import python

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUN = ("README", "client", "sensors", "datasets")


@pytest.mark.parametrize("page", [each for each in PAGES if each.stem in RUN], ids=lambda p: p.name)
def test_the_code_runs(page, tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    with python("\n".join(blocks), cwd=tmp_path) as script:
        script.stdout.read()
    assert script.returncode == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
