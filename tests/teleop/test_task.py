"""`teleop --task`, in a real terminal."""

import re

import pytest
from typer.testing import CliRunner

from robot_sim import cli
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.replay import _verify_episode
from robot_sim.datasets.spec import ENVIRONMENT
from robot_sim.datasets.task_recorder import _attempts_in
from robot_sim.tasks.rollout import TaskRollout
from tests.support import eventually
from tests.teleop.rig import ROBOT_SIM, STARTING, Terminal

TASK = "tests.teleop.chores:Raise"


def let_go(terminal):
    """In a terminal, a key stays down until another is typed."""
    for _ in range(2):
        reports = terminal.output.count(" s: x ")
        terminal.type("z")
        eventually(lambda before=reports: terminal.output.count(" s: x ") > before)


@pytest.mark.slow
def test_successes_are_kept_with_their_seeds_and_replay_exactly(tmp_path):
    options = "--task", TASK, "--robot", "stretch3", "--cameras", "none", "--record", tmp_path
    with Terminal(*ROBOT_SIM, "teleop", *options) as terminal:
        terminal.says("Raise the hand")
        terminal.repeat("k", until=lambda: "Recording episode 1" in terminal.output)
        terminal.type("q\x7f")  # Q turns a Stretch 4, so it must not quit here
        terminal.says("Discarded episode 1. Again")
        let_go(terminal)
        terminal.repeat("i", until=lambda: "Success. Kept episode 1. Next" in terminal.output)
        terminal.type("0")
        eventually(lambda: terminal.output.count("Next") == 2, STARTING)
        let_go(terminal)
        assert "Recording episode 2" not in terminal.output
        terminal.repeat("i", until=lambda: "Success. Kept episode 2. Next" in terminal.output)
        terminal.type(".")
        assert terminal.exit_code() == 0
    first, again, skipped, third, _ = re.findall(r"Raise the hand, number \d+\.", terminal.output)
    assert first == again != skipped != third
    layout = Layout(tmp_path)
    assert layout.read_settings().source["task"] == TASK
    assert _attempts_in(layout) == 3
    with TaskRollout(TASK, robot="stretch3") as rollout:
        for index, instruction in enumerate((first, third)):
            episode = Episode.read(layout.log(index))
            rollout.reset(episode.seed)
            assert episode.success
            assert episode.instruction == instruction == rollout.instruction
            assert episode.log.frames["qpos"][0] == pytest.approx(rollout.stage.data.qpos, abs=0.01)
            assert rollout.stage.model.body("ball").mass in episode.edits.fields["body_mass"][1]
            assert layout.read_settings().spec.environment_names == rollout.environment_names
            states, frames = episode.log.frames[ENVIRONMENT], episode.log.frames
            lift = frames["state"][:, layout.read_settings().spec.state_names.index("lift")]
            height = states[:, rollout.environment_names.index("gripper.z")]
            assert height - height[0] == pytest.approx(lift - lift[0], abs=0.003)
            assert height[-1] > height[0] + 0.025
            assert _verify_episode(layout, "stretch3", index).outcome == "same"


@pytest.mark.parametrize(
    "option", ["--scene=a.xml", "--connect=lab", "--instruction=Do", "--base=free", "--arg=a=1"]
)
def test_what_a_task_decides_cannot_be_given(option):
    result = CliRunner().invoke(cli.app, ["teleop", "--task", TASK, option])
    assert option.split("=")[0] in str(result.exception)
