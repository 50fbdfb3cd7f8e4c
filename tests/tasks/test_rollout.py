"""Episodes: what they depend on, what they show, and what is refused."""

import mujoco
import numpy as np
import pytest

from robot_sim import RobotSimError, StretchCameras
from robot_sim.tasks import Task
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.studio.pick_cube import PickCube
from tests.tasks.episodes import TASKS, finish, model_bytes


class Bare(Task):
    scene = mujoco.MjSpec.from_string(
        '<mujoco><worldbody><geom type="plane" size="5 5 1"/></worldbody></mujoco>'
    )

    def randomize(self, stage, draws):
        return "Wait."

    def is_success(self, stage):
        return False


def bare(**members):
    return type("Mine", (Bare,), members)


@pytest.mark.parametrize("task", TASKS)
def test_a_seed_and_the_actions_decide_every_bit(rollout_of, task):
    used, seed = rollout_of(task), 2**63 - 1
    used.reset(3)
    for _ in range(60):
        used.step(used.expert_action())
    used.image("gripper")
    used.reset(seed)
    world = used.simulation.world
    assert world.data.time == 0
    assert np.abs(world.data.qvel).max() < 2e-3
    model, start, picture = model_bytes(world.model), world.get_state(), used.image("gripper")
    actions = finish(used)

    with TaskRollout(task, renderer="cpu") as fresh:
        fresh.reset(seed)
        assert fresh.instruction == used.instruction
        assert np.array_equal(model_bytes(fresh.simulation.model), model)
        assert fresh.simulation.get_state() == start
        assert np.array_equal(fresh.image("gripper"), picture)
        assert len(finish(fresh, iter(actions).__next__)) == len(actions)
        assert fresh.success
        assert fresh.simulation.get_state() == world.get_state()

        # With no task at all: so nothing but the commands has moved anything.
        fresh.simulation.set_state(start)
        for action in actions:
            fresh.simulation.robot.act(action.tolist())
            fresh.simulation.world.step(10)
        assert fresh.simulation.get_state() == world.get_state()


def test_what_a_task_changes_is_undone_before_the_next_episode():
    def randomize(self, stage, draws):
        self.episodes += 1
        stage.model.opt.gravity[2] *= 0.9
        stage.model.geom_rgba[0, 0] *= 0.5
        return f"{self.episodes} {stage.model.opt.gravity} {stage.model.geom_rgba[0]}"

    rollout = TaskRollout(bare(episodes=0, randomize=randomize))
    rollout.reset(0)
    first = rollout.instruction
    rollout.reset(1)
    assert rollout.instruction == first


def test_success_must_last_and_can_be_lost():
    def is_success(self, stage):
        return 0.15 < stage.data.time < 0.35 or 0.45 < stage.data.time < 0.85

    rollout = TaskRollout(bare(is_success=is_success, time_limit=1), fps=10)
    rollout.reset(0)
    successes = []
    while not rollout.timed_out:
        rollout.step(rollout.simulation.robot.measured())
        successes.append(rollout.success)
    assert successes == [False] * 6 + [True] * 2 + [False] * 2


def test_the_expert_advances_once_a_frame_and_then_stops_the_base():
    def expert(self, stage, pilot):
        yield [0.1, 0, 0, 0.7, 0, 0, 0, 0, 0]
        yield [0.2, 0, 0, 0.8, 0, 0, 0, 0, 0]

    rollout = TaskRollout(bare(expert=expert))
    rollout.reset(0)
    actions = []
    for _ in range(3):
        rollout.expert_action()[:] = 9
        actions.append(rollout.expert_action())
        rollout.step(actions[-1])
    assert actions[0].dtype == np.float32
    assert np.array(actions)[:, [0, 3]].ravel() == pytest.approx([0.1, 0.7, 0.2, 0.8, 0, 0.8])


