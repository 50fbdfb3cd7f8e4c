"""The demonstration in a house: Stretch 4 fetches something from another room."""

import functools
import itertools
import math
import os
from collections.abc import Callable

import mujoco
import numpy as np

from robot_sim.clients.motions import FRAME_SECONDS, motion_steps
from robot_sim.clients.simulator import Simulation
from robot_sim.demo.cube import Outcome
from robot_sim.errors import ModelError
from robot_sim.houses import House
from robot_sim.planning.manipulation.picking import pick
from robot_sim.planning.manipulation.placing import place
from robot_sim.planning.motion import MotionFailed, MotionMaker
from robot_sim.render.video import VideoWriter
from robot_sim.robots.spec import RobotSpec
from robot_sim.tasks.household.common.carrying import tops_in
from robot_sim.tasks.household.common.props import words_for

SPEED_UP = 5
"""The video shows one frame in so many."""
_GRIPPER = "cam_gripper_rgb"
_MAIN_SIZE, _INSET_SIZES = (800, 550), {"overview": (400, 300), _GRIPPER: (400, 250)}
_CAMERA_DISTANCE, _CAMERA_INSET, _CAMERA_HEIGHT = 2.6, 0.45, 2.15  # m
_MAX_THINGS = 3  # it tries the next one if a pick fails


def run_fetch(
    video_path: str | os.PathLike[str],
    on_stage: Callable[[str], None],
    tool_name: str | None,
    house: House,
) -> Outcome:
    """Fetch one of the house's things, on video. `on_stage` gets a line for each step."""
    top, things = _errand(house)
    destination = _words(house, top)
    with VideoWriter(video_path, round(1 / FRAME_SECONDS)) as video:
        on_stage(f"Building house {house.seed}")
        sights = {house.objects[each].room: house.objects[each].position for each in things[::-1]}
        sights[house.furniture[top].room] = house.furniture[top].position
        sim = Simulation(
            _with_cameras(house, sights),
            robots={"stretch4": RobotSpec("stretch4", tool=tool_name)},
            effects="clean",
            camera_size=dict.fromkeys(map(_camera_of, house.rooms), _MAIN_SIZE) | _INSET_SIZES,
        )
        with sim:
            runner, failure = _VideoRunner(sim, house, video), None
            for body in things:
                thing = house.objects[body]
                words = words_for(thing.color, thing.category)
                on_stage(f"Fetching the {words} from {_words(house, thing.support)}")
                if failure := runner.run(functools.partial(pick, name=body)):
                    on_stage(f"That failed: {failure}")
                    continue
                on_stage(f"Carrying it to {destination}")
                failure = runner.run(functools.partial(place, target=top))
                break
            pairs = ({each.body1, each.body2} for each in sim.pull_contacts())
            arrived = not failure and {body, top} in pairs
            summary = f"The {words} arrived on {destination}."
            if not arrived:
                summary = f"The {words} did NOT arrive: {failure or 'it is somewhere else'}."
            return Outcome(summary, arrived, sim.pull_status().time)


class _VideoRunner:
    """Runs motions, and records the robot's room, the whole house and the gripper's view."""

    def __init__(self, sim: Simulation, house: House, video: VideoWriter) -> None:
        self._sim, self._rooms, self._video = sim, house.rooms, video
        self._room, self._frames = next(iter(house.rooms)), itertools.count()

    def run(self, make: MotionMaker) -> str | None:
        """Run a motion as `sim.pick` and `sim.place` do. Return why it failed, if it did."""
        try:
            for _ in motion_steps(self._sim.connection, "", make):
                self._sim.step(FRAME_SECONDS)
                if next(self._frames) % SPEED_UP == 0:
                    self._write_frame()
        except MotionFailed as failure:
            return str(failure)
        return None

    def _write_frame(self) -> None:
        x, y, _ = self._sim.get_base_pose()
        for name, room in self._rooms.items():
            if room.bounds[0] < x < room.bounds[2] and room.bounds[1] < y < room.bounds[3]:
                self._room = name
        main, *insets = map(self._sim.pull_image, (_camera_of(self._room), *_INSET_SIZES))
        self._video.write(np.hstack([main, np.vstack(insets)]))


def _errand(house: House) -> tuple[str, list[str]]:
    """Return a piece of furniture near the start, and things in plain sight in other rooms."""
    for room in sorted(house.rooms, key=lambda name: math.hypot(*house.rooms[name].center)):
        things = {n: t for n, t in house.objects.items() if t.room != room and not t.compartment}
        if things and (tops := tops_in(house, room)):
            here = house.rooms[room].center
            # What is tall shows best in the video.
            ranked = sorted(
                things,
                key=lambda n: (
                    math.dist(things[n].position[:2], here) - 20 * min(things[n].size[2], 0.15)
                ),
            )
            widest = max(tops, key=lambda name: house.furniture[name].surfaces[0].size[1])
            return widest, ranked[:_MAX_THINGS]
    raise ModelError(f"House {house.seed} has nothing to fetch from another room. Choose another.")


def _with_cameras(house: House, sights: dict[str, tuple[float, float, float]]) -> mujoco.MjSpec:
    """Add to each room a camera that follows the robot, at a good distance from what happens."""
    spec = house.spec()
    for name, room in house.rooms.items():
        low, high = np.add(room.bounds[:2], _CAMERA_INSET), np.add(room.bounds[2:], -_CAMERA_INSET)
        spots = np.array([*itertools.product(*np.linspace(low, high, 3).T)])
        apart = np.linalg.norm(spots - sights.get(name, room.center)[:2], axis=1)
        spec.worldbody.add_camera(
            name=_camera_of(name),
            pos=(*spots[np.abs(apart - _CAMERA_DISTANCE).argmin()], _CAMERA_HEIGHT),
            mode=mujoco.mjtCamLight.mjCAMLIGHT_TARGETBODY,
            targetbody="arm_l1_link",
            fovy=58,
        )
    return spec


def _camera_of(room: str) -> str:
    return f"{room}_view"


def _words(house: House, furniture: str) -> str:
    piece = house.furniture[furniture]
    return f"the {piece.category} in the {house.rooms[piece.room].category}".replace("_", " ")
