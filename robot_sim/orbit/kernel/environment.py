"""Gravity, sunlight, air and magnetic field. Positions are in km from the planet's centre."""

import math

import numpy as np

from robot_sim.kernels.compiler import inline, stage
from robot_sim.kernels.structs import Pointer
from robot_sim.kernels.vectors import Vec, add, add_scaled, dot, fma, scale, sub
from robot_sim.orbit.kernel.layout import Planet, SunSegment

_CENTURY = 3155760000.0
_DEGREE = math.pi / 180
_OBLIQUITY = 23.439 * _DEGREE
_SUN_SEGMENT = 64.0  # seconds, over which the Sun moves in a straight line to 2e-11
_NEAR = 1e-4  # the relative change of r², which is some 300 m of height in a low orbit
ROTATION_AT_J2000 = 4.894961212823756

Gravity = tuple[Vec, float, float, Vec]
"""At a place: the place, 1/r², gm/r³, and the J2 part of the acceleration in km/s²."""


@inline
def gravity_at(planet: Planet, r: Vec) -> Gravity:
    # Written so that the root need not wait for the division.
    square = dot(r, r)
    inverse_square = 1.0 / square
    pull = planet.gm * inverse_square * inverse_square * math.sqrt(square)
    return _with_bulge(planet, r, inverse_square, pull)


@inline
def gravity_near(planet: Planet, known: Gravity, d: Vec) -> tuple[Gravity, float]:
    """Return gravity `d` km from a known place, and by how much gm/r³ is weaker there.

    Encke's form keeps the digits that subtracting two nearly equal pulls would lose.
    """
    r = add(known[0], d)
    q = dot(d, add(known[0], r)) * known[1]
    if abs(q) < _NEAR:  # these series are exact to rounding, and quicker than roots and divisions
        square = q * q
        weakening = known[2] * q * fma(square, fma(q, -315 / 128, 35 / 16), fma(q, -15 / 8, 3 / 2))
        inverse_square = known[1] * fma(square, 1.0 - q, 1.0 - q)
        return _with_bulge(planet, r, inverse_square, known[2] - weakening), weakening
    there = gravity_at(planet, r)
    return there, q * (3.0 + q * (3.0 + q)) * there[2] * there[2] / (known[2] + there[2])


@inline
def _with_bulge(planet: Planet, r: Vec, inverse_square: float, pull: float) -> Gravity:
    size = planet.oblateness * inverse_square * pull
    across = size * fma(5.0 * r[2] * r[2], inverse_square, -1.0)
    return r, inverse_square, pull, (across * r[0], across * r[1], fma(-2.0, size, across) * r[2])


@inline
def acceleration(gravity: Gravity) -> Vec:
    """Return km/s²."""
    return add_scaled(gravity[3], -gravity[2], gravity[0])


@inline
def tide(planet: Planet, chief: Gravity, offset_m: Vec) -> tuple[Vec, Gravity]:
    """Return gravity at an offset less that at the chief, in m/s², and the gravity there."""
    d = scale(1e-3, offset_m)
    there, weakening = gravity_near(planet, chief, d)
    difference = add_scaled(add_scaled(sub(there[3], chief[3]), -chief[2], d), weakening, there[0])
    return scale(1e3, difference), there


@inline
def sun_direction(segment: Pointer[SunSegment], time: float) -> Vec:
    """Return the unit vector to the Sun. It depends on `time` alone, whatever `segment` held."""
    start = _SUN_SEGMENT * np.floor(time / _SUN_SEGMENT)
    if segment[0].start != start:
        first = _sun_series(start)
        rate = scale(1.0 / _SUN_SEGMENT, sub(_sun_series(start + _SUN_SEGMENT), first))
        segment[0] = SunSegment(start, first, rate)
    return add_scaled(segment[0].direction, time - start, segment[0].rate)


@stage
def _sun_series(time: float) -> Vec:
    """The Astronomical Almanac's short series, with precession taken out to stay in GCRF."""
    centuries = time / _CENTURY
    anomaly = (357.528 + 35999.050 * centuries) * _DEGREE
    centre = 1.915 * math.sin(anomaly) + 0.020 * math.sin(2.0 * anomaly)
    longitude = (280.460 + (36000.771 - 1.397) * centuries + centre) * _DEGREE
    sine = math.sin(longitude)
    return math.cos(longitude), sine * math.cos(_OBLIQUITY), sine * math.sin(_OBLIQUITY)


@inline
def is_lit(radius: float, r: Vec, sun: Vec) -> bool:
    sunward = dot(r, sun)
    return sunward > 0.0 or dot(r, r) - sunward * sunward >= radius * radius


@inline
def air_density(planet: Planet, r: Vec) -> float:
    height = math.sqrt(dot(r, r)) - planet.air_radius
    return planet.air_density * math.exp(-height * planet.air_decay)


@inline
def magnetic_field(planet: Planet, chief: Gravity, time: float) -> Vec:
    axis = planet.dipole_axial
    if dot(planet.dipole_sine, planet.dipole_sine) > 0.0:
        angle = ROTATION_AT_J2000 + planet.spin_rate * time
        axis = add_scaled(axis, math.cos(angle), planet.dipole_cosine)
        axis = add_scaled(axis, math.sin(angle), planet.dipole_sine)
    r = chief[0]
    shape = sub(scale(3.0 * dot(axis, r) * chief[1], r), axis)
    return scale(planet.field_strength * chief[2], shape)
