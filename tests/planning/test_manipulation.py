"""Reaching, picking and placing, judged by MuJoCo's own contacts along the executed motion."""

import copy
import math
import warnings

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim import RobotSpec, Simulation, Simulator
from robot_sim.core.bodies import touching_bodies
from robot_sim.errors import (
    InvalidTypeError,
    InvalidValueError,
    LimitWarning,
    UnknownNameError,
    UnsupportedError,
)
from robot_sim.planning.manipulation.shapes import Shape
from robot_sim.tasks import Task
from robot_sim.tasks.rollout import TaskRollout
from tests.clients.scenes import ARM
from tests.tasks.arms import crane

TOP = 0.74
DOWN = (0, 0, 1, 0)  # the crane's palm


def box(size, pos=(0, 0, 0)):
    return '<geom type="box" size="{} {} {}" pos="{} {} {}"/>'.format(*size, *pos)


def fixed(name, pos, *geoms):
    return '<body name="{}" pos="{} {} {}">{}</body>'.format(name, *pos, "".join(geoms))


def loose(name, pos, geom, euler="0 0 0"):
    start = '<body name="{}" pos="{} {} {}" euler="{}">'.format(name, *pos, euler)
    return f"{start}<freejoint/>{geom}</body>"


def cube(name, x, y, z=0.0, half=0.02):
    return loose(name, (x, y, z + half), box([half] * 3), "0 0 20")


def open_box(name, pos, half, height):
    walls = [
        box((0.003, half, height / 2) if i else (half, 0.003, height / 2), place)
        for side in (half, -half)
        for i, place in enumerate([(0, side, height / 2), (side, 0, height / 2)])
    ]
    return fixed(name, pos, box((half, half, 0.003), (0, 0, 0.003)), *walls)


def scene(*bodies):
    return mujoco.MjSpec.from_string(
        '<mujoco><option timestep="0.004"/><asset><mesh name="wedge" vertex="-.03 -.015 0 .03 '
        '-.015 0 -.03 .015 0 .03 .015 0 -.03 -.015 .05 -.03 .015 .05"/></asset><worldbody>'
        f'<geom name="floor" type="plane" size="9 9 .1"/>{"".join(bodies)}</worldbody></mujoco>'
    )


TABLE = fixed("table", (1.1, 0, TOP - 0.02), box((0.35, 0.6, 0.02)))
CUPBOARD = fixed(
    "cupboard",
    (0, -1.3, 0),
    *(box((0.3, 0.2, 0.01), (0, 0, z)) for z in (0.4, 0.72)),
    *(box((0.01, 0.2, 0.36), (x, 0, 0.36)) for x in (-0.3, 0.3)),
    box((0.3, 0.01, 0.36), (0, -0.2, 0.36)),
    '<site name="shelf" pos=".12 .1 .41"/>',
)
WALL = fixed("wall", (0.35, 0, 0.14), box((0.2, 0.005, 0.14)))


def stretch(*bodies, kind="stretch4", **home):
    heading = 0.0 if kind == "stretch4" else math.pi / 2
    spec = RobotSpec(kind, position=(0.15, 0, 0), heading=heading, home=home)
    return Simulation(scene(*bodies), robots={kind: spec})


def arm(*bodies):
    return Simulation(scene(*bodies), robots={"crane": crane()})


def engine_of(sim):
    return sim.connection._engine


def touches(sim):
    """Return a set that gains each pair of bodies in contact, at every frame from now on."""
    engine, seen = engine_of(sim), set()
    model, own = engine.model, engine.robot.bodies

    def look(_):
        for pair in touching_bodies(model, engine.world.data).tolist():
            names = ["robot" if own[body] else model.body(body).name for body in pair]
            is_wheel = any(word in model.body(b).name for b in pair for word in ("tread", "caster"))
            if not is_wheel and names != ["robot"] * 2:
                seen.add(" ".join(sorted(names)))

    engine.on_change = look
    return seen


