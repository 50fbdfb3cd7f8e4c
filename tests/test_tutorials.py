"""Each tutorial is followed from top to bottom, as a reader would follow it.

A block with a file's name as its title is added to that file. A shell block is run, and the text
block after it has lines that it must print. A shell block with a title says there why it is not
run, so only its options are checked.
"""

import importlib.util
import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest
import typer
from PIL import Image

from robot_sim import cli
from tests.support import require
from tests.teleop.rig import without_display

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
MAY_DIFFER = "your numbers may differ"
SCREENSHOTS = {"report.png"}


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/tutorials/*.md")), ids=lambda p: p.stem)
def test_a_reader_gets_what_the_tutorial_shows(page, tmp_path):
    text, folder, printed = page.read_text(), tmp_path, None
    if "pip install torch" in text:
        require(importlib.util.find_spec("torch"), "needs PyTorch")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for language, title, body in BLOCK.findall(text):
        if language == "text":
            assert shows(printed, body, any_numbers=title == MAY_DIFFER), printed
        elif language != "sh":
            with (folder / title).open("a") as file:
                file.write(body)
        elif title:
            check_options(body)
        else:
            printed, folder = run(body, folder)
    for picture in re.findall(r"!\[.*\]\((.*)\)", text):
        if (shown := page.parent / picture).name not in SCREENSHOTS:
            (made,) = folder.glob(f"{shown.stem}.*")  # the page may show it as a smaller JPEG
            assert np.abs(pixels(shown) - pixels(made)).mean() < 8, shown.name


def run(commands, folder):
    """Return what shell commands print, and the folder in which they end."""
    path = f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", f"{commands}\npwd"],
        cwd=folder,
        env=without_display() | {"PATH": path, "OMP_NUM_THREADS": "1", "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    printed, _, last_line = done.stdout.rstrip("\n").rpartition("\n")
    return printed, Path(last_line)


def check_options(commands):
    subcommands = typer.main.get_command(cli.app).commands
    for program, name, *words in map(shlex.split, commands.replace("\\\n", "").splitlines()):
        if program == "robot-sim":
            subcommands[name].make_context(name, words)


def shows(printed, expected, any_numbers=False):
    """Tell whether the expected lines were printed in that order. "..." stands for any text."""
    lines = iter(printed.splitlines())
    return all(
        any(is_like(line, wanted, any_numbers) for line in lines)
        for wanted in expected.splitlines()
        if wanted != "..."
    )


def is_like(line, wanted, any_numbers):
    """Another processor may round a decimal the other way, so its last digit may be off by one."""
    texts = [re.escape(each).replace(r"\.\.\.", ".*") for each in NUMBER.split(wanted)]
    match = re.fullmatch(f"({NUMBER.pattern})".join(texts), line)
    if not match or any_numbers:
        return bool(match)
    return all(
        abs(float(found) - float(shown)) <= 1.5 * 0.1 ** len(shown.partition(".")[2])
        if "." in shown
        else found == shown
        for found, shown in zip(match.groups(), NUMBER.findall(wanted), strict=True)
    )


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"), float)


@pytest.mark.parametrize(
    ("expected", "is_shown"),
    [
        ("At 0.76 m.\n...\n4 of 4 in ... s.", True),
        ("At 0.75 m.", False),
        ("At 0.77 rad.", False),
        ("3 of 4 in ... s.", False),
        ("4 of 4 in ... s.\nAt 0.77 m.", False),
    ],
)
def test_wrong_output_is_noticed(expected, is_shown):
    assert shows("At 0.77 m.\nWorking.\n4 of 4 in 1.2 s.", expected) == is_shown
