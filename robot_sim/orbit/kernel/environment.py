"""Gravity, sunlight, air and magnetic field. Positions are in km from the planet's centre."""

import math

import numpy as np

from robot_sim.kernels.compiler import inline, stage
from robot_sim.kernels.engine import Pointer
from robot_sim.kernels.vectors import Vec, add, add_scaled, dot, scale, sub
from robot_sim.orbit.kernel.layout import Planet, SunSegment

_CENTURY = 3155760000.0
_DEGREE = math.pi / 180
_OBLIQUITY = 23.439 * _DEGREE
_SUN_SEGMENT = 64.0  # seconds, over which the Sun moves in a straight line to 2e-11
_ROTATION_AT_J2000 = 4.894961212823756

Gravity = tuple[Vec, float, float, Vec]
"""At a place: the place, 1/r², gm/r³, and the J2 part of the acceleration in km/s²."""


@inline
def gravity_at(gm: float, oblateness: float, r: Vec) -> Gravity:
    # Written so that the root need not wait for the division.
    square = dot(r, r)
    inverse_square = 1.0 / square
    inverse_cube = inverse_square * inverse_square * math.sqrt(square)
    k = 5.0 * r[2] * r[2] * inverse_square
    size = oblateness * inverse_cube * inverse_square
    bulge = size * (k - 1.0) * r[0], size * (k - 1.0) * r[1], size * (k - 3.0) * r[2]
    return r, inverse_square, gm * inverse_cube, bulge


@inline
def acceleration(gravity: Gravity) -> Vec:
    """Return km/s²."""
    return add_scaled(gravity[3], -gravity[2], gravity[0])


@inline
def tide(gm: float, oblateness: float, chief: Gravity, offset_m: Vec) -> tuple[Vec, Gravity]:
    """Return gravity at an offset less that at the chief, in m/s², and the gravity there.

    Encke's form keeps the digits that subtracting two nearly equal pulls would lose.
    """
    d = scale(1e-3, offset_m)
    there = gravity_at(gm, oblateness, add(chief[0], d))
    q = dot(d, add(chief[0], there[0])) * chief[1]
    weakening = q * (3.0 + q * (3.0 + q)) * there[2] * there[2] / (chief[2] + there[2])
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
        angle = _ROTATION_AT_J2000 + planet.spin_rate * time
        axis = add_scaled(axis, math.cos(angle), planet.dipole_cosine)
        axis = add_scaled(axis, math.sin(angle), planet.dipole_sine)
    r = chief[0]
    shape = sub(scale(3.0 * dot(axis, r) * chief[1], r), axis)
    return scale(planet.field_strength * chief[2], shape)
