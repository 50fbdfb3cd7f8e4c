"""The simulator that a command's options describe."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import mujoco

from robot_sim.cli import options
from robot_sim.cli.files import FileChoices, is_urdf
from robot_sim.cli.options import BaseChoice, RendererChoice, ViewerChoice
from robot_sim.cli.robots import chosen_robots
from robot_sim.clients.client import AnyRobot
from robot_sim.clients.session import OwnSession
from robot_sim.clients.sharing import AnySimulator, client_of, connect
from robot_sim.clients.stretch import StretchMujocoSimulator
from robot_sim.core.orbits import block_text
from robot_sim.errors import InvalidValueError
from robot_sim.houses.scenes import resolve_house
from robot_sim.loading.portable import TypedModel
from robot_sim.loading.reader import scene_file
from robot_sim.render.overview import OVERVIEW
from robot_sim.robots.articulated_model import read_robot
from robot_sim.robots.catalog import is_stretch
from robot_sim.robots.spec import RobotSpec
from robot_sim.robots.stretch.scenes import robot_held
from robot_sim.simulation.config import SCENE, Config
from robot_sim.simulation.orbiting import read_scene

_GRIPPER = ["cam_gripper_rgb", "cam_gripper_depth"]
_HEAD = {"stretch4": "cam_nav_rgb_se4_right", "stretch3": "cam_d435i_rgb"}
_MAX_SHOWN, SHOWN_SIZE = 4, (640, 400)


@dataclass(frozen=True, kw_only=True)
class SimulatorOptions:
    """The options that describe a simulator, as they were typed."""

    scene: Path | None = None
    robots: Sequence[str] | None = None
    starts: Sequence[str] | None = None
    tool: str | None = None
    keyframe: str | None = None
    cameras: Sequence[str] | None = None
    size: str | None = None
    renderer: RendererChoice = RendererChoice.auto
    effects: str | None = None
    base: BaseChoice | None = None
    args: Sequence[str] | None = None

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """Pick these options out of a command's arguments, which have the same names."""
        return cls(**{f.name: arguments[f.name] for f in fields(cls) if f.name in arguments})

    def simulator(self, *, for_a_window: bool = False) -> AnySimulator:
        """Return the simulator, which has not been started."""
        return client_of(OwnSession(self.config(for_a_window=for_a_window)))

    def config(self, *, for_a_window: bool = False) -> Config:
        """For a window, a Stretch gets more cameras by default, and frames are smaller."""
        choices, given = FileChoices(self.base, self.args), resolve_house(self.scene)
        file = None if given is None or isinstance(given, TypedModel) else scene_file(given)
        robots = chosen_robots(self.robots, self.starts or (), self.tool) if self.robots else {}
        if any(is_urdf(spec.source) for spec in robots.values()):
            robots = {name: choices.applied(spec) for name, spec in robots.items()}
            choices = FileChoices()
        source: Path | mujoco.MjSpec | None = file
        if file and is_urdf(file):
            source = scene = choices.scene(file)
        else:
            choices.require_none()
            scene = read_scene(file) if file else mujoco.MjSpec()
        if isinstance(given, TypedModel):
            source = scene = given.to_mj_spec()
        if not self.robots:
            usual = robot_held(scene) or (
                SCENE if scene.actuators or block_text(scene) else "stretch4"
            )
            robots = chosen_robots([usual], self.starts or (), self.tool)
        has_home = scene.key("home") is not None and not any(map(is_stretch, robots.values()))
        if not robots and self.scene is None:
            raise InvalidValueError("--robot scene needs --scene, a file that holds a robot.")
        every, shown = ([], []) if robots else _cameras_in(scene)
        for name, spec in robots.items():
            its_all, its_shown = _cameras_of(spec, for_a_window)
            every += [f"{name}/{camera}" for camera in its_all]
            shown += [f"{name}/{camera}" for camera in its_shown]
        size = options.frame_size(self.size)
        if for_a_window and any(map(is_stretch, robots.values())):
            size, shown = size or SHOWN_SIZE, [*shown, OVERVIEW]
        return Config.checked(
            scene_xml_path=source,
            robots=robots,
            cameras_to_use=options.camera_names(self.cameras, every) if self.cameras else shown,
            camera_size=size,
            keyframe=self.keyframe or ("home" if has_home else None),
            renderer=self.renderer.value,
            effects=self.effects,
        )

    @contextlib.contextmanager
    def running(
        self, shared: str | None, key_file: Path | None, viewer: ViewerChoice
    ) -> Iterator[AnyRobot]:
        """Start this simulator for a window, or connect to `shared` or one of its robots."""
        if shared is None:
            with self.simulator(for_a_window=True) as sim:
                sim.start(**options.viewer_arguments(viewer))
                yield sim
            return
        if self != SimulatorOptions(robots=self.robots) or viewer != "none":
            raise InvalidValueError(
                "With --connect, the scene, start, tool, cameras, size, renderer, effects and "
                "viewer are the server's. Give those options to `robot-sim serve`."
            )
        if len(self.robots or ()) > 1:
            raise InvalidValueError("With --connect, give one --robot, or none for all of them.")
        with connect(shared, key_file=key_file) as sim:
            yield sim.robots[self.robots[0]] if self.robots else sim


def _cameras_of(robot: RobotSpec, for_a_window: bool) -> tuple[list[str], list[str]]:
    """Return all of a robot's cameras, and those that are on by default."""
    if not is_stretch(robot):
        return _cameras_in(read_robot(robot))
    kind = str(robot.source)
    every = [camera.name for camera in StretchMujocoSimulator(robot=kind).get_all_cameras()]
    return every, _GRIPPER + [_HEAD[kind]] * for_a_window


def _cameras_in(model: mujoco.MjSpec) -> tuple[list[str], list[str]]:
    names = [camera.name for camera in model.cameras if camera.name]
    return names, names[:_MAX_SHOWN]
