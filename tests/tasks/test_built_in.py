"""The four tasks: their experts, success tests, randomisation and states."""

import json
import math

import gymnasium as gym
import mujoco
import numpy as np
import pytest

from robot_sim.robots.stretch.features import action_bounds
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.studio.open_drawer import OpenDrawer
from robot_sim.tasks.variety import COLORS
from tests.tasks.episodes import TASKS, finish, idle, model_bytes

SEEDS = range(5000, 5003)


def color_of(stage, body):
    rgb = stage.model.geom_rgba[stage.model.body(body).geomadr[0], :3]
    return min(COLORS, key=lambda name: math.dist(COLORS[name], rgb))


def named_bodies(rollout):
    """Return the bodies that the instruction names, going by its words and their looks."""
    words, stage = rollout.instruction.rstrip(".").split(), rollout.stage
    if words[-1] == "drawer":
        drawers = [name for name in stage.movable_bodies if name.endswith("drawer")]
        upwards = sorted(drawers, key=lambda name: stage.position(name)[2])
        return [upwards[["bottom", "middle", "top"].index(words[-2])]]
    return [
        body
        for body in stage.movable_bodies
        if f"{color_of(stage, body)} {body.split('_')[0]}" in rollout.instruction
    ]


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["sg4", "pg4"])
@pytest.mark.parametrize("task", TASKS)
def test_the_expert_succeeds_without_dithering(rollout_of, task, tool):
    rollout = rollout_of(task, tool)
    low, high = action_bounds(rollout.robot.description)
    for seed in SEEDS:
        rollout.reset(seed)
        actions = finish(rollout)
        assert rollout.success, seed
        assert (actions >= low).all()
        assert (actions <= high).all()
        # Advice may jump when the state calls for the next thing, but it does not go to and fro.
        travel = np.abs(np.diff(actions, axis=0)).sum(axis=0)
        assert (travel <= 4 * np.ptp(actions, axis=0) + 0.02).all(), seed


@pytest.mark.parametrize("task", TASKS)
def test_the_expert_succeeds_at_a_low_frame_rate(task):
    with TaskRollout(task, fps=10) as rollout:
        rollout.reset(SEEDS[0])
        finish(rollout)
        assert rollout.success


@pytest.mark.parametrize("task", ["pick_cube", "place_in_bowl"])
def test_the_expert_tries_again_when_the_cube_is_snatched(rollout_of, task):
    rollout = rollout_of(task)
    rollout.reset(SEEDS[0])
    stage, start = rollout.stage, rollout.stage.position("cube")
    while stage.position("cube")[2] < start[2] + 0.04 and not rollout.timed_out:
        rollout.step(rollout.expert_action())
    stage.place("cube", start + np.array([0.05, 0, 0]), heading=0.3)
    finish(rollout)
    assert rollout.success


@pytest.mark.parametrize("task", TASKS)
def test_doing_nothing_or_acting_at_random_fails(rollout_of, task):
    rollout = rollout_of(task)
    rollout.reset(SEEDS[0])
    assert not idle(rollout, 2)
    rng, bounds = np.random.default_rng(0), action_bounds(rollout.robot.description)
    finish(rollout, lambda: rng.uniform(*bounds))
    assert not rollout.success
    assert rollout.simulation.world.data.time == pytest.approx(rollout.task.time_limit)


def test_a_cube_in_the_air_is_not_picked_up_until_it_is_held(rollout_of):
    rollout = rollout_of("pick_cube")
    rollout.reset(1)
    rollout.stage.place("cube", rollout.stage.position("cube") + np.array([0, 0, 3]))
    assert not idle(rollout, 0.6)
    assert rollout.stage.position("cube")[2] > 1.5

    rollout.reset(1)
    start = rollout.stage.position("cube")
    finish(rollout)
    assert rollout.stage.position("cube")[2] - start[2] > 0.095


