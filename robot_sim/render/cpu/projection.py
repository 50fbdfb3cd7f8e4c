"""Where points and boxes land in an image, for any lens."""

import math

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.frames import Frame
from robot_sim.render.cpu.lanes import (
    Floats,
    Mask,
    Vec3,
    floats,
    floor,
    maximum,
    minimum,
    sqrt,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import CURVED, ORTHOGRAPHIC, PERSPECTIVE, RADIAL_TERMS, Record
from robot_sim.render.cpu.maths import dot, inverse_sqrt, normalize, transform

_ROUNDING = 1e-3  # the share of its distance by which a triangle may seem nearer than its box


@inline
def project(camera: Record, point: Vec3) -> Vec3:
    """Return the column and row at which a point is imaged, and its distance."""
    scale, distance = floats(1.0), point.z
    if camera.projection == PERSPECTIVE:
        scale = 1.0 / point.z
    elif camera.projection == CURVED:
        squared = maximum(point.x * point.x + point.y * point.y, 1e-24)
        distance, inverse = sqrt(squared + point.z * point.z), inverse_sqrt(squared)
        tangent = squared * inverse / maximum(distance + point.z, 1e-12)
        fitted = minimum(tangent, camera.radial_limit)
        radius = floats(0.0)
        for term in range(RADIAL_TERMS):
            radius = (radius + camera.radial[term]) * fitted
        scale = (radius + (tangent - fitted) * camera.radial_slope) * inverse
    return vec3(
        point.x * scale * camera.fx + camera.cx, point.y * scale * camera.fy + camera.cy, distance
    )


@inline
def pixels_within(camera: Record, low: Vec3, high: Vec3) -> tuple[Vec3, Vec3, Mask]:
    """Return the first and last pixel of a solid, given the range of its projected corners.

    The mask tells where the corners do bound it. Elsewhere the pixels are endlessly far apart.
    """
    margin = floats(camera.slack)
    if camera.projection == CURVED:
        # Edges bow, by less than this if they are short. Long ones could be anywhere.
        span = (high - low) * vec3(1.0 / camera.fx, 1.0 / camera.fy, 0.0)
        length_squared = dot(span, span)
        margin += length_squared * (0.25 * max(camera.fx, camera.fy))
        bounded = length_squared < 0.25
    else:
        bounded = low.z > 0.01 * camera.near
    first = where(bounded, -floor(margin - low), -math.inf)
    return first, where(bounded, floor(high + margin), math.inf), bounded


@inline
def box_in(frame: Frame, centre: Vec3, half: Vec3) -> Frame:
    """Return the three half sides and the centre of a box, out of its frame."""
    return frame[0] * half.x, frame[1] * half.y, frame[2] * half.z, transform(frame, centre)


@inline
def outline(camera: Record, box: Frame) -> tuple[Vec3, Vec3, Floats]:
    """Return the first and last pixel of boxes in the camera's frame, and their greatest nearness.

    For a box that can cover no pixel of the image, the first column or row is past the last.
    """
    low, high = vec3(math.inf, math.inf, math.inf), vec3(-math.inf, -math.inf, -math.inf)
    for corner in range(8):
        signs = vec3(2 * (corner & 1) - 1, (corner & 2) - 1, (corner >> 2) * 2 - 1)
        imaged = project(camera, transform(box, signs))
        low, high = minimum(imaged, low), maximum(imaged, high)
    first, last, _ = pixels_within(camera, low, high)
    last = minimum(last, vec3(camera.width - 1, camera.height - 1, 0.0))

    closest = low.z
    if camera.projection == CURVED:  # where a side is nearer than its corners
        out = normalize(box[3])
        closest = dot(out, box[3]) - abs(dot(out, box[0]))
        closest -= abs(dot(out, box[1])) + abs(dot(out, box[2]))
    closest -= abs(closest) * _ROUNDING
    nearness = -closest if camera.projection == ORTHOGRAPHIC else 1.0 / maximum(closest, 1e-30)
    in_range = (high.z >= camera.near) & (closest <= camera.far)
    return maximum(first, 0.0), where(in_range, last, -1.0), nearness
