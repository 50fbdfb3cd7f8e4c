<!-- Four walls and a pillar, none of them placed symmetrically, and a red ball to look at. -->
<mujoco>
  <visual><headlight ambient="0.6 0.6 0.6"/></visual>
  <worldbody>
    <geom type="plane" size="5 5 1"/>
    <geom name="east" type="box" pos="2.55 0 0.5" size="0.05 3 0.5"/>
    <geom name="west" type="box" pos="-1.55 0 0.5" size="0.05 3 0.5"/>
    <geom name="north" type="box" pos="0 2.25 0.5" size="3 0.05 0.5"/>
    <geom name="south" type="box" pos="0 -1.85 0.5" size="3 0.05 0.5"/>
    <geom name="pillar" type="box" pos="1.8 -0.9 0.5" size="0.2 0.15 0.5"/>
    <body name="ball" mocap="true" pos="0 0 5">
      <geom size="0.02" rgba="1 0 0 1" contype="0" conaffinity="0"/>
    </body>
    <camera name="corner" pos="-1 -1 2" xyaxes="1 -1 0 1 1 2"/>
  </worldbody>
</mujoco>
