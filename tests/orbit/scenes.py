"""Small scenes that several test files share."""

import mujoco
import numpy as np

from robot_sim.orbit import MjoSpec, OrbitInit, mjo_step

GM = 398600.4418
LOW = OrbitInit([2167.311, 4981.320, 4081.467], [-6.610279, -0.287202, 3.861771], t=8.2e8)
VACUUM = 'use_j2="0" use_drag="0" use_srp="0" use_magnetic="0" use_gravity_gradient="0"'

BUS = """
<body name="bus"><freejoint/><inertial pos="0 0 0" mass="100" diaginertia="8 10 12"/>
  <site name="imu" euler="0 0 90"/></body>"""
ARM = """
<body name="bus"><freejoint/><geom type="box" size=".3 .4 .5" mass="100"/><site name="imu"/>
  <body name="link" pos=".5 0 0"><joint name="hinge" axis="0 0 1"/>
    <geom type="capsule" fromto="0 0 0 1 0 0" size=".05" mass="10"/><site name="root"/></body>
</body>
<body name="target" pos="0 5 0"><freejoint/><geom size=".2" mass="20"/></body>"""
BOX = '<body name="bus"><freejoint/><geom type="box" size=".5 .3 .2" mass="100"/></body>'
JOINTED = """
<body name="bus"><freejoint name="bus"/><geom type="box" size=".5 .3 .2" mass="100" contype="0"/>
  <body name="arm" pos=".5 .1 0">
    <joint name="yaw" axis="0 0 1"/><joint name="pitch" axis="0 1 0" stiffness="2"/>
    <geom type="capsule" fromto="0 0 0 1 0 0" size=".05" mass="6" contype="0"/>
    <body pos="1 0 0"><joint name="wrist" type="ball"/>
      <geom type="box" size=".3 .1 .2" pos=".3 0 .1" mass="4" contype="0"/></body></body>
  <body pos="0 -.5 0"><joint name="slosh" type="slide" axis="0 1 1" stiffness="60"/>
    <geom size=".1" mass="2" contype="0"/></body>
</body>"""
DEVICES = """
<surface body="link" cop="0 .1 0" normal="-1 0 1" area="2"/>
<surface body="bus" cop="0 0 .2" normal="-1 -1 0" area="1"/>
<magnetic_body body="bus" dipole=".1 .2 .3"/>
<reaction_wheel name="wheel" body="bus" axis="0 1 1" inertia=".02" speed_limit="100"/>
<magnetorquer name="coil" body="bus" axis="1 0 0" dipole_limit="5"/>
<thruster name="jet" body="bus" pos="0 .1 0" dir="1 0 0" force_limit="10"/>
<cmg name="gyro" body="link" gimbal_axis="0 0 1" spin_axis0="1 0 0" rotor_momentum="2"/>"""
MOTOR = '<actuator><motor name="motor" joint="hinge"/></actuator>'


def axis_sensor(name, more=""):
    return (
        f'<user name="{name}" objtype="site" objname="imu" datatype="axis" needstage="pos" '
        f'dim="3" {more}/>'
    )


SENSORS = f"""<sensor>{axis_sensor("orbit_sun_a")}
  <magnetometer name="field" site="imu" noise="1e-7" user="1e-6"/>
  <accelerometer name="acceleration" site="imu"/></sensor>"""


def document(bodies=BUS, elements="", settings="", more="", option='timestep="0.01"'):
    return (
        f"<mujoco><option {option}/><worldbody>{bodies}</worldbody>{more}\n"
        f"<mjorbit {settings}>{elements}</mjorbit></mujoco>"
    )


def build(*parts, orbit=LOW, seed=None, **named):
    model = MjoSpec.from_xml_string(document(*parts, **named)).compile()
    return model, model.make_data(orbit=orbit, rng_seed=seed)


def everything(**named):
    """An arm and a target, with a device of each kind. Its control is five numbers."""
    return build(ARM, DEVICES, **{"more": MOTOR + SENSORS, **named})


def command(data, control):
    devices = data.actuators
    data.ctrl, devices.rw_torque_cmd, devices.mtq_dipole_cmd = control[:3]
    devices.thr_force_cmd, devices.cmg_gimbal_rate_cmd = control[3:]


def run(data, steps):
    for _ in range(steps):
        mjo_step(data.model, data)


def body_momentum(data, root=1):
    """Return MuJoCo's own angular momentum of a tree of bodies, about its centre of mass."""
    mujoco.mj_subtreeVel(data.model.mj_model, data.mj_data)
    return np.array(data.subtree_angmom[root])


def invariants(model, qpos, qvel, body=1):
    """Return MuJoCo's own angular momentum of a subtree, and the whole scene's energy."""
    data = mujoco.MjData(model)
    data.qpos, data.qvel = qpos, qvel
    for compute in (
        mujoco.mj_forward,
        mujoco.mj_subtreeVel,
        mujoco.mj_energyPos,
        mujoco.mj_energyVel,
    ):
        compute(model, data)
    return np.array(data.subtree_angmom[body]), data.energy.sum()
