<mujoco model="satellite">
  <option timestep="0.01"/>
  <worldbody>
    <light dir="-1 1 -1" type="directional"/>
    <camera name="chase" pos="0 -4 1.2" xyaxes="1 0 0 0 0.3 1"/>
    <body name="bus">
      <freejoint name="bus"/>
      <site name="middle"/>
      <geom type="box" size="0.3 0.3 0.3" mass="50" rgba="0.85 0.7 0.3 1"/>
      <geom type="box" size="1.2 0.25 0.01" pos="0 0 0.31" mass="0" rgba="0.15 0.25 0.7 1"/>
    </body>
  </worldbody>
  <sensor>
    <gyro name="gyro" site="middle" noise="0.0001"/>
    <accelerometer name="accelerometer" site="middle"/>
  </sensor>
  <mjorbit>
    <orbit R_eci="6878.137 0 0" V_eci="0 7.6126 0"/>
    <reaction_wheel name="yaw" body="bus" axis="0 0 1" inertia="0.02" torque_limit="0.2"/>
    <thruster name="main" body="bus" pos="-0.3 0 0" dir="1 0 0" force_limit="10"/>
  </mjorbit>
</mujoco>