def touched_by(name, seen):
    return {each for pair in seen if name in pair.split() for each in pair.split()} - {name}


def position(sim, body):
    return sim.get_body_pose(body)[0]


def refuses(sim, reason, call, *args, **options):
    before = sim.get_state()
    with pytest.warns(LimitWarning, match=reason):
        assert call(*args, **options) is False
    assert sim.get_state() == before


@pytest.mark.parametrize("kind", ["stretch4", "stretch3"])
def test_stretch_gets_its_arm_out_from_under_a_table(kind):
    sim, goal = stretch(TABLE, kind=kind, lift=0.3, arm=0.5), (0.85, -0.05, 0.9)
    with warnings.catch_warnings(action="ignore"):
        assert not sim.move_ee_to(goal)
    sim.reset()
    seen = touches(sim)
    assert sim.move_ee_to(goal, avoid_obstacles=True)
    assert_allclose(sim.get_ee_pose()[:3, 3], goal, atol=0.005)
    assert not seen
    assert_allclose(sim.get_link_pose("base_footprint")[:2, 3], (0.15, 0), atol=0.005)


def test_stretch_drives_round_a_tables_corner_to_reach():
    sim, goal = stretch(TABLE), (1.3, 0.5, 0.85)
    with pytest.raises(InvalidValueError, match="use_base"):
        sim.move_ee_to(goal, avoid_obstacles=True)
    assert sim.solve_ik(goal) is None
    found = sim.solve_ik(goal, use_base=True)
    assert sim.is_collision_free(found)
    assert not sim.is_collision_free(found | {"base_x": 1.1, "base_y": 0})
    seen = touches(sim)
    assert sim.move_ee_to(goal, use_base=True, avoid_obstacles=True)
    assert_allclose(sim.get_ee_pose()[:3, 3], goal, atol=0.005)
    assert not seen


@pytest.mark.parametrize("kind", ["stretch4", "stretch3"])
@pytest.mark.parametrize("quat", [(1, 0, 1, 0), (0, 1, 0, 0)], ids=["down", "upside down"])
def test_solve_ik_finds_stretch_a_stance_for_a_whole_pose(kind, quat):
    sim, goal = stretch(kind=kind), (-1, 1, 0.5)
    found = sim.solve_ik(goal, quat, use_base=True)
    sim.place((found.pop("base_x"), found.pop("base_y"), 0), found.pop("base_theta"))
    for name, value in found.items():
        sim.set_joint_position(name, value)
    mujoco.mju_quat2Mat(rotation := np.empty(9), quat / np.linalg.norm(quat))
    assert_allclose(sim.get_ee_pose()[:3, 3], goal, atol=0.004)
    assert_allclose(sim.get_ee_pose()[:3, :3].ravel(), rotation, atol=0.02)


def test_an_arm_without_a_gripper_goes_over_a_wall_the_same_way_each_time():
    spec = RobotSpec(ARM, end_effector="tool0", home={"waist": -0.6, "shoulder": 0.3})
    sim, goal, ends = Simulation(scene(WALL), robots={"arm": spec}), (0.4, 0.25, 0.1), []
    assert not sim.move_ee_to(goal)
    for _ in range(2):
        sim.reset()
        seen = touches(sim)
        assert sim.move_ee_to(goal, avoid_obstacles=True)
        assert "wall" not in touched_by("robot", seen)
        ends.append(sim.get_ee_pose())
    assert_allclose(ends[0][:3, 3], goal, atol=0.002)
    assert_array_equal(*ends)
    refuses(sim, "would hit 'wall'", sim.move_ee_to, (0.4, 0.01, 0.1), avoid_obstacles=True)
    with pytest.raises(UnsupportedError, match="no gripper"):
        sim.pick("wall")


