"""A compiled model's surfaces and devices, to be read."""

import collections
import functools
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from robot_sim.core.parts import id_of
from robot_sim.orbit.elements import ControlMomentGyroSpec, Element
from robot_sim.orbit.views import read_only

_OPTIONAL_LIMITS = ("speed_limit", "torque_limit", "gimbal_rate_limit", "gimbal_angle_limit")


def compiled_elements(model: mujoco.MjModel, elements: Sequence[Element]) -> list[Any]:
    """Return a named tuple for each: the fields of its spec, and those that mjorbit adds.

    These are `body_id`, a flag such as `has_speed_limit` for each limit that may be None, and a
    CMG's `torque_axis_body_0`.
    """
    return [_compiled(model, each) for each in elements]


def _compiled(model: mujoco.MjModel, element: Element) -> Any:
    fields = dict(vars(element), body_id=id_of(model, "body", element.body_name))
    fields |= {f"has_{key}": fields[key] is not None for key in _OPTIONAL_LIMITS if key in fields}
    if isinstance(element, ControlMomentGyroSpec):
        axes = fields["gimbal_axis_body"], fields["spin_axis_body_0"]
        fields["torque_axis_body_0"] = np.cross(*axes)
    values = (read_only(each) if isinstance(each, np.ndarray) else each for each in fields.values())
    return _tuple_type(type(element).__name__.removesuffix("Spec"), tuple(fields))(*values)


_tuple_type: Any = functools.cache(collections.namedtuple)