@pytest.mark.parametrize(("beside", "inside"), [(0.02, True), (0.2, False)])
def test_the_cube_must_be_inside_the_bowl(rollout_of, beside, inside):
    rollout = rollout_of("place_in_bowl")
    rollout.reset(1)
    rollout.stage.place("cube", rollout.stage.position("bowl") + np.array([beside, 0, 0.04]))
    assert idle(rollout, 1.5) == inside


def test_the_bowl_must_stay_on_the_table(rollout_of):
    rollout = rollout_of("place_in_bowl")
    rollout.reset(1)
    rollout.stage.place("bowl", (0, 1, 0))
    rollout.stage.place("cube", (0, 1, 0.04))
    assert not idle(rollout, 1.5)


@pytest.mark.parametrize(
    ("named", "other", "success"), [(0.65, 0, True), (0.55, 0, False), (0, 1, False), (1, 1, False)]
)
def test_only_the_named_drawer_must_be_open(rollout_of, named, other, success):
    rollout = rollout_of("open_drawer")
    rollout.reset(1)
    stage, (drawer,) = rollout.stage, named_bodies(rollout)
    another = "top_drawer" if drawer != "top_drawer" else "bottom_drawer"
    for name, share in ((drawer, named), (another, other)):
        stage.data.joint(name).qpos = share * stage.model.joint(name).range[1]
    assert idle(rollout, 1) == success


@pytest.mark.parametrize(
    ("right_mat", "miss", "push", "success"),
    [(True, 0.1, 0, True), (True, 0.2, 0, False), (False, 0, 0, False), (True, 0, 0.03, False)],
)
def test_the_robot_must_reach_the_named_mat_past_the_boxes(
    rollout_of, right_mat, miss, push, success
):
    rollout = rollout_of("navigate")
    rollout.reset(1)
    stage, (named,) = rollout.stage, named_bodies(rollout)
    (mat,) = (name for name in ("mat_a", "mat_b") if (name == named) == right_mat)
    x, y, _ = stage.position(mat)
    stage.place_robot(x + miss, y)
    stage.place("box_b", stage.position("box_b") + np.array([push, 0, 0]))
    assert idle(rollout, 1) == success


@pytest.mark.parametrize(
    ("task", "body"),
    [
        ("pick_cube", "cube"),
        ("place_in_bowl", "bowl"),
        ("open_drawer", "top_drawer"),
        ("navigate", "box_a"),
    ],
)
def test_every_kind_of_randomisation_varies(rollout_of, task, body):
    rollout = rollout_of(task)
    stage, model = rollout.stage, rollout.stage.model
    geom = model.body(body).geomadr[0]
    rubber = "wheel_0_tread" if task == "navigate" else "gripper_left_finger_pad_front"
    readings = {
        "position": lambda: stage.position(body)[:2].round(3),
        "robot": lambda: stage.describe()[:4].round(3),
        "joints": lambda: rollout.simulation.robot.measured()[3:8].round(3),
        "size": lambda: model.geom_size[geom],
        "density": lambda: (model.body(body).mass / model.geom_size[geom, 0] ** 3).round(),
        "friction": lambda: model.geom(rubber).friction,
        "resistance": lambda: np.append(model.geom_friction, model.dof_frictionloss),
        "colour": lambda: model.material("fronts").rgba if "drawer" in body else model.geom_rgba,
        "room": lambda: model.material("walls").rgba,
        "light's direction": lambda: model.light_dir,
        "light's colour": lambda: model.light_diffuse,
    }
    seen, instructions = {name: set() for name in readings}, set()
    for seed in range(6):
        rollout.reset(seed)
        instructions.add(rollout.instruction)
        for name, read in readings.items():
            seen[name].add(read().tobytes())
    assert {name: len(values) for name, values in seen.items()} == dict.fromkeys(readings, 6)
    assert len(instructions) > 1


