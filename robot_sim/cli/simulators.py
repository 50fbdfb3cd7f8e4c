"""The simulator that a command's options describe."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robot_sim.cli import options
from robot_sim.cli.options import RendererChoice, RobotChoice, ViewerChoice
from robot_sim.clients.session import OwnSession
from robot_sim.clients.sharing import AnySimulator, client_of, connect
from robot_sim.clients.stretch import StretchMujocoSimulator
from robot_sim.errors import InvalidValueError
from robot_sim.robots.spec import RobotSpec
from robot_sim.robots.stretch.scenes import robot_held
from robot_sim.simulation.config import Config
from robot_sim.simulation.orbiting import read_scene

_GRIPPER = ["cam_gripper_rgb", "cam_gripper_depth"]
_HEAD = {
    "stretch4": ["cam_nav_rgb_se4_right", "cam_nav_rgb_se4_left"],
    "stretch3": ["cam_d435i_rgb", "cam_nav_rgb"],
}
_MOST_SHOWN, _SHOWN_SIZE = 4, (640, 400)


@dataclass(frozen=True, kw_only=True)
class Wanted:
    scene: Path | None
    robot: RobotChoice | None
    tool: str | None = None
    keyframe: str | None = None
    cameras: Sequence[str] | None = None
    size: str | None = None
    renderer: RendererChoice = RendererChoice.auto

    def simulator(self, *, for_a_window: bool = False) -> AnySimulator:
        """Return it unstarted."""
        return client_of(OwnSession(self.config(for_a_window=for_a_window)))

    def config(self, *, for_a_window: bool = False) -> Config:
        """A window gets more cameras by default, and smaller frames."""
        spec, orbit = (None, None) if self.scene is None else read_scene(self.scene)
        robot: Any = self.robot and self.robot.value
        if robot is None and spec is not None:
            robot = robot_held(spec) or ("scene" if spec.actuators or orbit else None)
        common: dict[str, Any] = {"renderer": self.renderer.value}
        size = options.frame_size(self.size)
        if robot != "scene":
            if self.keyframe is not None:
                raise InvalidValueError("Stretch starts at home. --keyframe needs --robot scene.")
            everything = StretchMujocoSimulator(robot=robot).get_all_cameras()
            head = _HEAD[robot or "stretch4"]
            # Only the default room is sure to have a camera that looks at the robot.
            more = (head if self.scene else [head[0], "overview"]) if for_a_window else []
            names = [camera.name for camera in everything]
            return Config.checked(
                scene_xml_path=self.scene,
                cameras_to_use=options.camera_names(self.cameras or _GRIPPER + more, names),
                robots={robot or "stretch4": RobotSpec(robot or "stretch4", tool=self.tool)},
                camera_size=size or (_SHOWN_SIZE if for_a_window else None),
                **common,
            )
        if self.scene is None or spec is None:
            raise InvalidValueError("--robot scene needs --scene, a file that holds a robot.")
        if self.tool is not None:
            raise InvalidValueError("--tool is Stretch's. To add it to the scene, give --robot.")
        names = [camera.name for camera in spec.cameras if camera.name]
        cameras = options.camera_names(self.cameras, names) if self.cameras else names[:_MOST_SHOWN]
        return Config.checked(
            scene_xml_path=self.scene,
            cameras_to_use=cameras,
            camera_size=size,
            keyframe=self.keyframe,
            **common,
        )

    def running(
        self, shared: str | None, key_file: Path | None, viewer: ViewerChoice
    ) -> AnySimulator:
        """Connect to the simulator called `shared`, or else start this one for a window."""
        if shared is None:
            sim = self.simulator(for_a_window=True)
            sim.start(**options.viewer_arguments(viewer))
            return sim
        if self != Wanted(scene=None, robot=None) or viewer != "none":
            raise InvalidValueError(
                "With --connect, the scene, robot, tool, cameras, size, renderer and viewer are "
                "the server's. Give those options to `robot-sim serve`."
            )
        return connect(shared, key_file=key_file)
