"""A cache that is damaged, full or read-only costs time and nothing else."""

import os

import pytest

from tests.support import python

pytestmark = pytest.mark.slow

KERNEL = """
import os, resource, shutil
from pathlib import Path
from robot_sim.kernels.compiler import entry_point

def run(label):
    @entry_point
    def answer(x):
        return x + 41
    print(label, answer(1), len(answer.stats.cache_hits))

run("cold")
run("warm")
(file,) = Path("cache").glob("*/*")
whole = file.read_bytes()
middle = len(whole) // 2
flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
for label, content in {"cut": whole[:middle], "empty": b"", "flipped": flipped}.items():
    file.write_bytes(content)
    run(label)
run("mended")
file.unlink()
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
run("full")
print(list(Path("cache").glob("*/*")))
"""


def test_a_damaged_kernel_is_compiled_again_and_a_full_disk_is_no_error(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    run = "import runpy; runpy.run_path('kernel.py', run_name='__main__')"
    with python(run, cwd=tmp_path, env=os.environ | {"NUMBA_CACHE_DIR": "cache"}) as process:
        assert process.stdout.read().splitlines() == [
            *("cold 42 0", "warm 42 1", "cut 42 0", "empty 42 0", "flipped 42 0"),
            *("mended 42 1", "full 42 0", "[]"),
        ]


UPGRADED = """
import importlib.metadata, mujoco
from pathlib import Path
from robot_sim.kernels.cache import fingerprint, is_cached
from robot_sim.kernels.compiler import entry_point

def run(enum):
    fingerprint.cache_clear()
    globals()["ENUM"] = enum
    @entry_point
    def answer():
        return ENUM
    print(is_cached(Path("kernel.py"), "answer"), answer())

run(1)
run(2)
mujoco.__version__ += ".post1"
run(3)
importlib.metadata.version = lambda name: "0.1"
run(4)
"""


def test_another_version_of_mujoco_or_numba_outdates_a_kernel(tmp_path):
    (tmp_path / "kernel.py").write_text(UPGRADED)
    run = "import runpy; runpy.run_path('kernel.py', run_name='__main__')"
    with python(run, cwd=tmp_path, env=os.environ | {"NUMBA_CACHE_DIR": "cache"}) as process:
        assert process.stdout.read().splitlines() == ["False 1", "True 1", "False 3", "False 4"]


def test_without_a_cache_folder_processes_share_a_temporary_one(tmp_path):
    (blocked := tmp_path / "file").touch()
    (temporary := tmp_path / "tmp").mkdir()
    code = "import os; from robot_sim.core import paths; print(paths.cache_folder(), flush=True)"
    environment = os.environ | {"XDG_CACHE_HOME": str(blocked), "TMPDIR": str(temporary)}
    with python(f"{code}; os._exit(0)", env=environment) as process:
        assert process.stdout.read() == f"{temporary}/robot_sim-{os.geteuid()}/cache\n"
