"""The conventions of the datasets that Hello Robot's stretch4_lerobot records on a Stretch 4."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from robot_sim.robots.stretch.features import FEATURES, grip_mm
from robot_sim.robots.stretch.grippers import PG4, SG4

# Their name for each gripper, and its servo's aperture in mm when the fingertips touch and when
# it is wide open. The soft fingers of the SG4 let its servo close further.
_GRIPPERS = {
    SG4.name: (SG4, "stretch_gripper", 39.0, 150.0),
    PG4.name: (PG4, "parallel_gripper", 0.0, 77.0),
}


class Stretch4Layout:
    robot, fps, codec = "stretch4", 30, "av1"
    cameras = MappingProxyType(
        {
            "head_left": "head_left",
            "head_right": "head_right",
            "gripper": "gripper_right",
            "gripper_left": "gripper_left",
        }
    )
    """By its name in the dataset, each camera that it may have."""
    usual_cameras = ("head_left", "head_right", "gripper")

    def rescaled(self, tool: str) -> list[tuple[str, float, float]]:
        """Return the columns in other units, each with the factor and offset that give those."""
        gripper, _, touching, widest = _GRIPPERS[tool]
        return [("grip_mm", (widest - touching) / grip_mm(gripper, gripper.high), touching)]

    def files(
        self, tool: str, turns: Mapping[str, int], size: tuple[int, int], lead: int
    ) -> dict[str, Any]:
        """Return the JSON files of `meta/`, given the cameras' `turns` and (width, height)."""
        width, height = size
        shape = {"size": [height, width], "height": height, "width": width}
        # No crop stands for the largest one about the centre.
        cameras = {
            name: {"camera": self.cameras[name], "crop": None, "rotate": each, **shape}
            for name, each in turns.items()
        }
        clock = next(iter(cameras), None)
        description = {
            "schema": "stretch4 dataset v3",
            "source": "robot_sim",
            "robot_type": self.robot,
            "cameras": cameras,
            "state_names": FEATURES,
            "action_names": FEATURES,
            "action_mode": "absolute",
            "base_action": "velocity",
            "lookahead": lead,
            "sync": {"clock": clock, "max_skew_ms": 0.0, "match_timeout_ms": 0.0},
            "gripper_tool": _GRIPPERS[tool][1],
        }
        return {"stretch4.json": description}
