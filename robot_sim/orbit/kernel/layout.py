"""What the kernel reads and writes. Units are SI unless a field says otherwise."""

from typing import NamedTuple

import numpy as np

from robot_sim.kernels.structs import Pointer
from robot_sim.kernels.vectors import Mat, Quat, Vec

PHASES = STEP, FORWARD, BEFORE_STEP, AFTER_STEP, OBSERVE = range(5)
"""The phases of `Call`. The two around a step are for a world, which calls `mj_step` itself."""

SUN, HORIZON, STAR, MAGNETOMETER, ACCELEROMETER = range(5)
"""The kinds of `Sensor`."""


class Planet(NamedTuple):
    """The central body, with lengths in km."""

    gm: float
    radius: float
    oblateness: float
    """3/2 J2 radius², or zero without J2."""
    spin: Vec
    spin_rate: float
    field_strength: float
    """The field at the equator, in tesla, over gm/r³."""
    dipole_axial: Vec
    dipole_cosine: Vec
    dipole_sine: Vec
    """The dipole's axis is axial + cos(angle) cosine + sin(angle) sine."""
    air_radius: float
    air_density: float
    air_decay: float
    """One over the scale height."""


class Chief(NamedTuple):
    position: Vec
    """km."""
    velocity: Vec
    """km/s."""
    time: float


class Environment(NamedTuple):
    sun: Vec
    field: Vec
    light: float
    density: float


class SunSegment(NamedTuple):
    start: float
    direction: Vec
    rate: Vec


class Surface(NamedTuple):
    body: int
    centre: Vec
    normal: Vec
    drag_area: float
    """Half the drag coefficient times the area, or zero without drag."""
    light_force: float
    """Facing the Sun, or zero without solar pressure."""


class Magnet(NamedTuple):
    body: int
    dipole: Vec


class Wheel(NamedTuple):
    body: int
    axis: Vec
    inertia: float
    speed_limit: float
    torque_limit: float


class Torquer(NamedTuple):
    body: int
    axis: Vec
    limit: float


class Thruster(NamedTuple):
    body: int
    position: Vec
    direction: Vec
    limit: float


class Gyro(NamedTuple):
    """A control moment gyro."""

    body: int
    spin_axis: Vec
    torque_axis: Vec
    """Where the spin axis points after a quarter turn of the gimbal."""
    rate_limit: float
    angle_limit: float


class Sensor(NamedTuple):
    kind: int
    site: int
    body: int
    address: int
    cutoff: float
    star: Vec


class SiteMotion(NamedTuple):
    """What turns a body's `cacc` into an accelerometer's reading, as of the start of a step."""

    axes: Mat
    lever: Vec
    centripetal: Vec


class Craft(NamedTuple):
    """A tree of bodies on a free joint."""

    root: int
    end: int
    """One past its last body."""
    qpos: int
    dof: int
    dof_end: int
    has_rotors: int


class Spatial(NamedTuple):
    """MuJoCo's form of a motion or a force."""

    angular: Vec
    linear: Vec


class Wrench(NamedTuple):
    """In world axes, about a body's centre of mass."""

    force: Vec
    torque: Vec


class Inertia(NamedTuple):
    """A row of `cinert`."""

    diagonal: Vec
    products: Vec
    """xy, xz, yz."""
    moment: Vec
    mass: float


class BodyWork(NamedTuple):
    """What a step works out for each body, in world axes."""

    momentum: Vec
    """Of its rotors."""
    momentum_rate: Vec
    """From their motors, now."""
    momentum_change: Vec
    """From their motors, over the step."""


class Variation(NamedTuple):
    """How a change of the velocities changes a body's motion, and the force that this takes."""

    velocity: Spatial
    acceleration: Spatial
    force: Spatial


class Displacement(NamedTuple):
    """How the joints move a body in one step, with the craft's root held still."""

    turn: Quat
    shift: Vec
    velocity: Spatial
    """At the end of the step."""


