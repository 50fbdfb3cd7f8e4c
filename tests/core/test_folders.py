import os
import signal

import pytest

from robot_sim.core.folders import folder_lock
from robot_sim.errors import DatasetError
from tests.support import python

BUSY = DatasetError("busy")


@pytest.mark.slow
def test_a_forked_child_neither_frees_the_lock_nor_keeps_it_after_its_parent(tmp_path):
    script = """
    import os, sys, time
    from pathlib import Path
    from robot_sim.core.folders import folder_lock

    with folder_lock(Path(sys.argv[1]), ValueError()):
        if not os.fork():
            sys.exit()
        status = os.wait()[1]
        if not os.fork():
            print(status, os.getpid(), flush=True)
        time.sleep(100)
    """
    with python(script, tmp_path / "lock") as parent:
        status, child = map(int, parent.stdout.readline().split())
        try:
            assert status == 0
            with pytest.raises(DatasetError, match="busy"), folder_lock(tmp_path / "lock", BUSY):
                pass
            parent.kill()
            parent.wait()
            with folder_lock(tmp_path / "lock", BUSY):
                os.kill(child, 0)
        finally:
            os.kill(child, signal.SIGKILL)
