"""Bring Stretch's gripper to a point by MPPI. The planner takes a plain MuJoCo model too."""

import tempfile

import mujoco
import numpy as np
from charts import Chart, save

from robot_sim import export_mjcf
from robot_sim.planning import MppiConfig, MppiPlanner
from robot_sim.render import CpuRenderer
from robot_sim.render.video import VideoWriter

GOAL = (0.75, 0.15, 0.95)
NOISE = {"lift": 0.03, "arm": 0.03, "wrist_yaw": 0.06}  # the other actuators stay at home

with tempfile.TemporaryDirectory() as folder:
    spec = mujoco.MjSpec.from_file(str(export_mjcf(folder)))
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(3, 3, 1))
    spec.worldbody.add_light(pos=(1, -1, 3), dir=(-1, 1, -3))
    spec.worldbody.add_site(pos=GOAL, size=(0.025, 0, 0), rgba=(0.9, 0.2, 0.2, 1))
    kind, body = mujoco.mjtSensor, mujoco.mjtObj.mjOBJ_XBODY
    spec.add_sensor(name="at", type=kind.mjSENS_FRAMEPOS, objtype=body, objname="grasp_center_link")
    model = spec.compile()
data = mujoco.MjData(model)
mujoco.mj_resetDataKeyframe(model, data, model.key("home").id)
place = model.sensor("at").adr[0] + np.arange(3)


def cost(states: np.ndarray, sensors: np.ndarray, controls: np.ndarray) -> np.ndarray:
    """The distance to go, and a price on speed that keeps the motion gentle."""
    distance = np.linalg.norm(sensors[..., place] - GOAL, axis=2)
    speed = np.linalg.norm(np.diff(sensors[..., place], axis=1), axis=2) / model.opt.timestep
    return distance.mean(axis=1) + 0.2 * (speed**2).mean(axis=1)


sigma = np.array([NOISE.get(model.actuator(index).name, 0.0) for index in range(model.nu)])
low, high = np.where(sigma > 0, model.actuator_ctrlrange.T, data.ctrl)
config = MppiConfig(
    horizon=0.3, num_rollouts=16, num_nodes=2, sigma=sigma, temperature=0.002, nthread=2, seed=0
)
planner = MppiPlanner(model, config, cost, ctrl_low=low, ctrl_high=high)
planner.reset(data, np.tile(data.ctrl, (config.num_nodes, 1)))

camera = mujoco.MjvCamera()
camera.lookat, camera.distance, camera.azimuth, camera.elevation = (0.3, 0, 0.8), 2.6, 110, -15
log = []
with CpuRenderer(model, 360, 480) as renderer, VideoWriter("stretch_reach.mp4", 10) as film:
    for _ in range(36):
        planner.update_action(data)
        log.append([data.time, np.linalg.norm(data.sensordata[place] - GOAL)])
        renderer.update_scene(data, camera)
        film.write(renderer.render())
        for _ in range(round(0.1 / model.opt.timestep)):
            data.ctrl = planner.action(data.time)
            mujoco.mj_step(model, data)

times, distances = np.transpose(log)
print(f"The gripper went from {distances[0]:.3f} to {distances[-1]:.3f} m off the goal.")
print("Wrote stretch_reach.mp4")
save("stretch_reach.svg", Chart("seconds", "gripper to goal (m)", {"": (times, distances)}))
