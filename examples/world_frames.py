"""Draw coordinate frames in the viewer: fixed ones, and a trail of the base's poses."""

import math
import time

from robot_sim import StretchMujocoSimulator

with StretchMujocoSimulator() as sim:
    sim.start()

    # A position in metres, then roll, pitch and yaw in radians. Red is x, green y and blue z.
    sim.add_world_frame((0.6, 0.6, 0.4))
    sim.add_world_frame((0.6, 0.6, 0.8), (math.pi / 2, 0, 0))

    sim.set_base_velocity(-0.3, 0.0, 0.6)
    for _ in range(8):
        base = sim.pull_status().base
        sim.add_world_frame((base.x, base.y, 0.01), (0, 0, base.theta))
        print(f"Frame at x = {base.x:.2f} m, y = {base.y:.2f} m, yaw = {base.theta:.2f} rad")
        time.sleep(0.5)
