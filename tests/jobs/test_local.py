"""Local workers, and how they start and end."""

import os
import signal
import subprocess
import sys
from concurrent.futures import CancelledError

import psutil
import pytest

from robot_sim.errors import InvalidValueError, NotRunningError
from robot_sim.jobs.errors import WorkerDiedError
from robot_sim.jobs.runner import open_runner
from tests.jobs import work
from tests.jobs.cluster import REPOSITORY
from tests.support import eventually, is_gone, python

OWNER = """
    import os, pathlib, sys, time
    from robot_sim.jobs.runner import open_runner
    from tests.jobs import work

    folder = pathlib.Path(sys.argv[1])
    try:
        with open_runner() as runner:
            future = runner.submit(getattr(work, sys.argv[2]), folder)
            while not work.signed_in(folder):
                time.sleep(0.01)
            if "fork" in sys.argv and not os.fork():
                sys.stdin.read()
                os._exit(0)
            print(*work.signed_in(folder), flush=True)
            future.result()
    except KeyboardInterrupt:
        print("interrupted")
"""


def test_a_script_needs_no_main_guard_and_keeps_its_global_state(tmp_path):
    (tmp_path / "extra").mkdir()
    (tmp_path / "extra" / "mine.py").write_text("def greet(): print('hello from a worker')")
    (tmp_path / "script.py").write_text(f"""
import multiprocessing, os, signal, sys
print("script ran", flush=True)
sys.path += ["extra", {str(REPOSITORY)!r}]
import mine
from robot_sim.errors import InvalidTypeError
from robot_sim.jobs.runner import open_runner
from tests.jobs import work

def state():
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    return handlers, dict(os.environ), multiprocessing.get_start_method(True), os.nice(0)

before = state()
with open_runner(background=True) as runner:
    runner.submit(mine.greet).result()
    worker = runner.submit(work.describe_process).result()
    assert worker == dict(folder=os.getcwd(), niceness=19, blas="1"), worker
    assert state() == before
    try:
        runner.submit(state)
    except InvalidTypeError as error:
        print(error)
assert not {{"dask", "distributed"}} & set(sys.modules)
""")
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "2"}
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    ran, greeting, refusal = done.stdout.splitlines()
    assert (ran, greeting) == ("script ran", "hello from a worker")
    assert "state is defined in the main script" in refusal


@pytest.mark.slow
def test_workers_start_on_demand_and_end_with_the_block(tmp_path):
    before = set(psutil.Process().children())
    with open_runner(workers=8):
        assert set(psutil.Process().children()) <= before
    with open_runner() as runner:
        running, waiting = (runner.submit(work.hog_the_gil, tmp_path) for _ in range(2))
        [worker] = eventually(lambda: work.signed_in(tmp_path), 60)
    assert not psutil.pid_exists(worker)
    assert waiting.cancelled()
    with pytest.raises(CancelledError):
        running.result()
    with pytest.raises(NotRunningError, match="closed"):
        runner.submit(abs, 1)


@pytest.mark.slow
def test_a_job_that_always_kills_its_worker_is_given_up_and_others_go_on(tmp_path):
    with open_runner(attempts=2) as runner:
        with pytest.raises(WorkerDiedError, match=r"died 2 times.*signal 9"):
            runner.submit(work.die, tmp_path).result()
        assert len(work.signed_in(tmp_path)) == 2
        idle = runner.submit(os.getpid).result()
    assert not psutil.pid_exists(idle)


@pytest.mark.slow
@pytest.mark.parametrize(
    "how",
    [
        pytest.param(
            ["hog_the_gil"],
            marks=pytest.mark.skipif(sys.platform != "linux", reason="SIGIO is fatal on Linux"),
        ),
        ["hold", "fork"],
    ],
    ids=" ".join,
)
def test_a_worker_ends_when_its_owner_is_killed(tmp_path, how):
    with python(OWNER, tmp_path, *how, cwd=REPOSITORY, stdin=subprocess.PIPE) as owner:
        worker = int(owner.stdout.readline())
        owner.kill()
        try:
            eventually(lambda: is_gone(worker))
        finally:
            if not is_gone(worker):
                os.kill(worker, signal.SIGKILL)


@pytest.mark.slow
def test_ctrl_c_reaches_only_the_owner_which_ends_its_workers(tmp_path):
    options = {"cwd": REPOSITORY, "stderr": subprocess.PIPE, "start_new_session": True}
    handler = "\n    import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with python(handler + OWNER, tmp_path, "hold", **options) as owner:
        worker = int(owner.stdout.readline())
        assert os.getpgid(worker) != owner.pid
        os.killpg(owner.pid, signal.SIGINT)
        assert owner.communicate() == ("interrupted\n", "")
    assert is_gone(worker)


@pytest.mark.parametrize("workers", [0, -1, 1.5, True, "2"])
def test_a_bad_number_of_workers_is_refused(workers):
    with pytest.raises(InvalidValueError, match="1 or more"), open_runner(workers=workers):
        pass
