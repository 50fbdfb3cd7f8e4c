<!-- A little of every section of MJCF, in an order that a typed model would not choose. -->
<mujoco model="workshop">
  <compiler angle="radian" eulerseq="zYx" autolimits="true"/>
  <option timestep="0.001" integrator="implicitfast" cone="elliptic" actuatorgroupdisable="3 4">
    <flag energy="enable" warmstart="disable"/>
  </option>
  <size memory="2M" nuserdata="2"/>
  <statistic extent="3" center="0 0 0.5"/>
  <visual>
    <global offwidth="320" azimuth="45"/>
    <quality shadowsize="512"/>
    <headlight ambient="0.2 0.2 0.2"/>
    <map force="0.1"/>
    <scale forcewidth="0.2"/>
    <rgba haze="0.1 0.2 0.3 1"/>
  </visual>
  <extension>
    <plugin plugin="mujoco.sensor.touch_grid"/>
  </extension>
  <default>
    <default class="link">
      <joint damping="0.3" range="-1 1"/>
      <geom type="capsule" size="0.02" friction="0.7" solimp="0.8 0.9"/>
      <general gear="2"/>
      <position kp="30"/>
      <default class="tip">
        <geom type="sphere" rgba="1 0 0 1" euler="0.1 0.2 0.3"/>
      </default>
    </default>
  </default>
  <asset>
    <material name="tiles" texture="tiles" texrepeat="4 4"/>
    <texture name="tiles" type="2d" builtin="checker" width="8" height="8" mark="edge"/>
    <material name="layered"><layer texture="tiles" role="rgb"/></material>
    <mesh name="wedge" vertex="0 0 0  1 0 0  0 1 0  0 0 1" scale="0.1 0.1 0.1"/>
    <hfield name="bump" nrow="2" ncol="2" size="1 1 0.1 0.1" elevation="0 1 0.5 0"/>
  </asset>
  <worldbody>
    <light name="sun" pos="0 0 3" dir="0 0.1 -1" type="directional"/>
    <frame pos="0 2 0" euler="0 0 0.5">
      <body name="framed"><joint name="spin"/><geom type="mesh" mesh="wedge"/></body>
      <geom name="post" type="cylinder" size="0.05 0.2" pos="0.5 0 0"/>
    </frame>
    <geom name="floor" type="plane" size="0 0 0.1" material="tiles"/>
    <geom type="hfield" hfield="bump" pos="4 0 0"/>
    <site name="hook" pos="0 0 2"/>
    <camera name="side" pos="0 -3 1" xyaxes="1 0 0 0 0 1" resolution="32 24" output="rgb depth"/>
    <body name="arm" pos="0 0 1" childclass="link" axisangle="0 1 0 0.3">
      <joint name="slide" type="slide"/>
      <joint name="shoulder" axis="0 1 0"/>
      <geom fromto="0 0 0 0.3 0 0"/>
      <body name="hand" pos="0.3 0 0" zaxis="0 1 1" user="1 2">
        <inertial pos="0 0 0.01" mass="0.2" fullinertia="2e-3 2e-3 3e-3 1e-4 0 0"/>
        <joint name="wrist"/>
        <geom name="finger" class="tip"/>
        <site name="palm" type="box" size="0.01 0.02 0.03" quat="1 1 0 0"/>
      </body>
    </body>
    <replicate count="3" offset="0.2 0 0" euler="0 0 0.1" sep="-">
      <body name="peg" pos="0 -1 0.1"><freejoint/><geom type="box" size="0.02 0.02 0.1"/></body>
    </replicate>
    <body name="ball" pos="1 0 1">
      <freejoint name="ball"/>
      <geom name="ball" size="0.1" surfacevel="0.1 0 0"/>
      <site name="ball"/>
    </body>
    <flexcomp name="cloth" type="grid" count="2 2 1" spacing="0.1 0.1 0.1" dim="2" pos="-1 0 1">
      <edge equality="true"/>
      <contact selfcollide="none"/>
      <pin id="0"/>
    </flexcomp>
  </worldbody>
  <contact>
    <exclude body1="arm" body2="ball"/>
    <pair geom1="finger" geom2="ball" friction="0.5 0.5"/>
  </contact>
  <tendon>
    <fixed name="sum"><joint joint="shoulder" coef="1"/><joint joint="wrist" coef="-0.5"/></fixed>
    <spatial name="rope" springlength="0.5 1">
      <site site="hook"/><geom geom="post"/><site site="palm"/>
      <pulley divisor="2"/>
      <site site="hook"/><site site="ball"/>
    </spatial>
  </tendon>
  <equality>
    <joint joint1="wrist" joint2="spin" polycoef="0 2"/>
    <weld body1="ball" active="false"/>
    <connect site1="ball" site2="hook"/>
  </equality>
  <actuator>
    <position name="shoulder" joint="shoulder" class="link"/>
    <motor name="winch" tendon="rope" ctrlrange="-1 1"/>
    <position name="wrist" joint="wrist" kp="5" kv="0.1"/>
    <general name="lag" joint="slide" dyntype="filter" dynprm="0.1" actdim="1"/>
    <velocity joint="spin"/>
    <adhesion body="hand" ctrlrange="0 1"/>
  </actuator>
  <sensor>
    <jointvel joint="wrist"/>
    <accelerometer name="shake" site="palm" cutoff="50"/>
    <jointvel joint="shoulder"/>
    <framexaxis objtype="body" objname="ball" reftype="site" refname="hook"/>
    <rangefinder site="palm" data="dist normal"/>
    <plugin plugin="mujoco.sensor.touch_grid" objtype="site" objname="palm">
      <config key="size" value="2 2"/>
      <config key="fov" value="45 45"/>
      <config key="gamma" value="0"/>
      <config key="nchannel" value="1"/>
    </plugin>
  </sensor>
  <keyframe><key name="later" time="2" ctrl="0.1 0 0 0 0 0"/></keyframe>
  <custom>
    <text name="note"><![CDATA[two
 <lines> & more]]></text>
    <numeric name="gains" data="1 2.5"/>
    <tuple name="parts"><element objtype="body" objname="arm" prm="3"/></tuple>
  </custom>
  <worldbody><site name="afterthought"/></worldbody>
  <option gravity="0 0 -9.8"/>
</mujoco>
