<!-- A robot with what URDF has no direct form for: joints away from their body's origin, two joints
     in one body, a `ref`, a ball joint, and a camera that MuJoCo aims. -->
<mujoco model="crane">
  <compiler angle="radian"/>
  <default>
    <geom contype="0" conaffinity="0"/>
    <joint damping="2" armature="0.05"/>
    <position kp="400" kv="30"/>
  </default>
  <worldbody>
    <body name="post" pos="0 0 0.2" gravcomp="1">
      <joint name="slew" axis="0 0 1" range="-3 3" ref="0.3"/>
      <geom type="cylinder" size="0.04 0.2"/>
      <camera name="watcher" pos="0.1 0 0.4" mode="targetbody" target="hook"/>
      <body name="main boom" pos="0.2 0 0.3" euler="0.2 1.5707963267948966 0.4" gravcomp="1">
        <joint name="luff" axis="0 1 0" pos="0 0 -0.2" range="-1 1"/>
        <joint name="reach" type="slide" axis="0 0 1" range="0 0.3" ref="0.1"/>
        <geom type="capsule" size="0.02 0.15"/>
        <camera name="boom cam" pos="-0.08 0 0.1" euler="0.1 1.9 0.2" fovy="70"/>
        <body name="hook" pos="0 0 0.2" gravcomp="1">
          <joint name="swivel" type="ball" pos="0 0 -0.02"/>
          <geom type="ellipsoid" size="0.02 0.03 0.04"/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position name="slew_motor" joint="slew" ctrlrange="-3 3"/>
    <position name="luff_motor" joint="luff" ctrlrange="-1 1"/>
    <position name="reach_motor" joint="reach" ctrlrange="0 0.3"/>
  </actuator>
</mujoco>
