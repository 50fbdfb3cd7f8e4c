"""Houses against MuJoCo's own answers, and as scenes."""

import functools
import math
import pickle
import zlib

import mujoco
import numpy as np
import pytest
from PIL import Image

from robot_sim import RobotSimError, Simulation, Simulator
from robot_sim.cli.simulators import SimulatorOptions
from robot_sim.core.archive import pack_scene, unpack_scene, unzip_bytes
from robot_sim.houses import make_house
from robot_sim.render import CpuRenderer
from robot_sim.scene import mujoco_scene
from robot_sim.tasks import Task
from robot_sim.tasks.rollout import TaskRollout
from tests.houses.inspection import CHECKS, Inspection
from tests.support import FLOOR, python

OTHER_ROOMS = ("hall", "bathroom", "office", "dining_room", "bedroom", "bedroom")
HOUSES = {
    "default": (0,),
    "one room": (1, 1),
    "crowded": (2, 3, 60),
    "no kitchen": (3, OTHER_ROOMS),
}


@functools.cache
def inspected(name="default"):
    return Inspection(make_house(*HOUSES[name]))


@pytest.fixture(scope="module")
def small():
    return make_house(4, rooms=2, objects=3)


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("name", HOUSES)
def test_a_house_has_no_faults(name, check):
    assert list(getattr(inspected(name), check)()) == []


