"""Killing a client, a simulator or its owner, at a random moment."""

import contextlib
import gc
import os
import random
import time
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import psutil

import robot_sim
from soaking import tally, user
from soaking.watch import (
    NOTICE,
    PATIENCE,
    Footprint,
    in_background,
    is_gone,
    kill,
    program,
    require,
    steady,
    until,
)

_MOST_WORK = 0.3  # s for which a victim works
_EARLY_EVERY = 3  # each third victim dies while it starts


def kill_clients(kills: int, rng: random.Random, folder: Path) -> str:
    """Each command that has returned counts, and the one under way counts whole or not at all."""
    with tally.server(folder) as (address, key), robot_sim.connect(address, key_file=key) as sim:
        counted, cut_short, sizes = 0, 0, []
        for _ in range(kills):
            with program("-m", "soaking.user", "client", folder=folder) as client:
                require(client.stdout.read(1), "a client could not connect")
                time.sleep(rng.uniform(0, _MOST_WORK))
                require(client.poll() is None, "a client failed; its error is above")
                kill(psutil.Process(client.pid))
                returned = 1 + len(client.stdout.read())
            before, counted = counted, tally.count(sim)
            tally.require_count(counted - before, returned, under_way=1)
            cut_short += counted - before - returned
            tally.read_everything(sim)
            sizes.append(Footprint.of(sim.pid))
    return (
        f"{kills} killed, {cut_short} with a command under way; "
        f"{counted} commands; {steady('simulator', sizes)}"
    )


def kill_simulators(kills: int, rng: random.Random, folder: Path) -> str:
    """Every thread that uses the client gets a ConnectionError, and it can start again."""
    slowest, start_seconds, early, sizes = 0.0, 0.0, 0, []
    with tally.simulator(folder) as sim:
        for number in range(1, kills + 1):
            known, began = psutil.Process().children(), time.monotonic()
            starting = in_background(lambda: sim.start(headless=True))
            victim = _new_child(psutil.Process(), known)
            if number % _EARLY_EVERY:
                starting.result(PATIENCE)
                start_seconds = time.monotonic() - began
                sim.move_by("tally", tally.NOTCH)
                require(tally.count(sim) == 1, "lost command: the first after a new start")
                calls = _keep_busy(sim)
                time.sleep(rng.uniform(0, _MOST_WORK))
                for call in calls:
                    if call.done():
                        call.result()
            else:
                calls = [in_background(_use_once_started, sim, starting)]
                time.sleep(rng.uniform(0, start_seconds))
                early += not starting.done()
            began = time.monotonic()
            kill(victim)
            _require_connection_errors(calls)
            until(lambda: not sim.is_running(), NOTICE, "hang: is_running() is true")
            slowest = max(slowest, time.monotonic() - began)
            gc.collect()  # the errors' tracebacks are cycles, and hold the dead simulator's memory
            sizes.append(Footprint.of(os.getpid()))
    return (
        f"{kills} killed, {early} while starting; all calls raised within {slowest:.2f} s; "
        f"{steady('client', sizes)}"
    )


def kill_owners(kills: int, rng: random.Random, folder: Path) -> str:
    """The simulator ends with the program that started it, and leaves no file."""
    slowest, start_seconds, early = 0.0, 0.0, 0
    for number in range(1, kills + 1):
        with program("-m", "soaking.user", "owner", folder=folder) as process:
            owner = psutil.Process(process.pid)
            _new_child(owner, [])
            began = time.monotonic()
            if number % _EARLY_EVERY:
                require(process.stdout.read(1), "a simulator could not start")
                start_seconds = time.monotonic() - began
                time.sleep(rng.uniform(0, _MOST_WORK))
            else:
                time.sleep(rng.uniform(0, start_seconds))
            require(process.poll() is None, "an owner failed; its error is above")
            slowest = max(slowest, kill(owner))
            early += not (number % _EARLY_EVERY or process.stdout.read(1))
        require(not os.listdir(folder), f"orphan: the files {os.listdir(folder)} are left")
    return f"{kills} killed, {early} while starting; the simulator ended within {slowest:.2f} s"


def _new_child(parent: psutil.Process, known: list[psutil.Process]) -> psutil.Process:
    found = []

    def look() -> bool:
        require(not is_gone(parent), "a program failed; its error is above")
        for child in parent.children():
            # Until it runs its own program, it shares its parent's memory and holds the parent up.
            with contextlib.suppress(psutil.NoSuchProcess):
                if child not in known and "robot_sim.service.process" in child.cmdline():
                    found.append(child)
        return bool(found)

    until(look, PATIENCE, "hang: no simulator process has started")
    return found[0]


def _keep_busy(sim: Any) -> list[Future[Any]]:
    works = [
        lambda: user.send(sim, 100),
        lambda: tally.read_everything(sim),
        lambda: sim.wait_command(None),
        lambda: sim.pull_image("eye", "rgb"),
    ]
    return [in_background(_for_ever, work) for work in works]


def _use_once_started(sim: Any, starting: Future[None]) -> None:
    starting.result()
    _for_ever(lambda: user.send(sim, 100))


def _for_ever(work: Any) -> None:
    while True:
        work()


def _require_connection_errors(calls: list[Future[Any]]) -> None:
    until(lambda: all(call.done() for call in calls), NOTICE, "hang: a call has not returned")
    for error in (call.exception() for call in calls):
        if not (isinstance(error, ConnectionError) and isinstance(error, robot_sim.RobotSimError)):
            raise error
