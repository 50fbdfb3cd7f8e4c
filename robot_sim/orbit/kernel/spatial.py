"""MuJoCo's spatial vectors and inertias, which are about the centre of mass of a body's tree."""

from robot_sim.kernels.compiler import inline
from robot_sim.kernels.vectors import ZERO, Mat, Vec, add, add_scaled, cross, dot, rotate, sub
from robot_sim.orbit.kernel.layout import Inertia, Spatial


@inline
def still() -> Spatial:
    return Spatial(ZERO, ZERO)


@inline
def plus(a: Spatial, k: float, b: Spatial) -> Spatial:
    """Return a + k b."""
    return Spatial(add_scaled(a.angular, k, b.angular), add_scaled(a.linear, k, b.linear))


@inline
def power(motion: Spatial, force: Spatial) -> float:
    return dot(motion.angular, force.angular) + dot(motion.linear, force.linear)


@inline
def cross_motion(velocity: Spatial, motion: Spatial) -> Spatial:
    linear = add(cross(velocity.angular, motion.linear), cross(velocity.linear, motion.angular))
    return Spatial(cross(velocity.angular, motion.angular), linear)


@inline
def cross_force(velocity: Spatial, force: Spatial) -> Spatial:
    angular = add(cross(velocity.angular, force.angular), cross(velocity.linear, force.linear))
    return Spatial(angular, cross(velocity.angular, force.linear))


@inline
def tensor(diagonal: Vec, products: Vec) -> Mat:
    (xx, yy, zz), (xy, xz, yz) = diagonal, products
    return (xx, xy, xz), (xy, yy, yz), (xz, yz, zz)


@inline
def momentum_of(inertia: Inertia, motion: Spatial) -> Spatial:
    spin = rotate(tensor(inertia.diagonal, inertia.products), motion.angular)
    linear = add_scaled(sub(ZERO, cross(inertia.moment, motion.angular)), inertia.mass, motion[1])
    return Spatial(add(spin, cross(inertia.moment, motion.linear)), linear)
