"""The SI units of joints' and sensors' values. "1" is a pure number, and "" is not known."""

import mujoco

_LINEAR = {"qpos": "m", "qvel": "m/s", "qfrc": "N"}
_ANGULAR = {"qpos": "rad", "qvel": "rad/s", "qfrc": "N*m"}

_SENSORS_BY_UNIT = {
    "m": "RANGEFINDER FRAMEPOS SUBTREECOM GEOMDIST GEOMFROMTO",
    "m/s": "VELOCIMETER FRAMELINVEL SUBTREELINVEL",
    "m/s^2": "ACCELEROMETER FRAMELINACC",
    "rad/s": "GYRO BALLANGVEL FRAMEANGVEL",
    "rad/s^2": "FRAMEANGACC",
    "N": "TOUCH FORCE",
    "N*m": "TORQUE",
    "kg*m^2/s": "SUBTREEANGMOM",
    "J": "E_POTENTIAL E_KINETIC",
    "T": "MAGNETOMETER",
    "s": "CLOCK",
    "px": "CAMPROJECTION",
    "1": "BALLQUAT FRAMEQUAT FRAMEXAXIS FRAMEYAXIS FRAMEZAXIS GEOMNORMAL INSIDESITE",
}
_SENSOR_UNITS = {kind: unit for unit, kinds in _SENSORS_BY_UNIT.items() for kind in kinds.split()}
_QUANTITIES = {"POS": "qpos", "VEL": "qvel", "FRC": "qfrc"}


def of_joint(model: mujoco.MjModel, joint: int, signal: str) -> list[str]:
    """Return the unit of each of a joint's entries in `qpos`, `qvel` or a `qfrc_*`."""
    linear, angular = _LINEAR[signal[:4]], _ANGULAR[signal[:4]]
    rotation = ["1"] * 4 if signal == "qpos" else [angular] * 3
    match mujoco.mjtJoint(model.jnt_type[joint]):
        case mujoco.mjtJoint.mjJNT_FREE:
            return [linear] * 3 + rotation
        case mujoco.mjtJoint.mjJNT_BALL:
            return rotation
        case mujoco.mjtJoint.mjJNT_SLIDE:
            return [linear]
    return [angular]


def of_sensor(model: mujoco.MjModel, sensor: int) -> list[str]:
    """Return the unit of each of a sensor's values."""
    kind = mujoco.mjtSensor(model.sensor_type[sensor]).name.removeprefix("mjSENS_")
    size, target = int(model.sensor_dim[sensor]), int(model.sensor_objid[sensor])
    if kind == "RANGEFINDER" and model.sensor_intprm[sensor, 0] != 1:
        return [""] * size  # it gives more than distances
    if kind in _SENSOR_UNITS:
        return [_SENSOR_UNITS[kind]] * size
    units: dict[str, str] = {}
    if kind.startswith("JOINT"):
        units = _along_joint(model, target)
    elif kind.startswith("TENDON"):
        units = _along_tendon(model, target)
    elif kind.startswith("ACTUATOR"):
        units = _along_actuator(model, target)
    return [units[_QUANTITIES[kind[-3:]]] if units else ""] * size


def _along_joint(model: mujoco.MjModel, joint: int) -> dict[str, str]:
    if model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_FREE:
        return {}
    return _LINEAR if model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE else _ANGULAR


def _along_tendon(model: mujoco.MjModel, tendon: int) -> dict[str, str]:
    # The length of a fixed tendon is in whatever unit its coefficients make it.
    is_fixed = model.wrap_type[model.tendon_adr[tendon]] == mujoco.mjtWrap.mjWRAP_JOINT
    return {} if is_fixed else _LINEAR


def _along_actuator(model: mujoco.MjModel, actuator: int) -> dict[str, str]:
    target = model.actuator_trnid[actuator, 0]
    match mujoco.mjtTrn(model.actuator_trntype[actuator]):
        case mujoco.mjtTrn.mjTRN_JOINT | mujoco.mjtTrn.mjTRN_JOINTINPARENT:
            return _along_joint(model, target)
        case mujoco.mjtTrn.mjTRN_TENDON:
            return _along_tendon(model, target)
        case mujoco.mjtTrn.mjTRN_SLIDERCRANK:
            return _LINEAR
    return {}
