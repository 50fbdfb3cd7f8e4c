"""What Stretch 3 can move."""

from robot_sim.robots.stretch.actuators import ActuatorEnum

__all__ = ["Actuators"]


class Actuators(ActuatorEnum):
    arm = 0
    gripper = 1
    head_pan = 2
    head_tilt = 3
    lift = 4
    wrist_pitch = 5
    wrist_roll = 6
    wrist_yaw = 7
    base_rotate = 8
    base_translate = 9
    left_wheel_vel = 10
    right_wheel_vel = 11
    gripper_left_finger = 12
    gripper_right_finger = 13

    def get_joint_names_in_mjcf(self) -> list[str]:
        """Return the names of its joints in Hello Robot's model."""
        ending = "_open" if self.name.endswith("finger") else ""
        names = super().get_joint_names_in_mjcf()
        return [name + ending for name in names if name.startswith("joint_")]
