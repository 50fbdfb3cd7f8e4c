<mujoco model="open_drawer">
  <include file="studio.xml"/>

  <default>
    <default class="drawer">
      <joint type="slide" axis="-1 0 0" range="0 0.3" damping="8" frictionloss="3" solreffriction="0.01 1"/>
      <!-- Its joint guides it, so it collides with the robot but not with the cabinet. -->
      <geom type="box" material="trim" density="400" contype="0"/>
      <default class="handle">
        <geom type="capsule" size="0.009" material="steel"/>
      </default>
    </default>
  </default>

  <asset>
    <material name="fronts" rgba="0.35 0.5 0.55 1" specular="0.15"/>
  </asset>

  <worldbody>
    <camera name="overview" pos="-0.15 -1.95 1.55" xyaxes="0.925 -0.38 0 0.139 0.339 0.93" fovy="50"/>
    <!-- The cabinet's origin is on the floor below its front. A drawer's is the middle of its handle. -->
    <body name="cabinet" pos="1.2 0 0" mocap="true">
      <geom type="box" pos="0.22 0 0.875" size="0.24 0.335 0.015" material="wood" contype="0"/>
      <geom type="box" pos="0.225 0.31 0.43" size="0.225 0.01 0.43" material="wood" contype="0"/>
      <geom type="box" pos="0.225 -0.31 0.43" size="0.225 0.01 0.43" material="wood" contype="0"/>
      <geom type="box" pos="0.44 0 0.43" size="0.01 0.3 0.43" material="wood" contype="0"/>
      <geom type="box" pos="0.225 0 0.1" size="0.215 0.3 0.1" material="wood" contype="0"/>
      <body name="top_drawer" pos="-0.055 0 0.75" childclass="drawer">
        <joint name="top_drawer"/>
        <geom class="handle" fromto="0 -0.09 0 0 0.09 0"/>
        <geom class="handle" size="0.006" fromto="0 0.08 0 0.045 0.08 0"/>
        <geom class="handle" size="0.006" fromto="0 -0.08 0 0.045 -0.08 0"/>
        <geom pos="0.053 0 0" size="0.008 0.295 0.105" material="fronts"/>
        <geom pos="0.26 0 -0.09" size="0.2 0.28 0.004"/>
        <geom pos="0.26 0.28 -0.01" size="0.2 0.005 0.084"/>
        <geom pos="0.26 -0.28 -0.01" size="0.2 0.005 0.084"/>
        <geom pos="0.46 0 -0.01" size="0.005 0.285 0.084"/>
      </body>
      <body name="middle_drawer" pos="-0.055 0 0.532" childclass="drawer">
        <joint name="middle_drawer"/>
        <geom class="handle" fromto="0 -0.09 0 0 0.09 0"/>
        <geom class="handle" size="0.006" fromto="0 0.08 0 0.045 0.08 0"/>
        <geom class="handle" size="0.006" fromto="0 -0.08 0 0.045 -0.08 0"/>
        <geom pos="0.053 0 0" size="0.008 0.295 0.105" material="fronts"/>
        <geom pos="0.26 0 -0.09" size="0.2 0.28 0.004"/>
        <geom pos="0.26 0.28 -0.01" size="0.2 0.005 0.084"/>
        <geom pos="0.26 -0.28 -0.01" size="0.2 0.005 0.084"/>
        <geom pos="0.46 0 -0.01" size="0.005 0.285 0.084"/>
      </body>
      <body name="bottom_drawer" pos="-0.055 0 0.314" childclass="drawer">
        <joint name="bottom_drawer"/>
        <geom class="handle" fromto="0 -0.09 0 0 0.09 0"/>
        <geom class="handle" size="0.006" fromto="0 0.08 0 0.045 0.08 0"/>
        <geom class="handle" size="0.006" fromto="0 -0.08 0 0.045 -0.08 0"/>
        <geom pos="0.053 0 0" size="0.008 0.295 0.105" material="fronts"/>
        <geom pos="0.26 0 -0.09" size="0.2 0.28 0.004"/>
        <geom pos="0.26 0.28 -0.01" size="0.2 0.005 0.084"/>
        <geom pos="0.26 -0.28 -0.01" size="0.2 0.005 0.084"/>
        <geom pos="0.46 0 -0.01" size="0.005 0.285 0.084"/>
      </body>
    </body>
  </worldbody>
</mujoco>
