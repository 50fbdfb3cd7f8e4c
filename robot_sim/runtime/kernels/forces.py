"""Evaluating every load in one call."""

import math
from typing import Any

from robot_sim.kernels.compiler import entry_point, inline, stage
from robot_sim.kernels.vectors import Vec, add, cross, dot, norm, read, rotate, scale, sub, write
from robot_sim.runtime.kernels import springs
from robot_sim.runtime.kernels.arrays import motion_at, read_matrix
from robot_sim.runtime.kernels.layout import CALCULATED, MIN_LINE_LENGTH, NONE, PUSH, WRENCH, Array

_spring_push = stage(springs.spring_push)


@entry_point
def evaluate_loads(
    loads: Array,
    wrenches: Array,
    site_xpos: Array,
    site_xmat: Array,
    xpos: Array,
    xmat: Array,
    xipos: Array,
    cvel: Array,
    subtree_com: Array,
    roots: Array,
    xfrc_applied: Array,
    apply: bool,
) -> int:
    """Measure each line. If `apply`, also fill `wrenches` and add them to `xfrc_applied`.

    Return the index of the first load that is not finite, or `NONE`.
    """
    for index in range(len(loads)):
        load = loads[index]
        point = far_point = _origin(site_xpos, xpos, load.site)
        force = torque = (0.0, 0.0, 0.0)
        if load.law == WRENCH:
            if load.active:
                force, torque = _wrench(load, site_xmat, xmat)
        else:
            far_point = _origin(site_xpos, xpos, load.other_site)
            velocity = sub(
                motion_at(cvel, subtree_com, roots, load.body, point),
                motion_at(cvel, subtree_com, roots, load.other_body, far_point),
            )
            direction = _measure_line(load, sub(point, far_point), velocity)
            if load.active and load.law == CALCULATED:
                force, torque = _wrench(load, site_xmat, xmat)
            elif load.active:
                force = scale(_push(load), direction)
        if not apply:
            continue
        if not math.isfinite(dot(scale(0.0, force), force) + dot(scale(0.0, torque), torque)):
            return index
        # Adding zero turns -0.0 into 0.0.
        write(wrenches, 6 * index, add(force, (0.0, 0.0, 0.0)))
        write(wrenches, 6 * index + 3, add(torque, (0.0, 0.0, 0.0)))
        _add_wrench(xfrc_applied, xipos, load.body, point, force, torque)
        if load.other_body != NONE:
            force, torque = scale(-1.0, force), scale(-1.0, torque)
            _add_wrench(xfrc_applied, xipos, load.other_body, far_point, force, torque)
    return NONE


@inline
def _origin(site_xpos: Array, xpos: Array, site: int) -> Vec:
    body = site - len(site_xpos) // 3
    return read(site_xpos, 3 * site) if body < 0 else read(xpos, 3 * body)


@stage
def _wrench(load: Any, site_xmat: Array, xmat: Array) -> tuple[Vec, Vec]:
    values = load["values"]
    force, torque = (values[0], values[1], values[2]), (values[3], values[4], values[5])
    if load.axes_site == NONE:
        return force, torque
    body = load.axes_site - len(site_xmat) // 9
    axes = read_matrix(site_xmat, load.axes_site) if body < 0 else read_matrix(xmat, body)
    return rotate(axes, force), rotate(axes, torque)


@stage
def _measure_line(load: Any, line: Vec, velocity: Vec) -> Vec:
    """Note the line's length and how fast that grows, and return its direction."""
    length = norm(line)
    direction = (0.0, 0.0, 0.0)
    if length > MIN_LINE_LENGTH:
        direction = (line[0] / length, line[1] / length, line[2] / length)
    load.length, load.rate = length, dot(direction, velocity)
    if math.isnan(load.initial_length):
        load.initial_length = length
    return direction


@stage
def _push(load: Any) -> float:
    v: tuple[float, ...] = load["values"]
    if load.law == PUSH:
        return v[0]
    return _spring_push(
        load.law, v[0], v[1], v[2], v[3], load.length, load.rate, load.initial_length
    )


@stage
def _add_wrench(
    xfrc_applied: Array, xipos: Array, body: int, point: Vec, force: Vec, torque: Vec
) -> None:
    moment = add(cross(sub(point, read(xipos, 3 * body)), force), torque)
    write(xfrc_applied, 6 * body, add(read(xfrc_applied, 6 * body), force))
    write(xfrc_applied, 6 * body + 3, add(read(xfrc_applied, 6 * body + 3), moment))
