"""The feeds that clients can pull or subscribe to, and the channels in which they are measured."""

import copy
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import mujoco

from robot_sim.core import checks
from robot_sim.core.parts import full_name
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.robots.robot import CONTROL_HZ, Robot
from robot_sim.robots.stretch.rigs import camera_rig
from robot_sim.sensors.cameras import Cameras
from robot_sim.sensors.feed import Arrays, Channel, Feed, Instant, Pack, Poser
from robot_sim.sensors.frames import named_frames
from robot_sim.sensors.mjcf_sensors import MjcfSensors
from robot_sim.sensors.sensor import (
    MountedSensor,
    Sensor,
    StandaloneSensor,
    StatusSensors,
    fill_sensors,
)
from robot_sim.simulation.config import SCENE, Config
from robot_sim.simulation.group import RobotGroup
from robot_sim.simulation.model_state import MODEL_STATE
from robot_sim.simulation.status import StatusRow
from robot_sim.simulation.variation.episode import EpisodeStart, episode_effects

STATUS, CAMERAS = "status", "cameras"


class Source(NamedTuple):
    """How a feed is measured: the part of each channel that it takes."""

    channels: Mapping[str, Channel]
    pack: Pack
    rate_hz: float
    is_status: bool = False
    """If so, it reads the status row and no channel."""
    is_model_state: bool = False
    """If so, its one array is a `ModelState`."""


