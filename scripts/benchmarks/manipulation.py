"""What planning a grasp costs in a full house, in CPU time."""

import statistics
import time
from collections.abc import Iterator

from benchmarks.figure import Figure

from robot_sim.houses import make_house
from robot_sim.planning.manipulation.picking import pick
from robot_sim.planning.motion import MotionFailed
from robot_sim.robots.catalog import manipulator_of
from robot_sim.simulation.config import Config
from robot_sim.simulation.engine import Engine


def measure() -> Iterator[Figure]:
    """Each thing in plain sight is planned for, from the centre of its room."""
    house = make_house(0, rooms=6, objects=60)
    engine = Engine(Config.checked(scene_xml_path=house, robots={"stretch4": "stretch4"}))
    hand, seconds, failures = manipulator_of(engine.robot), [], 0
    for name, thing in house.objects.items():
        if thing.compartment is None:
            engine.robot.place((*house.rooms[thing.room].center, 0), 0.0)
            began = time.process_time()
            try:
                next(pick(hand, 1 / 30, name))
            except MotionFailed:
                failures += 1
            seconds.append(time.process_time() - began)
    detail = (
        f"longest {max(seconds):.2f} s; a way to {len(seconds) - failures} of {len(seconds)} "
        f"things among {engine.model.ngeom} geoms"
    )
    median = statistics.median(seconds)
    yield Figure("Planning a pick among 60 things, median", median, "s", at_most=0.5, detail=detail)
