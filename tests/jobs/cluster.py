"""A real Dask scheduler and real workers, in processes of their own, on loopback only."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import eventually

REPOSITORY = Path(__file__).parents[2]
# Without a host, Dask listens everywhere and finds its own address by aiming at a public one.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder, cleanup):
        self._folder, self._cleanup = folder, cleanup
        self._workers = []
        self._logs = {}
        contact = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", contact)
        self._await(self.scheduler, lambda: contact.exists() and contact.read_text().endswith("}"))
        self.address = json.loads(contact.read_text())["address"]

    @property
    def worker_pids(self):
        """Every worker that was started. None has a nanny, so one that is killed stays dead."""
        return [worker.pid for worker in self._workers]

    def add_workers(self, count=1, *, threads=1, first_on_path=None):
        """Return once the new workers have joined."""
        options = ["--no-nanny", "--nthreads", threads, "--memory-limit", "0"]
        new = [
            self._start("worker", self.address, *options, first_on_path=first_on_path)
            for _ in range(count)
        ]
        self._workers += new
        for worker in new:
            log = self._logs[worker]
            self._await(worker, lambda log=log: "Registered to" in log.read_text())

    def _start(self, *arguments, first_on_path=None):
        paths = [first_on_path, REPOSITORY, os.environ.get("PYTHONPATH")]
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(str(path) for path in paths if path),
            "DASK_TEMPORARY_DIRECTORY": str(self._folder),
        }
        log = self._folder / f"{len(self._logs)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK],
                cwd=self._folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        self._logs[process] = log
        return process

    def _await(self, process, is_ready):
        eventually(lambda: is_ready() or process.poll() is not None, 120)
        assert process.poll() is None, self._logs[process].read_text()


@contextlib.contextmanager
def local_cluster(workers=2, *, threads=1):
    """Give a cluster whose workers have all joined. Their working folder is not ours."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as cleanup:
        cluster = Cluster(Path(folder), cleanup)
        cluster.add_workers(workers, threads=threads)
        yield cluster
