"""The manual's Python runs as it is printed, and its links lead somewhere.

A block with a title, such as "needs lerobot", says there why it cannot run by itself. The blocks
of the tutorials have titles too, and test_tutorials.py runs them.
"""

import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

import robot_sim
from tests.teleop.rig import without_display

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks_of(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.slow
@pytest.mark.parametrize("page", [each for each in PAGES if blocks_of(each)], ids=lambda p: p.name)
def test_the_code_runs(page, tmp_path, request):
    environment = (
        request.getfixturevalue("display") if page.stem == "viewers" else without_display()
    )
    (tmp_path / "page.py").write_text("\n".join(blocks_of(page)))
    run = [sys.executable, "page.py"]
    done = subprocess.run(run, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page_once():
    """The site's navigation is made from this list."""
    manual = (ROOT / "README.md").read_text().partition("\n## Manual\n")[2]
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", manual, re.MULTILINE)
    assert sorted(ROOT / each for each in listed) == sorted(ROOT.glob("docs/**/*.md"))


@pytest.mark.slow
def test_the_command_the_module_and_the_metadata_give_one_version():
    printed = subprocess.check_output([sys.executable, "-m", "robot_sim", "--version"], text=True)
    assert printed == f"robot-sim {robot_sim.__version__}\n"
    assert robot_sim.__version__ == metadata.version("robot_sim")