def test_a_torque_driven_arm_with_a_curved_coupling_goes_round_a_post():
    link = '<geom type="capsule" size=".015" fromto="0 0 0 .2 0 0" mass=".2"/>'
    bodies = '<site name="tip" pos=".2 0 0"/>'
    for index in (2, 1, 0):
        joint = f'<joint name="j{index}" range="-2 2" damping=".5" armature=".02"/>'
        bodies = f'<body pos="{0.2 * bool(index)} 0 0">{joint}{link}{bodies}</body>'
    robot = mujoco.MjSpec.from_string(
        f'<mujoco><compiler angle="radian"/><worldbody>{bodies}</worldbody><actuator>'
        '<motor name="a" joint="j0"/><motor name="b" joint="j1"/></actuator><equality>'
        '<joint joint1="j2" joint2="j1" polycoef="0 .5 .1 0 0"/></equality></mujoco>'
    )
    post = fixed("post", (0.42, 0.36, 1), box((0.03, 0.03, 0.2)))
    spec = RobotSpec(robot, position=(0, 0, 1), end_effector="tip")
    seen = touches(sim := Simulation(scene(post), robots={"arm": spec}))
    assert sim.move_ee_to((0.05, 0.58, 1), avoid_obstacles=True)
    assert not seen


def test_a_posture_may_name_the_gripper():
    sim = stretch(fixed("post", (0.72, -0.03, 0.78), box((0.01, 0.01, 0.1))))
    opened = [sim.is_collision_free({"gripper": each}) for each in np.linspace(0, 1, 11)]
    assert opened[0]
    assert not all(opened)


def test_stretch_gives_up_when_something_gets_in_its_way():
    wall = fixed("wall", (3, 0, 0.8), box((0.02, 0.5, 0.5))).replace(">", ' mocap="true">', 1)
    engine = engine_of(sim := stretch(wall))

    def intrude(_):
        engine.world.data.mocap_pos[0, 0] = 0.85 if engine.world.data.time > 0.1 else 3

    engine.on_change = intrude
    with pytest.warns(LimitWarning, match="something stopped the robot"):
        assert not sim.move_ee_to((1.05, -0.087, 0.78), avoid_obstacles=True)


def test_is_collision_free_agrees_with_mujoco():
    ball = '<geom size=".1" pos="-.3 .1 .4"/><geom type="cylinder" size=".05 .3" pos="0 -.3 .3"/>'
    ghost = '<geom size=".2" pos="0 .3 .4" contype="0" conaffinity="0"/>'
    sim = arm(WALL, ball, ghost, loose("wedge", (0, 0.3, 0), '<geom type="mesh" mesh="wedge"/>'))
    engine, rng, verdicts = engine_of(sim), np.random.default_rng(0), []
    model, data, own = engine.model, copy.copy(engine.world.data), engine.robot.bodies
    names = ("waist", "shoulder", "elbow", "forearm", "wrist", "twist")
    for values in rng.uniform(-2.6, 2.6, (80, 6)):
        for name, value in zip(names, values, strict=True):
            data.joint(f"crane/{name}").qpos = value
        mujoco.mj_fwdPosition(model, data)
        hits = own[model.geom_bodyid[data.contact.geom[data.contact.dist < 0]]].any()
        verdicts.append(sim.is_collision_free(dict(zip(names, values, strict=True))))
        assert verdicts[-1] == (not hits)
    assert 20 < sum(verdicts) < 60
    assert engine.world.data.time == 0


def test_solve_ik_puts_the_end_effector_there_and_minds_obstacles():
    sim, goal = arm(WALL), (0.3, 0.15, 0.15)
    assert sim.solve_ik((2, 0, 0)) is None
    assert sim.solve_ik((0.3, 0.04, 0.15), DOWN) is None  # the palm is 5 cm wide on either side
    cramped = sim.solve_ik((0.3, 0.04, 0.15), DOWN, avoid_obstacles=False)
    assert not sim.is_collision_free(cramped)
    for name, value in sim.solve_ik(goal, DOWN).items():
        sim.set_joint_position(name, value)
    assert_allclose(sim.get_ee_pose()[:3, 3], goal, atol=1e-4)
    assert_allclose(sim.get_ee_pose()[:3, :3], np.diag([-1, 1, -1]), atol=1e-3)


