"""A small flat of two rooms, and a judge that does not use the planner's maps."""

import mujoco
import numpy as np


def flat(doorway=0.9, extra=""):
    """The origin is in the west room. The wall at x = 1.5 has a doorway around y = 1."""
    south, north = 1 - doorway / 2, 1 + doorway / 2
    legs = "".join(
        f'<geom type="box" size=".02 .02 .35" pos="{x} {y} .35"/>'
        for x in (-0.55, 0.55)
        for y in (-0.45, 0.45)
    )
    return mujoco.MjSpec.from_string(f"""
    <mujoco><worldbody>
      <geom name="floor" type="plane" size="0 0 1"/>
      <geom name="west" type="box" size=".05 2 1.2" pos="-1.5 0 1.2"/>
      <geom name="east" type="box" size=".05 2 1.2" pos="5 0 1.2"/>
      <geom name="north" type="box" size="3.3 .05 1.2" pos="1.75 2 1.2"/>
      <geom name="south" type="box" size="3.3 .05 1.2" pos="1.75 -2 1.2"/>
      <geom name="inner" type="box" size=".05 2 1.2" pos="1.5 {south - 2} 1.2"/>
      <geom name="jamb" type="box" size=".05 1 1.2" pos="1.5 {north + 1} 1.2"/>
      <geom name="lintel" type="box" size=".05 1 .2" pos="1.5 1 2.2"/>
      <geom name="sill" type="box" size=".05 {doorway / 2} .004" pos="1.5 1 .004"/>
      <body name="table" pos="3.2 0 0">
        <geom type="box" size=".6 .5 .02" pos="0 0 .72"/>{legs}
      </body>
      {extra}
    </worldbody></mujoco>""")


class Touches:
    """Notes, 30 times a second, each body that a robot touches with anything but its wheels."""

    period = 10

    def __init__(self, sim, robot=None):
        engine = sim.connection._engine
        self.engine, self.name, self.names = engine, robot or engine.robot.name, set()
        engine.world.components["touches"] = self

    def update(self, data):
        model, robot = self.engine.model, self.engine.robots[self.name]
        pairs = np.vstack([data.contact.geom, data.contact.geom[:, ::-1]])
        for (ours, other), point in zip(pairs, np.tile(data.contact.pos, (2, 1)), strict=True):
            is_ours, is_other = robot.bodies[model.geom_bodyid[[ours, other]]]
            body = model.body(model.geom_bodyid[other])
            if is_ours and not is_other and (point[2] > 0.012 or body.dofnum[0]):
                self.names.add(body.name if body.id else model.geom(other).name)

    def reset(self, data):
        pass

    def get_state(self):
        return None

    def set_state(self, state):
        pass
