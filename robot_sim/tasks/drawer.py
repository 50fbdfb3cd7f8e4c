"""The task of opening one drawer of three."""

import math

from numpy.typing import ArrayLike

from robot_sim.core.paths import MODELS
from robot_sim.distributions import Draws
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import Stage
from robot_sim.tasks.task import Task
from robot_sim.tasks.variety import vary_grip, vary_room

_LEVELS = ("top", "middle", "bottom")
_OPEN, _SHUT = 0.6, 0.05  # of a drawer's travel


class OpenDrawer(Task):
    """Bring the named drawer to rest 60% or more of the way out, and leave the others shut."""

    scene = MODELS / "tasks" / "open_drawer.xml"
    drawer = "top_drawer"
    """The body and joint that the instruction names."""

    def randomize(self, stage: Stage, draws: Draws) -> str:
        vary_room(stage, draws)
        stage.model.material("fronts").rgba[:3] = draws.uniform(
            "fronts_color", [0.35] * 3, [0.8] * 3
        )
        stage.resize("cabinet", draws.uniform("cabinet_scale", 0.9, 1.15))
        x = draws.uniform("cabinet_x", 1.2, 1.4, unit="m")
        y = draws.uniform("cabinet_y", -0.25, 0.1, unit="m")
        stage.place("cabinet", (x, y, 0), draws.uniform("cabinet_heading", -0.3, 0.3, unit="rad"))
        for level in _LEVELS:
            stage.set_mass(f"{level}_drawer", draws.uniform(f"{level}_mass", 1.0, 4.0, unit="kg"))
            runners = stage.model.joint(f"{level}_drawer")
            runners.frictionloss = draws.uniform(f"{level}_friction", 1.0, 6.0, unit="N")
            runners.damping = draws.uniform(f"{level}_damping", 4.0, 15.0, unit="N s/m")
        vary_grip(stage, draws)
        stage.place_robot(
            x=draws.uniform("robot_x", -0.1, 0.05, unit="m"),
            y=draws.uniform("robot_y", -0.1, 0.1, unit="m"),
            heading=draws.uniform("robot_heading", -0.15, 0.15, unit="rad"),
            lift=draws.uniform("lift", 0.45, 0.6, unit="m"),
            arm=draws.uniform("arm", 0.02, 0.12, unit="m"),
            wrist_pitch=draws.uniform("wrist_pitch", 0.15, 0.3, unit="rad"),
        )
        level = draws.choice("drawer", _LEVELS)
        self.drawer = f"{level}_drawer"
        return f"Open the {level} drawer."

    def is_success(self, stage: Stage) -> bool:
        openings = _openings(stage)
        return (
            openings.pop(self.drawer) >= _OPEN
            and max(openings.values()) < _SHUT
            and stage.speed(self.drawer) < 0.02
        )

    def observe(self, stage: Stage) -> ArrayLike:
        openings = _openings(stage)
        facts = openings[self.drawer], _travel(stage), stage.is_held(self.drawer)
        return [*stage.describe(self.drawer, "cabinet"), *facts, *openings.values()]

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        facing, outward = stage.heading("cabinet"), -stage.rotation("cabinet")[:, 0]
        while True:
            yield from pilot.reach(
                stage.position(self.drawer) + 0.09 * outward,
                heading=facing,
                pitch=0.0,
                roll=math.pi / 2,
                grip_mm=60,
                facing=facing,
                arm=0.3,  # leaves the arm room for the whole pull
                within=0.025,
            )
            yield from pilot.reach(stage.position(self.drawer), within=0.01)
            yield from pilot.grasp()
            pull = (0.8 - _openings(stage)[self.drawer]) * _travel(stage)
            yield from pilot.reach(stage.position(self.drawer) + pull * outward)
            yield from pilot.wait(0.3)
            while self.is_success(stage):
                yield from pilot.wait(0.1)
            yield from pilot.move(grip_mm=60)


def _travel(stage: Stage) -> float:
    return float(stage.model.joint("top_drawer").range[1])


def _openings(stage: Stage) -> dict[str, float]:
    """Return how far each drawer is out, from 0 to 1."""
    names, travel = [f"{level}_drawer" for level in _LEVELS], _travel(stage)
    return {name: float(stage.data.joint(name).qpos[0]) / travel for name in names}