def test_an_arm_minds_what_it_holds():
    rod = loose("rod", (0.3, -0.2, 0.08), box((0.012, 0.012, 0.08)))
    sim, low = arm(WALL, rod), (0.3, 0.2, 0.1)
    empty = sim.solve_ik(low, DOWN)
    assert sim.pick("rod")
    assert sim.is_collision_free()
    assert not sim.is_collision_free(empty)
    refuses(sim, "would hit 'floor'", sim.move_ee_to, low, DOWN, avoid_obstacles=True)
    sim.step(0.05)
    seen = touches(sim)
    assert sim.move_ee_to((0.3, 0.2, 0.24), DOWN, avoid_obstacles=True)
    assert touched_by("rod", seen) == {"robot"}
    assert "wall" not in touched_by("robot", seen)


@pytest.mark.parametrize(
    ("geom", "euler", "height"),
    [
        ('<geom size=".025" condim="6" friction="1 .01 .002"/>', "0 0 0", 0.025),
        (
            '<geom type="capsule" size=".008 .06" condim="6" friction="1 .01 .002"/>',
            "90 35 0",
            0.008,
        ),
        ('<geom type="mesh" mesh="wedge"/>', "0 0 50", 0),
    ],
    ids=["ball", "pen", "mesh"],
)
def test_an_arm_puts_any_shape_into_a_box(geom, euler, height):
    thing = loose("thing", (0.35, 0.15, height), geom, euler)
    sim = arm(thing, open_box("tray", (0.25, -0.25, 0), 0.1, 0.05))
    seen = touches(sim)
    assert sim.pick("thing")
    assert position(sim, "thing")[2] > height + 0.04
    assert sim.place("tray")
    assert np.abs(position(sim, "thing")[:2] - (0.25, -0.25)).max() < 0.09
    assert {"thing", "tray"} in [{each.body1, each.body2} for each in sim.pull_contacts()]
    assert touched_by("robot", seen) - {"world"} == {"thing"}


def test_a_mat_that_does_not_collide_marks_a_place():
    mat = '<geom type="box" size=".05 .05 .001" contype="0" conaffinity="0"/>'
    sim = arm(cube("cube", 0.35, 0), fixed("mat", (0.3, 0.2, 0.001), mat))
    assert sim.pick("cube")
    assert sim.place("mat")
    assert_allclose(position(sim, "cube"), (0.3, 0.2, 0.02), atol=0.003)


@pytest.mark.slow
def test_a_bowl_too_wide_for_the_fingers_is_taken_by_its_wall():
    bowl = open_box("bowl", (0.35, 0, 0), 0.06, 0.05).replace(">", "><freejoint/>", 1)
    sim = arm(bowl.replace("<geom", '<geom density="300"'))
    assert sim.pick("bowl")
    assert sim.place(target=(0.3, 0.2, 0))
    assert_allclose(position(sim, "bowl"), (0.3, 0.2, 0), atol=0.015)


@pytest.mark.slow
def test_stretch_3_stacks_a_block_from_among_clutter():
    cans = [
        loose(f"can{i}", (x, y, TOP + 0.07), '<geom type="cylinder" size=".03 .07"/>')
        for i, (x, y) in enumerate([(0.86, -0.09), (0.93, 0.0)])
    ]
    blocks = cube("red", 0.85, 0, TOP), cube("blue", 0.85, 0.25, TOP, 0.03)
    sim = stretch(TABLE, *blocks, *cans, kind="stretch3", lift=0.9)
    seen = touches(sim)
    assert sim.pick("red")
    assert sim.place("blue")
    assert_allclose(position(sim, "red"), (0.85, 0.25, TOP + 0.08), atol=0.008)
    assert touched_by("robot", seen) == {"red"}
    assert touched_by("red", seen) == {"robot", "table", "blue"}


