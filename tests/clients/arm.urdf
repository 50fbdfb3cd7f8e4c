<robot name="little_arm">
  <link name="base">
    <inertial><mass value="2"/><inertia ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius=".06" length=".1"/></geometry></collision>
  </link>
  <link name="turret">
    <inertial><mass value="1"/><inertia ixx=".002" iyy=".002" izz=".002" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><sphere radius=".05"/></geometry></collision>
  </link>
  <link name="upper">
    <inertial><origin xyz=".15 0 0"/><mass value="1"/><inertia ixx=".001" iyy=".008" izz=".008" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz=".17 0 0"/><geometry><box size=".24 .04 .04"/></geometry></collision>
  </link>
  <link name="fore">
    <inertial><origin xyz=".12 0 0"/><mass value=".5"/><inertia ixx=".0004" iyy=".003" izz=".003" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz=".13 0 0"/><geometry><box size=".22 .03 .03"/></geometry></collision>
  </link>
  <link name="tool0"/>
  <joint name="waist" type="revolute">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 .08"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="40" velocity="3"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper"/><axis xyz="0 -1 0"/>
    <limit lower="-0.2" upper="2" effort="40" velocity="3"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper"/><child link="fore"/><origin xyz=".3 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-2.5" upper="2.5" effort="20" velocity="3"/>
  </joint>
  <joint name="flange" type="fixed">
    <parent link="fore"/><child link="tool0"/><origin xyz=".25 0 0"/>
  </joint>
</robot>
