"""Tasks for `collect --from`: without their experts, and with clumsy ones."""

import mujoco
import numpy as np

from robot_sim.tasks import Task
from robot_sim.tasks.tabletop import PickCube, PlaceInBowl

UP = np.array([0, 0, 1.0])


class PickAlone(PickCube):
    def advise(self, stage, pilot):
        raise AssertionError("the expert was asked")


class PlaceClumsily(PlaceInBowl):
    """Its demonstrations wander, wait and drop the cube, and take longer than the task allows."""

    time_limit = 90

    def expert(self, stage, pilot):
        yield from pilot.reach(
            stage.hand.position() + np.array([0, 0.25, 0.1]), pitch=0.9, grip_mm=110
        )
        yield from pilot.wait(14)
        for height in (0.05, 0.14):
            yield from pilot.reach(stage.position("cube") + 0.12 * UP, grip_mm=110)
            yield from pilot.reach(stage.position("cube") + 0.004 * UP)
            yield from pilot.grasp()
            yield from pilot.reach(stage.hand.position() + height * UP)
        yield from pilot.reach(stage.position("bowl") + 0.16 * UP)
        yield from pilot.reach(stage.position("bowl") + 0.06 * UP)
        yield from pilot.move(grip_mm=100)
        yield from pilot.reach(stage.position("bowl") + 0.2 * UP)


class Press(Task):
    scene = mujoco.MjSpec.from_string("""
    <mujoco><worldbody><geom type="plane" size="5 5 1"/>
      <body name="panel" mocap="true">
        <body name="red_button" pos="0 .1 0"><joint type="slide" axis="1 0 0" frictionloss="2"/>
          <geom type="box" size=".02 .04 .04"/></body>
        <body name="blue_button" pos="0 -.1 0"><joint type="slide" axis="1 0 0" frictionloss="2"/>
          <geom type="box" size=".02 .04 .04"/></body>
      </body>
    </worldbody></mujoco>""")

    def randomize(self, stage, draws):
        place = draws.uniform("place", (0.75, -0.1, 0.5), (0.9, 0.1, 0.8))
        stage.place("panel", place, draws.uniform("heading", -0.3, 0.3))
        self.color = draws.choice("color", ["red", "blue"])
        return f"Press the {self.color} button."

    def is_success(self, stage):
        return (
            stage.data.qpos[:2].argmax() == (self.color == "blue")
            and stage.data.qpos[:2].max() > 0.02
        )

    def expert(self, stage, pilot):
        button, inward = stage.position(f"{self.color}_button"), stage.rotation("panel")[:, 0]
        yield from pilot.reach(button - 0.1 * inward, heading=stage.heading("panel"), grip_mm=0)
        yield from pilot.reach(button + 0.02 * inward)
