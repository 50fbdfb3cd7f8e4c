"""Which cameras a dataset has, and what they and the sensors are called there."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from robot_sim.core.parts import full_name, names_of
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.sensors.feed import Arrays
from robot_sim.simulation.config import SCENE
from robot_sim.simulation.feeds import Feeds
from robot_sim.simulation.group import RobotGroup

Feature = dict[str, Any]

_IMAGES, _DEPTH = "observation.images.", "_depth"


def sensor_features(
    feeds: Feeds, measured: Mapping[str, Arrays], group: RobotGroup
) -> dict[str, NDArray[Any]]:
    """Return measurements, given by the sensors' full names, as a dataset's features."""
    features: dict[str, NDArray[Any]] = {}
    for key, arrays in measured.items():
        owner = feeds.owners[key]
        prefix = f"observation.{owner.name}." if group.prefix(owner) else "observation."
        for column, values in feeds.sensors[key].columns(arrays).items():
            name = column.replace("observation.", prefix, 1).replace("/", ".")
            if name in (*features, "observation.state") or name.startswith(_IMAGES):
                raise InvalidValueError(f"The sensor {key} would replace {name}. Rename it.")
            features[name] = values
    return features


def camera_features(feeds: Feeds, cameras: Iterable[str], group: RobotGroup) -> list[Feature]:
    return _distinct(camera_feature(feeds, camera, group) for camera in cameras)


def camera_feature(feeds: Feeds, camera: str, group: RobotGroup) -> Feature:
    """Given a camera's full name, return its "key" in a dataset, and what else that needs."""
    (own,), rig = feeds.own_names([camera], group), feeds.cameras.rig
    robot, _, name = own.partition("/")
    if not name or robot not in group.robot_names:
        robot, name = "", own
    short = rig.feature_names.get(name, name) if camera in rig.mounts else name
    # A key is also the name of a folder, and a scene may call its camera anything.
    key = ".".join(re.sub(r"[^\w-]", "_", part) for part in (robot, short) if part)
    return {
        "key": _IMAGES + key,
        "name": full_name(robot, short),
        "camera": own,
        "turns": feeds.cameras.upright_turns(camera),
        "kind": feeds.cameras.view(camera).kind,
    }


def renamed_cameras(feeds: Feeds, group: RobotGroup) -> dict[str, str]:
    """Map each key that differs from its camera's name to that, as "side_view" to "side/view"."""
    cameras = filter(None, names_of(feeds.cameras.model, "camera"))
    found = [camera_feature(feeds, each, group) for each in cameras]
    found += map(_depth_of, tuple(found))
    unchanged = {_IMAGES + each["name"] for each in found}
    return {each["key"]: each["name"] for each in found if each["key"] not in unchanged}


def recorded_cameras(
    feeds: Feeds, names: Sequence[object] | None, group: RobotGroup
) -> tuple[list[Feature], list[Feature]]:
    """Return the features of these cameras, or of the default ones, and those of the depth images.

    Depth comes from the group's depth cameras. If it has none, it comes from the chosen cameras.
    """
    cameras, main = feeds.cameras, group.main.name if group.main else ""
    usual = [c for c in cameras.rig.recorded if feeds.camera_owner(c) in group.robot_names]
    calibrated = {camera for camera, _ in cameras.rig.mounts.values()}
    own = [
        name
        for camera, name in enumerate(names_of(cameras.model, "camera"))
        if name and camera not in calibrated
        if (feeds.camera_owner(name) or SCENE) in group.robot_names
    ]
    if names is None:
        colour = [each for each in usual if cameras.view(each).kind == "rgb"]
        in_use, is_only_robot = [*feeds.cameras_on(group).values()], main and group.scene
        chosen = camera_features(
            feeds, (colour or in_use) if is_only_robot else (in_use or colour), group
        )
    else:
        chosen = _distinct(each for name in names for each in _named(feeds, name, group))
    depth = [each for each in usual + own if cameras.view(each).kind == "depth"]
    return chosen, camera_features(feeds, depth, group) or _distinct(map(_depth_of, chosen))


def _named(feeds: Feeds, name: object, group: RobotGroup) -> list[Feature]:
    """Unless a camera is called so, "front_depth" is the depth that the camera "front" sees."""
    main = group.main.name if group.main else ""
    try:
        return camera_features(feeds, feeds.cameras.matches(name, main), group)
    except UnknownNameError:
        with contextlib.suppress(UnknownNameError):
            found = feeds.cameras.matches(str(name).removesuffix(_DEPTH), main)
            return [_depth_of(each) for each in camera_features(feeds, found, group)]
        raise


def _depth_of(feature: Feature) -> Feature:
    if feature["kind"] == "depth":
        return feature
    return feature | {"kind": "depth"} | {each: feature[each] + _DEPTH for each in ("key", "name")}


def _distinct(features: Iterable[Feature]) -> list[Feature]:
    by_key: dict[str, Feature] = {}
    for feature in features:
        if (other := by_key.setdefault(feature["key"], feature)) != feature:
            raise InvalidValueError(
                f"The cameras {other['camera']} and {feature['camera']} would both be "
                f"{feature['key']}. Rename one, or leave it out."
            )
    return list(by_key.values())
