"""Bring an arm on a free-floating bus to a drifting target by MPPI, though the bus recoils."""

from pathlib import Path

import numpy as np
from charts import Chart, save

from robot_sim.orbit import MjoModel, mjo_step
from robot_sim.planning import MppiConfig, MppiPlanner
from robot_sim.render import CpuRenderer
from robot_sim.render.video import VideoWriter

model = MjoModel.from_xml_path(Path(__file__).with_name("servicer.xml"))
data = model.make_data()
data.joint("shoulder").qpos, data.joint("elbow").qpos = -0.7, 0.5
data.qvel[-6:-3] = -0.02, -0.01, 0.0  # the target's drift


def cost(states: np.ndarray, sensors: np.ndarray, controls: np.ndarray) -> np.ndarray:
    """The model's only sensor is the hand's offset from the target's handle."""
    return np.linalg.norm(sensors, axis=2).mean(axis=1) + 0.01 * (controls**2).mean(axis=(1, 2))


config = MppiConfig(horizon=1.0, sigma=0.1, temperature=0.002, nthread=2, seed=0)
low, high = model.actuator_ctrlrange.T
planner = MppiPlanner(model, config, cost, ctrl_low=low, ctrl_high=high)
planner.reset(data)

log = []
with CpuRenderer(model.mj_model, 360, 480) as renderer, VideoWriter("arm_reach.mp4", 10) as film:
    for _ in range(70):
        planner.update_action(data)
        turn = 2 * np.degrees(np.arctan2(data.qpos[6], data.qpos[3]))
        log.append([data.time, np.linalg.norm(data.sensordata), turn])
        renderer.update_scene(data.mj_data)
        film.write(renderer.render())
        for _ in range(10):
            data.ctrl = planner.action(data.time)
            mjo_step(model, data)

times, distances, turns = np.transpose(log)
print(f"The hand went from {distances[0]:.3f} to {distances[-1]:.3f} m off the handle.")
print(f"The bus turned by {turns[-1]:.1f} deg.\nWrote arm_reach.mp4")
save(
    "arm_reach.svg",
    Chart("seconds", "hand to handle (m)", {"": (times, distances)}),
    Chart("seconds", "turn of the bus (deg)", {"": (times, turns)}),
)
