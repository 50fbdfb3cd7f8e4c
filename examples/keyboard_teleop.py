"""Drive Stretch with the keyboard: from a window where there is a display, else the terminal."""

import contextlib

from robot_sim import KeyboardTeleop, StretchCameras, StretchMujocoSimulator

cameras = [
    StretchCameras.cam_gripper_rgb,
    StretchCameras.cam_gripper_depth,
    StretchCameras.cam_nav_rgb_se4_right,
    "overview",  # a camera of the default room
]
with StretchMujocoSimulator(cameras_to_use=cameras, camera_size=(640, 400)) as sim:
    sim.start(headless=True)
    with contextlib.suppress(KeyboardInterrupt):
        KeyboardTeleop(sim).run()
    x, y, theta = sim.get_base_pose()
    print(f"You left the robot at x = {x:.2f} m, y = {y:.2f} m, heading {theta:.2f} rad.")
