"""The physics options that Stretch needs of a scene."""

import mujoco

from robot_sim.robots.stretch.description import TIMESTEP

_INTEGRATORS = mujoco.mjtIntegrator
_MIN_ITERATIONS = 20
_NEEDED = ("CONSTRAINT", "EQUALITY", "LIMIT", "CONTACT", "SPRING", "DAMPER", "ACTUATION", "SENSOR")


def apply_physics_options(spec: mujoco.MjSpec) -> None:
    """Override the scene's options that would keep the robot from driving, grasping or sensing."""
    spec.compiler.fusestatic = spec.compiler.discardvisual = False
    option = spec.option
    _choose_integration(spec)
    option.cone, option.solver = mujoco.mjtCone.mjCONE_ELLIPTIC, mujoco.mjtSolver.mjSOL_NEWTON
    option.impratio = max(option.impratio, 20)
    option.iterations = max(option.iterations, _MIN_ITERATIONS)
    option.ls_iterations = max(option.ls_iterations, _MIN_ITERATIONS)
    for flag in _NEEDED:
        option.disableflags &= ~int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag}"))


def _choose_integration(spec: mujoco.MjSpec) -> None:
    """Set an integrator and a timestep that suit both the robot and the scene's flexes.

    `implicit` and `implicitfast` refuse elasticity, and `discrete` refuses springs on edges.
    """
    option = spec.option
    soft = [flex for flex in spec.flexes if len({*flex.vertbody, *flex.nodebody}) > 1]
    has_elasticity = any(flex.young > 0 and (flex.dim != 2 or flex.elastic2d) for flex in soft)
    has_edge_springs = any(flex.edgestiffness or flex.edgedamping for flex in soft)
    # Euler is kept for elasticity: the body behaves as its author saw it, and grasps creep less.
    if has_elasticity and (has_edge_springs or option.integrator == _INTEGRATORS.mjINT_EULER):
        option.integrator = _INTEGRATORS.mjINT_EULER
        option.disableflags &= ~int(mujoco.mjtDisableBit.mjDSBL_EULERDAMP)
    elif has_elasticity:
        option.integrator, option.noslip_iterations = _INTEGRATORS.mjINT_DISCRETE, 0
    elif option.integrator in (_INTEGRATORS.mjINT_EULER, _INTEGRATORS.mjINT_RK4):
        option.integrator = _INTEGRATORS.mjINT_IMPLICITFAST
    # Explicit springs may not bear a longer step than the scene's own.
    is_explicit = has_edge_springs or option.integrator == _INTEGRATORS.mjINT_EULER
    longest = TIMESTEP / 2 if is_explicit else TIMESTEP
    # Saved MJCF keeps six digits of our own timestep.
    if option.timestep == mujoco.MjOption().timestep or option.timestep > 0.9999 * longest:
        option.timestep = longest
