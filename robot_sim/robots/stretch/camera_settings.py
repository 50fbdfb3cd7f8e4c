"""A camera's calibration, in the form that Hello Robot's scripts and ROS drivers read."""

from dataclasses import dataclass

from robot_sim.sensors.calibration import CameraCalibration


@dataclass(frozen=True)
class CameraCrop:
    """A region of a frame, in pixels."""

    x_min: int
    x_max: int
    y_min: int
    y_max: int

    @property
    def x_offset(self) -> int:
        return self.x_min

    @property
    def y_offset(self) -> int:
        return self.y_min

    @property
    def width(self) -> int:
        return self.x_max - self.x_min

    @property
    def height(self) -> int:
        return self.y_max - self.y_min


@dataclass(frozen=True)
class CameraSettings:
    """A camera's calibration at its default size, for the raw, unrotated frame, in pixels."""

    field_of_view_vertical_in_degrees: float
    focal: tuple[float, float]
    width: int
    height: int
    sensor_resolution: tuple[float, float] | None = None
    """The most that the real camera gives, where that is more than the default."""
    sensor_pixel_size_micrometers: float | None = None
    sensor_size_millimeters: tuple[float, float] | None = None
    crop: CameraCrop | None = None
    """What Hello Robot's web teleop shows. Frames are not cropped."""
    distortion_params: tuple[float, ...] | None = None
    optical_center_px: tuple[float, float] | None = None
    rotate_number_of_times: int = 0
    """Quarter turns counter-clockwise that make the frame upright."""
    image_circle_radius_px: float | None = None
    """A fisheye's frame is black beyond it."""

    @property
    def optical_center(self) -> tuple[float, float]:
        return self.optical_center_px or (self.width / 2, self.height / 2)

    @property
    def sensor_size(self) -> tuple[float, float] | None:
        """(width, height) in millimetres, if that is known."""
        pitch, pixels = self.sensor_pixel_size_micrometers, self.sensor_resolution
        if self.sensor_size_millimeters or not (pitch and pixels):
            return self.sensor_size_millimeters
        return pitch * pixels[0] / 1000, pitch * pixels[1] / 1000

    def get_intrinsic_params_k(self) -> list[float]:
        """Return the 3 x 3 camera matrix, row by row."""
        (fx, fy), (cx, cy) = self.focal, self.optical_center
        return [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]

    def get_distortion_params_d(self) -> list[float]:
        """Return OpenCV's coefficients: four for a fisheye, five for a pinhole."""
        return list(self.distortion_params or [0.0] * 5)

    def get_projection_matrix_p(self) -> list[float]:
        """Return the 3 x 4 projection matrix, row by row."""
        k = self.get_intrinsic_params_k()
        return [*k[0:3], 0.0, *k[3:6], 0.0, *k[6:9], 0.0]


_SENSOR_RESOLUTIONS = {
    **dict.fromkeys(("d405_rgb", "d405_depth", "nav_camera_rgb"), (1280, 720)),
    **dict.fromkeys(("d435i_camera_rgb", "d435i_camera_depth"), (1920, 1080)),
    "camera_center_link": (4034, 3040),
}
_CROPS = dict.fromkeys(("d405_rgb", "d405_depth"), CameraCrop(125, 395, 0, 270))


def settings_of(camera: CameraCalibration) -> CameraSettings:
    lens = camera.default_intrinsics()
    return CameraSettings(
        field_of_view_vertical_in_degrees=camera.vertical_field_of_view(),
        focal=(lens.fx, lens.fy),
        width=lens.width,
        height=lens.height,
        sensor_resolution=_SENSOR_RESOLUTIONS.get(camera.mjcf_name),
        crop=_CROPS.get(camera.mjcf_name),
        distortion_params=tuple(lens.distortion.tolist()),
        optical_center_px=(lens.cx, lens.cy),
        rotate_number_of_times=camera.upright_turns,
        image_circle_radius_px=lens.image_circle,
    )