@pytest.mark.slow
def test_stretch_takes_things_from_the_floor_and_a_cupboard():
    jar = loose("jar", (-0.1, -1.27, 0.46), '<geom type="cylinder" size=".03 .05"/>')
    sim = stretch(CUPBOARD, jar, cube("block", 0.6, -0.5))
    seen = touches(sim)
    assert sim.pick("block")
    assert sim.place("shelf")
    assert_allclose(position(sim, "block"), (0.12, -1.2, 0.43), atol=0.008)
    assert sim.pick("jar")
    assert sim.place("cupboard")
    assert position(sim, "jar")[2] == pytest.approx(0.78, abs=0.002)
    assert touched_by("robot", seen) == {"block", "jar"}


@pytest.mark.slow
def test_where_there_is_no_way_nothing_moves():
    lid = fixed("lid", (0.3, -0.25, 0.1), box((0.08, 0.08, 0.003)))
    things = cube("shut_in", 0.3, -0.25, 0.006), cube("big", 0, 0.4, half=0.06), cube("far", 2, 0)
    sim = arm(*things, cube("near", 0.35, 0.1), open_box("case", (0.3, -0.25, 0), 0.08, 0.1), lid)
    refuses(sim, "holds nothing", sim.place, "lid")
    refuses(sim, "fits between the fingers", sim.pick, "big")
    refuses(sim, "'shut_in'", sim.pick, "shut_in")
    refuses(sim, "out of reach", sim.pick, "far")
    assert sim.pick("near")
    refuses(sim, "already holds 'near'", sim.pick, "big")
    refuses(sim, "no level surface", sim.place, (0.3, 0, 0.6))
    refuses(sim, "'case'", sim.place, "case")


@pytest.mark.slow
def test_a_thing_that_is_too_heavy_is_reported():
    sim = arm(cube("lead", 0.35, 0).replace("<geom", '<geom mass="8"'))
    with pytest.warns(LimitWarning, match=r"slipped .* weighs 8 kg"):
        assert not sim.pick("lead")
    assert position(sim, "lead")[2] < 0.03


@pytest.mark.slow
def test_wrong_arguments_are_named():
    sim = arm(WALL, cube("cube", 0.3, 0.2))
    for error, match, call, argument in [
        (UnknownNameError, "Did you mean 'cube'", sim.pick, "cub"),
        (InvalidValueError, "freejoint", sim.pick, "wall"),
        (InvalidTypeError, "body", sim.pick, 3),
        (UnknownNameError, "Did you mean 'wall'", sim.place, "wal"),
        (InvalidValueError, "a site or a point", sim.place, "world"),
        (InvalidTypeError, "either a target", sim.place, None),
        (InvalidValueError, "3 numbers", sim.solve_ik, (1, 2)),
        (UnknownNameError, "Did you mean 'elbow'", sim.is_collision_free, {"elbo": 0}),
        (InvalidValueError, "from -2.6 to 2.6", sim.is_collision_free, {"elbow": 3}),
        (InvalidTypeError, "names to positions", sim.is_collision_free, [0] * 6),
    ]:
        with pytest.raises(error, match=match):
            call(argument)


@pytest.mark.slow
def test_a_lone_point_is_a_target_only_between_pick_and_place():
    sim = arm(cube("cube", 0.35, 0))
    assert sim.pick("cube")
    assert sim.place((0.3, 0.2, 0))
    assert_allclose(position(sim, "cube"), (0.3, 0.2, 0.02), atol=0.003)
    sim.place((1, 1, 0))
    assert_allclose(sim.get_link_pose("foot")[:2, 3], (1, 1))
    sim.reset()
    assert sim.pick("cube")
    sim.reset()
    sim.place((2, 1, 0))
    assert_allclose(sim.get_link_pose("foot")[:2, 3], (2, 1))


