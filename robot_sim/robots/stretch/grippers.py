"""Stretch 4's two grippers: their numbers, and the shapes with which they grip."""

from dataclasses import replace

import mujoco

from robot_sim.robots.stretch.assembly import COLLISION_GROUP, RUBBER
from robot_sim.robots.stretch.description import Motion, Tool

SG4 = Tool(
    name="eoa_wrist_dw4_tool_sg4",
    low=0.0,
    high=1.015312,
    motion=Motion(0.872596, 0.872596, 0.872596, 0.872596),
    finger_open=0.5,
    finger_joint="gripper_finger_{}_joint",
    # At the URDF's zero the cups pass through each other. They touch at 0.075 rad.
    servo={"offset": 0.075, "kp": 200, "kv": 4, "force_limit": 8, "damping": 2, "armature": 0.05},
    lever=0.18205,
)
PG4 = replace(
    SG4,
    name="eoa_wrist_dw4_tool_pg4",
    finger_open=-0.04,
    finger_joint="finger_{}_joint",
    servo={"kp": 6000, "kv": 100, "force_limit": 40, "damping": 50, "armature": 1.0},
    lever=None,
)


def add_finger_pads(spec: mujoco.MjSpec, tool: Tool) -> None:
    """Add simple shapes to grip with: hulls of the fingers would fill the space between them."""
    capsule, box = mujoco.mjtGeom.mjGEOM_CAPSULE, mujoco.mjtGeom.mjGEOM_BOX
    for finger, side in zip(tool.fingers, (1, -1), strict=True):
        body = spec.joint(finger.model_joints[0]).parent
        if tool == PG4:
            size, pos = (0.006, 0.045, 0.017), (-0.006, -side * 0.045, 0)
            body.add_geom(name=f"{finger.name}_pad", type=box, size=size, pos=pos, **RUBBER)
            continue
        # Two upright ridges stand in for the soft cup. They cradle round things, and meet a flat
        # face along a line at any opening.
        for end, pos in (("back", (0.186, -0.0302, 0)), ("front", (0.204, -0.0332, 0))):
            name = f"{finger.name}_pad_{end}"
            body.add_geom(name=name, type=capsule, size=(0.006, 0.011, 0), pos=pos, **RUBBER)
        # The cup's thin rim gets under the middle of a pen, which the ridges would only push down.
        name, size, pos = f"{finger.name}_pad_rim", (0.002, 0.008, 0), (0.2095, -0.0375, 0)
        body.add_geom(name=name, type=capsule, size=size, pos=pos, **RUBBER)
        body.add_geom(
            name=f"{finger.name}_spring",
            type=capsule,
            size=(0.004, 0, 0),
            fromto=(0.04, 0, 0, 0.175, -0.016, 0),
            group=COLLISION_GROUP,
            density=0,
        )