class Feeds:
    """A feed of one robot is called "robot/name", as are its cameras and sensors."""

    def __init__(
        self, model: mujoco.MjModel, config: Config, groups: Mapping[str, RobotGroup], now: Instant
    ) -> None:
        self._config, self._groups, whole = config, groups, groups[""]
        self.status, main = StatusRow(whole.members), whole.main.name if whole.main else ""
        self.cameras = Cameras(
            model,
            camera_rig(model),
            size=config.camera_size,
            sizes=config.camera_sizes,
            robot=main,
            renderer=config.renderer,
            depth_noise=config.noise.depth,
            shadows=config.shadows,
        )
        if config.effects:
            start = EpisodeStart(config.seed, now)
            self.cameras.effects = episode_effects(model, config.effects, start)
        matches = functools.partial(self.cameras.matches, robot=main)
        self._camera_rates = {c: hz for n, hz in config.camera_rates.items() for c in matches(n)}
        self._cameras_on = list(dict.fromkeys(c for n in config.cameras for c in matches(n)))
        self.owners: dict[str, Robot] = {}
        """The robot that carries each sensor."""
        self.sensors: dict[str, MountedSensor] = {}
        self._mount_sensors(model, now)

        self._channel_of: dict[str, str] = {}
        self.channels: dict[str, Channel] = {}
        self._add_channels(model)
        self._sources = {
            full_name(robot, name): source
            for robot, group in groups.items()
            for name, source in self._sources_of(group)
        }
        self.table = {name: self._feed(source) for name, source in self._sources.items()}
        """The feeds that shared memory holds."""

    def source(self, name: object) -> Source:
        """Return the source of a feed in the table, or of a single camera or sensor."""
        if (name := checks.text(name, "The name of a feed")) in self._sources:
            return self._sources[name]
        prefix, _, own = name.partition("/")
        group, own = (
            (self._groups[prefix], own)
            if own and prefix in self._groups
            else (self._groups[""], name)
        )
        found = self._sensors_named(own, group)
        found = [key for key in found if self.owners[key] is group.main] or found
        if len(found) > 1:
            first, second = (self.owners[key].name for key in found[:2])
            raise UnknownNameError(f"Several have a {own}. Say {first}/{own} or {second}/{own}.")
        if found:
            return self._sensor_source(found, group)
        try:
            camera = self.cameras.full_name(own, group.main.name if group.main else "")
        except UnknownNameError:
            if name == MODEL_STATE:  # checked last, since a sensor or camera may have this name
                return Source({}, lambda _time, _fps, own: own[0], CONTROL_HZ, is_model_state=True)
            names = [*self._sources, *self.own_names(self.sensors, group), *self.cameras_on(group)]
            raise UnknownNameError.among("feed, sensor or camera", name, names) from None
        rate = self._camera_rates.get(camera, self._config.camera_hz)
        channel = Channel({camera: self.cameras.view(camera)}, self.cameras.draw, rate, CAMERAS)
        return Source({camera: channel}, self._camera_pack([camera], group), rate)

    def cameras_on(self, group: RobotGroup) -> dict[str, str]:
        """Return the full name of each of the group's cameras, by the name that it has there."""
        ours = [
            c
            for c in self._cameras_on
            if group.scene or self.camera_owner(c) in ("", *group.robot_names)
        ]
        return dict(zip(self.own_names(ours, group), ours, strict=True))

    def sensors_named(self, names: Sequence[object] | None, group: RobotGroup) -> list[str]:
        """Return the full names of these sensors, or for None, of those recorded by default."""
        if names is None:
            return [key for key in self._sensors_of(group) if self.sensors[key].sensor.recorded]
        for name in names:
            if not self._sensors_named(name, group):
                raise UnknownNameError.among("sensor", name, self.own_names(self.sensors, group))
        return [key for name in names for key in self._sensors_named(name, group)]

    def sensor_channel(self, key: str) -> Channel:
        return self.channels[self._channel_of[key]].only([key])

    def camera_owner(self, camera: str) -> str:
        """Return the name of the robot that carries a camera, or "" if it is the scene's."""
        if camera in self.cameras.supplied:
            return ""
        body = self.cameras.model.cam_bodyid[self.cameras.view(camera).camera_id]
        whole = self._groups[""]
        return next((r.name for r in whole.robots if r is not whole.scene and r.bodies[body]), "")

    def own_names(self, full_names: Iterable[str], group: RobotGroup) -> list[str]:
        """Return the names as the group uses them: without the prefix of its only robot."""
        bare = {robot.name for robot in group.members if not group.prefix(robot)}
        is_scene = group.main is group.scene
        return [
            own
            if (prefix in bare and own) or (is_scene and name in self.cameras.rig.mounts)
            else name
            for name in full_names
            for prefix, _, own in [name.partition("/")]
        ]

    def describe(self, group: RobotGroup) -> dict[str, Any]:
        sensors = self._sensors_of(group)
        return {
            "cameras": list(self.cameras_on(group)),
            "sensors": {
                name: {
                    "rate_hz": self.sensors[key].rate_hz,
                    "values": list(self.sensors[key].names),
                }
                for name, key in zip(self.own_names(sensors, group), sensors, strict=True)
            },
        }

    def _mount_sensors(self, model: mujoco.MjModel, now: Instant) -> None:
        whole, first = self._groups[""], (Poser(model), now)
        for robot in whole.members:
            for sensor in self._split(robot):
                if (key := f"{robot.name}/{sensor.name}") in self.sensors:
                    raise InvalidValueError(f"{robot.name} has two sensors called {sensor.name!r}.")
                self.sensors[key] = MountedSensor(sensor, model, robot.name, first)
                self.owners[key] = robot
        if whole.main and whole.main is not whole.scene and whole.main.sensors:
            # At the robot's own rate, all that `pull_sensor_data` returns is of one instant.
            for key, owner in self.owners.items():
                if owner is whole.scene:
                    self.sensors[key].rate_hz = whole.main.sensors[0].rate_hz
        for name, rate in self._config.sensor_rates.items():
            if rate * model.opt.timestep > 1 + 1e-9:
                most = 1 / model.opt.timestep
                raise InvalidValueError(f"sensor_hz is at most the physics' rate, {most:g}.")
            for key in self.sensors_named([name], whole):
                self.sensors[key].rate_hz = rate

    def _split(self, robot: Robot) -> Iterator[Sensor]:
        """Yield a robot's sensors. An MJCF sensor with a rate of its own is split off."""
        rated = self._config.sensor_rates
        for sensor in robot.sensors:
            if isinstance(sensor, MjcfSensors):
                alone = [n for n in sensor.ids if n in rated or f"{robot.name}/{n}" in rated]
                for name in alone:
                    single = copy.copy(sensor)
                    single.name, single.ids = name, {name: sensor.ids[name]}
                    yield single
                sensor = copy.copy(sensor)
                sensor.ids = {n: index for n, index in sensor.ids.items() if n not in alone}
                if not sensor.ids and type(sensor) is MjcfSensors:
                    continue
            yield sensor

    def _add_channels(self, model: mujoco.MjModel) -> None:
        """Put the cameras or sensors that are read together, at the same rate, into one channel."""
        are_several = self._groups[""].main is None
        members: dict[tuple[str, str, float], dict[str, Any]] = {}
        for camera in self._cameras_on:
            rate = self._camera_rates.get(camera, self._config.camera_hz)
            key = CAMERAS, self.camera_owner(camera) if are_several else "", rate
            members.setdefault(key, {})[camera] = self.cameras.view(camera)
        for name, mounted in self.sensors.items():
            kind = name if isinstance(mounted.sensor, StandaloneSensor) else "sensors"
            key = kind, self.owners[name].name if are_several else "", mounted.rate_hz
            members.setdefault(key, {})[name] = mounted
        for (kind, owner, rate), items in members.items():
            name = f"{kind} of {owner or 'all'} at {rate!r} Hz"
            if kind == CAMERAS:
                self.channels[name] = Channel(items, self.cameras.draw, rate, CAMERAS)
            else:
                fill = functools.partial(fill_sensors, Poser(model))
                self.channels[name] = Channel(items, fill, rate, name)
            self._channel_of |= dict.fromkeys(items, name)

    def _sources_of(self, group: RobotGroup) -> Iterator[tuple[str, Source]]:
        yield "status", Source({}, self.status.reader(group), CONTROL_HZ, is_status=True)
        yield "progress", Source({}, self.status.progress_reader(group), CONTROL_HZ, is_status=True)
        channels = self._parts(list(self.cameras_on(group).values()))
        pack = self._camera_pack([c for each in channels.values() for c in each.items], group)
        yield "camera_data", Source(channels, pack, _fastest(channels, self._config.camera_hz))
        sensors = self._sensors_of(group)
        alone = [k for k in sensors if isinstance(self.sensors[k].sensor, StandaloneSensor)]
        yield "sensor_data", self._sensor_source([k for k in sensors if k not in alone], group)
        for name, key in zip(self.own_names(alone, group), alone, strict=True):
            yield name, self._sensor_source([key], group)

    def _sensor_source(self, keys: Sequence[str], group: RobotGroup) -> Source:
        channels = self._parts(keys)
        keys = [key for each in channels.values() for key in each.items]
        rate = _fastest(channels, MjcfSensors.rate_hz)
        if keys and isinstance(sensor := self.sensors[keys[0]].sensor, StandaloneSensor):
            return Source(channels, sensor.pack, rate)
        values = [(self.owners[key], name) for key in keys for name in self.sensors[key].names]
        taken = {name for owner, name in values if owner is group.main}
        names = [
            f"{SCENE}/{name}"
            if owner is not group.main and owner is group.scene and name in taken
            else group.prefix(owner) + name
            for owner, name in values
        ]
        if len(set(names)) < len(names):
            raise InvalidValueError(f"Two sensors have values of the same name, among {names}.")
        status = group.main.sensor_status if group.main else StatusSensors
        return Source(channels, functools.partial(_sensor_status, status, names), rate)

    def _camera_pack(self, cameras: Sequence[str], group: RobotGroup) -> Pack:
        names, rig = self.own_names(cameras, group), self.cameras.rig
        owners = {name.partition("/")[0] for name in rig.mounts}
        # A scene's own robot may be an exported one, with calibrated cameras.
        if rig.pack and group.main and (group.main.name in owners or group.main is group.scene):
            lenses = {
                n: self.cameras.view(c).intrinsics for n, c in zip(names, cameras, strict=True)
            }
            return functools.partial(rig.pack, lenses)
        turns = map(self.cameras.upright_turns, cameras)
        return functools.partial(named_frames, dict(zip(names, turns, strict=True)))

    def _parts(self, items: Sequence[str]) -> dict[str, Channel]:
        names = dict.fromkeys(self._channel_of[item] for item in items)
        return {
            n: self.channels[n].only(i for i in items if self._channel_of[i] == n) for n in names
        }

    def _feed(self, source: Source) -> Feed:
        places = {name: self.channels[name].places(c.items) for name, c in source.channels.items()}
        return Feed({STATUS: (0,)} if source.is_status else places, source.pack, source.rate_hz)

    def _sensors_of(self, group: RobotGroup) -> list[str]:
        return [key for key, owner in self.owners.items() if owner in group.members]

    def _sensors_named(self, name: object, group: RobotGroup) -> list[str]:
        """Return the sensors with this name, or with a value of this name. A prefix is optional."""

        def spellings(key: str) -> Iterator[str]:
            mounted, prefixes = self.sensors[key], ("", f"{self.owners[key].name}/")
            return map("".join, itertools.product(prefixes, (mounted.sensor.name, *mounted.names)))

        return [key for key in self._sensors_of(group) if str(name) in spellings(key)]


def _fastest(channels: Mapping[str, Channel], otherwise: float) -> float:
    return max((each.rate_hz for each in channels.values()), default=otherwise)


def _sensor_status(
    status: Callable[..., Any], names: Sequence[str], time: float, fps: float, arrays: Arrays
) -> Any:
    return status(time, fps, dict(zip(names, arrays, strict=True)))
