"""Finding the obstacle that a robot has been placed inside."""

import mujoco
import numpy as np

SUNK = 0.02  # m: with a deeper overlap, the contact forces throw the robot


def obstacle_in_the_way(
    model: mujoco.MjModel, data: mujoco.MjData, root: int, depth: float, *, loose: bool = False
) -> str | None:
    """Name a fixed obstacle that the robot penetrates by over `depth` metres, if there is one.

    With `loose`, movable bodies count too.
    """
    mujoco.mj_fwdPosition(model, data)
    pairs = data.contact.geom[(data.contact.dist < -depth) & (data.contact.geom >= 0).all(axis=1)]
    for ours, other in np.vstack([pairs, pairs[:, ::-1]]):
        body = model.body(model.geom_bodyid[other])
        counts = body.rootid[0] != root if loose else not model.body_dofnum[body.weldid[0]]
        if counts and model.body_rootid[model.geom_bodyid[ours]] == root:
            return str(model.geom(other).name or body.name or f"geom {other}")
    return None
