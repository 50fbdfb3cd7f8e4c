"""Expanding xacro, once for as long as the files and variables that it read stay the same."""

import glob
import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from robot_sim.core.processes import run_python
from robot_sim.errors import InvalidValueError, ModelError
from robot_sim.loading.cache import Cache, code_version, digest_of
from robot_sim.loading.includes import ModelFiles
from robot_sim.loading.places import Places
from robot_sim.loading.xml_text import to_text

MAX_SECONDS = 60


def expanded(robot: Element, file: Path | None, args: Mapping[str, str], cache: Cache) -> Element:
    """Return the root of plain URDF, which is `robot` itself if that has no xacro in it."""
    if not _uses_xacro(robot):
        if args:
            raise InvalidValueError(f"{file or 'The URDF'} has no xacro, so takes no arguments.")
        return robot
    path = file or Path.cwd() / "the URDF"
    places = Places(path.parent)
    request = {"file": str(path), "text": to_text(robot, keep_lines=True), "args": dict(args)}

    def expand() -> str:
        # Xacro keeps its state in globals, and a macro may call itself for ever.
        source = cache.store(json.dumps(request).encode(), ".json")
        try:
            result = run_python(
                "-m", "robot_sim.loading.urdf.xacro_process", source, timeout=MAX_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise ModelError(
                f"Cannot expand {path}: xacro is limited to {MAX_SECONDS} s."
            ) from None
        if result.returncode:
            raise ModelError(f"Cannot expand {path} with xacro: {result.stderr.strip()[-2000:]}")
        text, observed = json.loads(result.stdout)
        for kind, name in observed:
            cache.observe(kind, name)
        return str(text)

    text = cache.remembered(
        ["xacro", code_version(__file__), request],
        expand,
        file=digest_of,
        variable=os.environ.get,
        pattern=lambda pattern: sorted(glob.glob(pattern)),
        package=lambda name: str(places.package(name)),
    )
    return ModelFiles().parse(text, path.parent, f"{path} as xacro expands it")


def _uses_xacro(robot: Element) -> bool:
    if any(each.tag.startswith("xacro:") for each in robot.iter()):
        return True
    parts = (each for tag in ("link", "joint", "material") for each in robot.iterfind(tag))
    values = (value for part in parts for each in part.iter() for value in each.attrib.values())
    return any("${" in value or "$(" in value for value in values)
