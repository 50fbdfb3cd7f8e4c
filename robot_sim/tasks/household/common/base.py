"""What the tasks in houses share: the house, the robot's start and the wording."""

import functools
import math
from abc import abstractmethod
from collections.abc import Sequence

import mujoco
import numpy as np

from robot_sim.distributions import DiscreteUniformDistribution, Draws
from robot_sim.errors import InvalidValueError
from robot_sim.houses import House, make_house
from robot_sim.houses.records import Compartment
from robot_sim.planning import OccupancyMap
from robot_sim.robots.manipulator import rotation_of
from robot_sim.tasks.seeds import house_seeds
from robot_sim.tasks.stage import Stage
from robot_sim.tasks.task import Task
from robot_sim.tasks.variety import require_base, vary_grip

_ELBOW_ROOM = 0.36  # m around the base's middle, and around the hand, at the start
_SPOTS = 400

# Making the house is half of a reset, and each copy of an environment begins in the same one.
_recent_house = functools.lru_cache(maxsize=4)(make_house)


class HouseTask(Task):
    """A task in a house. Define `furnish` and `instruct`, not `build_scene` and `randomize`."""

    time_limit = 90.0
    rooms: int | Sequence[str] | None = None
    """As `make_house` takes them."""
    house: House

    def suits(self, house: House) -> bool:
        """Return whether the task can be set in a house. If not, another is drawn."""
        return True

    @abstractmethod
    def furnish(self, scene: mujoco.MjSpec, draws: Draws) -> None:
        """Choose what the episode is about, and add to the scene of `house` what it needs."""

    @abstractmethod
    def instruct(self, stage: Stage, draws: Draws) -> str:
        """Stand the robot at its start, and return the instruction."""

    def build_scene(self, draws: Draws) -> mujoco.MjSpec:
        seeds = house_seeds(draws.seed)
        rooms = tuple(self.rooms) if isinstance(self.rooms, list) else self.rooms
        made = functools.partial(_recent_house, rooms=rooms)
        choice = DiscreteUniformDistribution(name="house", low=seeds[0], high=seeds[-1])
        self.house = made(draws.sample(choice, until=lambda v: self.suits(made(v.item()))).item())
        if not self.suits(self.house):
            raise InvalidValueError(
                f"{type(self).__name__} cannot be set in house {self.house.seed}. Choose another."
            )
        self.furnish(scene := self.house.spec(), draws)
        return scene

    def check_robot(self, stage: Stage) -> None:
        require_base(stage, type(self).__name__)

    def randomize(self, stage: Stage, draws: Draws) -> str:
        stage.vary_lights(draws)
        vary_grip(stage, draws)
        return self.instruct(stage, draws)

    def stand_robot(
        self,
        stage: Stage,
        draws: Draws,
        room: str,
        facing: Sequence[float] | None = None,
        distance: tuple[float, float] = (0.9, 2.0),
    ) -> None:
        """Stand the robot on free floor in a room.

        Args:
            facing: An (x, y) that its arm points at, roughly. By default it looks any way.
            distance: The least and most metres from that. It is farther only for lack of room.
        """
        hand, rng, record = stage.hand, generator(draws, "robot_place"), self.house.rooms[room]
        low, high = np.reshape(record.bounds, (2, 2))
        spots = np.vstack([rng.uniform(low, high, (_SPOTS, 2)), record.center])
        bearings, misses = rng.uniform(-math.pi, math.pi, len(spots)), np.zeros(len(spots))
        if facing is not None:
            towards = np.asarray(facing)[:2] - spots
            bearings = np.arctan2(towards[:, 1], towards[:, 0]) + bearings / 10
            apart = np.linalg.norm(towards, axis=1)
            misses = np.abs(apart - apart.clip(*distance))
        mujoco.mj_kinematics(stage.model, stage.data)
        floor = OccupancyMap.from_model(
            stage.model, stage.data, resolution=0.05, bounds=(low, high), ignore=[stage.robot]
        )
        hands = spots + (hand.reach - 0.45) * np.column_stack([np.cos(bearings), np.sin(bearings)])
        is_free = np.minimum(floor.clearance(spots), floor.clearance(hands)) > _ELBOW_ROOM
        is_free[-1] |= not is_free.any()  # a room's centre is always free
        best = np.where(is_free, misses, math.inf).argmin()
        joints = hand.start_joints(
            draws.uniform("lift", 0.5, 0.8, unit="m"),
            0.0,
            draws.uniform("wrist_pitch", 0.1, 0.4, unit="rad"),
            to_drive=True,
        )
        heading = bearings[best] - hand.arm_bearing * (facing is not None)
        stage.place_robot(spots[best, 0], spots[best, 1], heading, **joints)


def generator(draws: Draws, name: str) -> np.random.Generator:
    """Return a stream of random numbers that one named draw decides."""
    seed = DiscreteUniformDistribution(name=name, low=0, high=2**31 - 1)
    return np.random.default_rng(draws.sample(seed).item())


def worded(draws: Draws, wordings: Sequence[str], **names: str) -> str:
    """Return one of the wordings, with names such as "living_room" filled in as words."""
    words = {key: name.replace("_", " ") for key, name in names.items()}
    return wordings[draws.choice("wording", range(len(wordings)))].format(**words)


def opening(stage: Stage, joint: str) -> float:
    """Return the metres or radians by which a drawer or a door is open."""
    return float(stage.data.qpos.item(stage.joint(joint).qposadr.item()))


def is_inside(stage: Stage, body: str, compartment: Compartment) -> bool:
    """Return whether a thing's centre of mass is in a drawer, or over the shelf of a cupboard."""
    inside = compartment.inside
    origin = stage.position(compartment.body) if compartment.kind == "drawer" else inside.center
    x, y, z = (stage.data.body(body).xipos - origin) @ rotation_of((inside.heading, 0, 0))
    depth, width = (each / 2 for each in inside.size)
    # The surface is only the part that a robot reaches with ease.
    return bool(
        -depth - 0.25 < x < depth + 0.03 and abs(y) < width + 0.07 and 0 < z < inside.headroom
    )
