"""Finding a user's task by name."""

import shutil
import sys
from pathlib import Path

import pytest

from robot_sim import RobotSimError
from robot_sim.tasks.registry import load_object, load_task
from robot_sim.tasks.rollout import TaskRollout
from tests.support import write_scene
from tests.tasks.episodes import finish

EXAMPLE = Path(__file__).parents[2] / "examples" / "custom_task.py"
MINE = """
from robot_sim.tasks import Task

class Unfinished(Task):
    scene = "scene.xml"
    def randomize(self, stage, draws):
        return "Wait."

class Wait(Unfinished):
    def is_success(self, stage):
        return True

class Picky(Wait):
    def __init__(self, level):
        pass

def policy(observation):
    return 7
"""


@pytest.fixture(autouse=True)
def _in_a_users_folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(MINE)
    (tmp_path / "broken.py").write_text("import a_missing_library")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each not in ("", ".")])
    yield
    for name in ("mine", "custom_task"):
        sys.modules.pop(name, None)


def test_the_example_is_found_in_the_current_folder_and_solved(tmp_path):
    shutil.copy(EXAMPLE, tmp_path)
    with TaskRollout(load_task("custom_task:PressButton")) as rollout:
        rollout.reset(1)
        finish(rollout)
        assert rollout.success
        assert rollout.stage.touches("stretch4", "button")


def test_a_relative_scene_is_beside_the_tasks_file(tmp_path, monkeypatch):
    write_scene(tmp_path, '<geom name="lawn" type="plane" size="5 5 1"/>')
    task = load_task("mine:Wait")
    monkeypatch.chdir(tmp_path.parent)
    assert TaskRollout(task).simulation.model.geom("lawn").size[0] == 5


def test_any_object_loads():
    assert load_object("mine:policy", "policy")(None) == 7
    assert load_object("os.path:sep.join", "policy")("ab") == "a/b"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pick_cub", "Did you mean 'pick_cube'.*module:Class"),
        ("mine.py:Wait", "my_file:name for my_file.py"),
        ("folder/mine:Wait", "module:name"),
        ("mine:", "module:name"),
        ("yours:Wait", "Put yours.py in the current folder"),
        ("mine:Wiat", "mine.py: No task 'Wiat'. Did you mean 'Wait'"),
        ("mine:policy", "subclass of robot_sim.tasks.Task"),
        ("mine:Unfinished", "must define is_success"),
        ("mine:Picky", "give each a default"),
    ],
)
def test_a_bad_name_says_what_to_do(name, message):
    with pytest.raises(RobotSimError, match=message):
        load_task(name)


def test_a_failing_import_in_the_users_file_is_not_disguised():
    with pytest.raises(ModuleNotFoundError, match="a_missing_library"):
        load_task("broken:Task")
