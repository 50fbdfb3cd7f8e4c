"""Print the room as the 2D lidar sees it, then back up to half a metre from the wall behind."""

import numpy as np

from robot_sim import StretchMujocoSimulator, StretchSensors

BEHIND, RIGHT, AHEAD, LEFT = 0, 90, 180, 270  # indices of a scan, which has one ray a degree
NO_HIT = 10.0  # m


def print_map(ranges: np.ndarray, metres_per_row: float = 0.25, rows: int = 29) -> None:
    """Draw the hits from above, with the robot in the middle and facing up."""
    grid = np.full((rows, 2 * rows), " ")
    bearings = np.radians(np.arange(len(ranges)) - AHEAD)
    for distance, bearing in zip(ranges, bearings, strict=True):
        row = rows // 2 - round(distance * np.cos(bearing) / metres_per_row)
        column = rows - round(2 * distance * np.sin(bearing) / metres_per_row)
        if distance < NO_HIT and 0 <= row < rows and 0 <= column < 2 * rows:
            grid[row, column] = "#"
    grid[rows // 2, rows] = "^"
    print("\n".join("".join(row).rstrip() for row in grid).strip("\n"))


with StretchMujocoSimulator() as sim:
    sim.start(headless=True, lockstep=True)
    scan = sim.pull_sensor_data().get_data(StretchSensors.base_lidar)
    print_map(scan)
    for side, index in (("ahead", AHEAD), ("left", LEFT), ("right", RIGHT), ("behind", BEHIND)):
        print(f"{side:>6}: {scan[index]:.2f} m")

    sim.base.translate_by(0.5 - scan[BEHIND])
    sim.wait_command()
    scan = sim.pull_sensor_data().get_data(StretchSensors.base_lidar)
    print(f"After backing up, the wall is {scan[BEHIND]:.2f} m behind.")
