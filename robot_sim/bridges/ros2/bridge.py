"""A simulation's drivers and topics, and the loop that keeps them up with simulated time."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping

import mujoco

from robot_sim.bridges.ros2.any_driver import AnyDriver
from robot_sim.bridges.ros2.cameras import Camera, sees_depth
from robot_sim.bridges.ros2.catalog import CLOCK, SCENE_CAMERAS, outputs_of
from robot_sim.bridges.ros2.driver import Driver
from robot_sim.bridges.ros2.outlet import Outlet
from robot_sim.bridges.ros2.outputs import Settings
from robot_sim.bridges.ros2.publishing import Publisher, SensorPublisher
from robot_sim.bridges.ros2.stretch3_driver import Stretch3Driver
from robot_sim.bridges.ros2.stretch4_driver import Stretch4Driver
from robot_sim.bridges.ros2.topics import EVERY_INSTANT, Readings, Stream
from robot_sim.core.parts import Parts, names_of
from robot_sim.errors import SimulatorTimeoutError, UnknownNameError, UnstablePhysicsError
from robot_sim.render.overview import OVERVIEW
from robot_sim.robots.robot import CONTROL_HZ
from robot_sim.robots.stretch.family import robot_in
from robot_sim.robots.stretch.rigs import RIGS
from robot_sim.simulation.config import SCENE
from robot_sim.simulation.connection import Connection
from robot_sim.simulation.model_state import MODEL_STATE, ModelState

_STRETCH_DRIVERS = {"stretch4": Stretch4Driver, "stretch3": Stretch3Driver}
_BUSY_PERIOD, _IDLE_PERIOD = 0.005, 0.1  # wall seconds between two looks at the simulated time
_MAX_BACKLOG = 50  # states; a simulation that runs flat out makes more than ROS could take


class Bridge:
    """It never advances time, so it also serves a simulator that another program steps."""

    def __init__(self, connection: Connection, camera_hz: float) -> None:
        self._connection, self._camera_hz = connection, camera_hz
        self._fetch_model()
        robots = connection.description["robots"]
        # A robot from a file may have any title as its kind, but it has no tool.
        self._stretches = {name: each["kind"] for name, each in robots.items() if each["tool"]}
        self.drivers = {name: self._driver(name) for name in robots}
        self.on_time: Callable[[float], None] = lambda time: None
        """Called with the simulated time, several times a second."""
        self.failure: BaseException | None = None
        self._of_state: list[Publisher] = []
        self._of_sensors: list[SensorPublisher] = []
        self._subscription: str | None = None
        self._time, self._next_check = math.nan, 0.0
        self._wake, self._is_stopping = threading.Event(), False

    def open(self, outlets: Mapping[str, Outlet], prefixes: Mapping[str, str]) -> None:
        """Offer the topics, once the drivers have started.

        Both mappings are by the robots' names, and `outlets` also has `SCENE_CAMERAS`.
        """
        self._outlets = outlets
        self._settings = {
            n: d.settings(prefixes[n], self._camera_hz) for n, d in self.drivers.items()
        }
        self._settings[SCENE_CAMERAS] = Settings(camera_hz=self._camera_hz)
        self._create_topics()

    def run(self) -> None:
        """Go on until `stop`, or until something fails, which is then `failure`."""
        try:
            while not self._is_stopping:
                if self._wake.wait(_BUSY_PERIOD if self.update() else _IDLE_PERIOD):
                    self._wake.clear()
        except Exception as error:
            self.fail(error)
        finally:
            self.close()

    def wake(self) -> None:
        """Run the next update at once, because a command has arrived."""
        self._wake.set()

    def stop(self) -> None:
        self._is_stopping = True
        self.wake()

    def fail(self, error: BaseException) -> None:
        if not self._is_stopping:
            self.failure = _explained(error)
            self.stop()

    def close(self) -> None:
        for publisher in self._of_sensors:
            publisher.close()
        for publisher in self._of_sensors:
            publisher.join(2.0)

    def update(self) -> bool:
        """Run the drivers and publish what is due. Return whether the bridge is busy."""
        now = float(self._connection.pull("status", next(iter(self.drivers))).time)
        has_moved, self._time = now != self._time, now
        if time.monotonic() > self._next_check:
            self.on_time(now)
            self.check_subscribers()
        busy = [driver for driver in self.drivers.values() if driver.is_busy]
        for driver in busy:
            with driver.handling():
                driver.tick()
        if has_moved:
            self._publish_states()
            for publisher in self._of_sensors:
                publisher.keep_up(now)
        return bool(busy or self._subscription or any(each.wanted for each in self._of_sensors))

    def check_subscribers(self) -> None:
        """Find out which topics have subscribers, so that only those are measured."""
        self._next_check = time.monotonic() + _IDLE_PERIOD / 2
        for publisher in (*self._of_state, *self._of_sensors):
            publisher.look_for_subscribers()
        is_wanted = any(publisher.wanted for publisher in self._of_state)
        if is_wanted and self._subscription is None:
            self._subscription = self._connection.call("subscribe", MODEL_STATE)
        elif self._subscription is not None and not is_wanted:
            self._connection.call("unsubscribe", self._subscription)
            self._subscription = None

    def _publish_states(self) -> None:
        """Publish the new states. The subscription buffers them while this thread is late."""
        if self._subscription is None:
            return
        states: list[ModelState] = self._connection.call("next_measurements", self._subscription)[0]
        for state in states[-_MAX_BACKLOG:]:
            if state.generation > self._generation:
                self._fetch_model()
                self._create_topics()
            if state.generation == self._generation:
                readings = Readings(state.time, {MODEL_STATE: state})
                for publisher in self._of_state:
                    if publisher.wanted and publisher.stream.is_due(state.time):
                        publisher.send(publisher.wanted, readings)

    def _fetch_model(self) -> None:
        call, generation = self._connection.call, None
        while generation != (generation := call("get_generation")):
            self._model: mujoco.MjModel = call("get_model")
        self._generation: int = generation

    def _create_topics(self) -> None:
        """Make the topics of the present model."""
        for old in self._of_sensors:
            old.close()
        self._of_state = [Publisher(Stream(EVERY_INSTANT, [CLOCK]), self._outlets[SCENE_CAMERAS])]
        self._of_sensors = []
        for name, outputs in outputs_of(self._model, self._settings, [*self._cameras()]).items():
            outlet, latched = self._outlets[name], outputs.latched()
            Publisher(Stream(CONTROL_HZ, latched), outlet).send(latched, Readings(0.0, {}))
            self._of_state.append(Publisher(outputs.state_stream(), outlet))
            own = self.drivers[name].streams() if name in self.drivers else []
            for stream in (*outputs.sensor_streams(), *own):
                self._of_sensors.append(
                    SensorPublisher(stream, outlet, self._connection, self.fail)
                )
        for publisher in (*self._of_state, *self._of_sensors):
            publisher.look_for_subscribers()

    def _driver(self, name: str) -> Driver:
        if kind := self._stretches.get(name):
            return _STRETCH_DRIVERS[kind](self._connection, robot_in(self._model, name))
        return AnyDriver(self._connection, name, self._model)

    def _cameras(self) -> Iterator[Camera]:
        """Yield all cameras, including those that the simulator has not turned on."""
        model, names = self._model, names_of(self._model, "camera")
        named = [*enumerate(names), *[(-1, OVERVIEW)] * (OVERVIEW not in names)]
        feeds = {at: (f"{SCENE}/{name}", sees_depth(model, at)) for at, name in named if name}
        for robot, make in self._stretches.items():
            for name, known in RIGS[make].cameras.items():
                at = Parts(model, robot).id("camera", known.mjcf_name)
                feeds[at] = f"{robot}/{name}", known.kind == "depth"
        for at, (feed, is_depth) in feeds.items():
            with contextlib.suppress(UnknownNameError):  # its body has just been removed
                lens = self._connection.call("get_camera_intrinsics", feed)
                yield Camera(feed, at, lens, is_depth)


def _explained(error: BaseException) -> BaseException:
    """The simulator's own errors advise calls that only a Python program can make."""
    if isinstance(error, SimulatorTimeoutError):
        return SimulatorTimeoutError(
            "The ROS 2 bridge has ended, because its simulator stopped answering. Check that the "
            "simulator is not suspended or short of memory, and start the bridge again."
        )
    if isinstance(error, UnstablePhysicsError):
        return UnstablePhysicsError(f"The ROS 2 bridge has ended, and must be restarted. {error}")
    return error
