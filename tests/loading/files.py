"""Small URDFs and meshes, written without the libraries that read them."""

import struct

import mujoco
import numpy as np

INERTIAL = '<inertial><mass value="{}"/><inertia ixx="{}" iyy="{}" izz="{}"/></inertial>'
_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
FACES = np.array([face for a, b, c, d in _QUADS for face in ((a, b, c), (a, c, d))])


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def robot(*parts):
    return f'<robot name="r" xmlns:xacro="http://ros.org/wiki/xacro">{"".join(parts)}</robot>'


def link(name, inside="", inertial=(1, 0.01, 0.01, 0.01)):
    return f'<link name="{name}">{INERTIAL.format(*inertial) if inertial else ""}{inside}</link>'


def shape(geometry, xyz="0 0 0", tag="collision", more="", rpy="0 0 0"):
    origin = f'<origin xyz="{xyz}" rpy="{rpy}"/>'
    return f"<{tag}>{origin}<geometry>{geometry}</geometry>{more}</{tag}>"


def joint(name, parent, child, kind="revolute", xyz="0 0 .3", axis="0 0 1", more="", **limit):
    limit = {"lower": -2, "upper": 2, "effort": 50, "velocity": 2} | limit
    rpy, limits = limit.pop("rpy", "0 0 0"), " ".join(f'{k}="{v}"' for k, v in limit.items())
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/><limit {limits}/>{more}</joint>'
    )


def corners(*half):
    return np.array([(i, j, k) for i in (-1, 1) for j in (-1, 1) for k in (-1, 1)]) * half


def _rows(word, rows):
    return "".join(f"{word}{' '.join(map(str, row))}\n" for row in rows.tolist())


def binary_stl(points, faces=FACES):
    rows = np.zeros(len(faces), [("normal", "<f4", 3), ("at", "<f4", (3, 3)), ("more", "<u2")])
    rows["at"] = points[faces]
    return b"solid".ljust(80) + struct.pack("<I", len(faces)) + rows.tobytes()


def text_stl(points):
    loops = (_rows("vertex ", points[face]) for face in FACES)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{e}endloop\nendfacet\n" for e in loops)
    return f"solid vertex 1\n{facets}endsolid vertex 1\n"


def obj(points, first=1):
    return _rows("v ", points) + _rows("f ", FACES + first)


def ply(points, colours=None):
    header = "ply\nformat ascii 1.0\nelement vertex 8\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += "element face 12\nproperty list uchar int vertex_indices\n"
    if colours is not None:
        header += "".join(f"property uchar {each}\n" for each in ("red", "green", "blue"))
    faces = FACES if colours is None else np.hstack([FACES, colours])
    return f"{header}end_header\n{_rows('', points)}{_rows('3 ', faces)}"


def collada(points, metres=1, up="Z_UP", nodes='<instance_geometry url="#g"/>', library=""):
    axes = "".join(f'<param name="{axis}" type="float"/>' for axis in "XYZ")
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{metres}"/><up_axis>{up}</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="f" count="24">{_rows("", points)}</float_array><technique_common>
<accessor source="#f" count="8" stride="3">{axes}</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="12"><input semantic="VERTEX" source="#v" offset="0"/>
<p>{_rows("", FACES)}</p></triangles></mesh></geometry></library_geometries>{library}
<library_visual_scenes><visual_scene id="s"><node id="n">{nodes}</node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def gltf(points, buffer):
    """Return its text, and the content of the file `buffer`. It is red, and 1 m along y."""
    content = points.astype("<f4").tobytes() + FACES.astype("<u4").tobytes()
    text = f"""{{"asset": {{"version": "2.0"}}, "scene": 0, "scenes": [{{"nodes": [0]}}],
"nodes": [{{"mesh": 0, "translation": [0, 1, 0]}}],
"materials": [{{"pbrMetallicRoughness": {{"baseColorFactor": [1.0, 0.0, 0.0, 1.0]}}}}],
"meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "indices": 1, "material": 0}}]}}],
"buffers": [{{"uri": "{buffer}", "byteLength": 240}}],
"bufferViews": [{{"buffer": 0, "byteLength": 96}},
  {{"buffer": 0, "byteOffset": 96, "byteLength": 144}}],
"accessors": [{{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"}},
  {{"bufferView": 1, "componentType": 5125, "count": 36, "type": "SCALAR"}}]}}"""
    return text, content


def bounds(model):
    """Return the (2, 3) box in the world around the triangles of all meshes."""
    mujoco.mj_kinematics(model, data := mujoco.MjData(model))
    points = []
    for geom in np.flatnonzero(model.geom_type == int(mujoco.mjtGeom.mjGEOM_MESH)):
        mesh = model.mesh(model.geom_dataid[geom])
        faces = model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]]
        own = model.mesh_vert[mesh.vertadr[0] + faces.ravel()]
        points += list(own @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom])
    return np.array([np.min(points, axis=0), np.max(points, axis=0)])