class Scene(NamedTuple):
    model: int
    data: int
    timestep: float
    substeps: int
    runge_kutta: int
    implicit_fast: int
    needs_body_forces: int
    """Whether loads must go through `xfrc_applied`, which is slower."""
    is_plain: int
    """Whether there is no control callback, enabled flag, flex or acceleration-stage sensor."""
    planet: Planet
    use_gravity_gradient: int

    # MuJoCo's arrays, under their own names.
    nbody: int
    nv: int
    body_mass: Pointer[float]
    body_subtreemass: Pointer[float]
    body_inertia: Pointer[Vec]
    body_parentid: Pointer[np.int32]
    body_rootid: Pointer[np.int32]
    body_jntadr: Pointer[np.int32]
    body_jntnum: Pointer[np.int32]
    body_dofadr: Pointer[np.int32]
    body_dofnum: Pointer[np.int32]
    jnt_type: Pointer[np.int32]
    jnt_qposadr: Pointer[np.int32]
    jnt_dofadr: Pointer[np.int32]
    dof_bodyid: Pointer[np.int32]
    dof_armature: Pointer[float]
    M_rownnz: Pointer[np.int32]
    M_rowadr: Pointer[np.int32]
    M_colind: Pointer[np.int32]
    D_rownnz: Pointer[np.int32]
    D_rowadr: Pointer[np.int32]
    D_colind: Pointer[np.int32]
    gravity: Pointer[Vec]
    qpos: Pointer[float]
    qvel: Pointer[float]
    xpos: Pointer[Vec]
    xquat: Pointer[Quat]
    xmat: Pointer[Mat]
    xipos: Pointer[Vec]
    ximat: Pointer[Mat]
    site_xpos: Pointer[Vec]
    site_xmat: Pointer[Mat]
    subtree_com: Pointer[Vec]
    cinert: Pointer[Inertia]
    crb: Pointer[Inertia]
    cdof: Pointer[Spatial]
    cvel: Pointer[Spatial]
    cacc: Pointer[Spatial]
    xfrc_applied: Pointer[Wrench]
    qfrc_passive: Pointer[float]
    qfrc_bias: Pointer[float]
    qfrc_smooth: Pointer[float]
    qfrc_constraint: Pointer[float]
    qDeriv: Pointer[float]
    qLDiagInv: Pointer[float]
    qH: Pointer[float]
    qHDiagInv: Pointer[float]
    sensordata: Pointer[float]

    surfaces: Pointer[Surface]
    surface_count: int
    magnets: Pointer[Magnet]
    magnet_count: int
    wheels: Pointer[Wheel]
    wheel_count: int
    torquers: Pointer[Torquer]
    torquer_count: int
    thrusters: Pointer[Thruster]
    thruster_count: int
    gyros: Pointer[Gyro]
    gyro_count: int
    sensors: Pointer[Sensor]
    sensor_count: int
    crafts: Pointer[Craft]
    craft_count: int
    needs_field: int

    chief: Pointer[Chief]
    rotors: Pointer[float]
    """Wheel speeds, gimbal angles, then the gyros' momenta."""
    commands: Pointer[float]
    command_count: int
    wheel_commands: Pointer[float]
    torquer_commands: Pointer[float]
    thruster_commands: Pointer[float]
    gyro_commands: Pointer[float]
    fault: Pointer[int]
    environment: Pointer[Environment]
    wrenches: Pointer[Wrench]
    """The loads of this instant."""

    # Scratch, none of which carries anything from one step to the next.
    step_wrenches: Pointer[Wrench]
    """The loads to hold over the step."""
    own_wrenches: Pointer[Wrench]
    """The user's `xfrc_applied`, while ours are added to it."""
    lent: Pointer[int]
    """Whether they are."""
    subtree_forces: Pointer[Spatial]
    body_work: Pointer[BodyWork]
    start_qvel: Pointer[float]
    dof_work: Pointer[float]
    variations: Pointer[Variation]
    displacements: Pointer[Displacement]
    tide_leads: Pointer[Vec]
    """By root body: how much its tide grows in half a step."""
    tides: Pointer[Vec]
    """By body. A craft's root ends up with that of the whole craft, half a step on."""
    next_chief: Pointer[Chief]
    next_rotors: Pointer[float]
    feedback: Pointer[Vec]
    readings: Pointer[Vec]
    site_motions: Pointer[SiteMotion]
    clock: Pointer[float]
    sun_segment: Pointer[SunSegment]


class Call(NamedTuple):
    phase: int
    scene: Pointer[Scene]
