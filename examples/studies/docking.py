"""Can a servicer dock with a tumbling satellite? It flies by MPPI, with a nominal model of itself.

    python examples/studies/docking.py

Each of 33 trials has its own mass, thrust and spin, and the planner is told neither of the first
two. It writes the job to docking/, with report.html and a video of the nominal trial. For more:

    robot-sim trials run examples/studies/docking.py --n-trial 500
"""

import numpy as np

import robot_sim.runtime as rt
import robot_sim.trials as mojo
from robot_sim.orbit import mjo_get_state, mjo_set_state
from robot_sim.planning import MppiConfig, MppiPlanner

MASS, THRUST, TORQUE = 150.0, 12.0, 1.5  # kg, N, N m: what the planner believes
UPDATES, REPLAN_STEPS = 180, 5  # a new plan each half second, for 90 s
AXES = dict(zip("xyz", np.eye(3), strict=True))

# The probe meets the port when their sites coincide. The x axes of both point into the port.
SCENE = """
<mujoco model="docking">
  <option timestep="0.1"/>
  <default><geom mass="0"/></default>
  <worldbody>
    <camera name="chase" pos="7 -2.4 -4.9" xyaxes="0 1 0 0.574 0 0.819" fovy="42"/>
    <body name="servicer" pos="-0.8 -6 0.6" euler="0 0 80">
      <freejoint/>
      <geom name="bus" type="box" size="0.45 0.4 0.4" rgba="0.92 0.92 0.95 1"/>
      <geom type="box" size="0.3 1.3 0.01" pos="-0.1 0 0" rgba="0.15 0.25 0.7 1"/>
      <geom type="cylinder" size="0.04" fromto="0.45 0 0 1 0 0" contype="0" conaffinity="0"/>
      <site name="probe" pos="1 0 0" size="0.06" rgba="1 0.4 0.1 1"/>
    </body>
    <body name="target" euler="0 0 50">
      <freejoint/>
      <geom type="cylinder" size="0.6" fromto="-0.9 0 0 0.9 0 0" mass="500" rgba="0.9 0.7 0.25 1"/>
      <geom type="box" size="0.45 0.01 2.1" pos="0.4 0 0" mass="30" rgba="0.15 0.25 0.7 1"/>
      <geom type="cylinder" size="0.2" fromto="-0.9 0 0 -1.1 0 0" rgba="0.3 0.3 0.35 1"/>
      <site name="port" pos="-1.1 0 0"/>
    </body>
  </worldbody>
  <sensor>
    <framepos name="offset" objtype="site" objname="probe" reftype="site" refname="port"/>
    <framelinvel name="velocity" objtype="site" objname="probe" reftype="site" refname="port"/>
    <framexaxis name="pointing" objtype="site" objname="probe" reftype="site" refname="port"/>
    <frameangvel name="turning" objtype="site" objname="probe" reftype="site" refname="port"/>
  </sensor>
  <mjorbit show_sunlight="true" show_frame="true">
    <orbit R_eci="5870 0 3389" V_eci="0 7.669 0" t="827276000"/>
  </mjorbit>
</mujoco>"""


def build(mass, thrust):
    """Return the scene, with a wheel and two opposed thrusters on each axis of the servicer."""
    scene = mojo.Mujoco.from_xml_string(SCENE)
    scene.find(mojo.Geom, "bus").mass = mass
    for name, axis in AXES.items():
        scene.mjorbit.reaction_wheels.append(
            mojo.ReactionWheel(
                name=name, body="servicer", axis=axis, inertia=0.05, torque_limit=TORQUE
            )
        )
        scene.mjorbit.thrusters += [
            mojo.Thruster(
                name=sign + name, body="servicer", pos=-0.4 * way, dir=way, force_limit=thrust
            )
            for sign, way in (("+", axis), ("-", -axis))
        ]
    return scene


def generate(model):
    mass = model.sample_dist(
        mojo.UniformDistribution(name="mass", low=110, high=220, nominal=MASS, unit="kg")
    )
    thrust = model.sample_dist(
        mojo.UniformDistribution(name="thrust", low=6, high=14, nominal=THRUST, unit="N")
    )
    spin = model.sample_dist(
        mojo.UniformDistribution(name="spin", low=0.5, high=7, nominal=2, unit="deg/s")
    )
    model.mjcf = build(mass, thrust)
    model.mjcf.mjorbit.show_earth = model.is_nominal  # which alone has a video
    model.user_data = np.radians(float(spin)) * np.array([0.36, 0.48, 0.8])  # about no one axis
    return model


