"""Which models keep their angular momentum, with which integrator."""

import mujoco
import numpy as np

_Integrator, _Joint = mujoco.mjtIntegrator, mujoco.mjtJoint
_LINKS = int(mujoco.mjtEq.mjEQ_WELD), int(mujoco.mjtEq.mjEQ_CONNECT)


def momentum_loss(model: mujoco.MjModel) -> str | None:
    """Say why a tumble in this model does not keep its momentum, if it does not."""
    integrator = _Integrator(model.opt.integrator)
    if integrator == _Integrator.mjINT_RK4:
        return None
    roots = model.body_rootid[model.jnt_bodyid]
    is_free = np.isin(roots, roots[model.jnt_type == int(_Joint.mjJNT_FREE)])
    if integrator != _Integrator.mjINT_IMPLICITFAST and is_free.any():
        name = integrator.name.removeprefix("mjINT_").lower()
        return (
            f"With the {name} integrator a tumbling craft does not keep its angular momentum. Use "
            'integrator="implicitfast" or "RK4".'
        )
    # Only a craft whose first body can turn about several axes tumbles.
    kinds = [model.jnt_type == int(each) for each in (_Joint.mjJNT_BALL, _Joint.mjJNT_HINGE)]
    is_first = model.body_weldid[model.body_parentid[model.jnt_bodyid]] == 0
    if (np.bincount(model.jnt_bodyid, np.select(kinds, [3, 1]) * is_first) > 1).any():
        craft = "A craft without a free joint does"
    elif np.isin(model.eq_type, _LINKS).any():
        craft = "Bodies that are joined by a weld or connect do"
    else:
        return None
    return f'{craft} not keep the angular momentum of a tumble. Use integrator="RK4".'
