"""Model files, kinematics from the URDF, and small helpers."""

from collections.abc import Mapping

import numpy as np

from robot_sim.compat import stretch_helpers, stretch_models
from robot_sim.compat.stretch_helpers import *  # noqa: F403
from robot_sim.robots.stretch.stretch3 import SG3
from robot_sim.robots.stretch.urdf import stretch3_urdf

models_path: str
default_scene_xml_path: str
default_robot_xml_path: str
urdf_file_path: str

_FILES = {
    "models_path": "",
    "default_scene_xml_path": "scene.xml",
    "default_robot_xml_path": "stretch.xml",
}


def model_file(name: str) -> str:
    """Stand in for the paths above, so that their files are written only if one is used."""
    if name == "urdf_file_path":
        return str(stretch3_urdf(SG3.name))
    if name not in _FILES:
        raise AttributeError(f"robot_sim's stretch_mujoco has no {name!r}.")
    return str(stretch_models.scene_of("stretch3").parent / _FILES[name])


__getattr__ = model_file


def get_absolute_path_stretch_xml(robot_pose_attrib: Mapping[str, str] | None = None) -> str:
    return stretch_models.unmoved(model_file("default_robot_xml_path"), robot_pose_attrib)


class URDFmodel:
    """Stretch 3's forward kinematics. `urdf` is urchin's model."""

    def __init__(self) -> None:
        path = model_file("urdf_file_path")
        import urchin  # after the line above, which names the extra that brings it

        self.urdf = urchin.URDF.load(path, lazy_load_meshes=True)
        self.joints_names = stretch_helpers.urdf_joint_names(self.urdf.joint_map)

    def get_transform(self, cfg: Mapping[str, float], link_name: str) -> stretch_helpers.Floats:
        """Return a link's (4, 4) pose in `base_link`, given positions by actuator's name."""
        positions = stretch_helpers.urdf_positions(cfg, self.urdf.joint_map)
        return np.array(self.urdf.link_fk(positions, link=link_name))
