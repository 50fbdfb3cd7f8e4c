"""Model files, kinematics from the URDF, and small helpers."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from robot_sim.compat import stretch_helpers, stretch_models
from robot_sim.compat.stretch_helpers import *  # noqa: F403

models_path: Path
"""Has "scene_stretch4.xml" and "stretch4.xml", and Stretch 3's "scene.xml" and "stretch.xml"."""


def model_file(name: str) -> Path:
    """Stand in for `models_path`, so that its files are written only if it is used."""
    if name != "models_path":
        raise AttributeError(f"robot_sim's stretch4_mujoco has no {name!r}.")
    return stretch_models.folder_of_both()


__getattr__ = model_file


def get_absolute_path_stretch_xml(
    xml_file: str | os.PathLike[str], robot_pose_attrib: Mapping[str, str] | None = None
) -> str:
    return stretch_models.unmoved(xml_file, robot_pose_attrib)


class URDFmodel:
    """Forward kinematics of either robot. `urdf` is yourdfpy's model."""

    def __init__(self, urdf_file_path: str) -> None:
        import yourdfpy

        self.urdf = yourdfpy.URDF.load(str(urdf_file_path), load_meshes=False)
        self.joint_names = stretch_helpers.urdf_joint_names(self.urdf.joint_map)

    def get_transform(self, cfg: Mapping[str, float], link_name: str) -> stretch_helpers.Floats:
        """Return a link's (4, 4) pose in the root link, given positions by actuator's name."""
        positions = stretch_helpers.urdf_positions(cfg, self.urdf.joint_map)
        self.urdf.update_cfg(dict.fromkeys(self.joint_names, 0.0) | positions)
        return np.array(self.urdf.get_transform(link_name, self.urdf.base_link))
