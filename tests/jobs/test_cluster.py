"""Dask clusters that grow, shrink, die or are set up wrongly."""

import logging
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from robot_sim.errors import InvalidValueError, UnavailableError
from robot_sim.jobs import cluster as engine
from robot_sim.jobs.errors import ClusterError, WorkerDiedError
from robot_sim.jobs.installation import source_files, this_installation
from robot_sim.jobs.runner import open_runner
from tests.jobs import work
from tests.jobs.cluster import REPOSITORY, local_cluster
from tests.support import eventually, is_gone, python


@pytest.mark.slow
def test_a_run_waits_for_workers_uses_them_all_and_outlives_one(tmp_path, capsys):
    with (
        ThreadPoolExecutor(1) as caller,
        local_cluster(workers=0) as cluster,
        open_runner(scheduler=cluster.address) as runner,
    ):
        arguments = [(tmp_path, index) for index in range(12)]
        results = caller.submit(list, runner.map_in_order(work.hold, arguments))
        eventually(lambda: "Waiting for workers" in capsys.readouterr().err)
        cluster.add_workers(1, threads=2)
        cluster.add_workers(1)
        # An empty cluster is given two jobs, so a third shows that the window has grown.
        eventually(lambda: len(work.signed_in(tmp_path)) == 3, 60)
        victim = psutil.Process(cluster.worker_pids[0])
        orphans = {child.pid for child in victim.children()} & set(work.signed_in(tmp_path))
        assert len(orphans) == 2
        victim.kill()
        eventually(lambda: all(map(is_gone, orphans)))
        (tmp_path / "go").touch()
        assert results.result() == list(range(12))


@pytest.mark.slow
def test_jobs_stop_with_their_runner_and_fail_with_their_cluster(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("distributed"), "propagate", True)
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    owner_script = """
        import pathlib, sys
        from robot_sim.jobs.runner import open_runner
        from tests.jobs import work

        def allow_only_loopback(event, arguments):
            if event in ("socket.connect", "socket.bind") and arguments[1][0] != "127.0.0.1":
                print("refused", arguments[1], flush=True)
                raise PermissionError
        sys.addaudithook(allow_only_loopback)
        with open_runner(scheduler=sys.argv[1]) as runner:
            runner.submit(work.hold, pathlib.Path(sys.argv[2])).result()
    """
    closed, killed = tmp_path / "closed", tmp_path / "killed"
    closed.mkdir()
    killed.mkdir()
    with local_cluster(workers=1, threads=2) as cluster:
        options = {"cwd": REPOSITORY, "stderr": subprocess.STDOUT}
        with python(owner_script, cluster.address, killed, **options) as owner:
            try:
                with open_runner(scheduler=cluster.address) as runner:
                    future = runner.submit(work.hold, closed)
                    eventually(lambda: work.signed_in(closed) and work.signed_in(killed), 60)
            finally:
                owner.kill()
            assert owner.stdout.read() == ""
        assert future.cancelled()
        eventually(lambda: all(map(is_gone, work.signed_in(closed) + work.signed_in(killed))))

        with open_runner(scheduler=cluster.address) as runner:
            doomed = runner.submit(work.hold, tmp_path)
            eventually(lambda: work.signed_in(tmp_path), 60)
            os.kill(cluster.worker_pids[0], signal.SIGKILL)
            with pytest.raises(WorkerDiedError, match="1 in all"):
                doomed.result()

            before = runner.submit(work.hold, tmp_path)
            cluster.scheduler.kill()
            with pytest.raises(ClusterError, match="has gone away"):
                before.result()
            with pytest.raises(ClusterError, match="has gone away"):
                runner.submit(abs, 1).result()
    assert "Traceback" not in caplog.text


@pytest.mark.slow
def test_unfit_workers_and_a_frozen_scheduler_are_reported(tmp_path, monkeypatch):
    def run_a_job():
        with open_runner(scheduler=cluster.address) as runner:
            return runner.submit(work.package_folder).result()

    (tmp_path / "robot_sim.py").write_text("raise ImportError('it is absent')")
    with local_cluster(workers=0) as cluster:
        cluster.add_workers(first_on_path=tmp_path)
        with pytest.raises(ClusterError, match="has no robot_sim, or an older one: it is absent"):
            run_a_job()

        # The worker gets the layout of a wheel, which has the models inside the package.
        copy = tmp_path / "robot_sim"
        shutil.copytree(REPOSITORY / "robot_sim", copy, ignore=shutil.ignore_patterns("*.kernel"))
        shutil.copytree(REPOSITORY / "models", copy / "models")
        both = rf"different code: .* in {re.escape(str(copy))} .* has "
        both += rf"{re.escape(this_installation().description)}\. Install the same commit"
        for file in (copy / "jobs" / "progress.py", copy / "models" / "room.xml"):
            content = file.read_bytes()
            file.write_bytes(content + b"\n")
            with pytest.raises(ClusterError, match=both):
                run_a_job()
            file.write_bytes(content.replace(b"\n", b"\r\n"))
        for litter in ("errors.py~", ".#errors.py", "models/MUJOCO_LOG.TXT"):
            (copy / litter).touch()
        assert run_a_job() == copy

        with open_runner(scheduler=cluster.address) as runner:
            os.kill(cluster.scheduler.pid, signal.SIGSTOP)
            monkeypatch.setattr(engine, "_SILENCE_SECONDS", 0.2)
            monkeypatch.setattr(engine, "_CLOSE_SECONDS", 0.2)
            with pytest.raises(ClusterError, match="has not answered"):
                runner.submit(abs, 1).result()


def test_the_digest_covers_every_file_that_is_shipped():
    command = ["git", "ls-files", "-z", "robot_sim", "models"]
    listing = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    if listing.returncode:
        pytest.skip("This is not a Git checkout.")
    shipped = {name.removeprefix("robot_sim/") for name in listing.stdout.split("\0") if name}
    assert "models/room.xml" in shipped
    assert shipped - source_files().keys() == set()


@pytest.mark.parametrize("is_listening", [False, True])
def test_an_address_without_a_scheduler_is_reported(monkeypatch, is_listening):
    monkeypatch.setattr(engine, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as other:
        other.bind(("127.0.0.1", 0))
        if is_listening:
            other.listen()
        address = f"127.0.0.1:{other.getsockname()[1]}"
        with (
            pytest.raises(ClusterError, match=f"No Dask scheduler answers at {address}"),
            open_runner(scheduler=address),
        ):
            pass


@pytest.mark.parametrize("address", ["", "127.0.0.1", "http://127.0.0.1:1", "127.0.0.1:99999"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(InvalidValueError, match="such as tcp://"), open_runner(scheduler=address):
        pass


def test_workers_and_a_scheduler_together_are_refused():
    with (
        pytest.raises(InvalidValueError, match="not both"),
        open_runner(workers=2, scheduler="127.0.0.1:1"),
    ):
        pass


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, engine.__name__)
    with (
        pytest.raises(UnavailableError, match=r"robot_sim\[cluster\]"),
        open_runner(scheduler="127.0.0.1:1"),
    ):
        pass
