"""An arm of our own, with six hinges and two sliding fingers."""

import mujoco

from robot_sim import RobotSpec

MJCF = """
<mujoco model="crane">
  <compiler angle="radian"/>
  <option integrator="implicitfast" timestep="0.004"/>
  <default>
    <geom type="capsule" size="0.02" density="500" rgba="0.9 0.9 0.9 1"/>
    <joint armature="0.05" axis="0 1 0" range="-2.6 2.6"/>
    <position kp="300" dampratio="1" inheritrange="1"/>
    <default class="finger">
      <geom type="box" size="0.01 0.004 0.03" rgba="0.2 0.2 0.2 1"/>
      <joint type="slide" range="0 0.04"/>
    </default>
  </default>
  <worldbody>
    <body name="foot">
      <geom type="cylinder" size="0.05" fromto="0 0 0 0 0 0.1"/>
      <body pos="0 0 0.15">
        <joint name="waist" axis="0 0 1"/><joint name="shoulder"/>
        <geom fromto="0 0 0 0 0 0.28"/>
        <body pos="0 0 0.28">
          <joint name="elbow"/><geom fromto="0 0 0 0 0 0.26"/>
          <body pos="0 0 0.26">
            <joint name="forearm" axis="0 0 1"/><joint name="wrist"/><geom fromto="0 0 0 0 0 0.03"/>
            <body name="palm" pos="0 0 0.06">
              <joint name="twist" axis="0 0 1"/><geom type="box" size="0.015 0.05 0.008"/>
              <body pos="0 0.005 0.04" childclass="finger">
                <joint name="left" axis="0 1 0"/><geom/>
              </body>
              <body pos="0 -0.005 0.04" childclass="finger">
                <joint name="right" axis="0 -1 0"/><geom/>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <equality><joint joint1="right" joint2="left"/></equality>
  <actuator>
    <position name="waist" joint="waist"/>
    <position name="shoulder" joint="shoulder"/>
    <position name="elbow" joint="elbow"/>
    <position name="forearm" joint="forearm"/>
    <position name="wrist" joint="wrist"/>
    <position name="twist" joint="twist"/>
    <position name="fingers" joint="left" kp="600"/>
  </actuator>
</mujoco>
"""


def crane(text=MJCF, **fields):
    """At home it points straight up, and its end effector is 6 cm short of its pads."""
    fields = {"end_effector": "palm", "gripper": "fingers"} | fields
    return RobotSpec(mujoco.MjSpec.from_string(text), **fields)


CRANE = crane()
