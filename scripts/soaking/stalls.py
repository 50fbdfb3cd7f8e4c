"""Stopping a simulator or a client with SIGSTOP, and letting it continue."""

import os
import random
import threading
import time
from pathlib import Path
from typing import Any

import psutil

import robot_sim
from soaking import tally, user
from soaking.watch import NOTICE, PATIENCE, in_background, kill, program, require, stalled, until

_THREADS = 3
_MAX_WORK, _MAX_SHORT_STALL = 0.3, 1.5  # s
_LONG_EVERY = 3
_FROZEN = 5.0  # s after which a call or a read must give up, by docs/client.md
_OWN_COMMANDS = 100


def stall_simulators(stalls: int, rng: random.Random, folder: Path) -> str:
    """A short stall only delays calls. In a long one they time out, and the client works after."""
    counted, slowest = 0, 0.0
    with tally.simulator(folder) as sim:
        sim.start(headless=True)
        for number in range(1, stalls + 1):
            is_long, done = number % _LONG_EVERY == 0, threading.Event()
            calls = [in_background(_send_until, sim, done) for _ in range(_THREADS)]
            time.sleep(rng.uniform(0, _MAX_WORK))
            with stalled(sim.pid):
                if is_long:
                    took = until(
                        lambda calls=calls: all(call.done() for call in calls),
                        _FROZEN + NOTICE,
                        "hang: a call to a frozen simulator has not returned",
                    )
                    slowest = max(slowest, took)
                else:
                    time.sleep(rng.uniform(0, _MAX_SHORT_STALL))
            done.set()
            returned, timeouts = map(sum, zip(*(c.result(PATIENCE) for c in calls), strict=True))
            require(timeouts == is_long * _THREADS, f"{timeouts} calls timed out in stall {number}")
            before, counted = counted, tally.count(sim)
            tally.require_count(counted - before, returned, under_way=timeouts)
            tally.read_everything(sim)
    return (
        f"{stalls} stalls, {stalls // _LONG_EVERY} until all calls had timed out, which took at "
        f"most {slowest:.1f} s; {counted} commands"
    )


def stall_clients(stalls: int, rng: random.Random, folder: Path) -> str:
    """A stopped client holds up no other, and does not blame the simulator when it continues."""
    with (
        tally.server(folder) as (address, key),
        robot_sim.connect(address, key_file=key) as sim,
        program("-m", "soaking.user", "client", folder=folder) as client,
    ):
        returned, output = 0, client.stdout.fileno()
        for number in range(1, stalls + 2):
            # What it printed before its stall does not show that it has gone on, so read twice.
            for _ in range(2):
                require(news := os.read(output, 2**16), "a client failed; its error is above")
                returned += len(news)
            if number > stalls:
                break
            time.sleep(rng.uniform(0, _MAX_WORK))
            with stalled(client.pid):
                sending = in_background(user.send, sim, _OWN_COMMANDS)
                is_long = number % _LONG_EVERY == 0
                time.sleep(_FROZEN if is_long else rng.uniform(0, _MAX_SHORT_STALL))
                until(sending.done, PATIENCE, "hang: a stopped client holds up another")
                sending.result()
        require(client.poll() is None, "a client failed; its error is above")
        kill(psutil.Process(client.pid))
        returned += len(client.stdout.read()) + stalls * _OWN_COMMANDS
        tally.require_count(counted := tally.count(sim), returned, under_way=1)
    return f"{stalls} stalls, {stalls // _LONG_EVERY} of {_FROZEN:g} s; {counted} commands"


def _send_until(sim: Any, done: threading.Event) -> tuple[int, bool]:
    """Return how many commands have returned, and whether a call timed out."""
    returned = 0
    try:
        while not done.is_set():
            sim.move_by("tally", tally.NOTCH)
            if (returned := returned + 1) % 20 == 0:
                tally.read_everything(sim)
    except TimeoutError:
        return returned, True
    return returned, False
