"""What holds on every engine. Each runs two jobs at once."""

import errno
import itertools
import os
import signal
import weakref
from collections import deque

import numpy as np
import pytest

from robot_sim.errors import InvalidTypeError, UnknownNameError
from robot_sim.jobs.errors import JobError
from robot_sim.jobs.runner import open_runner
from tests.jobs import work
from tests.jobs.cluster import local_cluster
from tests.support import eventually


@pytest.fixture(scope="module", params=["local", pytest.param("dask", marks=pytest.mark.slow)])
def runner(request):
    if request.param == "local":
        with open_runner(workers=2) as runner:
            yield runner
    else:
        with (
            local_cluster(workers=1, threads=2) as cluster,
            open_runner(scheduler=cluster.address) as runner,
        ):
            yield runner


@pytest.mark.slow
def test_jobs_at_the_same_time_are_in_different_processes(runner, tmp_path):
    pids = set(runner.map_in_order(work.meet, [(tmp_path, 2)] * 2))
    assert len(pids - {os.getpid()}) == 2


def test_workers_keep_their_modules_between_jobs(runner):
    calls = list(runner.map_in_order(work.count_calls, [()] * 10))
    assert len({pid for pid, _ in calls}) <= 2
    assert len(set(calls)) == 10


def test_results_keep_their_order_while_others_overtake_a_slow_job(runner, tmp_path):
    arguments = [(tmp_path, index, 20) for index in range(25)]
    assert list(runner.map_in_order(work.wait_for_last, arguments)) == list(range(25))


def test_jobs_as_done_overtake_a_slow_one_without_bound_and_more_may_be_queued(runner, tmp_path):
    queue, order = deque((tmp_path, index, 99) for index in range(50)), []
    for args, future in runner.map_as_done(work.wait_for_last, queue):
        assert future.result() == args[1]
        order.append(args[1])
        if len(order) == 49:
            queue.append((tmp_path, 99, 99))
    assert (sorted(order[:49]), sorted(order[49:])) == (list(range(1, 50)), [0, 99])


def test_an_endless_iterable_is_read_only_a_little_ahead_and_results_are_let_go(runner):
    taken = itertools.count()
    results = runner.map_in_order(np.full, ((1000, next(taken)) for _ in itertools.count()))
    seen = [weakref.ref(result) for result in itertools.islice(results, 40)]
    assert next(taken) <= 40 + 32
    eventually(lambda: sum(result() is not None for result in seen) <= 4)
    results.close()


def test_a_stuck_job_bounds_how_far_the_others_run_ahead(runner, tmp_path):
    taken = itertools.count()
    arguments = ((tmp_path, next(taken), 31) for _ in itertools.count())
    assert next(runner.map_in_order(work.wait_for_last, arguments)) == 0
    assert next(taken) == 32


def test_more_keeps_unneeded_jobs_from_starting(runner):
    taken, kept = itertools.count(), []
    arguments = ((next(taken), 2) for _ in itertools.count())
    for square in runner.map_in_order(pow, arguments, lambda flying: len(kept) + flying < 5):
        if square % 2:
            kept.append(square)
        if len(kept) == 5:
            break
    assert kept == [1, 9, 25, 49, 81]
    assert next(taken) == 10


def test_jobs_go_one_by_one_if_more_is_never_true(runner):
    assert list(runner.map_in_order(abs, [(-1,), (-2,)], lambda _: False)) == [1, 2]


def test_our_errors_and_os_errors_arrive_as_themselves(runner):
    with pytest.raises(UnknownNameError, match="Did you mean 'pick'") as ours:
        runner.submit(work.fail, "ours").result()
    assert "in fail" in str(ours.value.__cause__)
    with pytest.raises(OSError, match=r"episode\.mp4") as disk:
        list(runner.map_in_order(work.fail, [("disk",)]))
    assert disk.value.errno == errno.ENOSPC


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("foreign", "in fail.*ZeroDivisionError: by nothing"),
        ("exit", "in fail.*SystemExit: 3"),
        ("unpicklable", "in fail.*holds a lock"),
        ("unloadable", "in fail.*this and that"),
        ("unloadable OSError", "in fail.*cut short"),
        ("result", "cannot pickle '_thread.lock'"),
    ],
)
def test_other_errors_carry_the_workers_traceback(runner, how, message):
    with pytest.raises(JobError, match=f"(?s){message}"):
        runner.submit(work.fail, how).result()


def test_a_job_that_cannot_be_sent_is_refused_at_once(runner):
    with pytest.raises(InvalidTypeError, match="top level of a module"):
        runner.submit(lambda: 1)


def test_a_job_whose_process_is_killed_runs_again(runner, tmp_path):
    future = runner.submit(work.hold, tmp_path, "done")
    [first] = eventually(lambda: work.signed_in(tmp_path), 60)
    os.kill(first, signal.SIGKILL)
    (tmp_path / "go").touch()
    assert future.result() == "done"
    assert len(work.signed_in(tmp_path)) == 2
