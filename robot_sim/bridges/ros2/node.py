"""The rclpy nodes: the only part of the bridge that imports ROS."""

import contextlib
import functools
import importlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from robot_sim.errors import InvalidValueError, RobotSimError, UnavailableError

try:
    import rclpy
    from control_msgs.action import FollowJointTrajectory
    from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
    from rclpy.action import ActionServer, CancelResponse, GoalResponse
    from rclpy.callback_groups import ReentrantCallbackGroup
    from rclpy.duration import Duration
    from rclpy.exceptions import InvalidTopicNameException
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.node import Node
    from rclpy.parameter import Parameter
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from rclpy.signals import SignalHandlerOptions
    from rclpy.task import Future
    from rclpy.time import Time
    from std_srvs import srv
    from tf2_msgs.msg import TFMessage  # noqa: F401  # so that its absence is told here
    from trajectory_msgs.msg import JointTrajectoryPoint
except ImportError as error:
    raise UnavailableError(
        f"`robot-sim ros2` needs ROS 2 Jazzy or later, and could not import it ({error}). Install "
        "the packages ros-jazzy-ros-base and ros-jazzy-control-msgs, and run `source "
        "/opt/ros/jazzy/setup.bash`. robot_sim must be installed for the same Python as ROS, in an "
        "environment made by `python3 -m venv --system-site-packages`. See docs/ros2.md."
    ) from None

from robot_sim.bridges.ros2 import messages
from robot_sim.bridges.ros2.bridge import Bridge
from robot_sim.bridges.ros2.catalog import SCENE_CAMERAS
from robot_sim.bridges.ros2.driver import Driver, Input, Service
from robot_sim.bridges.ros2.goals import Feedback, Goal, Point, Result
from robot_sim.bridges.ros2.topics import namespaces
from robot_sim.simulation.connection import Connection

_WARNING_INTERVAL = 5.0  # s
_QUEUE, _LARGE_QUEUE = 100, 5
_LARGE = (messages.Image, messages.CompressedImage, messages.PointCloud2)
# A node with use_sim_time would wake for each tick of /clock, and would keep that topic from ever
# being without a subscriber. So ours listen elsewhere, and are told the time directly.
_IGNORE_CLOCK = ["--ros-args", "-r", "/clock:=~/_clock"]


