"""Simplified shapes stay close to the true ones in colour, and never reach depth or objects."""

import os
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim.render.backends import open_renderer
from robot_sim.render.cpu import mesh_cache
from robot_sim.render.cpu.simplify import simplified
from robot_sim.render.cpu.tessellate import face_normals, mesh, mesh_geometry, unit
from robot_sim.render.views import View
from tests.render.scenes import PINHOLE, SUN, load, scene
from tests.render.test_views import KINDS, cast, draw

RING = '<asset><mesh name="ring" builtin="supertorus" params="96 .3 1 1"/></asset>'


def simplify(vertices, faces, tolerances):
    levels = simplified(vertices, faces, face_normals(vertices[faces]), tolerances)
    return [each.positions for each in levels]


@pytest.mark.parametrize("is_soup", [False, True])
def test_a_simplified_ball_is_whole_and_within_its_tolerance(is_soup):
    ball = '<asset><mesh name="ball" builtin="sphere" params="4"/></asset>'
    model, _ = load(scene('<geom type="mesh" mesh="ball"/>', assets=ball))
    vertices, faces = mesh_geometry(model, 0)
    if is_soup:
        vertices, faces = mesh(model, 0).positions.reshape(-1, 3), np.arange(faces.size)
    tolerances = 0.03, 0.1, 0.25
    levels = simplify(vertices, faces.reshape(-1, 3), tolerances)
    assert len(levels[-1]) < model.nmeshface / 8
    for corners, tolerance in zip(levels, tolerances, strict=True):
        assert np.linalg.norm(corners.mean(axis=1), axis=1).min() > 1 - tolerance
        areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        assert (np.einsum("nx,nx->n", areas, corners[:, 0]) > 0).all()  # none is folded over
        assert_allclose(areas.sum(axis=0), 0, atol=1e-4)  # there is no hole


def test_a_stored_simplification_is_the_same_and_a_damaged_one_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    model, _ = load(scene('<geom type="mesh" mesh="ring"/>', assets=RING))
    vertices, faces = mesh_geometry(model, 0)
    (first,) = simplify(vertices, faces, [0.05])
    (file,) = tmp_path.rglob("*.npz")
    whole = file.read_bytes()
    for content in (whole, whole[:500], b"", whole[:900] + b"\xff" * 4 + whole[904:]):
        file.write_bytes(content)
        assert_array_equal(simplify(vertices, faces, [0.05])[0], first)
        assert file.stat().st_size == len(whole)
    assert len(simplify(2 * vertices, faces, [0.05])[0]) > len(first)


def test_the_store_of_simplifications_drops_those_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    model, _ = load(scene('<geom type="mesh" mesh="ring"/>', assets=RING))
    vertices, faces = mesh_geometry(model, 0)

    def store(tolerance, age):
        known = set(tmp_path.rglob("*.npz"))
        simplify(vertices, faces, [tolerance])
        (file,) = set(tmp_path.rglob("*.npz")) - known
        os.utime(file, (time.time() - age,) * 2)
        return file

    oldest, older = store(0.05, 200), store(0.0501, 100)
    monkeypatch.setattr(mesh_cache, "MAX_BYTES", 2.5 * older.stat().st_size)
    simplify(vertices, faces, [0.05])
    assert {store(0.0502, 0), oldest} == set(tmp_path.rglob("*.npz"))


def test_a_crowd_of_tiny_parts_is_thinned_out_but_stays_where_it_is():
    rng = np.random.default_rng(0)
    centres = unit(rng.normal(size=(3000, 3)))
    vertices = (centres[:, None] + 0.08 * np.eye(4, 3)).reshape(-1, 3).astype(np.float32)
    tetrahedron = np.array([[0, 1, 2], [3, 1, 0], [3, 2, 1], [3, 0, 2]])
    faces = (tetrahedron + 4 * np.arange(len(centres))[:, None, None]).reshape(-1, 3)
    (corners,) = simplify(vertices, faces[faces.min(axis=1) % 4 == 0], [0.25])  # each has a rim
    assert 100 < len(corners) < len(faces) / 8
    gaps = np.linalg.norm(centres[:200, None] - corners.reshape(-1, 3), axis=-1).min(axis=1)
    assert gaps.mean() < 0.25 * 0.6
    assert gaps.max() < 0.25 * 2


def test_an_open_sheet_keeps_its_outline():
    x, y = np.mgrid[:20, :20].reshape(2, -1)
    first = np.flatnonzero((x < 19) & (y < 19))[:, None]
    faces = np.concatenate([first + np.array([0, 20, 1]), first + np.array([1, 20, 21])])
    (corners,) = simplify(np.column_stack([x, y, 0 * x]).astype(np.float32), faces, [1.0])
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2
    assert len(corners) < len(faces) / 1.5
    assert np.abs(areas).sum() == 19 * 19


def test_distant_meshes_are_rough_only_in_colour():
    places = np.random.default_rng(0).uniform((-9, -5, -40), (9, 5, -12), (12, 3))
    rings = "".join(
        f'<geom type="mesh" mesh="ring" pos="{x} {y} {z}" euler="{9 * x} {9 * y} 0"/>'
        for x, y, z in places
    )
    model, data = load(scene(SUN + rings, camera="", assets=RING))
    views = [View(0, PINHOLE, kind) for kind in KINDS]
    renderer = open_renderer(model, "cpu")
    colour, depth, objects = draw(renderer, data, *views)
    assert_array_equal(colour, draw(renderer, data, views[0])[0])
    assert_array_equal(depth, draw(renderer, data, views[1])[0])
    renderer.close()

    distances, hit = cast(model, data, rays := PINHOLE.rays())
    seen = hit >= 0
    assert (objects[..., 0] != hit).sum() < 0.003 * seen.sum()
    assert np.isclose(depth, distances * rays[..., 2], rtol=1e-4)[seen].mean() > 0.99
    assert 0 < (colour.any(axis=-1) != seen).sum() < 0.06 * seen.sum()


@pytest.mark.parametrize("form", ['size="1"', 'type="mesh" mesh="ring"'])
def test_a_rough_shape_is_not_shaded_by_its_finer_self(form):
    light = '<light type="directional" pos="0 0 3"/>'
    model, data = load(scene(f"{light}<geom {form}/>", camera='pos="0 0 40"', assets=RING))
    images = []
    for shadows in (False, True):
        renderer = open_renderer(model, "cpu", shadows=shadows)
        images += draw(renderer, data, View(0, PINHOLE, "rgb"))
        renderer.close()
    unshaded, shaded = np.array(images, int)[..., 0]
    assert (unshaded > 0).sum() > 50
    assert (unshaded - shaded > 30).sum() <= 2
