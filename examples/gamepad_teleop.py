"""Drive Stretch with a gamepad while this program goes on. Close the viewer or press Ctrl-C."""

import argparse
import contextlib
import time

from robot_sim import GamepadTeleop, StretchMujocoSimulator

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--headless", action="store_true", help="do not open the viewer")
headless = parser.parse_args().headless

with StretchMujocoSimulator() as sim, GamepadTeleop(sim) as teleop:
    sim.start(headless=headless)
    teleop.start()
    was_moving = False
    with contextlib.suppress(KeyboardInterrupt, ConnectionError):  # the viewer was closed
        while True:
            is_moving = bool(sim.pull_status().actuators_in_motion)
            if is_moving != was_moving:
                x, y, z = sim.get_ee_pose()[:3, 3]
                verb = "Leaving" if is_moving else "The gripper rests at"
                print(f"{verb} ({x:.2f}, {y:.2f}, {z:.2f}) m.", flush=True)
            was_moving = is_moving
            time.sleep(0.1)
