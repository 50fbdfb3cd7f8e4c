"""What a house costs beside one room: to make, to step and to draw. All is in CPU time."""

import itertools
import math
import time
from collections.abc import Iterator

import numpy as np
from benchmarks.figure import Figure, side_by_side
from benchmarks.service import keep_moving

from robot_sim import Simulation
from robot_sim.houses import House, make_house
from robot_sim.simulation.composition import build_model
from robot_sim.simulation.config import Config
from robot_sim.tasks import Task
from robot_sim.tasks.env import TaskEnv

ROBOTS = {"stretch4": "stretch4"}
SEEDS = (0, 1, 2)


class _Visit(Task):
    def __init__(self, house: House) -> None:
        self.scene = house

    def randomize(self, stage: object, draws: object) -> str:
        return "Look around."

    def is_success(self, stage: object) -> bool:
        return False


def measure() -> Iterator[Figure]:
    yield making()
    yield stepping()
    yield drawing()


def making() -> Figure:
    """Each is a new house of six rooms. Both models are compiled with the robot."""
    seeds = itertools.count()

    def seconds(is_house: bool) -> float:
        began = time.process_time()
        scene = make_house(next(seeds), rooms=6) if is_house else None
        build_model(Config.checked(scene_xml_path=scene, robots=ROBOTS))
        return time.process_time() - began

    house, room = side_by_side(lambda: seconds(True), lambda: seconds(False), rounds=11)
    name, detail = "making and compiling a house", f"{house * 1e3:.0f} ms, {room * 1e3:.0f} ms"
    return Figure(f"{name}, beside the default room", house / room, "x", None, 10, detail)


def stepping() -> Figure:
    """The base and every joint move, in frames of 1/30 s."""

    def seconds(sim: Simulation) -> float:
        sim.reset()
        sim.step(1)
        keep_moving(sim)
        began = time.process_time()
        for _ in range(60):
            sim.step(1 / 30)
        return (time.process_time() - began) / 2

    room = Simulation(robots=ROBOTS)
    houses = itertools.cycle([Simulation(make_house(s, 6, 60), robots=ROBOTS) for s in SEEDS])
    ours, usual = side_by_side(lambda: seconds(next(houses)), lambda: seconds(room))
    name = "lockstep among 60 things, beside the default room"
    detail = f"{1 / ours:.0f}x real time beside {1 / usual:.0f}x"
    return Figure(name, usual / ours, "of its rate", 0.25, None, detail)


def drawing() -> Figure:
    """The robot turns on the spot, in each room of three houses and before the cube's table."""

    def seconds(env: TaskEnv, spots: list[tuple[float, float]]) -> float:
        rollout, total = env.rollout, 0.0
        turns = np.linspace(0, math.tau, 12 // len(spots), endpoint=False)
        for (index, spot), turn in itertools.product(enumerate(spots), turns):
            rollout.stage.place_robot(*spot, turn + 2 * index)
            began = time.process_time()
            rollout.images()
            total += time.process_time() - began
        return total / 12

    def started(task: Task | str) -> TaskEnv:
        (env := TaskEnv(task, obs_type="pixels", renderer="cpu")).reset(seed=0)
        return env

    table, visits = started("pick_cube"), []
    for house in (make_house(seed, rooms=6) for seed in SEEDS):
        visits.append((started(_Visit(house)), [room.center for room in house.rooms.values()]))
    turns = itertools.cycle(visits)
    ours, usual = side_by_side(lambda: seconds(*next(turns)), lambda: seconds(table, [(0, 0)]))
    detail = f"{ours * 1e3:.1f} ms, {usual * 1e3:.1f} ms"
    return Figure(
        "default cameras in a house, beside pick_cube", ours / usual, "x", None, 2, detail
    )
