"""A task of about a second, whose expert fails now and then, and policies for it."""

import mujoco
import numpy as np

from robot_sim import RobotSpec, Sensor
from robot_sim.tasks import Task

SCENE = """
<mujoco><worldbody>
  <light directional="true" dir=".2 .3 -1"/>
  <camera name="side/view" pos="0.5 -2 1" xyaxes="1 0 0 0 0 1"/>
  <geom type="plane" size="5 5 1"/>
  <body name="wall" pos="1.1 0 1"><geom type="box" size=".05 2 1"/></body>
  <body name="ball" pos="0.5 0.5 0.05"><freejoint/><geom size=".05"/></body>
</worldbody></mujoco>"""


class Stretch(Task):
    scene = mujoco.MjSpec.from_string(SCENE)
    time_limit = 1.2
    hold_time = 0.1

    def randomize(self, stage, draws):
        self.goal = draws.uniform("goal", 0.15, 0.2)
        self.lazy = draws.uniform("zeal", 0, 1) < 0.3
        red = draws.choice("wall", ["red", "blue"]) == "red"
        stage.set_color("wall", (1, 0, 0) if red else (0, 0, 1))
        stage.resize("ball", draws.uniform("ball_scale", 0.5, 1))
        stage.set_mass("ball", draws.uniform("ball_mass", 0.1, 1))
        return f'Reach for the {"red" if red else "blue"} wall <é & "so">'

    def is_success(self, stage):
        return stage.position("grasp_center_link")[0] > 0.4667 + self.goal - 0.01

    def expert(self, stage, pilot):
        while True:
            yield [0, 0, 0.1, 0.6, 0.1 if self.lazy else self.goal, 0, 0, 0, 30]


class Endless(Stretch):
    time_limit = 12

    def is_success(self, stage):
        return False


class Clock(Sensor):
    name = "clock"

    def measure(self, data, instant):
        return instant.time


WITH_A_CLOCK = RobotSpec("stretch4", sensors=[Clock()])


def reach_if_red(observation):
    red, _, blue = observation["observation.images.gripper"][:10].mean(axis=(0, 1))
    return np.array([0, 0, 0, 0.6, 0.25 if red > blue else 0.1, 0, 0, 0, 0])


def forgetful(observation):
    return [0, 0, 0]
