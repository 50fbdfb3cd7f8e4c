"""Install robot_sim as a user would, outside the checkout, and run the demo there.

The demo gets a new home folder, no display and no GL library. This needs Linux and uv.
"""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_GL_LIBRARIES = {"GL": 1, "EGL": 1, "GLX": 0, "OpenGL": 0, "GLESv2": 2, "OSMesa": 8}
_MOST_SECONDS = 900
# In a mount namespace of its own, so that nothing else on the machine notices.
_CRAMPED = """
mount -t tmpfs -o size=64m tmpfs /dev/shm
for folder in "$VIRTUAL_ENV" "$HOME"; do
  mount --bind -o ro "$folder" "$folder"
  if touch "$folder/probe" 2>/dev/null; then exit 1; fi
done
exec "$@"
"""


class Installation:
    def __init__(self, folder: Path, python: str, source: str) -> None:
        self._folder, self._venv = folder, folder / "venv"
        self._home, self._blanks = folder / "home", folder / "blanks"
        uv = shutil.which("uv", path=sysconfig.get_path("scripts")) or shutil.which("uv")
        if uv is None:
            sys.exit("This needs uv: pip install uv")
        self._run(uv, "venv", "--quiet", "--python", python, self._venv)
        package = f"robot_sim @ git+{ROOT.as_uri()}"
        if source == "wheel":
            self._run(uv, "build", "--quiet", "--wheel", "--out-dir", folder, ROOT)
            (package,) = map(str, folder.glob("*.whl"))
        self._run(uv, "pip", "install", "--quiet", "--python", self._venv, package)
        for each in (self._home, self._blanks, folder / "tmp"):
            each.mkdir()
        # The loader gives up at the first file of a library's name, if that is no library.
        for name, version in _GL_LIBRARIES.items():
            for file in (f"lib{name}.so", f"lib{name}.so.{version}"):
                (self._blanks / file).touch()

    def run_demo(self, prefix: Sequence[str] = ()) -> None:
        environment = {
            "PATH": f"{self._venv / 'bin'}:{os.defpath}",
            "VIRTUAL_ENV": str(self._venv),
            "HOME": str(self._home),
            "TMPDIR": str(self._folder / "tmp"),
            "LD_LIBRARY_PATH": str(self._blanks),
        }
        load_gl = [self._venv / "bin/python", "-c", "import ctypes; ctypes.CDLL('libGL.so.1')"]
        if not subprocess.run(load_gl, env=environment, capture_output=True).returncode:
            sys.exit("OpenGL could not be hidden.")
        (video := self._folder / "demo.mp4").unlink(missing_ok=True)
        self._run(*prefix, self._venv / "bin/robot-sim", "demo", env=environment)
        if video.stat().st_size < 100_000:
            sys.exit("The demo's film is nearly empty.")

    def caches(self) -> list[Path]:
        found = [*self._home.rglob("*.urdf"), *self._venv.rglob("*.kernel")]
        if {each.suffix for each in found} != {".urdf", ".kernel"}:
            sys.exit(f"Expected a cached URDF and cached kernels, but found {found}.")
        return found

    def _run(self, *command: object, env: dict[str, str] | None = None) -> None:
        words = [str(each) for each in command]
        done = subprocess.run(words, cwd=self._folder, env=env, timeout=_MOST_SECONDS)
        if done.returncode:
            sys.exit(f"This failed with status {done.returncode}: {' '.join(words)}")


def run_in_hardship(installation: Installation) -> None:
    print("With damaged caches:", flush=True)
    for file in installation.caches():
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    installation.run_demo()

    print("With no caches, a read-only installation and home, and 64 MB of /dev/shm:", flush=True)
    for file in installation.caches():
        file.unlink()
    installation.run_demo(["unshare", "--map-root-user", "--mount", "sh", "-ec", _CRAMPED, "sh"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", choices=("wheel", "git"), help="git installs the last commit")
    parser.add_argument("--python", default=sys.executable, help="an interpreter's name or path")
    parser.add_argument(
        "--hardships", action="store_true", help="also with damaged caches and read-only folders"
    )
    options, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory(prefix="robot_sim é ") as folder:
        installation = Installation(Path(folder), options.python, options.source)
        installation.run_demo()
        if options.hardships:
            run_in_hardship(installation)
    print(f"Installed from {options.source}, it works ({time.monotonic() - began:.0f} s).")


if __name__ == "__main__":
    main()
