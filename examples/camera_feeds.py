"""Watch the cameras while the robot looks over the table. Press Q in a window to leave early.

OpenCV's windows need the main thread, so the robot is commanded from another.
"""

import contextlib
import threading

import cv2

from robot_sim import StretchCameras, StretchMujocoSimulator

cameras = [StretchCameras.cam_gripper_rgb, StretchCameras.cam_gripper_depth]


def look_around(sim: StretchMujocoSimulator) -> None:
    with contextlib.suppress(ConnectionError):  # Q was pressed, and the simulator has stopped
        sim.lift.move_to(0.95)
        sim.base.translate_by(0.45)
        sim.end_of_arm.wrist_pitch.move_to(0.5, v_m=0.3)
        sim.end_of_arm.stretch_gripper.move_to(0.8)
        for yaw in (0.5, -0.4, 0.0):
            sim.end_of_arm.wrist_yaw.move_to(yaw, v_m=0.5)
            sim.wait_command()


with StretchMujocoSimulator(cameras_to_use=cameras) as sim:
    sim.start(headless=True)
    for index, camera in enumerate(cameras):
        cv2.namedWindow(camera.name)
        cv2.moveWindow(camera.name, 660 * index, 0)
    control = threading.Thread(target=look_around, args=(sim,))
    control.start()
    while control.is_alive() and cv2.waitKey(10) != ord("q"):
        frames = sim.pull_camera_data()
        for camera in cameras:
            cv2.imshow(camera.name, frames.get_camera_data(camera, use_depth_color_map=True))
cv2.destroyAllWindows()
