<mujoco model="kitchen">
  <worldbody>
    <light pos="0 0 4"/>
    <camera name="ceiling" pos="0 0 5" resolution="48 32"/>
    <geom type="plane" size="9 9 1"/>
    <body name="door" pos="-2 0 1">
      <joint name="hinge" axis="0 0 1" range="-90 90" damping="5"/>
      <geom type="box" size=".02 .4 .9" pos="0 .4 0" mass="8"/>
      <site name="handle" pos="0 .7 0"/>
    </body>
    <body name="crate" pos="1 -2 .1"><freejoint name="crate"/><geom type="box" size=".1 .1 .1" mass="2"/></body>
    <body name="fan" pos="0 3 3"><joint name="spin" damping=".001"/><geom size=".1"/></body>
  </worldbody>
  <actuator>
    <position name="opener" joint="hinge" kp="60" kv="15"/>
    <general name="fan" joint="spin" biastype="affine" biasprm=".01"/>
  </actuator>
  <sensor><jointpos name="angle" joint="hinge"/><jointvel name="swing" joint="hinge"/></sensor>
</mujoco>
