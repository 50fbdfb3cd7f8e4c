"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from enum import StrEnum


class AdhesionSide(StrEnum):
    BOTH = "both"
    POS = "pos"
    NEG = "neg"


class Angle(StrEnum):
    RADIAN = "radian"
    DEGREE = "degree"


class AutoBool(StrEnum):
    FALSE = "false"
    TRUE = "true"
    AUTO = "auto"


class AutoOrFalse(StrEnum):
    FALSE = "false"
    AUTO = "auto"


class BiasType(StrEnum):
    NONE = "none"
    AFFINE = "affine"
    MUSCLE = "muscle"
    DCMOTOR = "dcmotor"
    SO3 = "so3"
    USER = "user"


class ColorSpace(StrEnum):
    AUTO = "auto"
    LINEAR = "linear"
    SRGB = "sRGB"


class Cone(StrEnum):
    PYRAMIDAL = "pyramidal"
    ELLIPTIC = "elliptic"


class Conflict(StrEnum):
    WARNING = "warning"
    MERGE = "merge"
    ERROR = "error"


class ContactReduce(StrEnum):
    NONE = "none"
    MINDIST = "mindist"
    MAXFORCE = "maxforce"
    NETFORCE = "netforce"


class Coordinate(StrEnum):
    LOCAL = "local"
    GLOBAL = "global"


class CrossSection(StrEnum):
    CIRCLE = "circle"
    BOX = "box"


class DataType(StrEnum):
    REAL = "real"
    POSITIVE = "positive"
    AXIS = "axis"
    QUATERNION = "quaternion"


class DynType(StrEnum):
    NONE = "none"
    INTEGRATOR = "integrator"
    FILTER = "filter"
    FILTEREXACT = "filterexact"
    PID = "pid"
    DCMOTOR = "dcmotor"
    MUSCLE = "muscle"
    USER = "user"


class EdgeEquality(StrEnum):
    FALSE = "false"
    TRUE = "true"
    STRAIN = "strain"


class Elastic2D(StrEnum):
    NONE = "none"
    BEND = "bend"
    STRETCH = "stretch"
    BOTH = "both"


class EnableDisable(StrEnum):
    DISABLE = "disable"
    ENABLE = "enable"


class FlexCompDOF(StrEnum):
    FULL = "full"
    RADIAL = "radial"
    TRILINEAR = "trilinear"
    QUADRATIC = "quadratic"
    D2 = "2d"


class FlexCompType(StrEnum):
    GRID = "grid"
    BOX = "box"
    CYLINDER = "cylinder"
    ELLIPSOID = "ellipsoid"
    DISC = "disc"
    CIRCLE = "circle"
    MESH = "mesh"
    GMSH = "gmsh"
    DIRECT = "direct"


class FlexDOF(StrEnum):
    TRILINEAR = "trilinear"
    QUADRATIC = "quadratic"


class FluidShape(StrEnum):
    NONE = "none"
    ELLIPSOID = "ellipsoid"


class FrictionMix(StrEnum):
    MAX = "max"
    GEOMETRIC = "geometric"
    MIN = "min"


class GainType(StrEnum):
    FIXED = "fixed"
    AFFINE = "affine"
    MUSCLE = "muscle"
    DCMOTOR = "dcmotor"
    PID = "pid"
    SO3 = "so3"
    USER = "user"


class GeomType(StrEnum):
    PLANE = "plane"
    HFIELD = "hfield"
    SPHERE = "sphere"
    CAPSULE = "capsule"
    ELLIPSOID = "ellipsoid"
    CYLINDER = "cylinder"
    BOX = "box"
    MESH = "mesh"
    SDF = "sdf"


class Integrator(StrEnum):
    EULER = "Euler"
    RK4 = "RK4"
    IMPLICIT = "implicit"
    IMPLICITFAST = "implicitfast"
    DISCRETE = "discrete"


class Interpolation(StrEnum):
    ZOH = "zoh"
    LINEAR = "linear"
    CUBIC = "cubic"


class Jacobian(StrEnum):
    DENSE = "dense"
    SPARSE = "sparse"
    AUTO = "auto"


class JointType(StrEnum):
    FREE = "free"
    BALL = "ball"
    SLIDE = "slide"
    HINGE = "hinge"


class LengthRangeMode(StrEnum):
    NONE = "none"
    MUSCLE = "muscle"
    MUSCLEUSER = "muscleuser"
    ALL = "all"


class LightType(StrEnum):
    SPOT = "spot"
    DIRECTIONAL = "directional"
    POINT = "point"
    IMAGE = "image"


class MeshInertia(StrEnum):
    CONVEX = "convex"
    EXACT = "exact"
    LEGACY = "legacy"
    SHELL = "shell"


class NeedStage(StrEnum):
    POS = "pos"
    VEL = "vel"
    ACC = "acc"


class ObjectType(StrEnum):
    BODY = "body"
    XBODY = "xbody"
    GEOM = "geom"
    SITE = "site"
    CAMERA = "camera"


class OrientationInput(StrEnum):
    EXPMAP = "expmap"
    QUAT = "quat"


class Passthrough(StrEnum):
    NONE = "none"
    TEXTURES = "textures"


class Projection(StrEnum):
    PERSPECTIVE = "perspective"
    ORTHOGRAPHIC = "orthographic"
    FISHEYE = "fisheye"


class Scaling(StrEnum):
    SIMILAR = "similar"
    GEOMETRY = "geometry"


class SelfCollide(StrEnum):
    NONE = "none"
    NARROW = "narrow"
    BVH = "bvh"
    SAP = "sap"
    AUTO = "auto"


class SiteType(StrEnum):
    SPHERE = "sphere"
    CAPSULE = "capsule"
    ELLIPSOID = "ellipsoid"
    CYLINDER = "cylinder"
    BOX = "box"
    MESH = "mesh"


class Sleep(StrEnum):
    AUTO = "auto"
    NEVER = "never"
    ALLOWED = "allowed"
    INIT = "init"


class Solver(StrEnum):
    PGS = "PGS"
    CG = "CG"
    NEWTON = "Newton"


class SolverMix(StrEnum):
    AVERAGE = "average"
    SERIES = "series"


class TensionRef(StrEnum):
    MEAN = "mean"
    FIRST = "first"
    LAST = "last"


class TextureBuiltInType(StrEnum):
    NONE = "none"
    GRADIENT = "gradient"
    CHECKER = "checker"
    FLAT = "flat"


class TextureMark(StrEnum):
    NONE = "none"
    EDGE = "edge"
    CROSS = "cross"
    RANDOM = "random"


class TextureType(StrEnum):
    D2 = "2d"
    CUBE = "cube"
    SKYBOX = "skybox"


class TrackingMode(StrEnum):
    FIXED = "fixed"
    TRACK = "track"
    TRACKCOM = "trackcom"
    TARGETBODY = "targetbody"
    TARGETBODYCOM = "targetbodycom"