@pytest.mark.slow
def test_one_of_two_robots_picks_and_places_in_real_time():
    robots = {"left": crane(), "right": crane(position=(0, -0.9, 0))}
    with Simulator(scene(cube("cube", 0.35, -0.9)), robots=robots) as sim:
        sim.start(headless=True)
        with pytest.raises(UnsupportedError, match=r"sim\.robots"):
            sim.solve_ik((0.3, 0, 0.2))
        right = sim.robots["right"]
        assert right.is_collision_free(right.solve_ik((0.3, -0.9, 0.2)))
        assert right.pick("cube")
        assert right.place((0.3, -0.7, 0))
        assert_allclose(position(sim, "cube"), (0.3, -0.7, 0.02), atol=0.005)


def test_an_expert_reaches_around_obstacles_and_learns_why_not():
    results = []

    class UnderTheTable(Task):
        def randomize(self, stage, draws):
            stage.place_robot(0.15, 0, lift=0.3, arm=0.5)
            return "Reach over the table."

        def is_success(self, stage):
            results.extend(["touched"] * stage.touches(stage.robot, "table"))
            return len(results) == 3

        def expert(self, stage, pilot):
            for point in ((0.9, 0, 0.85), (1.1, 0, TOP - 0.01)):
                motion = pilot.reach(point, pitch=0.5, grip_mm=60, avoid_obstacles=True)
                results.append((yield from motion))
            results.append(pilot.failure)

    UnderTheTable.scene = scene(TABLE)
    with TaskRollout(UnderTheTable) as rollout:
        rollout.reset(0)
        list(rollout.play())
        assert results == [True, False, "at (1.1, 0.0, 0.73) the robot would hit 'table'"]
        assert_allclose(rollout.stage.hand.position(), (0.9, 0, 0.85), atol=0.005)
        assert rollout.stage.hand.gap() == pytest.approx(0.06, abs=0.003)


def test_stretch_3_opens_a_drawer_from_where_its_drive_has_ended():
    class Drawer(Task):
        def randomize(self, stage, draws):
            stage.place_robot(0, 0, -0.4, lift=0.7, arm=0.0)
            return "Open the drawer."

        def is_success(self, stage):
            return stage.data.joint("rail").qpos[0] > 0.1

        def expert(self, stage, pilot):
            assert (yield from pilot.move_handle("bar", 0.15)), pilot.failure

    Drawer.scene = scene(
        '<body pos=".3 -1 .7" euler="0 0 90">'
        '<joint name="rail" type="slide" axis="1 0 0" range="0 .3" frictionloss="1"/>'
        '<geom type="box" size=".01 .2 .08" pos="-.06 0 0" mass="1"/>'
        '<geom type="box" size=".009 .08 .009"/><site name="bar" zaxis="0 1 0"/></body>'
    )
    with TaskRollout(Drawer, robot="stretch3") as rollout:
        rollout.reset(0)
        list(rollout.play())
        assert rollout.success


@pytest.mark.parametrize("kind", ["sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh"])
def test_shapes_are_cut_where_mujocos_rays_hit(kind):
    geom = 'mesh="wedge"' if kind == "mesh" else 'size=".03 .05 .02"'
    model = scene(loose("it", (0, 0, 1), f'<geom type="{kind}" {geom}/>', "20 50 70")).compile()
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    ways = np.random.default_rng(0).normal(size=(40, 3))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    starts = data.xipos[1] - 0.5 * ways
    rays = [
        mujoco.mj_ray(model, data, start, way, None, True, -1, None)
        for start, way in zip(starts, ways, strict=True)
    ]
    assert_allclose(Shape.of_body(model, data, 1).cut(starts, ways).enter[:, 0], rays, atol=0.003)
