"""Fitting a dataset to the conventions of a robot's maker, so that it merges with real ones."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from robot_sim.datasets.spec import MEASURED_LEAD, Convention, DatasetSpec
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.robots.catalog import DATASET_LAYOUTS

OWN_LAYOUT = "default"


def fitted_to(name: str, spec: DatasetSpec, call: Callable[..., Any]) -> DatasetSpec:
    """Return `spec.fitted(call)` in the layout of that name."""
    if name == OWN_LAYOUT:
        return replace(spec, convention=None).fitted(call)
    if name not in DATASET_LAYOUTS:
        raise UnknownNameError.among("layout", name, [OWN_LAYOUT, *DATASET_LAYOUTS])
    layout, whole = DATASET_LAYOUTS[name], call("get_description")
    robot = whole["robots"].get(spec.robot_name, whole)
    if robot["kind"] != layout.robot:
        raise InvalidValueError(f"The layout {name} is not for {robot['title']}. Leave it out.")
    if spec.fps != layout.fps:
        raise InvalidValueError(f"The layout {name} needs an fps of {layout.fps}, not {spec.fps}.")
    extras = {"depth": spec.depth, "lidar": spec.lidar, "state": spec.environment_names}
    for extra, is_wanted in (extras | {"labels": spec.objects is not None}).items():
        if is_wanted:
            raise InvalidValueError(
                f"The layout {name} has no {extra}, which would keep it from merging with real "
                "datasets. Leave one of the two out."
            )
    cameras = layout.usual_cameras if spec.cameras is None else tuple(dict.fromkeys(spec.cameras))
    for camera in cameras:
        if camera not in layout.cameras:
            raise UnknownNameError.among(f"camera in the layout {name}", camera, layout.cameras)
    ours = tuple(layout.cameras[camera] for camera in cameras)
    spec = replace(spec, cameras=ours, actions="measured", sensors=()).fitted(call)
    videos = dict(zip(cameras, spec.videos, strict=True))
    turns = {camera: each.turns for camera, each in videos.items()}
    files = layout.files(robot["tool"], turns, spec.size, MEASURED_LEAD)
    return replace(
        spec,
        cameras=cameras,
        videos=tuple(v._replace(key=f"observation.images.{name}") for name, v in videos.items()),
        convention=Convention(
            name,
            layout.codec,
            tuple(layout.rescaled(robot["tool"])),
            tuple((path, json.dumps(content, indent=2)) for path, content in files.items()),
        ),
    )
