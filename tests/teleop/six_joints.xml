<mujoco model="six joints">
  <compiler angle="radian"/>
  <option integrator="implicitfast"/>
  <default>
    <joint range="-3 3" armature=".05" damping="1"/>
    <geom type="capsule" size=".03" density="300" contype="0" rgba=".9 .5 .1 1"/>
    <position kp="2000" kv="60" inheritrange="1"/>
  </default>
  <worldbody>
    <body><joint name="waist" axis="0 0 1"/><geom fromto="0 0 .04 0 0 .3"/>
      <body pos="0 0 .3"><joint name="shoulder" axis="0 1 0"/><geom fromto="0 0 0 0 0 .35"/>
        <body pos="0 0 .35"><joint name="elbow" axis="0 1 0"/><geom fromto="0 0 0 .15 0 0"/>
          <body pos=".15 0 0"><joint name="forearm" axis="1 0 0"/><geom fromto="0 0 0 .15 0 0"/>
            <body pos=".15 0 0"><joint name="wrist" axis="0 1 0"/><geom fromto="0 0 0 0 0 -.04"/>
              <body pos="0 0 -.06"><joint name="flange" axis="0 0 1"/><geom type="box" size=".02 .05 .01"/>
                <site name="tip" pos="0 0 -.05"/>
                <camera name="wrist" pos=".06 0 0" resolution="160 100"/>
                <body pos="0 0 -.04">
                  <joint name="finger" type="slide" axis="0 1 0" range="0 .04"/>
                  <geom type="box" size=".01 .005 .03"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position name="waist" joint="waist"/>
    <position name="shoulder" joint="shoulder"/>
    <position name="elbow" joint="elbow"/>
    <position name="forearm" joint="forearm"/>
    <position name="wrist" joint="wrist"/>
    <position name="flange" joint="flange"/>
    <position name="jaw" joint="finger"/>
  </actuator>
</mujoco>
