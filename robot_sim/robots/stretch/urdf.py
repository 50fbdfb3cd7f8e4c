"""The maker's URDFs. Stretch 4's is cached, because its package takes seconds to import."""

import hashlib
import importlib.util
from pathlib import Path

from robot_sim.core.paths import cache_folder, write_atomically
from robot_sim.core.processes import run_python
from robot_sim.errors import ModelError, UnavailableError

_GENERATE = """
import sys
out, sys.stdout = sys.stdout.buffer, sys.stderr
import stretch4_urdf
text = stretch4_urdf.get_urdf(
    "SE4", "francis", sys.argv[1], do_add_file_prefix_to_absolute_paths=False
)
out.write(text.encode())
"""


def stretch3_urdf(tool_name: str) -> Path:
    """Return the path of the URDF with this tool. Its mesh paths are relative."""
    package = importlib.util.find_spec("stretch_urdf")
    if package is None or package.origin is None:
        raise UnavailableError(
            "Stretch 3 needs the 'stretch3' extra. Install it: pip install 'robot_sim[stretch3]'"
        )
    return Path(package.origin).parent / "SE3" / f"stretch_description_SE3_{tool_name}.urdf"


def stretch4_urdf(tool_name: str) -> Path:
    """Return the path of the URDF with this tool. Its mesh paths are absolute."""
    package = importlib.util.find_spec("stretch4_urdf")
    if package is None or package.origin is None:
        raise ModelError("Stretch 4's geometry is missing. Install hello-robot-stretch4-urdf.")
    installation = f"{package.origin} {Path(package.origin).stat().st_mtime_ns}"
    path = cache_folder() / f"{tool_name}-{_digest(installation.encode())}.urdf"
    if not _is_intact(path):
        text = _generate(tool_name)
        write_atomically(path, text + _seal(text))
    return path


def _generate(tool_name: str) -> bytes:
    # In a process of its own, so that we keep neither the package's memory nor its side effects.
    result = run_python("-c", _GENERATE, tool_name)
    if result.returncode:
        cause = result.stderr.strip()
        raise ModelError(f"hello-robot-stretch4-urdf failed. Try reinstalling it.\n{cause}")
    return result.stdout.encode()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _seal(text: bytes) -> bytes:
    return f"<!-- {_digest(text)} -->\n".encode()


def _is_intact(path: Path) -> bool:
    try:
        content = path.read_bytes()
    except OSError:
        return False
    return content.endswith(_seal(content[: -len(_seal(b""))]))
