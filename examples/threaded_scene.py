"""Run any MuJoCo model in the background, and steer it from ordinary top-to-bottom code.

A paddle on a two-joint arm sweeps balls across the floor. With a display you get the viewer (Space
pauses, Q quits) and a window for the overhead camera.
"""

import time

import mujoco
import numpy as np

from robot_sim.scene import mujoco_scene

SWEEPER = """
<mujoco model="sweeper">
  <statistic center="0.1 0 0.05" extent="0.9"/>
  <visual>
    <global azimuth="150" elevation="-30"/>
    <headlight ambient="0.4 0.4 0.4" diffuse="0.3 0.3 0.3" specular="0 0 0"/>
  </visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.6 0.75 0.9" rgb2="1 1 1" width="64"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.8 0.82 0.85" rgb2="0.7 0.73 0.78"
             width="128" height="128"/>
    <material name="tiles" texture="tiles" texrepeat="8 8" texuniform="true"/>
  </asset>
  <default>
    <joint axis="0 0 1" damping="0.5"/>
    <position kp="30"/>
    <default class="ball"><geom size="0.035" condim="6" friction="1 0.01 0.003"/></default>
  </default>
  <worldbody>
    <light directional="true" dir="-0.4 0.4 -1" diffuse="0.45 0.45 0.45" specular="0.1 0.1 0.1"/>
    <camera name="overhead" pos="0.15 0 1.4"/>
    <geom type="plane" size="0 0 0.1" material="tiles"/>
    <geom type="cylinder" pos="0 0 0.04" size="0.06 0.04" rgba="0.2 0.22 0.27 1"/>
    <body pos="0 0 0.11">
      <joint name="shoulder"/>
      <geom type="capsule" fromto="0 0 0 0.25 0 0" size="0.025" rgba="0.95 0.55 0.1 1"/>
      <body pos="0.25 0 0">
        <joint name="elbow"/>
        <geom type="capsule" fromto="0 0 0 0.15 0 0" size="0.02" rgba="0.95 0.55 0.1 1"/>
        <geom type="box" pos="0.13 0 -0.055" size="0.09 0.008 0.045" rgba="0.2 0.22 0.27 1"/>
      </body>
    </body>
    <body name="red" pos="0.33 0.17 0.035">
      <freejoint/><geom class="ball" rgba="0.85 0.15 0.15 1"/>
    </body>
    <body name="blue" pos="0.33 -0.17 0.035">
      <freejoint/><geom class="ball" rgba="0.15 0.4 0.9 1"/>
    </body>
  </worldbody>
  <actuator>
    <position name="shoulder" joint="shoulder"/>
    <position name="elbow" joint="elbow"/>
  </actuator>
</mujoco>
"""

with mujoco_scene(model=mujoco.MjModel.from_xml_string(SWEEPER), show_camera=["overhead"]) as scene:
    scene.mj_wait(0.2)  # simulated seconds, for the balls to settle

    while scene.visual_thread.is_alive() and scene.data.time < 4.2:
        with scene.lock():
            phase = (scene.data.time - 0.2) * np.pi / 2
            scene.data.ctrl = 0.8 * np.sin(phase), 0.2 * np.sin(2 * phase)
        time.sleep(0.01)

    scene.mj_pause()
    for ball in ("red", "blue"):
        print(f"The {ball} ball is at {scene.data.body(ball).xpos.round(2)} m.")
    image = scene.mj_capture_camera("overhead", height=480, width=640)
    print(f"Captured an image of shape {image.shape} at t = {scene.data.time:.2f} s.")
