"""Users' folders of meshes and textures."""

import mujoco
import numpy as np
import pytest
import trimesh
from PIL import Image

from robot_sim import RobotSimError
from robot_sim.houses import make_house
from robot_sim.houses.assets import read_assets
from robot_sim.houses.textures import add_material
from robot_sim.houses.things import CATEGORIES, COLORS, categories, make_thing
from robot_sim.houses.things.imported import color_name
from tests.houses.test_things import on_a_table, require_at_rest, seen_points

SLANTED_SHEET = trimesh.Trimesh([(0, 0, 0), (0.1, 0, 0.05), (0, 0.1, 0.1)], [(0, 1, 2)])


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def write(folder, name, content):
    (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
    content.export(file) if isinstance(content, trimesh.Trimesh) else file.write_text(content)


def cone(scale=1.0, up="z"):
    """Return one that is 6 cm by 4 cm and 10 cm high, away from the origin."""
    mesh = trimesh.creation.cone(1, 1, sections=16).apply_scale([0.02, 0.03, 0.1])
    turn = {"z": np.eye(4), "y": trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0])}
    return mesh.apply_translation([1, 2, 3]).apply_scale(scale).apply_transform(turn[up])


def test_any_format_unit_and_up_axis_gives_the_same_thing(tmp_path):
    files = {
        "a.obj": cone(100, "y"),
        "b.STL": cone(1000),
        "c/scene.glb": cone(1, "y"),
        "d.obj": cone(1 / 0.0254),
        "d.toml": 'unit = "in"\nup = "z"',
        "e.ply": cone(7, "y"),
        "e.toml": 'size = 0.1\nup = "y"\nmass = 2',
        "f.glb": cone(),
        "f.toml": 'up = "z"',
        "thing.toml": 'rooms = ["hall"]\ncolor = "orange"',
        "._a.obj": "what macOS leaves",
        "notes.txt": "",
    }
    for name, content in files.items():
        write(tmp_path, f"mine/things/Traffic cone/{name}", content)
    assets = read_assets([tmp_path / "mine"])
    assert categories(assets) == CATEGORIES | {"traffic_cone": ("hall",)}
    things = assets.things["traffic_cone"]
    model = on_a_table(things).compile()
    assert len(things) == 6
    for body, thing in enumerate(things, 1):
        points = seen_points(model, body)
        assert thing.size == pytest.approx([0.06, 0.04, 0.1], abs=1e-5)
        assert points[points[:, 2].argmax()] == pytest.approx([0, 0, 0.1], abs=1e-5)
        assert thing.color == "orange"
    water = 1000 * np.pi * 0.02 * 0.03 * 0.1 / 3
    assert model.body_mass[1:] == pytest.approx([water / 2] * 4 + [2, water / 2], rel=0.08)
    require_at_rest(model)


def test_a_round_textured_thing_stays_put_and_is_named_by_its_colour(tmp_path):
    ball = trimesh.creation.icosphere(2, 0.04)
    image = Image.new("RGB", (8, 8), (30, 160, 40))
    image.paste((200, 20, 20), (0, 0, 8, 4))
    uv = np.full((len(ball.vertices), 2), 0.8)  # in the upper half
    ball.visual = trimesh.visual.TextureVisuals(uv, image=image)
    write(tmp_path, "things/apple/ball.obj", ball)
    assets = read_assets(tmp_path)
    thing = make_thing("apple", np.random.default_rng(0), assets=assets)
    assert (thing.color, thing.rooms) == ("red", CATEGORIES["apple"])
    require_at_rest(model := on_a_table([thing]).compile())
    assert model.mesh_texcoord[:, 1] == pytest.approx(0.2)
    with pytest.raises(RobotSimError, match="Choose from: red"):
        make_thing("apple", np.random.default_rng(0), "green", assets)


def test_each_mesh_of_a_category_keeps_to_its_own_rooms(tmp_path):
    colors = {"office": "red", "bathroom": "blue"}
    for room, color in colors.items():
        write(tmp_path, f"things/cone/{room}.stl", cone())
        write(tmp_path, f"things/cone/{room}.toml", f'rooms = ["{room}"]\ncolor = "{color}"')
    for room, color in colors.items():
        things = make_house(0, [room], 12, assets=[tmp_path]).objects.values()
        assert {each.color for each in things if each.category == "cone"} == {color}


def test_each_colour_is_called_by_its_own_name():
    assert [color_name(rgb) for rgb in COLORS.values()] == list(COLORS)


def test_own_images_replace_a_kind_in_their_own_colours(tmp_path):
    (tmp_path / "textures/wood").mkdir(parents=True)
    Image.new("RGB", (8, 8), (200, 100, 0)).save(tmp_path / "textures/wood/teak.jpg")
    spec, rng, assets = mujoco.MjSpec(), np.random.default_rng(0), read_assets([tmp_path])
    wood, tile = (add_material(spec, kind, rng, (0, 0, 1), assets) for kind in ("wood", "tile"))
    model = spec.compile()
    assert model.material(wood).rgba.tolist() == [1, 1, 1, 1] != model.material(tile).rgba.tolist()
    assert mujoco.mj_loadTexture(model, 0)[0][0, 0].tolist() == pytest.approx([200, 100, 0], abs=3)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "not a folder"),
        ({"mug.obj": cone()}, "no assets in .* Put meshes in things/CATEGORY/"),
        ({"things/mug.obj": cone()}, "in no subfolder"),
        ({"things/mug/a.fbx": ""}, "has no file that ends in"),
        ({"things/mug/a.obj": "nothing"}, "Cannot read the mesh .*a.obj"),
        ({"things/mug/a.stl": cone(20)}, "2 units long.* Give its `unit`"),
        ({"things/mug/a.stl": cone(20), "things/mug/a.toml": 'unit = "m"'}, "would be 2 m long"),
        ({"things/mug/a.stl": cone(), "things/mug/a.toml": "up = z"}, "a.toml: Invalid value"),
        ({"things/mug/a.stl": cone(), "things/mug/a.toml": "weight = 1"}, "wrong `weight`"),
        ({"things/mug/a.stl": cone(), "things/mug/thing.toml": "mass = -1"}, "wrong `mass`"),
        ({"things/mug/a.stl": cone(), "things/mug/a.toml": 'rooms = ["kichen"]'}, "'kitchen'"),
        ({"things/mug/a.stl": cone(), "things/mug/a.toml": 'color = "Red"'}, "mean 'red'"),
        ({"things/mug/a.stl": SLANTED_SHEET}, "a.stl is flat"),
        ({"textures/wod/a.png": ""}, "Did you mean 'wood'"),
        ({"textures/wood/a.png": ""}, "Cannot read the texture"),
    ],
)
def test_mistakes_are_named(tmp_path, files, message):
    for name, content in files.items():
        write(tmp_path / "mine", name, content)
    with pytest.raises(RobotSimError, match=message):
        read_assets([tmp_path / "mine"])
