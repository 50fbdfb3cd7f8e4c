"""The built-in robots whose models come from MuJoCo Menagerie.

Each module is one robot. The module's name is the robot's, and its `SPEC` is a `RobotSpec` whose
source is the model's name in Menagerie.
"""

import importlib
import pkgutil
from dataclasses import replace

from robot_sim.errors import UnavailableError
from robot_sim.robots.spec import RobotSpec

MENAGERIE = tuple(module.name for module in pkgutil.iter_modules(__path__))


def menagerie_spec(name: str) -> RobotSpec:
    """Return a robot's spec with its file as the source. The file is downloaded on first use."""
    spec: RobotSpec = importlib.import_module(f"{__name__}.{name}").SPEC
    try:
        import mujoco_menagerie
    except ImportError:
        raise UnavailableError(
            f"{name!r} needs the 'menagerie' extra. Install it: pip install 'robot_sim[menagerie]'"
        ) from None
    try:
        robot = mujoco_menagerie.get(str(spec.source))
        return replace(spec, source=robot.xml(robot.default_model))
    except (mujoco_menagerie.MenagerieError, OSError) as error:
        raise UnavailableError(
            f"The model of {name!r} cannot be loaded: {error}. Without a network, set "
            "MENAGERIE_ROOT to a checkout of MuJoCo Menagerie."
        ) from None
