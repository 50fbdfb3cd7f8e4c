"""A task of your own: press a button on the table.

Run this file for one episode. From its folder, the task's name is `custom_task:PressButton`.
"""

import gymnasium as gym
import mujoco

import robot_sim
from robot_sim.tasks import Task

SCENE = f"""
<mujoco>
  <include file="{robot_sim.models_path}/tasks/table.xml"/>
  <worldbody>
    <body name="switch" pos="1 0 0.74" mocap="true">
      <geom type="box" pos="0 0 0.015" size="0.06 0.06 0.015" material="steel" contype="0"/>
      <body name="button" pos="0 0 0.05">
        <joint name="button" type="slide" axis="0 0 -1" range="0 0.015" stiffness="300"
               damping="5"/>
        <geom type="cylinder" pos="0 0 -0.012" size="0.04 0.012" mass="0.03" contype="0"/>
      </body>
    </body>
  </worldbody>
</mujoco>
"""
COLORS = {"red": (0.85, 0.15, 0.1), "green": (0.15, 0.65, 0.25)}


class PressButton(Task):
    scene = mujoco.MjSpec.from_string(SCENE)
    time_limit = 15.0

    def randomize(self, stage, draws):
        color = draws.choice("color", COLORS)
        stage.set_color("button", COLORS[color])
        x, y = draws.uniform("switch_xy", (0.85, -0.25), (1.05, 0.15))
        stage.place("switch", (x, y, 0.74))
        stage.place_robot(x=0, y=0, lift=1.0, wrist_pitch=0.7)
        stage.vary_lights(draws)
        return f"Press the {color} button."

    def is_success(self, stage):
        return stage.data.joint("button").qpos[0] > 0.008

    def expert(self, stage, pilot):
        x, y, z = stage.position("button")
        yield from pilot.reach((x, y, z + 0.08), pitch=1.2, within=0.015)
        yield from pilot.reach((x, y, z + 0.003))


if __name__ == "__main__":
    with gym.make("robot_sim/Task-v0", task=PressButton) as env:
        _, info = env.reset(seed=0)
        print(info["task"])
        terminated = truncated = False
        while not (terminated or truncated):
            _, _, terminated, truncated, info = env.step(env.unwrapped.expert_action())
        print("Success." if info["is_success"] else "Out of time.")
