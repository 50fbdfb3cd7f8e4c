"""What each camera effect costs, as CPU time over that of plain pictures of the same frames."""

import time
from functools import partial

from benchmarks.figure import Figure, side_by_side

from robot_sim.tasks.rollout import TaskRollout

EFFECTS = {
    "antialiasing": "antialias",
    "contact shading": "contact_shading=1",
    "exposure and noise": "exposure=0.3,white_balance=0.1,noise=3,vignetting=0.3",
    "blur": "blur=0.6",
    "stereo depth": "stereo_baseline=0.02",
    "jitter": "position_jitter=0.005,rotation_jitter=0.02,lens_jitter=0.03",
    "random textures": "textures=1",
    "random lights": "lights=1",
    "8 distractors": "distractors=8",
    **{f"the preset {name}": name for name in ("clean", "realistic", "randomized")},
}
CAMERAS = ("gripper", "head_left", "gripper_depth")


def measure() -> list[Figure]:
    plain, figures = _rollout(None), []
    for name, effects in EFFECTS.items():
        with _rollout(effects) as varied:
            for seed in range(2):  # the first loads the kernels and makes the shapes
                varied.reset(seed)
                plain.reset(seed)
                first, _ = _seconds(varied, 1), _seconds(plain, 1)
            ours, theirs = side_by_side(partial(_seconds, varied), partial(_seconds, plain), 7)
        detail = f"{1e3 * ours:.1f} ms a frame, and {1e3 * first:.0f} ms for an episode's first"
        figures.append(Figure(f"Cameras with {name}", ours / theirs, "x plain", detail=detail))
    return figures


def _rollout(effects: str | None) -> TaskRollout:
    rollout = TaskRollout("pick_cube", cameras=CAMERAS, renderer="cpu", effects=effects)
    rollout.simulation.feeds.cameras.threads = 1
    return rollout


def _seconds(rollout: TaskRollout, frames: int = 3) -> float:
    """Return the mean time of the pictures of the expert's next frames."""
    total = 0.0
    for _ in range(frames):
        rollout.step(rollout.expert_action())
        start = time.process_time()
        rollout.images()
        total += time.process_time() - start
    return total / frames
