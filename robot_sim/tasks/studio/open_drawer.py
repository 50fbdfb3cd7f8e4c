"""The task of opening one drawer of three."""

import math
from collections.abc import Sequence

from numpy.typing import ArrayLike

from robot_sim.core.paths import MODELS
from robot_sim.distributions import Draws
from robot_sim.tasks.grasping import funnel, nearness, ramp
from robot_sim.tasks.pilot import Pilot
from robot_sim.tasks.stage import Stage
from robot_sim.tasks.task import Task
from robot_sim.tasks.variety import require_base, vary_grip, vary_room

_LEVELS = ("top", "middle", "bottom")
_DRAWERS = tuple(f"{level}_drawer" for level in _LEVELS)
_OPEN, _SHUT = 0.6, 0.05  # of a drawer's travel
_HANDLE, _OPENING, _STANDOFF = 0.02, 0.06, 0.09  # m: its thickness, and the hand's gap and distance


class OpenDrawer(Task):
    """Bring the named drawer to rest 60% or more of the way out, and leave the others shut."""

    scene = MODELS / "tasks" / "open_drawer.xml"
    drawer = "top_drawer"
    """The body and joint that the instruction names."""
    _was_held = False

    def check_robot(self, stage: Stage) -> None:
        require_base(stage, "open_drawer")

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
        _place_robot(stage, draws)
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

    def reward(self, stage: Stage) -> float:
        openings, here = _openings(stage), stage.hand.position().tolist()
        opened = ramp(openings.pop(self.drawer), 0, _OPEN)
        reached = nearness(math.dist(here, stage.position(self.drawer).tolist()), 0.1)
        grasp = max(0.75 * reached + 0.25 * stage.is_held(self.drawer), opened == 1)
        return 0.4 * grasp + 0.6 * opened - 1 - max(openings.values()) / 2

    def observe(self, stage: Stage) -> ArrayLike:
        openings = _openings(stage)
        facts = openings[self.drawer], _travel(stage), stage.is_held(self.drawer)
        return [*stage.describe(self.drawer, "cabinet").tolist(), *facts, *openings.values()]

    def state_names(self, stage: Stage) -> Sequence[str]:
        facts = "drawer.opening", "drawer.travel", "drawer.is_held"
        openings = (f"{name}.opening" for name in _DRAWERS)
        return [*stage.description_names("drawer", "cabinet"), *facts, *openings]

    def advise(self, stage: Stage, pilot: Pilot) -> ArrayLike:
        hand, openings, travel = stage.hand, _openings(stage), _travel(stage)
        heading, outward = stage.heading("cabinet"), -stage.rotation("cabinet")[:, 0]
        wrong = [name for name in _DRAWERS if name != self.drawer and openings[name] > 0.7 * _SHUT]
        drawer, share = (wrong[0], 0.0) if wrong else (self.drawer, 0.8)
        here, handle = hand.position(), stage.position(drawer)
        # A handle may be taken anywhere near its middle.
        deep, along, above = (here - handle).dot(stage.rotation("cabinet")).tolist()
        distance = math.hypot(deep / 2 if deep > 0 else deep, along / 3, above / 1.5)
        if not wrong and openings[drawer] > _OPEN + 0.1:  # it lets go, so that the drawer rests
            point = handle + _STANDOFF * ramp(hand.gap(), 1.5 * _HANDLE, _OPENING) * outward
            point, gap = point + 0.5 * _HANDLE * outward, _OPENING
        elif distance < 0.035 and stage.is_held(drawer):
            point, gap = handle + (share - openings[drawer]) * travel * outward, 0.0
            point += ((here - handle) @ outward) * outward
        elif any(stage.is_held(name) for name in _DRAWERS) and hand.gap() < 2 * _HANDLE:
            point, gap = here, _OPENING  # backing off would pull at it
        else:
            _, _, upright = hand.rotation()[:, 1].tolist()
            narrow = ramp(hand.gap(), 0.8 * _OPENING, _HANDLE) * ramp(distance, 0.022, 0.03)
            unready = max(narrow, ramp(abs(upright), 0.98, 0.85))
            standoff = _STANDOFF + (max(openings.values()) - openings[drawer]) * travel
            point = funnel(here, handle, outward, standoff, 0.025, unready)
            gap = _OPENING * ramp(distance, 0.012, 0.022)
        facing = heading - hand.arm_bearing
        return pilot.toward(
            point, heading=heading, pitch=0.0, roll=math.pi / 2, grip_mm=1000 * gap, facing=facing
        )

    def after_step(self, stage: Stage) -> None:
        self._was_held = self._was_held or stage.is_held(self.drawer)

    def failure(self, stage: Stage) -> str:
        openings = _openings(stage)
        opening = openings.pop(self.drawer)
        if max(openings.values()) >= _SHUT:
            return "opened another drawer"
        if opening >= _OPEN:
            return "did not bring the drawer to rest"
        if self._was_held or opening >= _SHUT:
            return "did not pull the drawer far enough"
        return "never grasped the handle"


def _place_robot(stage: Stage, draws: Draws) -> None:
    hand = stage.hand
    x = draws.uniform("robot_x", -0.1, 0.05, unit="m")
    y = draws.uniform("robot_y", -0.1, 0.1, unit="m")
    heading = draws.uniform("robot_heading", -0.15, 0.15, unit="rad")
    if not hand.goes_sideways:  # it drives along the cabinet's front, so it starts within reach
        offset = stage.rotation("cabinet") @ (x / 2 - hand.reach - 0.08, 2 * y, 0)
        x, y, _ = stage.position("cabinet") + offset
        heading += stage.heading("cabinet")
    joints = hand.start_joints(
        draws.uniform("lift", 0.45, 0.6, unit="m"),
        draws.uniform("arm", 0.02, 0.12, unit="m"),
        draws.uniform("wrist_pitch", 0.15, 0.3, unit="rad"),
    )
    stage.place_robot(x, y, heading - hand.arm_bearing, **joints)


def _travel(stage: Stage) -> float:
    """Return how far a drawer can come out, in metres."""
    return float(stage.joint(_DRAWERS[0]).range[1])


def _openings(stage: Stage) -> dict[str, float]:
    """Return how far each drawer is out, from 0 to 1."""
    qpos, travel = stage.data.qpos, _travel(stage)
    return {name: qpos.item(stage.joint(name).qposadr.item()) / travel for name in _DRAWERS}
