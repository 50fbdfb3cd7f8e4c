"""What a robot has been put inside of."""

import mujoco
import numpy as np

SUNK = 0.02  # m: from this overlap on, MuJoCo throws the robot


def obstacle_in_the_way(
    model: mujoco.MjModel, data: mujoco.MjData, root: int, depth: float, *, loose: bool = False
) -> str | None:
    """Name a fixed thing, or with `loose` any, that the robot is in by over `depth` metres."""
    mujoco.mj_fwdPosition(model, data)
    pairs = data.contact.geom[(data.contact.dist < -depth) & (data.contact.geom >= 0).all(axis=1)]
    for ours, other in np.vstack([pairs, pairs[:, ::-1]]):
        body = model.body(model.geom_bodyid[other])
        counts = body.rootid[0] != root if loose else not model.body_dofnum[body.weldid[0]]
        if counts and model.body_rootid[model.geom_bodyid[ours]] == root:
            return str(model.geom(other).name or body.name or f"geom {other}")
    return None
