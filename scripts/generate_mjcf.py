"""Write robot_sim/mjcf/generated from the manual of the installed MuJoCo.

Run it after upgrading MuJoCo. With --check it writes nothing, and fails if anything would change.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from mjcf_schema.manual import read_schema
from mjcf_schema.source import Source

ROOT = Path(__file__).resolve().parents[1]
TARGET = ROOT / "robot_sim" / "mjcf" / "generated"


def formatted(modules: dict[str, str]) -> dict[str, str]:
    """Return the text of each file as the project's linter leaves it."""
    with tempfile.TemporaryDirectory() as folder:
        for module, text in modules.items():
            Path(folder, f"{module}.py").write_text(text, encoding="utf-8")
        for step in (["check", "--fix-only", "--select", "I,RUF022"], ["format"]):
            options = ["--quiet", "--no-cache", "--config", "pyproject.toml", folder]
            options += ["--config", "lint.isort.known-first-party = ['robot_sim']"]
            subprocess.run([sys.executable, "-m", "ruff", *step, *options], check=True, cwd=ROOT)
        return contents(Path(folder))


def contents(folder: Path) -> dict[str, str]:
    return {file.name: file.read_text(encoding="utf-8") for file in folder.glob("*.py")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    wanted, present = formatted(Source(read_schema()).modules()), contents(TARGET)
    stale = sorted(name for name in wanted | present if wanted.get(name) != present.get(name))
    if check and stale:
        sys.exit(f"Out of date: {', '.join(stale)}. Run scripts/generate_mjcf.py.")
    for name in stale:
        if name in wanted:
            (TARGET / name).write_text(wanted[name], encoding="utf-8")
        else:
            (TARGET / name).unlink()


if __name__ == "__main__":
    main()
