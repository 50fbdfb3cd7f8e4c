<mujoco model="navigate">
  <include file="studio.xml"/>

  <asset>
    <material name="cardboard" rgba="0.7 0.56 0.4 1" specular="0"/>
    <material name="tape" rgba="0.92 0.88 0.78 1" specular="0.3"/>
  </asset>

  <worldbody>
    <camera name="overview" pos="-1.3 -2.4 2.7" xyaxes="0.838 -0.546 0 0.346 0.531 0.773" fovy="56"/>
    <body name="mat_a" pos="1.6 0.8 0" mocap="true">
      <geom class="decor" type="cylinder" pos="0 0 0.001" size="0.32 0.001" rgba="0.16 0.62 0.24 1" castshadow="false"/>
    </body>
    <body name="mat_b" pos="1.6 -0.8 0" mocap="true">
      <geom class="decor" type="cylinder" pos="0 0 0.001" size="0.32 0.001" rgba="0.14 0.34 0.84 1" castshadow="false"/>
    </body>
    <body name="box_a" pos="0.8 -0.7 0">
      <freejoint name="box_a"/>
      <geom name="box_a" type="box" pos="0 0 0.15" size="0.15 0.15 0.15" mass="3" material="cardboard"/>
      <geom class="decor" pos="0 0 0.27" size="0.151 0.025 0.031" material="tape"/>
    </body>
    <body name="box_b" pos="0.8 0 0">
      <freejoint name="box_b"/>
      <geom name="box_b" type="box" pos="0 0 0.15" size="0.15 0.15 0.15" mass="3" material="cardboard"/>
      <geom class="decor" pos="0 0 0.27" size="0.151 0.025 0.031" material="tape"/>
    </body>
    <body name="box_c" pos="0.8 0.7 0">
      <freejoint name="box_c"/>
      <geom name="box_c" type="box" pos="0 0 0.15" size="0.15 0.15 0.15" mass="3" material="cardboard"/>
      <geom class="decor" pos="0 0 0.27" size="0.151 0.025 0.031" material="tape"/>
    </body>
  </worldbody>
</mujoco>
