"""What --base and --arg do to the model files of a command, and exporting a robot."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import mujoco

from robot_sim.cli.options import BaseChoice
from robot_sim.cli.robots import chosen_robots
from robot_sim.errors import InvalidValueError
from robot_sim.loading.export import write_mjcf
from robot_sim.loading.models import is_translated, read_model
from robot_sim.loading.urdf.translation import Options
from robot_sim.robots.articulated_model import read_robot
from robot_sim.robots.catalog import is_stretch, robot_spec
from robot_sim.robots.spec import RobotSpec
from robot_sim.robots.stretch.scenes import export_mjcf
from robot_sim.simulation.config import SCENE


@dataclass(frozen=True)
class FileChoices:
    base: BaseChoice | None = None
    args: Sequence[str] | None = None

    def applied(self, robot: RobotSpec) -> RobotSpec:
        if not is_urdf(robot.source):
            return robot
        is_fixed = robot.fixed_base if self.base is None else self.base == "fixed"
        args = {**robot.xacro_args, **self._xacro_args()}
        return replace(robot, fixed_base=is_fixed, xacro_args=args)

    def scene(self, file: Path) -> mujoco.MjSpec:
        """Return a URDF or mesh by itself, with a floor under it if it is free."""
        options = Options(
            base=self.base.value if self.base else "robot", xacro_args=self._xacro_args()
        )
        spec = read_model(file, options, warns=True)
        if any(joint.type == mujoco.mjtJoint.mjJNT_FREE for joint in spec.joints):
            plane = mujoco.mjtGeom.mjGEOM_PLANE
            spec.worldbody.add_geom(type=plane, size=(0, 0, 1), rgba=(0.45, 0.5, 0.55, 1))
        spec.worldbody.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, diffuse=(0.3,) * 3)
        return spec

    def require_none(self) -> None:
        if self.base or self.args:
            raise InvalidValueError("--base and --arg are for a URDF or xacro file.")

    def _xacro_args(self) -> dict[str, str]:
        for each in self.args or ():
            if "=" not in each:
                raise InvalidValueError(f"--arg is NAME=VALUE or NAME:=VALUE; got {each!r}.")
        pairs = (each.split("=", 1) for each in self.args or ())
        return {name.removesuffix(":"): value for name, value in pairs}


def is_urdf(source: object) -> bool:
    return isinstance(source, Path) and is_translated(source)


def export_robot(
    choice: str, tool: str | None, choices: FileChoices, convex_parts: bool, folder: Path
) -> Path:
    """Return the path of the MJCF file."""
    if folder.is_file():
        raise InvalidValueError(f"{folder} is a file. To export it: export FOLDER --robot {folder}")
    if choice == SCENE:
        raise InvalidValueError("--robot scene is no robot to export. Give a name or a file.")
    [(name, robot)] = chosen_robots([choice], (), tool).items()
    if not is_urdf(robot.source):
        choices.require_none()
    robot = choices.applied(
        robot_spec(replace(robot, convex_parts=convex_parts or robot.convex_parts))
    )
    if is_stretch(robot):
        return export_mjcf(folder, robot.tool, robot=str(robot.source))
    path = folder / f"{name}.xml"
    if isinstance(robot.source, Path) and path.exists() and path.samefile(robot.source):
        raise InvalidValueError(f"That would overwrite {robot.source}. Choose another folder.")
    write_mjcf(read_robot(robot, warns=True), path)
    return path
