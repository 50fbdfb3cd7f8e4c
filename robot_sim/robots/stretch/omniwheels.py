"""How Stretch 4's omniwheels meet the ground."""

import math

import mujoco
import numpy as np

from robot_sim.robots.stretch import assembly
from robot_sim.robots.stretch.assembly import TREAD
from robot_sim.robots.stretch.description import Description
from robot_sim.robots.stretch.stretch4 import WHEEL_DISTANCE, WHEEL_RADIUS

_BALL_RADIUS = 0.05
_SWIVEL_DAMPING = 9.0  # N m s: as stiff as the drive
# In metres. The tyre under the mast is compressed more, which would tilt the line sensors.
_LEVELLING = (-5.9e-5, 1.6e-5, 4.3e-5)


def add_omniwheel(
    spec: mujoco.MjSpec, robot: Description, index: int, name: str, bearing: float
) -> None:
    """Model a wheel's tread as a ball that is driven about the axle and free about other axes.

    That is what a ring of rollers amounts to, and unlike anisotropic friction it needs no contact
    pair with the ground. The ball is smaller than the wheel, to stay inside the base's outline.
    """
    outward = np.array([math.cos(bearing), math.sin(bearing), 0])
    position = WHEEL_DISTANCE * outward + (0, 0, _BALL_RADIUS)
    ball = spec.body(robot.name).add_body(name=f"wheel_{index}_tread", pos=position)
    ball.add_joint(name=ball.name, type=mujoco.mjtJoint.mjJNT_BALL, armature=0.01, damping=0.02)
    tread = ball.add_geom(name=ball.name, size=(_BALL_RADIUS, 0, 0), mass=1.0, **TREAD)
    tread.margin += _LEVELLING[index]
    spec.body(f"wheel_{index}_link").mass -= 1.0
    drive = assembly.add_wheel_motors(spec, robot, name, ball.name, f"wheel_{index}_joint", kv=36)
    # The gear makes the actuator read in the wheel's own rad/s and N m.
    drive.gear[:3] = -outward * _BALL_RADIUS / WHEEL_RADIUS
    _brake_swivel(spec, ball.name)


def _brake_swivel(spec: mujoco.MjSpec, tread: str) -> None:
    """Keep the ball from spinning about the vertical, as a wheel cannot.

    A ball that could would have no grip on an edge that it meets askew. A shorted motor is
    MuJoCo's damper for one axis of a ball joint, and has neither an input nor a state.
    """
    brake = spec.add_actuator(
        name=f"{tread}_swivel", trntype=mujoco.mjtTrn.mjTRN_JOINTINPARENT, target=tread
    )
    no_input = int(mujoco.mjtCtrlInput.mjINPUT_NONE)
    brake.set_to_dcmotor(motorconst=(1, 1), resistance=1 / _SWIVEL_DAMPING, ctrlspec=no_input)
    brake.gear[:3] = (0, 0, 1)
