"""MuJoCo's binary mesh format, which has no limit on faces and keeps texture coordinates."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]


def welded(points: Floats, faces: Ints) -> tuple[Floats, Ints]:
    """Join equal rows of (n, k) points. Drop unused ones, and the faces that collapse."""
    points = np.ascontiguousarray(points, np.float32) + np.float32(0)  # -0 becomes 0
    ids = np.zeros(len(points), np.int64)
    for column in points.view(np.uint32).T:  # much quicker than sorting whole rows
        ids = np.unique(ids << 32 | column, return_inverse=True)[1]
    source = np.empty(len(points), np.int64)
    source[ids] = np.arange(len(points))
    faces = ids[faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
    is_used = np.bincount(faces.ravel(), minlength=len(points)) > 0
    return points[source[is_used]], (is_used.cumsum() - 1)[faces]


def to_msh(points: Floats, faces: Ints) -> bytes:
    """`points` is (n, 3), or (n, 5) with texture coordinates whose v runs up the image."""
    if len(points) < 4:  # which MuJoCo asks even of one triangle
        points = np.vstack([points, points.mean(axis=0)])
    has_uv = points.shape[1] == 5
    uv = points[:, 3:] * (1, -1) + (0, 1) if has_uv else np.empty(0)
    counts = np.array([len(points), 0, len(uv), len(faces)])
    blocks = (counts, "<i4"), (points[:, :3], "<f4"), (uv, "<f4"), (faces, "<i4")
    return b"".join(block.astype(kind).tobytes() for block, kind in blocks)


def from_msh(content: bytes) -> tuple[Floats, Ints]:
    """Return the (n, 3) vertices and the (m, 3) faces."""
    vertices, normals, uvs, faces = np.frombuffer(content, "<i4", 4).tolist()
    start = 16 + 12 * (vertices + normals) + 8 * uvs
    return (
        np.frombuffer(content, "<f4", 3 * vertices, 16).reshape(-1, 3),
        np.frombuffer(content, "<i4", 3 * faces, start).reshape(-1, 3),
    )


def texcoords_of(content: bytes) -> Floats:
    """Return the (n, 2) texture coordinates as `to_msh` takes them, or (n, 0) if it has none."""
    vertices, normals, uvs, _ = np.frombuffer(content, "<i4", 4).tolist()
    uv = np.frombuffer(content, "<f4", 2 * uvs, 16 + 12 * (vertices + normals)).reshape(-1, 2)
    return uv * (1, -1) + (0, 1) if uvs else np.empty((vertices, 0))
