"""A dataset's episodes as a ROS 2 bag in one MCAP file, with the topics of the live bridge."""

import contextlib
import copy
import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import mujoco

from robot_sim.bridges.ros2 import messages
from robot_sim.bridges.ros2.cameras import Camera
from robot_sim.bridges.ros2.catalog import CLOCK, SCENE_CAMERAS, outputs_of
from robot_sim.bridges.ros2.outputs import Settings
from robot_sim.bridges.ros2.topics import EVERY_INSTANT, Readings, Stream, Topic, namespaces
from robot_sim.core.parts import Parts
from robot_sim.datasets.columns import robot_columns
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.rendering import FrameRenderer
from robot_sim.datasets.replay import first_model, stored_frames
from robot_sim.datasets.spec import Column, DatasetSpec
from robot_sim.errors import DatasetError, InvalidValueError
from robot_sim.robots.catalog import robots_in
from robot_sim.robots.stretch import mirrored_roll
from robot_sim.robots.stretch.family import stretches_in
from robot_sim.robots.stretch.readings import StatusStretchSensors
from robot_sim.robots.stretch.sensors import SCAN_RAYS
from robot_sim.simulation.config import SCENE
from robot_sim.simulation.model_state import MODEL_STATE, ModelState

EPISODE_TOPIC, ACTION_TOPIC = "/robot_sim/episode", "/robot_sim/action"

_PAUSE = 1.0  # s between two episodes


def write_bag(root: str | os.PathLike[str], file: Path, episodes: Sequence[int]) -> Iterator[int]:
    """Yield how many episodes have been written. The file appears only when it is whole."""
    layout = Layout(root)
    spec, total = layout.read_settings().spec, layout.read_info()["total_episodes"]
    layout.refuse_half_an_upgrade()
    if not episodes or max(episodes) >= total:
        has = f"the episodes 0 to {total - 1}" if total else "no episodes yet"
        raise InvalidValueError(f"{layout.root} has {has}.")
    if os.path.lexists(file):
        raise DatasetError(f"{file} exists. Remove it, or give --mcap another name.")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".bag") as scratch:
            with contextlib.closing(Bag(Path(scratch) / "bag")) as bag:
                start = None
                for done, index in enumerate(episodes, 1):
                    start = _write_episode(bag, layout, spec, index, start) + _PAUSE
                    yield done
            next(Path(scratch).glob("bag/*.mcap")).rename(file)
    except OSError as error:
        raise DatasetError(f"Cannot write {file}: {error.strerror}.") from None


class Bag:
    def __init__(self, folder: Path) -> None:
        from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

        # Version 8 has qualities of service in the form that Humble reads too.
        self._writer = Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.open()
        self._channels: dict[str, Any] = {}

    def write(self, name: str, time: float, message: Any, *, is_latched: bool = False) -> None:
        if name not in self._channels:
            self._channels[name] = self._writer.add_connection(
                name,
                message.__msgtype__,
                typestore=messages.TYPES,
                offered_qos_profiles=[_quality(is_latched)],
            )
        self._writer.write(
            self._channels[name], messages.nanoseconds(time), messages.serialized(message)
        )

    def close(self) -> None:
        self._writer.close()


def _quality(is_latched: bool) -> Any:
    from rosbags import interfaces as qos

    unlimited = qos.QosTime(0, 0)
    durability = qos.QosDurability.TRANSIENT_LOCAL if is_latched else qos.QosDurability.VOLATILE
    delivery = qos.QosHistory.KEEP_LAST, 100, qos.QosReliability.RELIABLE, durability
    return qos.Qos(*delivery, unlimited, unlimited, qos.QosLiveliness.AUTOMATIC, unlimited, False)