def test_observations_are_upright_rgb_under_short_names():
    cameras = ["gripper", StretchCameras.cam_nav_rgb_se4_left, "head_right", "overview"]
    with TaskRollout(PickCube, cameras=cameras, camera_size=(192, 120)) as rollout:
        rollout.reset(0)
        rollout.stage.set_color("table", (1, 0, 0))
        seen = rollout.observation()
        assert {name: array.shape for name, array in seen.items()} == {
            "observation.state": (9,),
            "observation.environment_state": (36,),
            "observation.images.gripper": (120, 192, 3),
            "observation.images.head_left": (192, 120, 3),
            "observation.images.head_right": (192, 120, 3),
            "observation.images.overview": (120, 192, 3),
        }
        for name, shape in rollout.image_shapes.items():
            image = seen[f"observation.images.{name}"]
            assert image.shape == shape
            assert np.array_equal(image, rollout.image(name))
            assert ((image[..., 0] > 120) & (image[..., 2] < 40)).sum() > 300
        for head in ("head_left", "head_right"):
            image = seen[f"observation.images.{head}"]
            assert image[20:40, 50:70].mean() > image[130:170, 50:70].mean() + 30  # sky over floor
        again = rollout.observation()
        assert not any(np.shares_memory(seen[name], again[name]) for name in seen)


def test_a_camera_has_its_short_name_however_it_is_asked_for():
    cameras = ["cam_d405_rgb", StretchCameras.cam_nav_rgb_se4_left, "gripper_depth"]
    with TaskRollout(Bare, cameras=cameras, camera_size=(8, 6)) as rollout:
        shapes = {"gripper": (6, 8, 3), "head_left": (8, 6, 3), "gripper_depth": (6, 8)}
        assert rollout.image_shapes == shapes


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        (Bare, {"fps": 24}, "300 Hz, got 24.* 20, 25, 30, 50"),
        (Bare, {"fps": 600}, "must divide"),
        (Bare, {"fps": 0}, "fps must be at least 1"),
        (Bare, {"cameras": "gripper"}, "must be a list"),
        (Bare, {"cameras": ["griper"]}, "No camera 'griper'. Did you mean 'gripper'"),
        (bare(scene=None), {}, "Mine has no scene"),
        (bare(scene="nowhere.xml"), {}, "nowhere.xml does not exist"),
        (bare(time_limit=0), {}, "time_limit must be above zero"),
    ],
)
def test_bad_settings_are_refused(task, options, message):
    with pytest.raises(RobotSimError, match=message):
        TaskRollout(task, **options)


def test_bad_calls_are_refused_and_change_nothing():
    rollout = TaskRollout(Bare)
    with pytest.raises(ValueError, match="Call reset first"):
        rollout.step(np.zeros(9))
    rollout.reset(0)
    before = rollout.simulation.get_state()
    for seed in (-1, 2**63, 1.5):
        with pytest.raises(ValueError, match="seed must be"):
            rollout.reset(seed)
    with pytest.raises(ValueError, match="9 numbers, got 8"):
        rollout.step(np.zeros(8))
    with pytest.raises(ValueError, match=r"action\[8\] must be finite"):
        rollout.step([0.1] * 8 + [np.nan])
    for _ in range(2):
        with pytest.raises(ValueError, match="Bare has no expert"):
            rollout.expert_action()
    assert rollout.simulation.get_state() == before


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"randomize": lambda *_: None}, "randomize must return the instruction"),
        ({"observe": lambda *_: [[1, 2]]}, "observe must return a flat list"),
        ({"observe": lambda *_: [np.zeros(3), 1]}, "observe must return a flat list"),
        ({"expert": lambda *_: None}, "expert must yield actions"),
        ({"expert": lambda _, stage, pilot: [pilot.wait(1)]}, "`yield from`, not `yield`"),
    ],
)
def test_mistakes_in_a_task_are_named(members, message):
    def run(rollout):
        rollout.reset(0)
        rollout.observation()
        rollout.expert_action()

    with pytest.raises(RobotSimError, match=message):
        run(TaskRollout(bare(**members)))


def test_a_robot_placed_inside_a_wall_is_refused():
    class Walled(Task):
        scene = mujoco.MjSpec.from_string(
            """<mujoco><worldbody><geom type="plane" size="9 9 1"/>
            <geom name="wall" type="box" size=".1 2 1" pos="3 0 1"/></worldbody></mujoco>"""
        )

        def randomize(self, stage, draws):
            stage.place_robot(3, 0)
            return "Get out."

        def is_success(self, stage):
            return False

    with TaskRollout(Walled) as rollout, pytest.raises(ValueError, match=r"'wall'.*seed 4"):
        rollout.reset(4)
