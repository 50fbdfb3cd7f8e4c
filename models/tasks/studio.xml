<!-- An empty room, 6 m by 5 m, for tasks to include. Its furnishings stand along the walls. -->
<mujoco model="studio">
  <statistic center="0.8 0 0.6" extent="3"/>

  <visual>
    <global azimuth="130" elevation="-22" offwidth="1280" offheight="960"/>
    <headlight ambient="0.5 0.5 0.5" diffuse="0.28 0.28 0.28" specular="0 0 0"/>
    <map znear="0.003"/>
  </visual>

  <default>
    <default class="decor">
      <geom type="box" contype="0" conaffinity="0" density="0"/>
    </default>
    <default class="wall">
      <geom type="plane" material="walls" castshadow="false"/>
    </default>
  </default>

  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.93 0.95 0.98" rgb2="0.7 0.76 0.84" width="32" height="192"/>
    <texture name="planks" type="2d" file="../textures/planks.png"/>
    <material name="floor" texture="planks" texuniform="true" texrepeat="1.2 1.2" specular="0.1"/>
    <material name="walls" rgba="0.93 0.91 0.86 1" specular="0" emission="0.2"/>
    <material name="wood" rgba="0.8 0.64 0.44 1" specular="0.1"/>
    <material name="trim" rgba="0.95 0.95 0.94 1" specular="0.1"/>
    <material name="steel" rgba="0.2 0.2 0.22 1" specular="0.4"/>
    <material name="leaf" rgba="0.22 0.48 0.24 1" specular="0.1"/>
    <material name="daylight" rgba="0.72 0.85 0.97 1" emission="0.25" specular="0"/>
  </asset>

  <worldbody>
    <light name="sun" type="directional" pos="0 0 3" dir="0.3 0.35 -1" diffuse="0.5 0.49 0.46" specular="0.2 0.2 0.2"/>

    <geom name="floor" type="plane" pos="0.5 0 0" size="3 2.5 0.5" material="floor"/>
    <geom class="wall" pos="3.5 0 1.25" size="2.5 1.25 1" xyaxes="0 -1 0 0 0 1"/>
    <geom class="wall" pos="-2.5 0 1.25" size="2.5 1.25 1" xyaxes="0 1 0 0 0 1"/>
    <geom class="wall" pos="0.5 2.5 1.25" size="3 1.25 1" xyaxes="1 0 0 0 0 1"/>
    <geom class="wall" pos="0.5 -2.5 1.25" size="3 1.25 1" xyaxes="-1 0 0 0 0 1"/>
    <geom class="decor" pos="3.49 0 0.05" size="0.01 2.5 0.05" material="trim"/>
    <geom class="decor" pos="-2.49 0 0.05" size="0.01 2.5 0.05" material="trim"/>
    <geom class="decor" pos="0.5 2.49 0.05" size="3 0.01 0.05" material="trim"/>
    <geom class="decor" pos="0.5 -2.49 0.05" size="3 0.01 0.05" material="trim"/>

    <frame name="window" pos="3.49 -0.2 1.5">
      <geom class="decor" size="0.01 0.75 0.55" material="trim" castshadow="false"/>
      <geom class="decor" pos="-0.006 0.36 0" size="0.006 0.33 0.49" material="daylight" castshadow="false"/>
      <geom class="decor" pos="-0.006 -0.36 0" size="0.006 0.33 0.49" material="daylight" castshadow="false"/>
    </frame>
    <frame name="door" pos="1.3 2.49 1.02">
      <geom class="decor" size="0.48 0.01 1.02" material="trim" castshadow="false"/>
      <geom class="decor" pos="0 -0.008 -0.03" size="0.41 0.008 0.98" material="wood" castshadow="false"/>
      <geom class="decor" pos="-0.3 -0.03 0" size="0.06 0.012 0.01" material="steel"/>
    </frame>
    <frame name="plant" pos="3.15 2.15 0">
      <geom type="cylinder" pos="0 0 0.18" size="0.18 0.18" rgba="0.72 0.4 0.28 1"/>
      <geom class="decor" type="capsule" fromto="0 0 0.3 0 0 0.9" size="0.018" rgba="0.42 0.28 0.19 1"/>
      <geom class="decor" type="ellipsoid" pos="0 0 1.1" size="0.24 0.24 0.32" material="leaf"/>
      <geom class="decor" type="sphere" pos="-0.14 -0.1 0.88" size="0.17" material="leaf"/>
    </frame>
  </worldbody>
</mujoco>