def _write_episode(
    bag: Bag, layout: Layout, spec: DatasetSpec, index: int, start: float | None
) -> float:
    """Return the time of its last frame. Its first is at `start`, or else at its own time."""
    episode = Episode.read(layout.log(index))
    times = episode.log.frames["time"][: len(episode), 0]
    times = (times if start is None else times - times[0] + start).tolist()
    facts = {"index": index, "instruction": episode.instruction, "success": episode.success}
    bag.write(EPISODE_TOPIC, times[0], messages.String(json.dumps(facts)), is_latched=True)
    first = first_model(layout, episode)
    robots = [*(episode.log.robots or ())]
    if episode.log.robots is None and spec.robot != SCENE:  # format 1 does not list them
        robots = [*robots_in(first)]
    spaces = namespaces(robots or [SCENE]) | {SCENE_CAMERAS: ""}
    scans = [Column(f"{n}/lidar", SCAN_RAYS, n) for n in stretches_in(first) if n in robots]
    spec = replace(spec, scans=tuple(scans), objects=None)
    new_models = {version.frame for version in episode.versions()}
    actions = robot_columns(episode, spec)["action"]
    action_names = spec.features()["action"]["names"]
    with contextlib.closing(stored_frames(layout, episode, spec)) as frames:
        for frame, (time, (renderer, made)) in enumerate(zip(times, frames, strict=True)):
            if frame in new_models:
                model, is_mirrored = _todays_model(renderer.model)
                streams = _begin_model(bag, model, _cameras(renderer, spec), spaces, time)
            state = _state(model, episode, frame, time, is_mirrored=is_mirrored)
            ranges = {each.key: StatusStretchSensors(lidar=made[each.key]) for each in scans}
            readings = Readings(time, {**made, **ranges, MODEL_STATE: state})
            for space, stream in streams:
                for topic in stream.topics if stream.is_due(time) else ():
                    if not topic.is_derived and readings.feeds.keys() >= set(topic.feeds):
                        _write(bag, space, topic, readings)
            action = messages.joint_state(time, action_names, actions[frame], ())
            bag.write(ACTION_TOPIC, time, action)
    return float(times[-1])


def _begin_model(
    bag: Bag, model: mujoco.MjModel, cameras: list[Camera], spaces: dict[str, str], time: float
) -> list[tuple[str, Stream]]:
    """Write a model's latched topics, and return its streams with their namespaces."""
    usual = Settings(state_hz=EVERY_INSTANT, camera_hz=EVERY_INSTANT)
    settings = {n: replace(usual, prefix=space and f"{space}/") for n, space in spaces.items()}
    streams = [("", Stream(EVERY_INSTANT, [CLOCK]))]
    for name, outputs in outputs_of(model, settings, cameras).items():
        for topic in outputs.latched():
            _write(bag, spaces[name], topic, Readings(time, {}))
        streams += [(spaces[name], s) for s in (outputs.state_stream(), *outputs.sensor_streams())]
    return streams


def _write(bag: Bag, space: str, topic: Topic, readings: Readings) -> None:
    name = os.path.join("/", space, topic.name)
    bag.write(name, readings.time, topic.build(readings), is_latched=topic.is_latched)


def _cameras(renderer: FrameRenderer, spec: DatasetSpec) -> list[Camera]:
    return [
        Camera(key, view.camera_id, view.intrinsics, key in spec.depth_keys)
        for key, view in renderer.views().items()
    ]


def _todays_model(stored: mujoco.MjModel) -> tuple[mujoco.MjModel, bool]:
    """Also return whether the stored one is of the first release, whose wrist rolled backwards."""
    if not mirrored_roll.has_mirrored_roll(stored):
        return stored, False
    mirrored_roll.correct_model(model := copy.copy(stored))
    return model, True


def _state(
    model: mujoco.MjModel, episode: Episode, frame: int, time: float, *, is_mirrored: bool
) -> ModelState:
    row = {name: values[frame] for name, values in episode.log.frames.items()}
    mocap_pos = row["mocap_pos"][: 3 * model.nmocap].reshape(-1, 3)
    mocap_quat = row["mocap_quat"][: 4 * model.nmocap].reshape(-1, 4)
    qpos, qvel = row["qpos"][: model.nq].copy(), row["qvel"][: model.nv].copy()
    if is_mirrored:
        roll = Parts(model, "stretch4").find("joint", "wrist_roll_joint")
        qpos[roll.qposadr] *= -1
        qvel[roll.dofadr] *= -1
    return ModelState(time, 0, qpos, qvel, None, mocap_pos, mocap_quat, {})
