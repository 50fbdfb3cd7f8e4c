"""What an orbit costs beside plain MuJoCo, and how fast the planner is."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import mujoco
import mujoco.rollout
import numpy as np
from benchmarks.figure import Figure

from robot_sim import Simulation, StretchMujocoSimulator
from robot_sim.orbit import MjoModel, MjoSpec, mjo_control_size, mjo_get_state, mjo_step, rollout
from robot_sim.planning import MppiConfig, MppiPlanner

SCENE = Path(__file__).parents[2] / "examples" / "orbit" / "servicer.xml"
ROLLOUTS, STEPS, ROUNDS = 32, 500, 21


def measure() -> Iterator[Figure]:
    spec = MjoSpec.from_xml_path(SCENE)
    servicer = spec.compile()
    for axis in np.eye(3):
        spec.mjorbit.add_reaction_wheel(body_name="bus", axis_body=axis, inertia=0.05)
        spec.mjorbit.add_magnetorquer(body_name="bus", axis_body=axis, dipole_limit=10)
        spec.mjorbit.add_thruster(
            body_name="bus", position_body=-0.4 * axis, direction_body=axis, force_limit=1
        )
    for threads in (1, 2):
        yield from _rollouts("servicer", servicer, threads, at_least=75)
    yield from _rollouts("servicer with nine devices", spec.compile(), 1)
    yield _single_steps(servicer)
    stretch = StretchMujocoSimulator().model
    sim = Simulation(robots={"robot": "stretch4"})
    for threads in (1, 2):
        yield _updates("its controller, 0.5 s", sim.dynamics(), sim.get_state(), 0.5, threads)
        yield _updates("servicer, 2 s", servicer, servicer.make_data(), 2.0, threads)
        yield _updates("Stretch, 0.5 s", stretch, mujoco.MjData(stretch), 0.5, threads)


def _rollouts(
    name: str, model: MjoModel, threads: int, at_least: float | None = None
) -> Iterator[Figure]:
    """Both get the same compiled model, states and `ctrl`, and arrays to fill."""
    data, plain = model.make_data(), model.mj_model
    start = mjo_get_state(plain, data.mj_data)
    orbital_start = mjo_get_state(model, data)
    control = np.random.default_rng(0).uniform(
        -0.5, 0.5, (ROLLOUTS, STEPS, mjo_control_size(model))
    )
    ctrl = control[..., : plain.nu].copy()
    workspaces = [mujoco.MjData(plain) for _ in range(threads)]
    with mujoco.rollout.Rollout(nthread=threads if threads > 1 else 0) as pool:
        states, readings = pool.rollout(plain, workspaces, start, ctrl)
        orbital_states, _ = rollout(model, data, orbital_start, control)

        def theirs() -> None:
            pool.rollout(plain, workspaces, start, ctrl, state=states, sensordata=readings)

        def ours() -> None:
            outputs = {"state": orbital_states, "sensordata": readings}
            rollout(model, data, orbital_start, control, nthread=threads, **outputs)

        # On several threads only the wall clock shows whether they overlap.
        clocks = {"CPU": time.process_time} | ({"wall": time.perf_counter} if threads > 1 else {})
        for kind, clock in clocks.items():
            title = f"{name} / mujoco.rollout, {threads} thread(s), {kind} time"
            yield _ratio(title, ours, theirs, clock, ROLLOUTS * STEPS, at_least)


def _single_steps(model: MjoModel) -> Figure:
    data, plain, plain_data = model.make_data(), model.mj_model, mujoco.MjData(model.mj_model)

    def ours() -> None:
        for _ in range(STEPS):
            mjo_step(model, data)

    def theirs() -> None:
        for _ in range(STEPS):
            mujoco.mj_step(plain, plain_data)

    return _ratio("a loop of mjo_step / of mj_step", ours, theirs, time.process_time, STEPS)


def _ratio(
    name: str,
    ours: Callable[[], None],
    theirs: Callable[[], None],
    clock: Callable[[], float],
    steps: int,
    at_least: float | None = None,
) -> Figure:
    rounds = [(_seconds(ours, clock), _seconds(theirs, clock)) for _ in range(ROUNDS)]
    own, plain = (steps / statistics.median(each) / 1e3 for each in zip(*rounds, strict=True))
    ratio = statistics.median(b / a for a, b in rounds)
    detail = f"{own:.0f}k against {plain:.0f}k steps/s"
    return Figure(name, 100 * ratio, "%", at_least=at_least, detail=detail)


def _updates(name: str, model: object, data: object, horizon: float, threads: int) -> Figure:
    config = MppiConfig(horizon=horizon, nthread=threads, sigma=0.01, seed=0)
    planner = MppiPlanner(model, config, lambda states, *_: (states[..., 1:4] ** 2).sum((1, 2)))
    planner.reset(data)
    seconds = [_seconds(lambda: planner.update_action(data), time.perf_counter) for _ in range(7)]
    detail = f"32 samples; load average {os.getloadavg()[0]:.1f}"
    title = f"MPPI updates: {name} ahead, {threads} thread(s)"
    return Figure(title, 1 / statistics.median(seconds), "/s", detail=detail)


def _seconds(work: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    work()
    return clock() - start
