<!-- A bare table in front of the robot. Its body's origin is the middle of its surface, and its legs
     reach into the floor so that it can stand at any height up to 0.9 m. -->
<mujoco model="table">
  <include file="studio.xml"/>

  <worldbody>
    <camera name="overview" pos="1.6 -1.7 1.6" xyaxes="0.862 0.507 0 -0.174 0.296 0.939" fovy="50"/>
    <body name="table" pos="1.1 0 0.74" mocap="true">
      <geom name="table_top" type="box" pos="0 0 -0.02" size="0.35 0.65 0.02" material="wood"/>
      <geom type="capsule" size="0.022" fromto="0.29 0.58 -0.05 0.29 0.58 -0.9" material="steel"/>
      <geom type="capsule" size="0.022" fromto="0.29 -0.58 -0.05 0.29 -0.58 -0.9" material="steel"/>
      <geom type="capsule" size="0.022" fromto="-0.29 0.58 -0.05 -0.29 0.58 -0.9" material="steel"/>
      <geom type="capsule" size="0.022" fromto="-0.29 -0.58 -0.05 -0.29 -0.58 -0.9" material="steel"/>
    </body>
  </worldbody>
</mujoco>
