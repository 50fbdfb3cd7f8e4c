"""Fly a satellite through the service: turn it along its track with a wheel, then burn."""

import math
from pathlib import Path

import numpy as np

from robot_sim import Simulator

with Simulator(Path(__file__).with_name("satellite.xml")) as sim:
    sim.start(headless=True, lockstep=True)
    for _ in range(300):
        seen, (vx, vy, _) = sim.pull_observation(), sim.pull_orbit()["V_eci"]
        w, _, _, z = seen.status["bus"].pos[3:]
        error = math.atan2(vy, vx) - 2 * math.atan2(z, w)
        # The bus feels the opposite of the wheel's torque.
        sim.set_control("yaw", 2.0 * seen.sensors.get_data("gyro")[2] - 0.6 * error)
        sim.step(0.1)
    print(f"It points {abs(math.degrees(error)):.1f}° off its track.")

    before = np.linalg.norm(sim.pull_orbit()["V_eci"])
    sim.set_control("yaw", 0)
    sim.set_control("main", 10)
    sim.step(5)
    gained = 1000 * (np.linalg.norm(sim.pull_orbit()["V_eci"]) - before)
    print(f"The burn added {gained:.2f} m/s.")
