"""Writing MJCF elements, with every digit of their numbers."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement

import mujoco
import numpy as np

from robot_sim.callbacks import compile_model
from robot_sim.loading.xml_text import to_text


def add(parent: Element, tag: str, **attributes: Any) -> Element:
    return update(SubElement(parent, tag), **attributes)


def update(element: Element, **attributes: Any) -> Element:
    """Set the attributes that are not None."""
    for name, value in attributes.items():
        if value is not None:
            is_text = isinstance(value, str)
            element.set(name, value if is_text else " ".join(map(repr, np.ravel(value).tolist())))
    return element


def compiled(root: Element) -> mujoco.MjModel:
    return compile_model(mujoco.MjSpec.from_string(to_text(root)))
