"""Let a body drift beside the chief for two orbits, and compare with Clohessy and Wiltshire."""

import numpy as np
from charts import Chart, save

from robot_sim.orbit import MjoSpec, OrbitInit, mjo_set_state, rollout

XML = """
<mujoco>
  <option timestep="0.5"/>
  <worldbody><body name="probe"><freejoint/><geom size="0.2" mass="10"/></body></worldbody>
  <mjorbit use_j2="false"/>
</mujoco>
"""
RADIUS = 6778.137  # km
POSITION, VELOCITY = (10.0, 0.0, 0.0), (0.0, -0.021, 0.0)  # up, ahead and sideways; m and m/s

model = MjoSpec.from_xml_string(XML).compile()
n = np.sqrt(model.central_body.gm / RADIUS**3)
data = model.make_data(orbit=OrbitInit([RADIUS, 0, 0], [0, n * RADIUS, 0]))
data.qpos[:3] = data.world_position_from_lvlh(POSITION)
data.qvel[:3] = data.world_velocity_from_lvlh(POSITION, VELOCITY)
(states,), _ = rollout(model, data, nstep=round(2 * 2 * np.pi / n / model.opt.timestep))

path = []
for state in states[::80]:
    mjo_set_state(model, data, state)
    path.append(data.lvlh_position_from_world(data.qpos[:3]))
up, ahead, _ = np.transpose(path)

angle, x, vy = n * states[::80, 0], POSITION[0], VELOCITY[1]
linear_up = (4 - 3 * np.cos(angle)) * x + 2 * (1 - np.cos(angle)) * vy / n
linear_ahead = 6 * (np.sin(angle) - angle) * x + (4 * np.sin(angle) - 3 * angle) * vy / n
gap = 1e3 * np.hypot(up - linear_up, ahead - linear_ahead)

print(f"Drifted {-ahead[-1]:.1f} m behind, within {gap.max():.2f} mm of the linear solution.")
paths = {"simulated": (ahead, up), "Clohessy-Wiltshire": (linear_ahead, linear_up)}
save(
    "free_drift.svg",
    Chart("ahead of the chief (m)", "above the chief (m)", paths, ["Clohessy-Wiltshire"]),
    Chart("orbits", "distance between the two (mm)", {"": (angle / (2 * np.pi), gap)}),
)
