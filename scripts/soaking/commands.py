"""Many commands to one simulator, from several threads and processes at once."""

import contextlib
import math
import random
import time
from pathlib import Path

import robot_sim
from soaking import tally, user
from soaking.watch import Footprint, in_background, program, require, steady

_THREADS = 4
_LOCAL_PROGRAMS = 3


def flood(commands: int, _: random.Random, folder: Path) -> str:
    """Other programs send through the local socket and shared memory, and this one over TCP."""
    senders = _THREADS * (_LOCAL_PROGRAMS + 1)
    each = math.ceil(commands / senders)
    with contextlib.ExitStack() as stack:
        address, key_file = stack.enter_context(tally.server(folder))
        sim = stack.enter_context(robot_sim.connect(address, key_file=key_file))
        others = [
            stack.enter_context(
                program("-m", "soaking.user", "sender", _THREADS, each, folder=folder)
            )
            for _ in range(_LOCAL_PROGRAMS)
        ]
        ours = [in_background(user.send, sim, each) for _ in range(_THREADS)]
        sizes = [Footprint.of(sim.pid).megabytes]
        while any(p.poll() is None for p in others) or not all(t.done() for t in ours):
            time.sleep(0.1)
            sizes.append(Footprint.of(sim.pid).megabytes)
        require(not any(p.returncode for p in others), "a sender failed; its error is above")
        reads = sum(t.result() for t in ours) + sum(int(p.stdout.read()) for p in others)
        sent, counted = each * senders, tally.count(sim)
    require(counted == sent, f"lost command: {counted} of {sent} took effect")
    summary = f"{counted} of {sent} commands from {senders} threads took effect; {reads} reads"
    if each < 1000:
        return summary  # too short for the senders to have overlapped through a warm-up
    # Connections come and go with the senders, so only memory is compared.
    return f"{summary}; {steady('simulator', [Footprint(size, 0, 0) for size in sizes])}"
