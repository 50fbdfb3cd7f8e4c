"""The physics options that Stretch needs of a scene."""

import mujoco

from robot_sim.robots.stretch.description import TIMESTEP

_FEWEST_ITERATIONS = 20
_NEEDED = ("CONSTRAINT", "EQUALITY", "LIMIT", "CONTACT", "SPRING", "DAMPER", "ACTUATION", "SENSOR")


def apply_physics_options(spec: mujoco.MjSpec) -> None:
    """Change those of a scene's options with which the robot could not drive, grasp or sense."""
    spec.compiler.fusestatic = spec.compiler.discardvisual = False
    option = spec.option
    # Saved MJCF keeps six digits of our own timestep.
    if option.timestep == mujoco.MjOption().timestep or option.timestep > 0.9999 * TIMESTEP:
        option.timestep = TIMESTEP
    if option.integrator in (mujoco.mjtIntegrator.mjINT_EULER, mujoco.mjtIntegrator.mjINT_RK4):
        option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    option.cone, option.solver = mujoco.mjtCone.mjCONE_ELLIPTIC, mujoco.mjtSolver.mjSOL_NEWTON
    option.impratio = max(option.impratio, 20)
    option.iterations = max(option.iterations, _FEWEST_ITERATIONS)
    option.ls_iterations = max(option.ls_iterations, _FEWEST_ITERATIONS)
    for flag in _NEEDED:
        option.disableflags &= ~int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag}"))