@pytest.mark.parametrize("task", TASKS)
def test_what_the_instruction_names_is_in_view_and_first_in_the_state(rollout_of, task):
    rollout = rollout_of(task)
    stage, cameras = rollout.stage, rollout.simulation.feeds.cameras
    for seed in range(6):
        rollout.reset(seed)
        bodies = named_bodies(rollout)
        assert len(bodies) == (2 if task == "place_in_bowl" else 1), rollout.instruction
        for camera in ("gripper", "head_center", "head_right"):
            view = cameras.view(camera, "segmentation")
            geoms = cameras.image(rollout.simulation.instant(), view)[..., 0]
            shown = stage.model.geom_bodyid[geoms[geoms >= 0]]
            assert all((shown == stage.model.body(body).id).sum() >= 10 for body in bodies)
        _, state = rollout.states()
        for index, body in enumerate(bodies):
            ahead, left, up = state[7 + 9 * index :][:3]
            spot = complex(*state[:2]) + complex(*state[2:4]) * complex(ahead, left)
            assert stage.position(body) == pytest.approx([spot.real, spot.imag, up], abs=0.005)


def test_a_policy_without_memory_picks_up_the_cube_from_the_state_alone(rollout_of):
    rollout = rollout_of("pick_cube")

    def policy():
        robot, world = rollout.states()
        miss, edge, held = world[7:10] - world[4:7], world[-2], world[-1]
        yaw = math.remainder(math.atan2(world[11], world[10]), math.pi / 2)
        is_above = math.hypot(*miss[:2]) < 0.01
        closing = held or (is_above and abs(miss[2]) < 0.008)
        rise = 0.1 if held else miss[2] + (0 if is_above else 0.1)
        drive = (0, 0) if held else np.clip(1.2 * miss[:2], -0.15, 0.15)
        return [*drive, 0, robot[3] + rise, 0.4, yaw, 0.9, 0, 0 if closing else 1000 * edge + 45]

    rollout.reset(SEEDS[0])
    finish(rollout, policy)
    assert rollout.success


@pytest.mark.parametrize("task", TASKS)
def test_an_episode_is_nothing_but_its_named_draws(rollout_of, task, tmp_path):
    rollout = rollout_of(task)
    rollout.reset(1)
    model, state = model_bytes(rollout.stage.model), rollout.simulation.get_state()
    record = {name: value.to_dict() for name, value in rollout.draws.named.items()}
    (tmp_path / "draws.json").write_text(json.dumps(record))
    rollout.reset(2, overrides=tmp_path / "draws.json")
    assert np.array_equal(model_bytes(rollout.stage.model), model)
    assert rollout.simulation.get_state() == state


def test_an_override_changes_its_own_draw_alone():
    with gym.make("robot_sim/PickCube-v0") as env:
        env.reset(seed=1)
        before = env.unwrapped.draws
        env.reset(seed=1, options={"overrides": {"cube_mass": 1.5}})
        after = env.unwrapped.draws
        assert env.unwrapped.rollout.stage.model.body("cube").mass == pytest.approx(1.5)
        assert [name for name in before if (before[name] != after[name]).any()] == ["cube_mass"]
        with pytest.raises(KeyError, match="Did you mean 'cube_mass'"):
            env.reset(seed=1, options={"overrides": {"cube_mas": 1.5}})


def test_a_subclass_may_have_the_drawers_in_another_order():
    class UpsideDown(OpenDrawer):
        scene = mujoco.MjSpec.from_file(str(OpenDrawer.scene))

    for find in (UpsideDown.scene.body, UpsideDown.scene.joint):
        top, bottom = find("top_drawer"), find("bottom_drawer")
        top.name = "spare"
        bottom.name, top.name = "top_drawer", "bottom_drawer"
    with TaskRollout(UpsideDown) as rollout:
        rollout.reset(7, {"drawer": "top"})
        rollout.stage.data.joint("top_drawer").qpos = 0.22
        assert idle(rollout, 1)
