"""The bridge without ROS, on a simulation in this process."""

from collections import defaultdict
from types import SimpleNamespace

from robot_sim.bridges.ros2 import messages
from robot_sim.bridges.ros2.bridge import Bridge
from robot_sim.bridges.ros2.goals import Goal, Point
from robot_sim.bridges.ros2.topics import namespaces
from tests.bridges.ros_reading import Frames
from tests.support import eventually


class Outlet:
    def __init__(self):
        self.offered, self.subscribed, self.warnings = {}, set(), []
        self.sent = defaultdict(list)

    def advertise(self, topic, kind, *, is_latched=False):
        self.offered[topic] = kind

    def has_subscribers(self, topic):
        return topic in self.subscribed

    def send(self, topic, message):
        assert type(message) is self.offered[topic]
        wire = messages.serialized(message)
        self.sent[topic].append(messages.TYPES.deserialize_cdr(wire, message.__msgtype__))

    def warn(self, text):
        self.warnings.append(text)


class Client:
    def __init__(self):
        self.is_cancel_requested, self.result, self.feedbacks = False, None, []

    def feedback(self, time, feedback):
        self.feedbacks.append(feedback)

    def finish(self, result):
        assert self.result is None
        self.result = result


class Rig:
    """Its calls go to the first robot."""

    def __init__(self, sim, **parameters):
        self.sim, self.bridge = sim, Bridge(sim.connection, 30)
        self.outlets = {name: Outlet() for name in (*self.bridge.drivers, "")}
        for name, driver in self.bridge.drivers.items():
            driver.start(self.outlets[name], parameters)
        spaces = namespaces([*self.bridge.drivers])
        self.bridge.open(self.outlets, {name: s and f"{s}/" for name, s in spaces.items()})
        self.driver, self.outlet = (
            next(iter(d.values())) for d in (self.bridge.drivers, self.outlets)
        )

    def run(self, seconds, until=lambda: False):
        for _ in range(round(seconds / 0.02)):
            if until():
                break
            self.sim.step(0.02)
            self.bridge.update()

    def subscribe(self, *topics, robot=None):
        (self.outlet if robot is None else self.outlets[robot]).subscribed |= set(topics)
        self.bridge.check_subscribers()
        self.bridge.update()

    def measure(self, *topics, robot=None):
        """Return a message of each topic, all of one instant, and TF then."""
        outlet = self.outlet if robot is None else self.outlets[robot]
        for name, each in self.outlets.items():
            self.subscribe("/tf", *topics * (each is outlet), robot=name)
            each.sent["/tf"].clear()
        for topic in topics:
            outlet.sent[topic].clear()
        self.sim.step(0.1)
        self.bridge.update()
        eventually(lambda: self.bridge.failure or all(outlet.sent[t] for t in topics), 280)
        assert self.bridge.failure is None
        static, moving = (
            [message for each in self.outlets.values() for message in each.sent[topic]]
            for topic in ("/tf_static", "/tf")
        )
        for each in self.outlets.values():
            each.subscribed.clear()
        return *(outlet.sent[topic][-1] for topic in topics), Frames(static, moving)

    def publish(self, topic, message=None, **fields):
        with self.driver.handling():
            self.driver.inputs()[topic].handle(message or SimpleNamespace(**fields))

    def call(self, service, data=None):
        """Return a list that gets the answer."""
        answer = []
        with self.driver.handling():
            request = SimpleNamespace(data=data)
            self.driver.services()[service].handle(request, lambda *values: answer.extend(values))
        return answer

    def set(self, name, value):
        with self.driver.handling():
            if not (refusal := self.driver.refusal(name, value)):
                self.driver.set_parameter(name, value)
        return refusal

    def send(self, names, *points, **fields):
        """Return the goal's client, or why it was rejected."""
        goal, client = Goal(names, [Point(*each) for each in points], **fields), Client()
        with self.driver.handling():
            if rejection := self.driver.rejection(goal):
                return rejection
            self.driver.follow(goal, client)
        return client

    def result(self, client):
        self.run(30, lambda: client.result)
        return client.result


def twist(x=0.0, y=0.0, turn=0.0):
    return messages.Twist(messages.Vector3(x, y, 0), messages.Vector3(0, 0, turn))
