"""Several simulators at once, none of which may notice the others."""

import contextlib
import random
import threading
from pathlib import Path

from robot_sim import StretchMujocoSimulator
from soaking.watch import PATIENCE, Footprint, in_background, require

_CAMERAS = ["cam_gripper_rgb", "cam_gripper_depth"]
_MOVES, _FRAMES_A_MOVE = 10, 30


def run_side_by_side(count: int, rng: random.Random, _: Path) -> str:
    """Each has its own commands, and must give the bits that it gives when it runs alone."""
    seeds = [rng.getrandbits(32) for _ in range(count)]
    all_running = threading.Barrier(count)

    def perform(sim: StretchMujocoSimulator, seed: int) -> list[int]:
        try:
            sim.start(headless=True, lockstep=True)
        except BaseException:
            all_running.abort()
            raise
        all_running.wait(PATIENCE)
        return _digests(sim, seed)

    with contextlib.ExitStack() as stack:
        sims = [stack.enter_context(_simulator()) for _ in seeds]
        runs = [in_background(perform, *each) for each in zip(sims, seeds, strict=True)]
        together = [run.result() for run in runs]
        largest = max(Footprint.of(sim.pid).megabytes for sim in sims)
    with _simulator() as sim:
        sim.start(headless=True, lockstep=True)
        for seed, digests in zip(seeds, together, strict=True):
            sim.reset()
            require(_digests(sim, seed) == digests, "torn read: other bits in a crowd than alone")
    return (
        f"{count} at once, of at most {largest:.0f} MB; all {sum(map(len, together))} "
        "observations have the bits of a run alone"
    )


def _simulator() -> StretchMujocoSimulator:
    return StretchMujocoSimulator(cameras_to_use=_CAMERAS, camera_size=(160, 100), renderer="cpu")


def _digests(sim: StretchMujocoSimulator, seed: int) -> list[int]:
    rng, digests = random.Random(seed), []
    for _ in range(_MOVES):
        sim.lift.move_to(rng.uniform(0.4, 1.0))
        sim.base.rotate_by(rng.uniform(-0.5, 0.5))
        for _ in range(_FRAMES_A_MOVE):
            sim.step(1 / 30)
            seen = sim.pull_observation()
            arrays = [*seen.cameras.get_all().values(), seen.sensors.lidar]
            digests.append(hash((repr(seen.status), *(each.tobytes() for each in arrays))))
    return digests