@contextlib.contextmanager
def initialized(ros_args: Sequence[str]) -> Iterator[None]:
    """Have ROS running, with the arguments that begin at `--ros-args`."""
    try:
        rclpy.init(args=["robot-sim", *ros_args], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InvalidValueError(f"ROS could not start. Check --ros-args: {error}") from None
    try:
        yield
    finally:
        rclpy.shutdown()


def serve(connection: Connection, camera_hz: float, say: Callable[[str], None]) -> None:
    """Run the nodes of a simulation until it ends, or until Ctrl-C."""
    bridge, executor = Bridge(connection, camera_hz), SingleThreadedExecutor()
    with contextlib.ExitStack() as stack:
        nodes = {}
        for name, space in namespaces([*bridge.drivers]).items():
            nodes[name] = DriverNode(bridge.drivers[name], space, bridge, executor)
            stack.callback(nodes[name].close)
        spaces = {name: each.node.get_namespace().strip("/") for name, each in nodes.items()}
        if len(set(spaces.values())) < len(spaces):
            raise InvalidValueError("Each robot needs a namespace of its own. Leave __ns out.")
        # This one publishes /clock, and must not listen to it whatever --ros-args says.
        no_sim_time = [Parameter("use_sim_time", value=False)]
        scene = Publishers(
            Node("robot_sim", start_parameter_services=False, parameter_overrides=no_sim_time)
        )
        stack.callback(scene.node.destroy_node)
        prefixes = {name: space and f"{space}/" for name, space in spaces.items()}
        bridge.open({**nodes, SCENE_CAMERAS: scene}, prefixes)

        def set_time(seconds: float) -> None:
            for each in nodes.values():
                now = Time(nanoseconds=messages.nanoseconds(seconds))
                each.node.get_clock().set_ros_time_override(now)

        bridge.on_time = set_time
        (loop := threading.Thread(target=bridge.run, name="robot_sim ros2", daemon=True)).start()
        stack.callback(loop.join, 5.0)
        stack.callback(bridge.stop)
        names = ", ".join(each.node.get_fully_qualified_name() for each in nodes.values())
        say(f"Running {names}. Give your nodes use_sim_time:=true. Ctrl-C ends it.")
        try:
            while loop.is_alive():
                executor.spin_once(0.5)
        except RobotSimError as error:  # from a callback
            bridge.fail(error)
    if bridge.failure is not None:
        raise bridge.failure


class Publishers:
    """A node's `Outlet`. All are reliable, which suits best-effort subscribers too."""

    def __init__(self, node: Any) -> None:
        self.node = node
        self._publishers: dict[str, Any] = {}
        self._warned: dict[str, float] = {}

    def advertise(self, topic: str, kind: Any, *, is_latched: bool = False) -> None:
        if topic not in self._publishers:
            latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            qos = latched if is_latched else _LARGE_QUEUE if kind in _LARGE else _QUEUE
            self._publishers[topic] = self.node.create_publisher(
                _ros_type(kind.__msgtype__), topic, qos
            )

    def has_subscribers(self, topic: str) -> bool:
        return bool(self._publishers[topic].get_subscription_count())

    def send(self, topic: str, message: messages.Message) -> None:
        self._publishers[topic].publish(messages.serialized(message))

    def warn(self, text: str) -> None:
        """A stream of commands would otherwise repeat its warning many times a second."""
        now = time.monotonic()
        recent = {t: at for t, at in list(self._warned.items()) if now - at < _WARNING_INTERVAL}
        if text not in recent and len(recent) < 20:
            recent[text] = now
            self.node.get_logger().warning(text)
        self._warned = recent


class DriverNode(Publishers):
    """Hands a driver what arrives for it. Its callbacks run in the executor's thread."""

    def __init__(self, driver: Driver, namespace: str, bridge: Bridge, executor: Any) -> None:
        sim_time = [Parameter("use_sim_time", value=True)]
        options = {"cli_args": _IGNORE_CLOCK, "parameter_overrides": sim_time}
        super().__init__(node := Node(driver.node_name, namespace=namespace, **options))
        self._driver, self._bridge, self._executor = driver, bridge, executor
        self._subscriptions: dict[str, Any] = {}
        self._is_copying = False
        given = {
            name: node.declare_parameter(
                name, each.default, ParameterDescriptor(dynamic_typing=True)
            )
            for name, each in driver.declared.items()
        }
        driver.start(self, {name: each.value for name, each in given.items()})
        self._copy_from_driver()
        driver.on_change = lambda: executor.create_task(self._copy_from_driver)
        node.add_on_set_parameters_callback(self._set_parameters)
        waiting = ReentrantCallbackGroup()  # so that a service that waits holds up no other
        for name, service in driver.services().items():
            kind, callback = getattr(srv, service.kind), self._service_callback(service)
            node.create_service(kind, name, callback, callback_group=waiting)
        self._action = ActionServer(
            node,
            FollowJointTrajectory,
            driver.action,
            self._execute,
            goal_callback=self._accept_or_reject,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=waiting,
        )
        executor.add_node(node)

    def close(self) -> None:
        self._action.destroy()
        self.node.destroy_node()

    @contextlib.contextmanager
    def _handling(self) -> Iterator[None]:
        with self._driver.handling():
            yield
        self._bridge.wake()

    def _copy_from_driver(self) -> None:
        """Bring the node's parameters and subscriptions into line with the driver."""
        node, inputs = self.node, self._driver.inputs()
        values = [*self._driver.values.items()]
        self._is_copying = True
        node.set_parameters(
            [Parameter(n, value=v) for n, v in values if node.get_parameter(n).value != v]
        )
        self._is_copying = False
        for topic in self._subscriptions.keys() - inputs.keys():
            node.destroy_subscription(self._subscriptions.pop(topic))
        for topic in inputs.keys() - self._subscriptions.keys():
            kind, callback = (
                _ros_type(inputs[topic].kind),
                functools.partial(self._on_message, inputs[topic]),
            )
            try:
                self._subscriptions[topic] = node.create_subscription(kind, topic, callback, 10)
            except (InvalidTopicNameException, RuntimeError) as error:  # or it has another type
                self.warn(f"Cannot subscribe to {topic}: {error}")

    def _set_parameters(self, parameters: Sequence[Any]) -> Any:
        driver, refusals = self._driver, []
        ours = [
            each for each in parameters if each.name in driver.declared and not self._is_copying
        ]
        if ours:
            with self._handling():
                refusals = [r for each in ours if (r := driver.refusal(each.name, each.value))]
                for each in () if refusals else ours:
                    driver.set_parameter(each.name, each.value)
                driver.on_change()
        return SetParametersResult(successful=not refusals, reason=" ".join(refusals))

    def _on_message(self, source: Input, message: Any) -> None:
        with self._handling():
            source.handle(message)

    def _service_callback(self, service: Service) -> Callable[..., Any]:
        async def callback(request: Any, response: Any) -> Any:
            answer = _Answer(self._executor)
            with self._handling():
                service.handle(request, lambda *values: answer.give(values))
            response.success, response.message = await answer.future
            return response

        return callback

    def _accept_or_reject(self, request: Any) -> Any:
        with self._handling():
            if rejection := self._driver.rejection(Goal.from_message(request)):
                self.warn(f"A goal was rejected. {rejection}")
        return GoalResponse.REJECT if rejection else GoalResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        client = _ActionClient(handle, self._executor)
        with self._handling():
            self._driver.follow(Goal.from_message(handle.request), client)
        result: Result = await client.future
        ends = {"succeeded": handle.succeed, "aborted": handle.abort, "canceled": handle.canceled}
        ends[result.outcome]()
        return FollowJointTrajectory.Result(error_code=result.code, error_string=result.text)


class _Answer:
    """What a callback awaits, and any thread may give."""

    def __init__(self, executor: Any) -> None:
        self.future, self._executor = Future(executor=executor), executor

    def give(self, value: object) -> None:
        self.future.set_result(value)
        self._executor.wake()


class _ActionClient(_Answer):
    """A driver's `Client`."""

    def __init__(self, handle: Any, executor: Any) -> None:
        super().__init__(executor)
        self._handle = handle

    @property
    def is_cancel_requested(self) -> bool:
        return bool(self._handle.is_cancel_requested)

    def feedback(self, time: float, feedback: Feedback) -> None:
        names, desired, actual = feedback
        errors = [a - b for a, b in zip(desired.positions, actual.positions, strict=True)]
        message = FollowJointTrajectory.Feedback(
            joint_names=names,
            desired=_point(desired),
            actual=_point(actual),
            error=_point(Point(actual.time, errors)),
        )
        message.header.stamp = Time(nanoseconds=messages.nanoseconds(time)).to_msg()
        self._handle.publish_feedback(message)

    def finish(self, result: Result) -> None:
        self.give(result)


def _point(point: Point) -> Any:
    return JointTrajectoryPoint(
        positions=[float(each) for each in point.positions],
        velocities=[float(each) for each in point.velocities],
        time_from_start=Duration(nanoseconds=messages.nanoseconds(point.time)).to_msg(),
    )


def _ros_type(name: str) -> Any:
    package, folder, kind = name.split("/")
    return getattr(importlib.import_module(f"{package}.{folder}"), kind)
