"""The native vector environment beside `mujoco.batch`, and the memory of each further copy."""

import functools
import gc
import time
from collections.abc import Iterator

import gymnasium as gym
import numpy as np
import psutil
from benchmarks.figure import Figure
from mujoco.batch import Batch

import robot_sim  # noqa: F401 (registers the environments)

COPIES = 64
PICTURES = {"obs_type": "pixels", "camera_size": (96, 64)}


def make(copies: int, **options) -> gym.vector.VectorEnv:
    return gym.make_vec("robot_sim/PickCube-v0", copies, "vector_entry_point", **options)


def beside_batch(threads: int) -> Iterator[Figure]:
    """The copies follow the expert. Before each step the batch gets their models and states."""
    envs = make(COPIES, threads=threads)
    envs.reset(seed=0)
    worlds = [env.rollout.simulation.world for env in envs.envs]
    steps = envs.envs[0].rollout.steps_per_frame
    batch = Batch(worlds[0].model, nsim=COPIES, nthread=threads)
    batch.set_models([world.model for world in worlds])
    fields = {name: batch.bind(name) for name in ("qpos", "qvel", "act", "ctrl", "qacc_warmstart")}

    def timed(work) -> np.ndarray:
        began = np.array([time.process_time(), time.perf_counter()])
        work()
        return np.array([time.process_time(), time.perf_counter()]) - began

    ours, theirs = np.zeros(2), np.zeros(2)
    for _ in range(90):
        for name, values in fields.items():
            values[:] = [getattr(world.data, name) for world in worlds]
        actions = np.array(envs.call("expert_action"))
        theirs += timed(functools.partial(batch.step, nstep=steps))
        ours += timed(functools.partial(envs.step, actions))
    envs.close()
    for clock, mine, other in zip(("CPU", "wall"), ours, theirs, strict=True):
        name = f"{COPIES} copies on {threads} threads beside mujoco.batch, {clock} time"
        yield Figure(name, 100 * other / mine, "%", 70, None, f"{90 * COPIES / mine:.0f} steps/s")


def memory(label: str, **options) -> Figure:
    """Pages that the copies share count once."""

    def used(copies: int) -> float:
        envs = make(copies, **options)
        envs.reset(seed=0)
        for _ in range(3):
            envs.step(np.array(envs.call("expert_action")))
        kept.append(envs)
        gc.collect()
        return psutil.Process().memory_full_info().pss / 1e6

    kept: list[gym.vector.VectorEnv] = []
    loaded, few, many = used(2), used(2), used(34)
    each = (many - few - (few - loaded)) / 32
    return Figure(f"memory of each further copy, {label}", each, "MB", None, 10)


def pictures() -> Figure:
    envs = make(16, **PICTURES)
    envs.reset(seed=0)
    seconds = 0.0
    for _ in range(60):
        actions, began = np.array(envs.call("expert_action")), time.perf_counter()
        envs.step(actions)
        seconds += time.perf_counter() - began
    return Figure("16 copies with two cameras at 96 x 64, all cores", 16 * 60 / seconds, "steps/s")


def measure() -> Iterator[Figure]:
    yield memory("state only")
    yield memory("two cameras", **PICTURES)
    yield from beside_batch(1)
    yield from beside_batch(2)
    yield pictures()
