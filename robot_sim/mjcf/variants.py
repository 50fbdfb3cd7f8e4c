"""A class for each shape of geom and site, which knows how many sizes it takes, in metres."""

from typing import Any, ClassVar

from pydantic import Field, field_validator

from robot_sim.mjcf.generated.assets import Texture
from robot_sim.mjcf.generated.bodies import Geom, Site
from robot_sim.mjcf.generated.enums import GeomType, SiteType, TextureBuiltInType
from robot_sim.mjcf.generated.names import HFieldName, MeshName
from robot_sim.mjcf.record import Record
from robot_sim.mjcf.values import Keyword, Name, Real, UpTo2, Vec3, array


class _OneShape(Record):
    _always_given: ClassVar[frozenset[str]] = frozenset({"type"})

    @field_validator("type", check_fields=False)
    @classmethod
    def _is_own_shape(cls, shape: Any) -> Any:
        if shape != (own := cls.model_fields["type"].default):
            raise ValueError(f"is always '{own}'. Use the class of that shape, or the plain one.")
        return shape


class GeomPlane(_OneShape, Geom, variant=True):
    """`size` is half the x and y extents, 0 for no end, and the spacing of the grid."""

    type: Keyword[GeomType] = GeomType.PLANE
    size: Vec3 = Field()


class GeomSphere(_OneShape, Geom, variant=True):
    """`size` is the radius."""

    type: Keyword[GeomType] = GeomType.SPHERE
    size: Real = Field()  # type: ignore[assignment]


class GeomCapsule(_OneShape, Geom, variant=True):
    """`size` is the radius and, without `fromto`, half the length of the straight part."""

    type: Keyword[GeomType] = GeomType.CAPSULE
    size: UpTo2 = Field()


class GeomCylinder(_OneShape, Geom, variant=True):
    """`size` is the radius and, without `fromto`, half the length."""

    type: Keyword[GeomType] = GeomType.CYLINDER
    size: UpTo2 = Field()


class GeomEllipsoid(_OneShape, Geom, variant=True):
    """`size` is the three radii."""

    type: Keyword[GeomType] = GeomType.ELLIPSOID
    size: Vec3 = Field()


class GeomBox(_OneShape, Geom, variant=True):
    """`size` is half of each side."""

    type: Keyword[GeomType] = GeomType.BOX
    size: Vec3 = Field()


class GeomMesh(_OneShape, Geom, variant=True):
    """The shape of a `Mesh` asset."""

    type: Keyword[GeomType] = GeomType.MESH
    mesh: Name[MeshName] = Field()


class GeomHField(_OneShape, Geom, variant=True):
    """The shape of an `HField` asset."""

    type: Keyword[GeomType] = GeomType.HFIELD
    hfield: Name[HFieldName] = Field()


class GeomSDF(_OneShape, Geom, variant=True):
    """The signed distance field of a mesh or a plugin."""

    type: Keyword[GeomType] = GeomType.SDF


class SiteSphere(_OneShape, Site, variant=True):
    """`size` is the radius."""

    type: Keyword[SiteType] = SiteType.SPHERE
    size: Real = 0.005  # type: ignore[assignment]


class SiteCapsule(_OneShape, Site, variant=True):
    """`size` is the radius and, without `fromto`, half the length of the straight part."""

    type: Keyword[SiteType] = SiteType.CAPSULE
    size: UpTo2 = array(0.005, 0.005)


class SiteCylinder(_OneShape, Site, variant=True):
    """`size` is the radius and, without `fromto`, half the length."""

    type: Keyword[SiteType] = SiteType.CYLINDER
    size: UpTo2 = array(0.005, 0.005)


class SiteEllipsoid(_OneShape, Site, variant=True):
    """`size` is the three radii."""

    type: Keyword[SiteType] = SiteType.ELLIPSOID
    size: Vec3 = array(0.005, 0.005, 0.005)


class SiteBox(_OneShape, Site, variant=True):
    """`size` is half of each side."""

    type: Keyword[SiteType] = SiteType.BOX
    size: Vec3 = array(0.005, 0.005, 0.005)


class SiteMesh(_OneShape, Site, variant=True):
    """The shape of a `Mesh` asset."""

    type: Keyword[SiteType] = SiteType.MESH
    mesh: Name[MeshName] = Field()


class TextureBuiltIn(Texture, variant=True):
    """A texture that MuJoCo paints itself."""

    builtin: Keyword[TextureBuiltInType] = Field()


# A field of either type takes every shape, and gets the same class back from JSON.
AnyGeom = Geom
AnySite = Site
