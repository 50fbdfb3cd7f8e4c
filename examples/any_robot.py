"""A robot of your own: a torque-driven arm holds its pose in a gust, on film and in a table."""

import mujoco
import pyarrow.parquet as pq

import robot_sim.runtime as rt
from robot_sim import Simulator

ARM = """
<mujoco>
  <visual><map force="0.08"/><headlight ambient="0.4 0.4 0.4"/></visual>
  <default><joint axis="0 1 0" damping="0.2"/><geom type="capsule" size="0.03"/></default>
  <worldbody>
    <light pos="0.5 -1 3"/>
    <camera name="side" pos="0.3 -1.8 0.7" xyaxes="1 0 0 0 0.1 1"/>
    <geom type="plane" size="3 3 1" rgba="0.35 0.4 0.45 1"/>
    <geom fromto="0 0 0 0 0 0.5" contype="0" conaffinity="0"/>
    <body pos="0 0 0.5">
      <joint name="shoulder"/><geom fromto="0 0 0 0.4 0 0" rgba="0.9 0.5 0.2 1"/>
      <body pos="0.4 0 0">
        <joint name="elbow"/><geom fromto="0 0 0 0.3 0 0" rgba="0.9 0.7 0.3 1"/>
        <site name="tip" pos="0.3 0 0"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor name="shoulder" joint="shoulder" ctrlrange="-30 30"/>
    <motor name="elbow" joint="elbow" ctrlrange="-15 15"/>
  </actuator>
</mujoco>
"""

with Simulator(mujoco.MjSpec.from_string(ARM)) as sim:
    sim.start(headless=True, lockstep=True)
    sim.move_to("shoulder", -0.8)
    sim.move_to("elbow", 0.8)
    sim.wait_command()

    signals = rt.SignalManager("gust.parquet", record_decimation=5)
    signals.request("Sites", "tip", ["xpos"])
    with sim.record(signals, rt.VideoRecorder("gust.mp4", "side", show_loads=True)):
        sim.add_load(rt.VectorForce(name="gust", action_site="tip", fz=-8))
        sim.step(1)
        sim.remove_load("gust")
        sim.step(1)

heights = pq.read_table("gust.parquet")["Sites/tip/xpos:z"].to_numpy()
dip, left = 1000 * (heights[0] - heights.min()), 1000 * abs(heights[-1] - heights[0])
print(f"The tip dipped by {dip:.1f} mm, and ended {left:.1f} mm from where it began.")
