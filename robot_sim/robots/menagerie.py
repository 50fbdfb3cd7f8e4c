"""The built-in robots whose models are MuJoCo Menagerie's, which its package fetches."""

from dataclasses import replace

from robot_sim.errors import UnavailableError
from robot_sim.robots import panda, so101
from robot_sim.robots.spec import RobotSpec

MENAGERIE = {"panda": panda.SPEC, "so101": so101.SPEC}
"""The source of each is its name in Menagerie."""


def menagerie_spec(name: str) -> RobotSpec:
    """Return one with its file as its source. That is downloaded the first time."""
    try:
        import mujoco_menagerie
    except ImportError:
        raise UnavailableError(
            f"{name!r} needs the 'menagerie' extra. Install it: pip install 'robot_sim[menagerie]'"
        ) from None
    try:
        robot = mujoco_menagerie.get(str(MENAGERIE[name].source))
        return replace(MENAGERIE[name], source=robot.xml(robot.default_model))
    except (mujoco_menagerie.MenagerieError, OSError) as error:
        raise UnavailableError(
            f"The model of {name!r} cannot be had: {error}. Without a network, set MENAGERIE_ROOT "
            "to a checkout of MuJoCo Menagerie."
        ) from None
