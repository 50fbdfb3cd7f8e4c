"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from typing import Annotated

from robot_sim.mjcf.element import MANY, Element, empty
from robot_sim.mjcf.generated.enums import (
    AutoBool,
    ColorSpace,
    MeshInertia,
    TextureBuiltInType,
    TextureMark,
    TextureType,
)
from robot_sim.mjcf.generated.names import (
    BodyName,
    DefaultName,
    HFieldName,
    MaterialName,
    MeshName,
    ModelName,
    SkinName,
    TextureName,
)
from robot_sim.mjcf.generated.plugins import Plugin
from robot_sim.mjcf.values import (
    Bool,
    File,
    Int,
    Int2,
    IntN,
    Keyword,
    Name,
    Real,
    String,
    Vec2,
    Vec3,
    Vec4,
    VecN,
    array,
)


class Mesh(Element):
    """`<mesh>` inside `<asset>`."""

    object_kind = "mesh"
    tag = "mesh"

    name: Name[MeshName] | None = None
    class_: Name[DefaultName] | None = None
    content_type: String | None = None
    file: File | None = None
    vertex: VecN | None = None
    normal: VecN | None = None
    texcoord: VecN | None = None
    face: IntN | None = None
    facetexcoord: IntN | None = None
    refpos: Vec3 = array(0, 0, 0)
    refquat: Vec4 = array(1, 0, 0, 0)
    scale: Vec3 = array(1, 1, 1)
    smoothnormal: Bool = False
    maxhullvert: Int = -1
    inertia: Keyword[MeshInertia] = MeshInertia.LEGACY
    builtin: String | None = None
    params: VecN | None = None
    material: Name[MaterialName] | None = None
    plugins: Annotated[list[Plugin], MANY] = empty()


class HField(Element):
    """`<hfield>` inside `<asset>`."""

    object_kind = "hfield"
    tag = "hfield"

    name: Name[HFieldName] | None = None
    content_type: String | None = None
    file: File | None = None
    nrow: Int = 0
    ncol: Int = 0
    size: Vec4
    elevation: VecN | None = None


class Bone(Element):
    """`<bone>` inside `<skin>`."""

    tag = "bone"

    body: Name[BodyName]
    bindpos: Vec3
    bindquat: Vec4
    vertid: IntN
    vertweight: VecN


class Skin(Element):
    """`<skin>` inside `<asset>`."""

    object_kind = "skin"
    tag = "skin"

    name: Name[SkinName] | None = None
    file: File | None = None
    material: Name[MaterialName] | None = None
    rgba: Vec4 = array(0.5, 0.5, 0.5, 1)
    inflate: Real = 0.0
    vertex: VecN | None = None
    texcoord: VecN | None = None
    face: IntN | None = None
    group: Int = 0
    bones: Annotated[list[Bone], MANY] = empty()


class Texture(Element):
    """`<texture>` inside `<asset>`."""

    object_kind = "texture"
    tag = "texture"

    name: Name[TextureName] | None = None
    class_: Name[DefaultName] | None = None
    type: Keyword[TextureType] = TextureType.CUBE
    colorspace: Keyword[ColorSpace] = ColorSpace.AUTO
    content_type: String | None = None
    file: File | None = None
    gridsize: Int2 = array(1, 1, whole=True)
    gridlayout: String = "............"
    fileright: File | None = None
    fileleft: File | None = None
    fileup: File | None = None
    filedown: File | None = None
    filefront: File | None = None
    fileback: File | None = None
    builtin: Keyword[TextureBuiltInType] = TextureBuiltInType.NONE
    rgb1: Vec3 = array(0.8, 0.8, 0.8)
    rgb2: Vec3 = array(0.5, 0.5, 0.5)
    mark: Keyword[TextureMark] = TextureMark.NONE
    markrgb: Vec3 = array(0, 0, 0)
    random: Real = 0.01
    width: Int = 0
    height: Int = 0
    hflip: Bool = False
    vflip: Bool = False
    nchannel: Int = 3
    embed: Keyword[AutoBool] = AutoBool.AUTO


class Layer(Element):
    """`<layer>` inside `<material>`."""

    tag = "layer"

    texture: Name[TextureName]
    role: String


class Material(Element):
    """`<material>` inside `<asset>`."""

    object_kind = "material"
    tag = "material"

    name: Name[MaterialName]
    class_: Name[DefaultName] | None = None
    texture: Name[TextureName] | None = None
    texrepeat: Vec2 = array(1, 1)
    texuniform: Bool = False
    emission: Real = 0.0
    specular: Real = 0.5
    shininess: Real = 0.5
    reflectance: Real = 0.0
    metallic: Real = -1.0
    roughness: Real = -1.0
    rgba: Vec4 = array(1, 1, 1, 1)
    layers: Annotated[list[Layer], MANY] = empty()


class Model(Element):
    """`<model>` inside `<asset>`."""

    tag = "model"

    name: Name[ModelName] | None = None
    file: File
    content_type: String | None = None


class Asset(Element):
    """`<asset>`."""

    tag = "asset"

    meshes: Annotated[list[Mesh], MANY] = empty()
    hfields: Annotated[list[HField], MANY] = empty()
    skins: Annotated[list[Skin], MANY] = empty()
    textures: Annotated[list[Texture], MANY] = empty()
    materials: Annotated[list[Material], MANY] = empty()
    models: Annotated[list[Model], MANY] = empty()
