<!-- The default scene: a furnished room, 6 m by 5 m. The robot starts at the origin, facing the table.
     Only what the robot or a loose object can reach collides. -->
<mujoco model="room">
  <statistic center="0.6 0 0.7" extent="3"/>

  <visual>
    <global azimuth="130" elevation="-22" offwidth="1280" offheight="960"/>
    <headlight ambient="0.42 0.42 0.42" diffuse="0.25 0.25 0.25" specular="0 0 0"/>
    <map znear="0.003"/>
  </visual>

  <default>
    <geom type="box"/>
    <default class="decor">
      <geom contype="0" conaffinity="0"/>
    </default>
    <default class="wall">
      <!-- A plane is unseen from behind, so a camera outside the room looks in. -->
      <geom type="plane" material="plaster" castshadow="false"/>
    </default>
    <default class="leg">
      <geom type="capsule" size="0.022" material="steel"/>
    </default>
  </default>

  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.93 0.95 0.98" rgb2="0.7 0.76 0.84" width="32" height="192"/>
    <texture name="planks" type="2d" file="textures/planks.png"/>
    <texture name="weave" type="2d" builtin="checker" rgb1="0.3 0.42 0.5" rgb2="0.35 0.48 0.56" width="64" height="64"/>
    <material name="floor" texture="planks" texuniform="true" texrepeat="1.2 1.2" specular="0.1"/>
    <material name="rug" texture="weave" texrepeat="8 6" specular="0"/>
    <material name="plaster" rgba="0.93 0.91 0.86 1" specular="0" emission="0.12"/>
    <material name="white" rgba="0.95 0.95 0.94 1" specular="0.1"/>
    <material name="oak" rgba="0.8 0.64 0.44 1" specular="0.1"/>
    <material name="walnut" rgba="0.42 0.28 0.19 1" specular="0.1"/>
    <material name="steel" rgba="0.2 0.2 0.22 1" specular="0.4"/>
    <material name="fabric" rgba="0.25 0.42 0.4 1" specular="0"/>
    <material name="leaf" rgba="0.22 0.48 0.24 1" specular="0.1"/>
    <material name="daylight" rgba="0.72 0.85 0.97 1" emission="0.25" specular="0"/>
    <material name="shade" rgba="1 0.92 0.72 1" emission="0.5" specular="0"/>
  </asset>

  <worldbody>
    <light name="sun" type="directional" pos="0 0 3" dir="0.3 0.35 -1" diffuse="0.5 0.49 0.46" specular="0.2 0.2 0.2"/>
    <camera name="overview" pos="-0.75 -1.95 1.75" xyaxes="0.82 -0.57 0 0.205 0.295 0.933" fovy="48"/>

    <geom name="floor" type="plane" pos="0.5 0 0" size="3 2.5 0.5" material="floor"/>
    <geom name="wall_front" class="wall" pos="3.5 0 1.25" size="2.5 1.25 1" xyaxes="0 -1 0 0 0 1"/>
    <geom name="wall_back" class="wall" pos="-2.5 0 1.25" size="2.5 1.25 1" xyaxes="0 1 0 0 0 1"/>
    <geom name="wall_left" class="wall" pos="0.5 2.5 1.25" size="3 1.25 1" xyaxes="1 0 0 0 0 1"/>
    <geom name="wall_right" class="wall" pos="0.5 -2.5 1.25" size="3 1.25 1" xyaxes="-1 0 0 0 0 1"/>
    <geom class="decor" pos="3.49 0 0.05" size="0.01 2.5 0.05" material="white"/>
    <geom class="decor" pos="0.5 2.49 0.05" size="3 0.01 0.05" material="white"/>
    <geom name="rug" pos="-0.9 1.2 0.004" size="0.8 0.45 0.004" material="rug"/>

    <frame name="window" pos="3.49 -0.2 1.5">
      <geom class="decor" size="0.01 0.75 0.55" material="white" castshadow="false"/>
      <geom class="decor" pos="-0.006 0.36 0" size="0.006 0.33 0.49" material="daylight" castshadow="false"/>
      <geom class="decor" pos="-0.006 -0.36 0" size="0.006 0.33 0.49" material="daylight" castshadow="false"/>
    </frame>
    <frame name="picture" pos="-0.9 2.49 1.55">
      <geom class="decor" size="0.45 0.01 0.3" material="walnut"/>
      <geom class="decor" pos="0 -0.008 0" size="0.42 0.004 0.27" rgba="0.95 0.9 0.8 1"/>
      <geom class="decor" type="cylinder" pos="0.15 -0.012 0.06" size="0.13 0.002" zaxis="0 1 0" rgba="0.88 0.45 0.25 1"/>
      <geom class="decor" pos="-0.1 -0.014 -0.13" size="0.26 0.002 0.08" rgba="0.2 0.35 0.5 1"/>
    </frame>

    <body name="table" pos="1.6 0 0">
      <geom name="table_top" pos="0 0 0.72" size="0.35 0.65 0.02" material="oak"/>
      <geom class="leg" fromto="0.29 0.58 0 0.29 0.58 0.69"/>
      <geom class="leg" fromto="0.29 -0.58 0 0.29 -0.58 0.69"/>
      <geom class="leg" fromto="-0.29 0.58 0 -0.29 0.58 0.69"/>
      <geom class="leg" fromto="-0.29 -0.58 0 -0.29 -0.58 0.69"/>
    </body>
    <body name="mat" pos="1.42 0.35 0.74">
      <geom class="decor" type="cylinder" size="0.08 0.0005" rgba="0.2 0.55 0.4 1"/>
    </body>

    <body name="chair" pos="2.25 0.1 0">
      <geom pos="0 0 0.44" size="0.2 0.2 0.02" material="walnut"/>
      <geom pos="0.19 0 0.7" size="0.015 0.2 0.24" material="walnut"/>
      <geom class="leg" size="0.015" fromto="0.17 0.17 0 0.17 0.17 0.42"/>
      <geom class="leg" size="0.015" fromto="0.17 -0.17 0 0.17 -0.17 0.42"/>
      <geom class="leg" size="0.015" fromto="-0.17 0.17 0 -0.17 0.17 0.42"/>
      <geom class="leg" size="0.015" fromto="-0.17 -0.17 0 -0.17 -0.17 0.42"/>
    </body>

    <body name="sofa" pos="-0.9 2.07 0">
      <geom pos="0 0 0.16" size="0.9 0.4 0.16" material="fabric"/>
      <geom pos="0 0.3 0.58" size="0.9 0.1 0.26" material="fabric"/>
      <geom pos="0.98 0 0.3" size="0.08 0.4 0.3" material="fabric"/>
      <geom pos="-0.98 0 0.3" size="0.08 0.4 0.3" material="fabric"/>
      <geom pos="0.45 -0.1 0.38" size="0.44 0.3 0.06" rgba="0.3 0.49 0.46 1"/>
      <geom pos="-0.45 -0.1 0.38" size="0.44 0.3 0.06" rgba="0.3 0.49 0.46 1"/>
      <geom class="decor" type="ellipsoid" pos="0.62 0.1 0.6" size="0.2 0.08 0.18" rgba="0.9 0.7 0.3 1"/>
    </body>

    <body name="bookcase" pos="1.7 2.33 0">
      <geom pos="0 0.15 0.8" size="0.5 0.01 0.8" material="white"/>
      <geom pos="0.5 0 0.8" size="0.015 0.16 0.8" material="white"/>
      <geom pos="-0.5 0 0.8" size="0.015 0.16 0.8" material="white"/>
      <geom pos="0 0 0.12" size="0.485 0.15 0.12" material="white"/>
      <geom pos="0 0 0.68" size="0.485 0.15 0.012" material="white"/>
      <geom pos="0 0 1.13" size="0.485 0.15 0.012" material="white"/>
      <geom pos="0 0 1.588" size="0.485 0.15 0.012" material="white"/>
      <geom pos="-0.42 0 0.822" size="0.025 0.1 0.13" rgba="0.7 0.22 0.2 1"/>
      <geom pos="-0.36 0 0.807" size="0.03 0.1 0.115" rgba="0.2 0.35 0.6 1"/>
      <geom pos="-0.3 0 0.832" size="0.022 0.1 0.14" rgba="0.9 0.75 0.3 1"/>
      <geom pos="0.33 0 1.262" size="0.03 0.1 0.12" rgba="0.3 0.5 0.35 1"/>
      <geom pos="0.4 0 1.277" size="0.03 0.1 0.135" rgba="0.45 0.3 0.5 1"/>
      <geom type="sphere" pos="-0.15 0 1.232" size="0.09" rgba="0.35 0.55 0.75 1"/>
      <geom pos="0.2 0 0.36" size="0.18 0.12 0.12" material="oak"/>
    </body>

    <body name="sideboard" pos="3.25 -1.5 0">
      <geom pos="0 0 0.4" size="0.23 0.6 0.4" material="walnut"/>
      <geom class="decor" pos="-0.232 0.295 0.42" size="0.004 0.28 0.34" material="oak"/>
      <geom class="decor" pos="-0.232 -0.295 0.42" size="0.004 0.28 0.34" material="oak"/>
    </body>

    <body name="plant" pos="3.05 2.05 0">
      <geom type="cylinder" pos="0 0 0.18" size="0.18 0.18" rgba="0.72 0.4 0.28 1"/>
      <geom class="decor" type="capsule" fromto="0 0 0.3 0 0 0.9" size="0.018" material="walnut"/>
      <geom class="decor" type="ellipsoid" pos="0 0 1.1" size="0.24 0.24 0.32" material="leaf"/>
      <geom class="decor" type="sphere" pos="-0.14 -0.1 0.88" size="0.17" material="leaf"/>
    </body>

    <body name="lamp" pos="0.55 2.2 0">
      <geom type="cylinder" pos="0 0 0.015" size="0.14 0.015" material="steel"/>
      <geom class="leg" size="0.012" fromto="0 0 0.02 0 0 1.4"/>
      <geom class="decor" type="cylinder" pos="0 0 1.48" size="0.16 0.12" material="shade"/>
    </body>

    <body name="cube" pos="1.42 -0.2 0.765">
      <freejoint name="cube"/>
      <site name="cube" group="4"/>
      <geom name="cube" size="0.025 0.025 0.025" mass="0.08" rgba="0.85 0.2 0.17 1"/>
    </body>
    <body name="can" pos="1.55 0.1 0.795">
      <freejoint name="can"/>
      <site name="can" group="4"/>
      <geom name="can" type="cylinder" size="0.03 0.055" mass="0.2" rgba="0.2 0.42 0.8 1"/>
    </body>
    <body name="block" pos="1.5 -0.48 0.78" euler="0 0 25">
      <freejoint name="block"/>
      <site name="block" group="4"/>
      <geom name="block" size="0.035 0.02 0.04" mass="0.1" rgba="0.95 0.75 0.2 1"/>
    </body>
  </worldbody>
</mujoco>
