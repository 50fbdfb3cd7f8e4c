"""Stop a tumbling CubeSat with three magnetorquers, a noisy magnetometer and the B-dot law."""

import numpy as np
from charts import Chart, save

from robot_sim.orbit import MjoSpec, mjo_step

XML = """
<mujoco>
  <option timestep="0.25"/>
  <worldbody>
    <body name="cubesat">
      <freejoint/>
      <geom type="box" size="0.05 0.1 0.17" mass="8"/>
      <site name="board"/>
    </body>
  </worldbody>
  <sensor><magnetometer name="field" site="board" noise="1e-8" user="2e-7"/></sensor>
  <mjorbit>
    <orbit R_eci="6878.137 0 0" V_eci="0 -0.980 7.549"/>
    <magnetorquer body="cubesat" axis="1 0 0" dipole_limit="0.5"/>
    <magnetorquer body="cubesat" axis="0 1 0" dipole_limit="0.5"/>
    <magnetorquer body="cubesat" axis="0 0 1" dipole_limit="0.5"/>
  </mjorbit>
</mujoco>
"""
GAIN = 3e5  # A·m² for each T/s
STEPS_PER_TICK = 4  # one second

model = MjoSpec.from_xml_string(XML).compile()
data = model.make_data(rng_seed=1)
data.qvel[3:6] = np.radians([5.0, -4.0, 6.0])

times, rates = [], []
field = data.sensors.measure("field")
while data.time < 7200:
    times.append(data.time / 60)
    rates.append(np.degrees(data.qvel[3:6]))
    for _ in range(STEPS_PER_TICK):
        mjo_step(model, data)
    before, field = field, data.sensors.measure("field")
    data.actuators.mtq_dipole_cmd = -GAIN * (field - before) / (STEPS_PER_TICK * model.opt.timestep)

speeds = np.linalg.norm(rates, axis=1)
print(f"The tumble fell from {speeds[0]:.2f} to {speeds[-1]:.2f} deg/s in two hours.")
times, rates, speeds = times[:3600:6], rates[:3600:6], speeds[::30]
axes = {
    f"about {name}": (times, rate) for name, rate in zip("xyz", np.transpose(rates), strict=True)
}
save(
    "detumble.svg",
    Chart("minutes", "total rate (deg/s)", {"": (np.arange(len(speeds)) / 2, speeds)}),
    Chart("minutes", "body rates (deg/s)", axes),
)
