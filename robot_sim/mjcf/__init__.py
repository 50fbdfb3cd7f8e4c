"""MJCF as typed, checked Python objects. See docs/mjcf.md."""

from robot_sim.mjcf.colors import Color
from robot_sim.mjcf.element import Element
from robot_sim.mjcf.generated import public as _generated
from robot_sim.mjcf.generated.public import *  # noqa: F403
from robot_sim.mjcf.model import Mujoco
from robot_sim.mjcf.poses import Pose, PoseAxisAngle, PoseEuler, PoseQuat, PoseXYAxes, PoseZAxis
from robot_sim.mjcf.values import DepPath, Mat3, Vec2, Vec3, Vec4, Vec5, Vec6, Vec7, Vec9, VecN
from robot_sim.mjcf.variants import (
    AnyGeom,
    AnySite,
    GeomBox,
    GeomCapsule,
    GeomCylinder,
    GeomEllipsoid,
    GeomHField,
    GeomMesh,
    GeomPlane,
    GeomSDF,
    GeomSphere,
    SiteBox,
    SiteCapsule,
    SiteCylinder,
    SiteEllipsoid,
    SiteMesh,
    SiteSphere,
    TextureBuiltIn,
)

__all__ = [
    "AnyGeom",
    "AnySite",
    "Color",
    "DepPath",
    "Element",
    "GeomBox",
    "GeomCapsule",
    "GeomCylinder",
    "GeomEllipsoid",
    "GeomHField",
    "GeomMesh",
    "GeomPlane",
    "GeomSDF",
    "GeomSphere",
    "Mat3",
    "Mujoco",
    "Pose",
    "PoseAxisAngle",
    "PoseEuler",
    "PoseQuat",
    "PoseXYAxes",
    "PoseZAxis",
    "SiteBox",
    "SiteCapsule",
    "SiteCylinder",
    "SiteEllipsoid",
    "SiteMesh",
    "SiteSphere",
    "TextureBuiltIn",
    "Vec2",
    "Vec3",
    "Vec4",
    "Vec5",
    "Vec6",
    "Vec7",
    "Vec9",
    "VecN",
]
__all__ += _generated.__all__
