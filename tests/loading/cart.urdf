<robot name="cart">
  <link name="base">
    <inertial><mass value="2"/><inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <link name="mount"/>
  <link name="pole">
    <inertial>
      <origin xyz="0.2 0 0"/><mass value="1"/>
      <inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="twin">
    <inertial><mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="bolt" type="fixed"><parent link="base"/><child link="mount"/><origin xyz="0 0 1"/></joint>
  <joint name="swing" type="revolute">
    <parent link="mount"/><child link="pole"/><axis xyz="0 1 0"/>
    <limit lower="-3" upper="3" effort="50" velocity="2"/>
  </joint>
  <joint name="follow" type="revolute">
    <parent link="mount"/><child link="twin"/><axis xyz="0 1 0"/>
    <limit lower="-3" upper="3" effort="50" velocity="2"/><mimic joint="swing" multiplier="0.5"/>
  </joint>
</robot>
