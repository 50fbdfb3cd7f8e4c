"""Record episodes with `robot-sim teleop --task`, pressing its keys from a script.

    xvfb-run -s "-screen 0 1600x1000x24" python scripts/scripted_teleop.py pick_cube DIR

It drives as a person at a keyboard does: along one axis at a time, with pauses, detours, overshoots
and sometimes a grasp at the air. The keys reach the real window through X11's XTEST.
"""

import argparse
import contextlib
import math
import random
import threading
import time
from types import SimpleNamespace
from unittest import mock

from Xlib import XK, X, display
from Xlib.ext import xtest

from robot_sim import cli
from robot_sim.robots.manipulator import angles_of
from robot_sim.tasks.rollout import TaskRollout

# For each axis, the keys that raise and lower it, its speed, and how far it coasts.
STRETCH4 = {
    "x": ("k", "h", 0.08, 0.015),
    "y": ("a", "d", 0.2, 0.07),
    "z": ("u", "j", 0.1, 0.02),
    "pitch": ("c", "v", 0.3, 0.05),
}
ARM = STRETCH4 | {
    "x": ("w", "s", 0.1, 0.02),
    "y": ("a", "d", 0.1, 0.02),
    "heading": ("p", "o", 0.5, 0.1),
    "pitch": ("c", "v", 0.5, 0.1),
}


class EpisodeOver(Exception):
    pass


class Person:
    def __init__(self, task, episodes, seed):
        self.task, self.episodes, self.rng = task, episodes, random.Random(seed)
        self.screen, self.sees, self.successes, self.episode = display.Display(), None, 0, None

    def look(self, rollout):
        """Note what the window shows. Teleop calls this whenever it has judged a frame."""
        stage, hand = rollout.stage, rollout.stage.hand
        heading, pitch, _ = angles_of(hand.rotation())
        self.successes += rollout.success
        self.sees = SimpleNamespace(
            **dict(zip("xyz", hand.position(), strict=True)),
            heading=heading,
            pitch=pitch,
            gap=hand.gap(),
            hand=hand,
            base_x=hand.stance()[0],
            places={body: stage.position(body) for body in stage.movable_bodies},
            cube_heading=stage.heading("cube"),
            is_held=stage.is_held("cube"),
            seed=rollout.draws.seed,
            time=stage.data.time,
            is_success=rollout.success,
        )

    def wait(self, seconds, until=lambda: False):
        """Count simulated seconds, so that a busy machine changes little."""
        end = self.sees.time + seconds
        while True:
            if self.sees.is_success or self.sees.seed != self.episode:
                raise EpisodeOver
            if self.sees.time >= end or until():
                return
            time.sleep(0.01)

    def press(self, key, seconds=0.03, until=lambda: False):
        code = self.screen.keysym_to_keycode(XK.string_to_keysym(key))
        xtest.fake_input(self.screen, X.KeyPress, code)
        self.screen.sync()
        try:
            self.wait(seconds, until)
        finally:
            xtest.fake_input(self.screen, X.KeyRelease, code)
            self.screen.sync()

    def pause(self):
        self.wait(self.rng.uniform(0.3, 1.5))

    def go(self, axis, goal, within=0.006):
        """Hold a key until nearly there, then correct with taps."""
        more, less, speed, coast = self.keys[axis]
        goal += self.rng.uniform(-0.5, 0.5) * within
        for _ in range(15):
            if abs(error := goal - getattr(self.sees, axis)) < within:
                break
            key, sign = (more, 1) if error > 0 else (less, -1)
            if abs(error) > 1.5 * coast:
                self.press(key, 8, lambda s=sign: s * (goal - getattr(self.sees, axis)) < coast)
            else:
                self.press(
                    key,
                    max(0.7 * abs(error) / speed, 0.7 * math.sqrt(2 * abs(error)) * (speed == 0.2)),
                )
            self.wait(0.5)
        self.pause()

    def detour(self):
        axis = self.rng.choice("yyz")
        away = self.rng.uniform(0.04, 0.12) * (1 if axis == "z" else self.rng.choice([-1, 1]))
        self.go(axis, getattr(self.sees, axis) + away, 0.03)

    def over(self, body, within):
        x, y, _ = self.sees.places[body]
        while self.sees.hand.twist_size and x - self.sees.base_x > 0.75:
            self.press("w", 3, lambda: x - self.sees.base_x < 0.73)
            self.wait(1)
        for _ in range(2):
            self.go("y", y, within)
            self.go("x", x, within)

    def open(self):
        self.press("n", 8, lambda: self.sees.gap > min(0.11, self.sees.hand.widest - 0.002))

    def play(self):
        self.pause()
        self.open()
        self.go("pitch", self.sees.hand.grasp_pitch, 0.08)
        height = self.sees.places["cube"][2]
        self.go("z", max(self.sees.z, height + self.rng.uniform(0.09, 0.14)), 0.02)
        self.detour()
        self.over("cube", 0.008)
        if not self.sees.hand.holds_corners:
            turn = math.remainder(self.sees.cube_heading - self.sees.heading, math.pi / 2)
            self.go("heading", self.sees.heading + turn, 0.08)
        if self.rng.random() < 0.3:  # too high, and closes on air
            self.go("z", height + 0.06, 0.01)
            self.press("m", 1.5)
            self.open()
        self.go("z", height + 0.004)
        self.press("m", 8, lambda: self.sees.is_held)
        if not self.sees.is_held:
            return
        self.press("m", 0.8)
        self.pause()
        self.go("z", height + self.rng.uniform(0.13, 0.17), 0.015)
        if self.task == "place_in_bowl":
            self.detour()
            self.over("bowl", 0.02)
            self.go("z", self.sees.places["bowl"][2] + 0.06, 0.008)
            self.press("n", 3, lambda: not self.sees.is_held)
            self.press("n", 0.5)
            self.go("z", self.sees.z + 0.1, 0.02)
        self.wait(2)

    def work(self):
        while self.sees is None:
            time.sleep(0.2)
        for window in self.screen.screen().root.query_tree().children:
            if "robot-sim" in (window.get_wm_class() or ()):
                window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self.keys = STRETCH4 if self.sees.hand.twist_size else ARM
        self.episode = self.sees.seed
        if self.keys is ARM:
            self.press("f")
        while self.successes < self.episodes:
            with contextlib.suppress(EpisodeOver):
                self.play()
                self.press("0")
            while self.sees.seed == self.episode:
                time.sleep(0.1)
            self.episode = self.sees.seed
        self.press("period", 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["pick_cube", "place_in_bowl"])
    parser.add_argument("folder")
    parser.add_argument("--episodes", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    given, for_teleop = parser.parse_known_args()
    person, judge = Person(given.task, given.episodes, given.seed), TaskRollout.end_step

    def judge_and_look(rollout):
        judge(rollout)
        person.look(rollout)

    threading.Thread(target=person.work, daemon=True).start()
    options = ["--task", given.task, "--record", given.folder, "--seed", str(given.seed)]
    with mock.patch.object(TaskRollout, "end_step", judge_and_look):
        cli.app(["teleop", "--keys", "window", *options, *for_teleop])


if __name__ == "__main__":
    main()
