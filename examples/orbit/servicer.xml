<mujoco model="servicer">
  <compiler angle="radian"/>
  <option timestep="0.01"/>
  <statistic center="1 0 0.3" extent="3"/>
  <visual>
    <global azimuth="100" elevation="-55"/>
    <headlight ambient="0.35 0.35 0.35" diffuse="0.6 0.6 0.6"/>
  </visual>

  <default>
    <default class="arm">
      <joint axis="0 0 1" range="-2.4 2.4" damping="1"/>
      <geom type="capsule" fromto="0 0 0 0.8 0 0" size="0.05" mass="6" rgba="0.9 0.9 0.9 1"/>
    </default>
  </default>

  <worldbody>
    <body name="bus">
      <freejoint/>
      <geom type="box" size="0.5 0.4 0.4" mass="150" rgba="0.85 0.65 0.2 1"/>
      <geom type="box" pos="-0.15 0 0" size="0.3 1.4 0.01" mass="6" rgba="0.15 0.25 0.6 1"/>
      <body name="upper_arm" pos="0.58 0 0" childclass="arm">
        <joint name="shoulder"/>
        <geom/>
        <body name="forearm" pos="0.8 0 0">
          <joint name="elbow"/>
          <geom/>
          <site name="hand" pos="0.85 0 0" size="0.05" rgba="0.2 0.8 0.3 1"/>
        </body>
      </body>
    </body>
    <body name="target" pos="1.5 1.25 0">
      <freejoint/>
      <geom type="box" size="0.15 0.15 0.15" mass="20" rgba="0.7 0.7 0.75 1"/>
      <site name="handle" pos="0 -0.35 0" size="0.04" rgba="0.9 0.2 0.2 1"/>
    </body>
  </worldbody>

  <actuator>
    <velocity joint="shoulder" kv="60" ctrlrange="-0.6 0.6"/>
    <velocity joint="elbow" kv="30" ctrlrange="-0.6 0.6"/>
  </actuator>

  <sensor>
    <framepos name="hand_from_handle" objtype="site" objname="hand" reftype="site" refname="handle"/>
  </sensor>

  <mjorbit>
    <orbit R_eci="6778.137 0 0" V_eci="0 4.763 6.010"/>
    <surface name="panel_front" body="bus" cop="-0.15 0 0" normal="0 0 1" area="1.7"/>
    <surface name="panel_back" body="bus" cop="-0.15 0 0" normal="0 0 -1" area="1.7"/>
    <surface body="bus" cop="0 0.4 0" normal="0 1 0" area="0.8"/>
    <surface body="bus" cop="0 -0.4 0" normal="0 -1 0" area="0.8"/>
    <surface body="target" cop="0 0.15 0" normal="0 1 0" area="0.09"/>
    <surface body="target" cop="0 -0.15 0" normal="0 -1 0" area="0.09"/>
    <magnetic_body body="bus" dipole="0.3 0.1 -0.2"/>
  </mjorbit>
</mujoco>
