<mujoco model="place_in_bowl">
  <include file="table.xml"/>

  <worldbody>
    <body name="cube" pos="0.95 -0.15 0.765">
      <freejoint name="cube"/>
      <geom name="cube" type="box" size="0.025 0.025 0.025" mass="0.08" rgba="0.85 0.2 0.17 1"/>
    </body>
    <!-- Made of primitives, which can be resized in a compiled model. Its origin is its underside. -->
    <body name="bowl" pos="1 0.2 0.74">
      <freejoint name="bowl"/>
      <geom name="bowl_bottom" type="cylinder" pos="0 0 0.004" size="0.074 0.004" rgba="0.2 0.42 0.8 1"/>
      <replicate count="12" euler="0 0 30">
        <geom type="box" pos="0.088 0 0.03" euler="0 35 0" size="0.003 0.026 0.029" group="3"/>
      </replicate>
      <replicate count="36" euler="0 0 10">
        <geom class="decor" pos="0.088 0 0.03" euler="0 35 0" size="0.003 0.0094 0.029" rgba="0.2 0.42 0.8 1"/>
        <geom class="decor" type="capsule" fromto="0.1045 -0.009 0.054 0.1045 0.009 0.054" size="0.004" rgba="0.2 0.42 0.8 1"/>
      </replicate>
    </body>
  </worldbody>
</mujoco>
