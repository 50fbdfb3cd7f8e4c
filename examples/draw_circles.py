"""Draw circles in the air with the lift and the arm, headless and faster than real time."""

import numpy as np

from robot_sim import Actuators, StretchMujocoSimulator

RADIUS = 0.1  # m
LIFT, ARM = 0.6, 0.25  # m, at the centre
SECONDS_PER_TURN, TURNS, STEP = 8.0, 2, 0.05

with StretchMujocoSimulator() as sim:
    sim.start(headless=True, lockstep=True)  # time moves only while we wait or step

    sim.move_to(Actuators.lift, LIFT)
    sim.move_to(Actuators.arm, ARM)
    sim.wait_command()
    centre = sim.get_ee_pose()[:3, 3]
    sim.move_to(Actuators.arm, ARM + RADIUS)
    sim.wait_command()

    path = []
    for seconds in np.arange(STEP, TURNS * SECONDS_PER_TURN, STEP):
        angle = 2 * np.pi * seconds / SECONDS_PER_TURN
        # The same acceleration gives both joints the same lag, which keeps the circle round.
        sim.arm.move_to(ARM + RADIUS * np.cos(angle), a_m=0.7)
        sim.lift.move_to(LIFT + RADIUS * np.sin(angle), a_m=0.7)
        sim.step(STEP)
        path.append(sim.get_ee_pose()[:3, 3])

radii = 1000 * np.linalg.norm(path - centre, axis=1)
print(f"The gripper drew {TURNS} circles, {radii.min():.1f} to {radii.max():.1f} mm in radius.")
