"""Programs subclass the clients, and reach the simulator through a stock Manager."""

from multiprocessing.managers import BaseManager

import pytest

from robot_sim import StretchMujocoSimulator


class Wrapper(StretchMujocoSimulator):
    def __init__(self):
        super().__init__(camera_size=(32, 24))
        self.action_space = self.robots = self.robot_name = self._target = "mine"

    @property
    def height(self):
        return self.lift.misspelt

    def pull_status(self):
        status = super().pull_status()
        status.lift.pos += 100
        return status


@pytest.fixture(scope="module")
def sim():
    with Wrapper() as sim:
        sim.start(headless=True, lockstep=True)
        yield sim


@pytest.mark.slow
def test_a_subclass_keeps_its_own_attributes_and_overrides(sim):
    sim.connection = "mine"
    sim.lift.move_to(0.7)
    sim.step(0.1)
    assert sim.wait_command()
    assert sim.lift.status.pos == pytest.approx(100.7, abs=0.003)
    assert sim.action_space == sim.connection == "mine"
    del sim.connection
    with pytest.raises(AttributeError, match="misspelt"):
        _ = sim.height


def test_a_stock_manager_takes_keywords(sim):
    class Manager(BaseManager):
        pass

    Manager.register("simulator")
    endpoint = sim.connection.process.endpoint
    (manager := Manager(endpoint.address, endpoint.key)).connect()
    proxy, before = manager.simulator(), sim.pull_status().time
    proxy.move_to("arm", pos=0.2, accel=0.3)
    proxy.step(seconds=4)
    status = sim.pull_status()
    assert (status.time - before, status.arm.pos) == pytest.approx((4, 0.2), abs=0.003)
    assert proxy.pull_image("cam_gripper_rgb", kind="depth").shape == (24, 32)
    assert proxy.act([0, 0, 0, 0.6, 0, 0, 0, 0, 50]).part == "base"
