"""A task that one key finishes."""

import mujoco

from robot_sim.tasks import Task


class Raise(Task):
    scene = mujoco.MjSpec.from_string("""
    <mujoco><worldbody><geom type="plane" size="5 5 1"/>
      <body name="ball" pos="1 1 0.05"><freejoint/><geom size=".05"/></body>
    </worldbody></mujoco>""")
    hold_time = 0.1
    time_limit = 0.1  # which does not bind a person

    def randomize(self, stage, draws):
        stage.resize("ball", draws.uniform("scale", 0.5, 1))
        stage.place("ball", (1, 1, 0.1))
        self.goal = stage.hand.position()[2] + 0.03
        return f"Raise the hand, number {draws.seed % 10**6}."

    def is_success(self, stage):
        return stage.hand.position()[2] > self.goal
