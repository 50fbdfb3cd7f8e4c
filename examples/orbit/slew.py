"""Turn a satellite by 90 degrees with three reaction wheels, whose torque and speed are limited."""

import mujoco
import numpy as np
from charts import Chart, save

from robot_sim.orbit import MjoSpec, OrbitInit, mjo_step

XML = """
<mujoco>
  <option timestep="0.02"/>
  <worldbody>
    <body name="bus"><freejoint/><geom type="box" size="0.3 0.4 0.5" mass="100"/></body>
  </worldbody>
</mujoco>
"""
TOP_RATE = np.radians(2.0)

spec = MjoSpec.from_xml_string(XML)
for axis in np.eye(3):
    spec.mjorbit.add_reaction_wheel(
        body_name="bus", axis_body=axis, inertia=0.002, torque_limit=0.05, speed_limit=600
    )
model = spec.compile()
data = model.make_data(orbit=OrbitInit([6878.137, 0, 0], [0, 7.613, 0]))
inertia = model.body("bus").inertia

goal, error = np.zeros(4), np.zeros(3)
mujoco.mju_axisAngle2Quat(goal, np.array([1, 2, 2]) / 3, np.pi / 2)
log = []
while data.time < 100:
    mujoco.mju_subQuat(error, goal, data.qpos[3:7])
    angle = np.linalg.norm(error)
    wanted_rate = error * min(0.15, TOP_RATE / angle)
    # The body turns against its wheels.
    data.actuators.rw_torque_cmd = -inertia * (wanted_rate - data.qvel[3:6])
    log.append([data.time, np.degrees(angle), *data.actuators.rw_speed])
    for _ in range(10):
        mjo_step(model, data)

times, angles, *speeds = np.transpose(log)
print(f"Turned from {angles[0]:.0f} to {angles[-1]:.3f} deg off the goal.")
print(f"The wheels peaked at {np.abs(speeds).max():.1f} rad/s", end=" ")
print(f"and ended below {np.abs(data.actuators.rw_speed).max():.1f}.")
wheels = {f"wheel {name}": (times, speed) for name, speed in zip("xyz", speeds, strict=True)}
save(
    "slew.svg",
    Chart("seconds", "angle to the goal (deg)", {"": (times, angles)}),
    Chart("seconds", "speed (rad/s)", wheels),
)
