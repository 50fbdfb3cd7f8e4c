<mujoco model="pick_cube">
  <include file="table.xml"/>

  <worldbody>
    <body name="cube" pos="0.95 -0.1 0.765">
      <freejoint name="cube"/>
      <geom name="cube" type="box" size="0.025 0.025 0.025" mass="0.08" rgba="0.85 0.2 0.17 1"/>
    </body>
    <body name="can" pos="1.2 0.2 0.795">
      <freejoint name="can"/>
      <geom name="can" type="cylinder" size="0.03 0.055" mass="0.2" rgba="0.2 0.42 0.8 1"/>
    </body>
  </worldbody>
</mujoco>
