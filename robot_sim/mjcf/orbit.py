"""The `<mjorbit>` block as typed elements. Fields have the names of its attributes.

Vectors are in the axes of `body`, and units are SI unless a field says otherwise. Whether the
numbers make sense is checked when the model is compiled.
"""

from typing import Annotated, Any

from robot_sim.loading.orbit_block import TRUTH
from robot_sim.mjcf.element import MANY, ONE, Element, Observable, empty
from robot_sim.mjcf.values import Boolean, Real, String, Vec3, array
from robot_sim.orbit import constants


class _Flag(Boolean):
    def check(self, value: Any) -> bool:
        known = TRUTH.get(value.strip().lower(), value) if isinstance(value, str) else value
        return super().check(known)


Flag = Annotated[bool, _Flag()]


class Orbit(Element):
    """`<orbit>`: where the chief starts."""

    tag = "orbit"

    R_eci: Vec3
    """km."""
    V_eci: Vec3
    """km/s."""
    t: Real = 0.0
    """Seconds of TT since J2000.0."""
    frame: String = "ECI"
    epoch: String | None = None
    """An ISO date and time, which replaces `t`."""


class CentralBody(Element):
    """`<central_body>`: the planet, with lengths in km. It is the Earth by default."""

    tag = "central_body"

    name: String = "earth"
    gm: Real = constants.GM_EARTH
    radius: Real = constants.R_EARTH
    j2: Real = constants.J2_EARTH
    omega: Vec3 = array(0, 0, constants.OMEGA_EARTH)
    magnetic_b0: Real = constants.B0_EARTH
    magnetic_axis: Vec3 = array(0, 0, -1)
    atmosphere_h0: Real = 400.0
    atmosphere_rho0: Real = 2.62e-13
    """kg/m³."""
    atmosphere_scale_height: Real = 58.2


class Surface(Element):
    """`<surface>`: a one-sided flat plate that feels drag and sunlight."""

    tag = "surface"

    name: String | None = None
    body: String
    cop: Vec3
    """The centre of pressure, from the body's centre of mass."""
    normal: Vec3
    area: Real
    drag_coeff: Real = 2.2
    srp_coeff: Real = 1.8
    use_drag: Flag = True
    use_srp: Flag = True


class MagneticBody(Element):
    """`<magnetic_body>`: a permanent magnetic dipole."""

    tag = "magnetic_body"

    name: String | None = None
    body: String
    dipole: Vec3


class ReactionWheel(Observable):
    """`<reaction_wheel>`, whose command is the torque on the wheel."""

    tag = "reaction_wheel"
    signal_category = "ReactionWheels"

    name: String | None = None
    body: String
    axis: Vec3
    inertia: Real
    speed_limit: Real | None = None
    torque_limit: Real | None = None


class Magnetorquer(Observable):
    """`<magnetorquer>`, whose command is its dipole."""

    tag = "magnetorquer"
    signal_category = "Magnetorquers"

    name: String | None = None
    body: String
    axis: Vec3
    dipole_limit: Real


class Thruster(Observable):
    """`<thruster>`, which pushes its body along `dir`."""

    tag = "thruster"
    signal_category = "Thrusters"

    name: String | None = None
    body: String
    pos: Vec3
    """From the body's origin."""
    dir: Vec3
    force_limit: Real


class Cmg(Observable):
    """`<cmg>`: a control moment gyroscope, whose command is the rate of its gimbal."""

    tag = "cmg"
    signal_category = "Cmgs"

    name: String | None = None
    body: String
    gimbal_axis: Vec3
    spin_axis0: Vec3
    rotor_momentum: Real
    gimbal_rate_limit: Real | None = None
    gimbal_angle_limit: Real | None = None


class MjOrbit(Element):
    """`<mjorbit>`, which puts a model in orbit."""

    tag = "mjorbit"

    plugin_body: String | None = None
    orbit_dt: Real | None = None
    use_j2: Flag = True
    use_drag: Flag = True
    use_srp: Flag = True
    use_magnetic: Flag = True
    use_gravity_gradient: Flag = True
    show_earth: Flag = False
    show_sunlight: Flag = False
    show_frame: Flag = False
    orbit: Annotated[Orbit | None, ONE] = None
    """Without it, the chief circles the equator at a height of 400 km."""
    central_body: Annotated[CentralBody | None, ONE] = None
    surfaces: Annotated[list[Surface], MANY] = empty()
    magnetic_bodies: Annotated[list[MagneticBody], MANY] = empty()
    reaction_wheels: Annotated[list[ReactionWheel], MANY] = empty()
    magnetorquers: Annotated[list[Magnetorquer], MANY] = empty()
    thrusters: Annotated[list[Thruster], MANY] = empty()
    cmgs: Annotated[list[Cmg], MANY] = empty()