def cost(states, sensors, controls):
    """Ask for a velocity that leads onto the port's axis, and along it once the probe is there."""
    offset, velocity, pointing, turning = np.split(sensors, 4, axis=2)
    aside = np.linalg.norm(offset[..., 1:], axis=2, keepdims=True)
    to_go = -offset - np.minimum(2 * aside, 2.0) * AXES["x"]
    wanted = to_go / (5 + 4 * np.linalg.norm(to_go, axis=2, keepdims=True))
    wanted_turning = 0.2 * np.cross(pointing, AXES["x"])
    errors = np.linalg.norm(velocity - wanted, axis=2)
    errors += 1.5 * np.linalg.norm(turning - wanted_turning, axis=2)
    return errors.mean(axis=1) + 2e-4 * controls[..., 3:].sum(axis=2).mean(axis=1)


def is_docked(model, data):
    distance, speed = (np.linalg.norm(data.sensor(name).data) for name in ("offset", "velocity"))
    is_aligned = data.sensor("pointing").data[0] > np.cos(np.radians(5))
    return distance < 0.08 and speed < 0.05 and is_aligned


def runtime(model, manager, mj_model, mj_data):
    mj_data.qvel[9:12] = model.user_data
    believed, belief = build(MASS, THRUST).prep_for_sim()
    config = MppiConfig(
        horizon=3.0,
        num_rollouts=64,
        num_nodes=2,
        sigma=[0.15] * 3 + [1.0] * 6,
        temperature=0.001,
        seed=model.trial_num,
    )
    low, high = [-TORQUE] * 3 + [0] * 6, [TORQUE] * 3 + [THRUST] * 6
    planner = MppiPlanner(believed, config, cost, ctrl_low=low, ctrl_high=high)
    devices, strength, impulse = mj_data.actuators, mj_model.thrusters[0].force_limit / THRUST, 0.0

    with manager:
        signals = manager.signal_manager
        signals.record_decimation = REPLAN_STEPS
        signals.request("Sensors", "offset")
        signals.request("Bodies", "servicer", ["lvlh_pos"])
        for wheel in model.mjcf.mjorbit.reaction_wheels:
            wheel.request(signals, ["speed"])
        if model.is_nominal:
            video = rt.VideoRecorder(model.trial_dir / "docking.mp4", "chase", fps=4)
            video.register_to_rm(manager)

        # Docking, or a collision, ends the trial by leaving this `with` block.
        manager.require("docks within 90 s", is_docked, when="sometime", stop=True)
        manager.require("hits nothing", lambda _, data: data.ncon == 0, stop=True)
        manager.require("uses under 400 N s", lambda *_: impulse < 400, when="end")
        for _ in range(UPDATES):
            mjo_set_state(believed, belief, mjo_get_state(mj_model, mj_data))
            planner.update_action(belief)
            if model.is_nominal:
                manager.show_paths(planner.paths("probe"))
            for _ in range(REPLAN_STEPS):
                action = planner.action(mj_data.time)
                pairs = action[3:].reshape(3, 2)  # of which only the stronger need fire
                devices.rw_torque_cmd = action[:3]
                devices.thr_force_cmd = strength * (pairs - pairs[:, ::-1]).clip(0).ravel()
                manager.step(mj_model, mj_data)
                impulse += devices.thr_force_cmd.sum() * mj_model.opt.timestep

    model.record_result("time", mj_data.time, unit="s")
    model.record_result("impulse", impulse, unit="N s")
    model.record_result("distance left", np.linalg.norm(mj_data.sensor("offset").data), unit="m")
    return model


if __name__ == "__main__":
    config = mojo.MonteCarloConfig(n_trial=33, n_proc=2, sampling="sobol")
    runner = mojo.MojoRunner(generate, runtime, seed=0, workdir="docking", config=config)
    has_failures = runner.run()
    print(mojo.write_report("docking"))
    raise SystemExit(has_failures)
