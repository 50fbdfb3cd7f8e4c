<mujoco model="workshop">
  <option integrator="implicitfast"/>
  <compiler angle="radian"/>
  <default><geom type="capsule" size=".03" contype="0"/></default>
  <worldbody>
    <light pos="0 0 4"/>
    <geom name="floor" type="plane" size="9 9 1" contype="1"/>
    <camera name="front" pos="0 -4 1" xyaxes="1 0 0 0 0 1" resolution="160 90" fovy="40"/>
    <camera name="gripper" pos="0 0 3" resolution="64 48" output="depth"/>
    <camera name="cam_nav_rgb" pos="0 -3 1" xyaxes="1 0 0 0 0 1" resolution="80 40"/>
    <body pos="0 0 1">
      <joint name="shoulder" axis="0 1 0" range="-2 2" damping=".1"/>
      <geom fromto="0 0 0 .4 0 0" rgba="1 0 0 1"/>
      <body name="forearm" pos=".4 0 0">
        <joint name="elbow" axis="0 1 0" range="-2 2" frictionloss=".05"/>
        <geom fromto="0 0 0 .3 0 0" rgba="1 0 0 1"/><site name="tip" pos=".3 0 0"/>
      </body>
    </body>
    <body pos="-1 0 1"><joint name="rail" type="slide" axis="1 0 0"/><geom type="box" size=".1 .1 .1"/></body>
    <body pos="1 1 1"><joint name="wheel" axis="0 1 0"/><geom fromto="0 0 0 .1 0 0"/></body>
    <body pos="1 2 1"><joint name="turret"/><geom fromto="0 0 0 .2 0 0"/></body>
    <body pos="2 2 1"><joint name="dial"/><geom fromto="0 0 0 .2 0 0"/></body>
    <body pos="-1 1 1"><joint name="left" type="slide" axis="1 0 0"/><geom type="sphere"/></body>
    <body pos="-1 2 1"><joint name="right" type="slide" axis="1 0 0"/><geom type="sphere"/></body>
    <body pos="-2 1 1"><joint name="hip" type="ball" damping=".01"/><geom fromto="0 0 0 0 0 -.2"/></body>
    <body name="drone" pos="0 2 .1">
      <freejoint name="drone"/><site name="rotor"/>
      <geom type="box" size=".1 .1 .1" mass="2" contype="1"/>
    </body>
  </worldbody>
  <tendon><fixed name="jaws"><joint joint="left" coef="1"/><joint joint="right" coef="-1"/></fixed></tendon>
  <actuator>
    <motor name="shoulder" joint="shoulder" gear="20" ctrlrange="-1 1"/>
    <motor name="elbow_motor" joint="elbow" gear="-3"/>
    <position name="carriage" joint="rail" gear="2" kp="500" dampratio="1" ctrlrange="-1 1"/>
    <velocity name="wheel" joint="wheel" kv=".5" ctrlrange="-5 5"/>
    <intvelocity name="turret" joint="turret" kp="20" dampratio="1" actrange="-3 3"/>
    <pid name="dial" joint="dial" kp="20" kv="1"/>
    <position name="jaws" tendon="jaws" kp="50" kv="4"/>
    <motor name="swing" joint="hip" gear="0 2 0"/>
    <motor name="thrust" site="rotor" gear="0 0 1 0 0 0" ctrlrange="0 50"/>
  </actuator>
  <sensor>
    <framepos name="tip" objtype="site" objname="tip"/><accelerometer name="imu" site="rotor"/>
  </sensor>
  <keyframe>
    <key name="raised" qpos="-1 .5 .25 0 0 0 0 0 1 0 0 0 0 2 .1 1 0 0 0" ctrl="0 0 .5 0 0 0 0 0 0 0"/>
  </keyframe>
</mujoco>
