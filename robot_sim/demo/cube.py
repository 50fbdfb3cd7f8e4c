"""The demonstration: Stretch 4 carries a cube across a table, through the public client alone."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robot_sim.clients.stretch import StretchMujocoSimulator
from robot_sim.errors import RobotSimError
from robot_sim.render.video import VideoWriter
from robot_sim.robots.stretch.enums import StretchCameras

STAGES = (
    "Starting the simulator",
    "Driving to the table",
    "Picking up the cube",
    "Carrying it to the mat",
    "Putting it down",
    "Backing away",
)
_FPS = 30
_COLOR, _DEPTH = StretchCameras.cam_gripper_rgb, StretchCameras.cam_gripper_depth
_MAIN_SIZE, _INSET_SIZE = (800, 600), (320, 200)
_PITCH = 0.45  # rad; tilted down, the gripper's body clears the table
_CLEARANCE = 0.12
_MAT_RADIUS = 0.05
_MAX_FRAMES_PER_MOVE = 20 * _FPS


@dataclass(frozen=True)
class Outcome:
    summary: str
    arrived: bool
    simulated_seconds: float


def run_demo(
    video_path: str | os.PathLike[str],
    on_stage: Callable[[str], None],
    tool_name: str | None = None,
    scene: str | os.PathLike[str] | None = None,
) -> Outcome:
    """Move the body "cube" onto the body "mat", on video. `on_stage` gets each of `STAGES`."""
    sim = StretchMujocoSimulator(
        scene,
        cameras_to_use=["overview", _COLOR, _DEPTH],
        camera_size={"overview": _MAIN_SIZE, _COLOR: _INSET_SIZE, _DEPTH: _INSET_SIZE},
        tool_name=tool_name,
    )
    stages = iter(STAGES)
    with VideoWriter(video_path, _FPS) as video, sim:

        def finish_move() -> None:
            for _ in range(_MAX_FRAMES_PER_MOVE):
                sim.step(1 / _FPS)
                if not _record_frame(sim, video):
                    return
            raise RobotSimError("The robot did not come to rest.")

        def move_gripper(goal: NDArray[np.float64]) -> None:
            ahead, left, up = goal - sim.get_ee_pose()[:3, 3]
            sim.base.translate_by(ahead, left)
            sim.lift.move_by(up)
            finish_move()

        on_stage(next(stages))
        sim.start(headless=True, lockstep=True)
        cube, mat = sim.get_body_pose("cube")[0], sim.get_body_pose("mat")[0]
        drop = np.array([mat[0], mat[1], cube[2] + 0.002])
        above = np.array([0, 0, _CLEARANCE])

        on_stage(next(stages))
        sim.lift.move_to(0.85)
        sim.arm.move_to(0.3)
        sim.end_of_arm.wrist_pitch.move_to(_PITCH, v_m=0.6)
        sim.end_of_arm.stretch_gripper.move_to(0.85)
        finish_move()
        move_gripper(cube + above)

        on_stage(next(stages))
        move_gripper(cube + _grasp_offset(sim))
        sim.end_of_arm.stretch_gripper.move_to(0.0)
        finish_move()
        holding = sim.get_ee_pose()[:3, 3] - sim.get_body_pose("cube")[0]
        move_gripper(cube + holding + above)

        on_stage(next(stages))
        move_gripper(drop + holding + above)

        on_stage(next(stages))
        move_gripper(drop + holding)
        sim.end_of_arm.stretch_gripper.move_to(0.85)
        finish_move()

        on_stage(next(stages))
        move_gripper(drop + holding + above)
        sim.arm.move_to(0.1)
        sim.base.translate_by(-0.2)
        finish_move()

        end = sim.get_body_pose("cube")[0]
        miss = math.dist(end[:2], mat[:2])
        arrived = miss < _MAT_RADIUS and abs(end[2] - cube[2]) < 0.005
        verdict = "arrived" if arrived else "did NOT arrive"
        summary = f"The cube {verdict}: it lies {miss * 1000:.0f} mm from the middle of the mat."
        return Outcome(summary, bool(arrived), sim.pull_status().time)


def _grasp_offset(sim: StretchMujocoSimulator) -> NDArray[np.float64]:
    """Aim a little past the cube's middle: the fingers' pads end at the grasp centre."""
    return np.asarray(0.012 * sim.get_ee_pose()[:3, 0] + (0, 0, 0.004))


def _record_frame(sim: StretchMujocoSimulator, video: VideoWriter) -> bool:
    """Add a frame of the room beside what the robot senses. Return whether it is moving."""
    seen = sim.pull_observation()
    main, *insets = (
        seen.cameras.get_camera_data(camera, auto_correct_rgb=False, use_depth_color_map=True)
        for camera in ("overview", _COLOR, _DEPTH)
    )
    insets.append(_plot_scan(seen.sensors.get_data("base_lidar")))
    video.write(np.hstack([main, np.vstack(insets)]))
    return bool(seen.status.actuators_in_motion)


def _plot_scan(ranges: NDArray[np.float64], pixels_per_metre: float = 36) -> NDArray[np.uint8]:
    """Draw the lidar's view from above, with the robot facing right."""
    width, height = _INSET_SIZE
    picture = np.full((height, width, 3), (22, 26, 34), np.uint8)
    bearings = np.radians(180 + np.arange(len(ranges)))

    def plot(reach: NDArray[np.float64], color: tuple[int, int, int], dot: int) -> None:
        columns = (width / 2 + reach * np.cos(bearings) * pixels_per_metre).astype(int)
        rows = (height / 2 - reach * np.sin(bearings) * pixels_per_metre).astype(int)
        inside = (columns >= 0) & (columns <= width - dot) & (rows >= 0) & (rows <= height - dot)
        for down, across in np.ndindex(dot, dot):
            picture[rows[inside] + down, columns[inside] + across] = color

    plot(ranges * np.linspace(0, 1, 150)[:, None], (34, 56, 66), 1)
    plot(ranges, (110, 235, 200), 2)
    plot(np.linspace(0, 0.2, 8)[:, None], (240, 240, 240), 1)
    return picture
