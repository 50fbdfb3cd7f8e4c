"""A task whose episodes have other numbers of jars, before one of two posters."""

import mujoco
import numpy as np

from robot_sim import RobotSpec
from robot_sim.render.video import png_bytes
from robot_sim.tasks import Task

POSTERS = {"red": (255, 0, 0), "blue": (0, 0, 255)}
CART = """<mujoco><worldbody>
  <body name="cart" pos="0 0 .1"><joint name="x" type="slide" axis="1 0 0"/><geom size=".05"/>
  </body></worldbody><actuator><position name="x" joint="x" kp="100" dampratio="1" ctrlrange="0 1"/>
  </actuator></mujoco>"""


class Shelves(Task):
    robot = RobotSpec(mujoco.MjSpec.from_string(CART))
    time_limit, hold_time = 1.0, 0.0

    def build_scene(self, draws):
        self.jars = draws.choice("jars", range(1, 5))
        self.poster = draws.choice("poster", POSTERS)
        jars = "".join(
            f'<body name="jar_{n}" pos="{0.2 * n} .5 .05"><freejoint/>'
            '<geom type="cylinder" size=".04 .05"/></body>'
            for n in range(self.jars)
        )
        picture = png_bytes(np.full((8, 8, 3), POSTERS[self.poster], np.uint8))
        return mujoco.MjSpec.from_string(
            f"""<mujoco><option timestep="0.00333333333333333"><flag sleep="enable"/></option>
            <asset><texture name="it" file="{self.poster}.png"/>
              <material name="it" texture="it" emission="1"/></asset>
            <worldbody><camera name="front" pos="0 -1 .5" xyaxes="1 0 0 0 0 1"/>
              <geom type="plane" size="2 2 1"/>{jars}
              <body name="poster" pos="5 1 .5"><geom type="box" size=".4 .02 .4" material="it"/>
              </body>
            </worldbody></mujoco>""",
            assets={f"{self.poster}.png": picture},
        )

    def randomize(self, stage, draws):
        stage.model.body("poster").pos[0] = 0  # into view, although MuJoCo has placed it for good
        return f"{self.jars} {self.poster}"

    def is_success(self, stage):
        return stage.position("robot/cart")[0] > 0.29 and stage.touches("jar_0", "world")

    def observe(self, stage):
        return [self.jars]

    def advise(self, stage, pilot):
        return [0.3]