def test_the_inspection_finds_faults(small):
    spec, door = small.spec(), next(iter(small.doors.values()))
    cupboard = next(
        c for f in small.furniture.values() for c in f.compartments if c.kind != "drawer"
    )
    post = {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": (0.1, 0.1, 0.5)}
    spec.worldbody.add_body(name="post", pos=(*door.center, 0.5)).add_geom(**post)
    spec.body("table_1").pos[2] -= 0.01
    spec.body(next(iter(small.objects))).pos[2] += 0.003
    spec.site(cupboard.handle).pos[0] -= 0.005
    inspection = Inspection(small, spec)
    assert [check for check in CHECKS if not any(getattr(inspection, check)())] == []


@pytest.mark.parametrize("name", HOUSES)
def test_every_body_has_a_name_and_a_category(name):
    house, model = inspected(name).house, inspected(name).model
    assert set(house.categories) == {model.body(index).name for index in range(1, model.nbody)}
    assert (0, 0) in [room.center for room in house.rooms.values()]
    for body, record in (*house.furniture.items(), *house.objects.items()):
        assert house.categories[body] == record.category
        np.testing.assert_allclose(model.body(body).pos, record.position, atol=1e-9)
        if record.category not in ("doorway", "front_door", "window"):
            x0, y0, x1, y1 = house.rooms[record.room].bounds
            assert x0 < record.position[0] < x1
            assert y0 < record.position[1] < y1


def test_houses_differ_and_each_has_what_tasks_need():
    houses = [make_house(seed, objects=0) for seed in range(1, 7)]
    assert len({tuple(room.bounds for room in house.rooms.values()) for house in houses}) == 6
    assert len({len(house.rooms) for house in houses}) >= 3
    for house in houses:
        kitchen = [each for each in house.furniture.values() if each.room == "kitchen"]
        assert {c.kind for each in kitchen for c in each.compartments} == {
            "drawer", "cupboard", "fridge",
        }  # fmt: skip
        assert {"table", "sink", "stove", "ceiling_lamp"} <= {each.category for each in kitchen}
        assert house.doors
        assert {"rug", "window", "front_door"} <= set(house.categories.values())


def test_any_list_of_rooms_has_a_plan():
    house = make_house(1, rooms=["bathroom"] * 6, objects=0)
    assert (len(house.rooms), len(house.doors)) == (6, 5)


def test_a_light_pull_opens_everything_and_it_stays_where_it_is_left(small):
    inspection = Inspection(small)
    model, data = inspection.model, inspection.start()
    openable = [*inspection.compartments, *small.doors.values()]
    joints = [model.joint(each.joint) for each in openable]
    places = [joint.qposadr[0] for joint in joints]
    assert data.qpos[places].tolist() == [0] * len(inspection.compartments) + [math.pi / 2]
    data.qpos[places] = 0
    handles = [model.site(each.handle) for each in inspection.compartments]
    handles += [model.site(door.handles[0]) for door in small.doors.values()]
    for step in range(1200):
        data.qfrc_applied[:] = 0
        for site in handles if 0 < step < 250 else ():
            pull, body = 5 * data.site_xmat[site.id, ::3], site.bodyid[0]
            point = data.site_xpos[site.id]
            mujoco.mj_applyFT(model, data, pull, np.zeros(3), point, body, data.qfrc_applied)
        mujoco.mj_step(model, data)
        if step == 800:
            left = data.qpos[places]
    shares = left / [each.travel for each in openable]
    assert ((shares > 0.1) & (shares < 0.95)).all()
    np.testing.assert_allclose(data.qpos[places], left, atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("robot", ["stretch4", "stretch3"])
def test_stretch_drives_through_the_door_and_a_saved_state_goes_on_alike(small, robot):
    sim = Simulation(small, robots={robot: robot})
    saved = sim.get_state()
    goal = next(room.center for room in small.rooms.values() if room.center != (0, 0))
    assert sim.navigate_to(*goal)
    assert math.dist(sim.get_body_pose(robot)[0][:2], goal) < 0.05
    ends = []
    for each in (sim, Simulation(make_house(4, rooms=2, objects=3), robots={robot: robot})):
        each.set_state(saved)
        each.set_base_velocity(0.1, 0, 0.5)
        each.step(0.5)
        ends.append(np.concatenate(each.get_body_pose(robot)))
    np.testing.assert_array_equal(*ends)


def test_the_overview_sees_into_every_room_and_from_inside_there_are_ceilings():
    house = inspected().house
    model = house.spec().compile()
    mujoco.mj_forward(model, data := mujoco.MjData(model))

    def seen(camera):
        renderer.update_scene(data, camera)
        renderer.disable_segmentation_rendering()
        brightness = renderer.render().mean()
        renderer.enable_segmentation_rendering()
        geoms = np.unique(renderer.render()[..., 0])
        return {model.body(body).name for body in model.geom_bodyid[geoms[geoms >= 0]]}, brightness

    with CpuRenderer(model, 120, 160) as renderer:
        bodies, _ = seen("overview")
        assert {f"{room}_floor" for room in house.rooms} <= bodies
        assert not {f"{room}_ceiling" for room in house.rooms} & bodies
        for name, room in house.rooms.items():
            camera = mujoco.MjvCamera()
            camera.lookat, camera.distance, camera.elevation = (*room.center, 1.5), 0.1, 60
            bodies, brightness = seen(camera)
            assert f"{name}_ceiling" in bodies
            assert 120 < brightness < 245


def test_the_floor_plan_and_the_map_show_the_same_house(small):
    plan, grid = small.floor_plan(0.02), small.occupancy_map()
    bounds = np.array([room.bounds for room in small.rooms.values()])
    left, top = bounds[:, 0].min() - 0.5, bounds[:, 3].max() + 0.5

    def is_dark(x, y):
        return plan[int((top - y) / 0.02), int((x - left) / 0.02)].max() < 80

    for x0, y0, *_ in bounds:
        assert is_dark(x0 - 0.05, y0 + 0.1)
        assert grid.clearance((x0 - 0.03, y0 + 0.1)) == 0
    for way in small.doorways:
        assert not is_dark(*way.center)
        assert grid.clearance(way.center) > 0.42
    assert grid.clearance(small.furniture["table_1"].position[:2]) == 0


def digest(model):
    mujoco.mj_saveModel(model, None, content := np.empty(mujoco.mj_sizeModel(model), np.uint8))
    return zlib.crc32(content)


@pytest.mark.slow
def test_a_seed_gives_one_house_in_any_process_and_by_any_way(small, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "123")
    other = python("""
        from robot_sim.houses import make_house
        model = make_house(4, rooms=2, objects=3).spec().compile()
        print(repr([each.tobytes() for each in (model.geom_pos, model.mat_rgba, model.qpos0)]))
    """)
    model = small.spec().compile()
    ours = repr([each.tobytes() for each in (model.geom_pos, model.mat_rgba, model.qpos0)])
    assert other.communicate()[0].strip() == ours
    assert digest(pickle.loads(pickle.dumps(small)).spec().compile()) == digest(model)
    assert make_house(4, rooms=2, objects=9).furniture == small.furniture


def test_houses_are_stored_with_few_files_which_they_share(small):
    archives = [pack_scene(each.spec()) for each in (small, inspected().house)]
    meshes = [{name for name in unzip_bytes(each) if name.endswith(".obj")} for each in archives]
    assert len(meshes[0] | meshes[1]) <= 16 < small.spec().compile().nmesh
    assert len(unzip_bytes(archives[0])["model.xml"]) < 300_000
    stored = unpack_scene(archives[0])
    np.testing.assert_allclose(stored.qpos0, small.spec().compile().qpos0, atol=1e-5)


@pytest.mark.slow
def test_a_house_is_a_scene_by_name():
    class Visit(Task):
        scene = "house:0"

        def randomize(self, stage, draws):
            return "Look around."

        def is_success(self, stage):
            return False

    name, place = next((k, each.position) for k, each in inspected().house.objects.items())
    with Simulator("house:0", robots={"stretch4": "stretch4"}) as sim:
        sim.start(headless=True, lockstep=True)
        sim.step(0.2)
        assert math.dist(sim.get_body_pose(name)[0], place) < 0.001
    with mujoco_scene("house:0", headless=True) as scene:
        assert tuple(scene.model.body(name).pos) == place
    with TaskRollout(Visit()) as rollout:
        assert tuple(rollout.stage.model.body(name).pos) == place
    config = SimulatorOptions(scene="house:0").config()
    assert (list(config.robots), tuple(config.scene.body(name).pos)) == (["stretch4"], place)


def test_a_file_with_such_a_name_is_still_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "house:1.xml").write_text(f"<mujoco><worldbody>{FLOOR}</worldbody></mujoco>")
    assert Simulation("house:1.xml").model.ngeom == 1
    for name in ("house:", "house:-1", "house:one", "house:1.5"):
        with pytest.raises(RobotSimError, match="as in 'house:7'"):
            Simulation(name)


def test_a_folder_of_textures_changes_the_looks_alone(small, tmp_path):
    (folder := tmp_path / "textures" / "paint").mkdir(parents=True)
    Image.new("RGB", (8, 8), (255, 0, 255)).save(folder / "loud.png")
    house = make_house(4, rooms=2, objects=3, assets=[tmp_path])
    model = house.spec().compile()
    texture = model.mat_texid[model.geom_matid[model.body("kitchen_wall").geomadr[0]], 1]
    assert model.tex_data[model.tex_adr[texture] :][:3].tolist() == [255, 0, 255]
    assert (house.furniture, house.objects) == (small.furniture, small.objects)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": -1}, "seed must be at least 0"),
        ({"seed": 1.5}, "seed must be a whole number"),
        ({"rooms": 7}, "1 to 6 rooms, not 7"),
        ({"rooms": []}, "1 to 6 rooms, not 0"),
        ({"rooms": "kitchen"}, "a number or a list"),
        ({"rooms": ["kitchen", "bedrom"]}, "Did you mean 'bedroom'"),
        ({"objects": -1}, "objects must be at least 0"),
        ({"rooms": ["bathroom"], "objects": 500}, "room for \\d+ loose things, not 500"),
        ({"assets": ["nowhere"]}, "not a folder"),
    ],
)
def test_bad_arguments_are_explained(arguments, message):
    with pytest.raises(RobotSimError, match=message):
        make_house(**{"seed": 0} | arguments)
