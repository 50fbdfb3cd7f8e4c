"""A robot of your own in one file: a small SCARA arm, which moves a cube beside Stretch.

From this folder it also works on the command line:

    robot-sim teleop --robot custom_robot:SCARA
"""

import mujoco

from robot_sim import RobotSpec, Simulator

MJCF = """
<mujoco model="scara">
  <compiler angle="radian"/>
  <option integrator="implicitfast"/>
  <default>
    <geom type="capsule" size="0.02" rgba="0.95 0.55 0.1 1"/>
    <joint armature="0.05" range="-2.6 2.6"/>
    <position kp="200" dampratio="1" inheritrange="1"/>
    <default class="finger">
      <geom type="box" size="0.012 0.004 0.025" rgba="0.2 0.2 0.2 1"/>
      <joint type="slide" range="0 0.035"/>
    </default>
  </default>
  <worldbody>
    <geom type="cylinder" size="0.04" fromto="0 0 0 0 0 0.27" rgba="0.2 0.2 0.2 1"/>
    <body pos="0 0 0.3">
      <joint name="shoulder"/>
      <geom fromto="0 0 0 0.2 0 0"/>
      <body pos="0.2 0 -0.04">
        <joint name="elbow"/>
        <geom fromto="0 0 0 0.18 0 0"/>
        <body pos="0.18 0 -0.05">
          <joint name="quill" type="slide" range="-0.16 0"/>
          <joint name="wrist"/>
          <geom size="0.008" fromto="0 0 0 0 0 0.22"/>
          <geom type="box" size="0.012 0.045 0.005"/>
          <site name="grip" pos="0 0 -0.04" size="0.002"/>
          <body pos="0 0.005 -0.03" childclass="finger">
            <joint name="left" axis="0 1 0"/><geom/>
          </body>
          <body pos="0 -0.005 -0.03" childclass="finger">
            <joint name="right" axis="0 -1 0"/><geom/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <equality><joint joint1="right" joint2="left"/></equality>
  <actuator>
    <position name="shoulder" joint="shoulder"/>
    <position name="elbow" joint="elbow"/>
    <position name="quill" joint="quill" kp="2000"/>
    <position name="wrist" joint="wrist"/>
    <position name="fingers" joint="left" kp="500"/>
  </actuator>
</mujoco>
"""

SCARA = RobotSpec(
    mujoco.MjSpec.from_string(MJCF),
    position=(0, -1, 0),
    end_effector="grip",
    gripper="fingers",
    home={"shoulder": -0.6, "elbow": 1.2, "left": 0.035, "right": 0.035},
)
CUBE = '<body><freejoint/><geom type="box" size="0.02 0.02 0.02" rgba="0.1 0.4 0.9 1"/></body>'

if __name__ == "__main__":
    with Simulator(robots={"scara": SCARA, "stretch": "stretch4"}) as sim:
        sim.start(headless=True, lockstep=True)
        sim.add_body("part", CUBE, (0.25, -0.9, 0.02))
        scara, stretch = sim.robots["scara"], sim.robots["stretch"]
        stretch.move_to({"lift": 1.0, "wrist_yaw": 1.0})  # this goes on meanwhile

        for (x, y), opening in [((0.25, -0.9), 0.0), ((0.2, -1.2), 0.035)]:
            scara.move_ee_to((x, y, 0.12), orientation=(1, 0, 0, 0))
            scara.move_ee_to((x, y, 0.021))
            scara.move_to("gripper", opening)
            scara.wait_command()
            scara.move_ee_to((x, y, 0.12))

        x, y, _ = sim.get_body_pose("part")[0]
        print(f"The cube is at x = {x:.3f}, y = {y:.3f} m.")
        print(f"Stretch's lift is at {stretch.pull_status().lift.pos:.2f} m.")
