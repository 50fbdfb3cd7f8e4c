"""A sensor of your own, a bumper, that lands in a dataset. Stretch drives gently into a wall."""

import mujoco
import numpy as np
import pyarrow.parquet as pq

from robot_sim import RobotSpec, Sensor, Simulation
from robot_sim.datasets import Recorder

ROOM = """
<mujoco><worldbody>
  <light pos="0 0 3"/>
  <geom type="plane" size="5 5 1"/>
  <geom type="box" size=".05 1 .1" pos="-.4 0 .1"/>
</worldbody></mujoco>"""


class Bumper(Sensor):
    """The newtons with which anything pushes the base from the side."""

    name = "bumper"

    def setup(self):
        self.base = self.parts.id("body", "base_link")

    def measure(self, data, instant):
        wrench, total = np.empty(6), 0.0
        for index, contact in enumerate(data.contact):
            is_sideways = abs(contact.frame[2]) < 0.5
            if is_sideways and self.base in self.model.geom_bodyid[contact.geom]:
                mujoco.mj_contactForce(self.model, data, index, wrench)
                total += wrench[0]
        return total


robots = {"stretch": RobotSpec("stretch4", sensors=[Bumper()])}
sim = Simulation(mujoco.MjSpec.from_string(ROOM), robots=robots)
with sim, Recorder(sim, "bumps", "Back into the wall", cameras=[]) as recorder:
    recorder.start()
    sim.set_base_velocity(-0.1, 0)
    sim.step(3)
    recorder.keep()

rows = pq.read_table("bumps/data/chunk-000/file-000.parquet")
force = rows["observation.bumper"].to_numpy()
print(
    f"The bumper touched after {force.nonzero()[0][0] / 30:.1f} s, with up to {force.max():.0f} N."
)
