"""Measure how often `navigate_to` gets from one room of a house to another, touching nothing.

Start and goal are random stances in two rooms. Tune on seeds below 1000, so that the default seeds
here stay unseen.
"""

import argparse
import math
import sys
import time

import numpy as np
from scipy import ndimage
from success_table import parse_seeds, print_header, print_row

from robot_sim.clients.motions import FRAME_SECONDS, motion_steps
from robot_sim.houses import make_house
from robot_sim.planning import OccupancyMap
from robot_sim.planning.motion import MotionFailed
from robot_sim.planning.navigation.navigate import navigate
from robot_sim.simulation.config import Config
from robot_sim.simulation.connection import LocalConnection
from robot_sim.simulation.engine import Engine

ROOM_TO_START, ROOM_TO_END = 0.65, 0.38  # m from anything; the robot starts with its hand out
GROUND = 0.012  # m; a wheel's contact with something fixed below this is with the floor or a rug
TOLERANCE = 0.03, 0.05  # m and rad


def draw_trip(house, engine, rng):
    """Return two stances in different rooms, between which a disc of the goal's room fits."""
    robot = engine.model.body(engine.robot.root).name
    grid = OccupancyMap.from_model(engine.model, resolution=0.05, ignore=[robot])
    cells = np.stack(np.indices(grid.occupied.shape)[::-1], axis=-1)
    points = grid.origin + (cells + 0.5) * grid.resolution
    clearance = grid.clearance(points)
    regions, _ = ndimage.label(clearance > ROOM_TO_END)
    is_joined = regions == regions.flat[np.hypot(*points.T).T.argmin()]
    rooms = rng.permutation(list(house.rooms.values()))
    for room, needed in zip(rooms, (ROOM_TO_START, ROOM_TO_END), strict=False):
        is_inside = ((points > room.bounds[:2]) & (points < room.bounds[2:])).all(axis=-1)
        choices = np.vstack([points[is_inside & is_joined & (clearance > needed)], room.center])
        yield (*rng.choice(choices).tolist(), rng.uniform(-math.pi, math.pi))


def touched(engine):
    """Return the name of a body that the robot touches, but for the ground under its wheels."""
    model, contact = engine.model, engine.world.data.contact
    bodies = model.geom_bodyid[contact.geom]
    is_robot = engine.robot.bodies[bodies]
    others = np.where(is_robot[:, 0], bodies[:, 1], bodies[:, 0])
    counts = (contact.pos[:, 2] > GROUND) | (model.body_dofnum[model.body_weldid[others]] > 0)
    met = others[counts & (is_robot[:, 0] != is_robot[:, 1])]
    return model.body(met[0]).name if len(met) else None


def drive(seed, robot, known):
    """Return the simulated seconds of one trip, or else the reason for its failure."""
    house = make_house(seed)
    engine = Engine(Config.checked(scene_xml_path=house, robots={robot: robot}))
    (x, y, heading), goal = draw_trip(house, engine, np.random.default_rng(seed))
    engine.call("place", [x, y, 0], heading)
    try:
        for _ in motion_steps(
            LocalConnection(engine), robot, lambda hand, dt: navigate(hand, dt, *goal, known)
        ):
            engine.call("step", FRAME_SECONDS)
            if body := touched(engine):
                return f"touched {body}"
    except MotionFailed as failure:
        return str(failure)
    base = engine.call("pull", "status").base
    turn = abs(math.remainder(base.theta - goal[2], math.tau))
    if math.dist((base.x, base.y), goal[:2]) > TOLERANCE[0] or turn > TOLERANCE[1]:
        return "missed the goal"
    return float(engine.world.data.time)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", nargs="+", default=["stretch4", "stretch3"])
    parser.add_argument("--maps", nargs="+", default=["true"], choices=["true", "lidar"])
    options, seeds = parse_seeds(parser, "--houses", 100)

    print_header("Robot", "Map", "CPU s each")
    enough = True
    for robot in options.robots:
        for known in options.maps:
            began = time.process_time()
            results = {}
            for seed in seeds:
                results[seed] = drive(seed, robot, known)
                print(robot, known, seed, results[seed], file=sys.stderr, flush=True)
            cost = (time.process_time() - began) / len(seeds)
            rate = print_row(robot, known, f"{cost:.1f}", results=results)
            enough &= known == "lidar" or rate >= 0.97
    return 0 if enough else 1


if __name__ == "__main__":
    raise SystemExit(main())
