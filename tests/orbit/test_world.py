"""The orbit as the coupling of a world, which is how the simulator runs it."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from robot_sim import UnstablePhysicsError
from robot_sim.core.world import World
from robot_sim.loading.reader import read_spec
from robot_sim.orbit import OrbitInit
from robot_sim.orbit.block import description_of
from robot_sim.orbit.component import attach_orbit
from robot_sim.simulation.orbiting import Orbiting
from tests.orbit.scenes import ARM, DEVICES, LOW, MOTOR, SENSORS, command, document, everything, run

COMMANDS = {"wheel": 0.1, "coil": 2.0, "jet": 3.0, "gyro": 0.2}


@pytest.fixture
def start(tmp_path):
    def start(orbit=LOW, seed=None, elements=DEVICES):
        (file := tmp_path / "scene.xml").write_text(document(ARM, elements, more=MOTOR + SENSORS))
        attached = attach_orbit(world := World(read_spec(file).compile()), seed)
        if orbit is not None:
            attached.start_at(orbit)
        return world, attached

    return start


def drive(orbit):
    orbit.commands[:] = [COMMANDS[name] for _, name in orbit.devices]


def test_a_scene_without_a_block_is_left_as_it_is(tmp_path):
    (file := tmp_path / "scene.xml").write_text("<mujoco/>")
    assert description_of(spec := read_spec(file)) is None
    assert spec.option.gravity[2] == -9.81


@pytest.mark.parametrize("compiled", [False, True])
def test_a_world_moves_as_mjo_step_does(start, compiled):
    (world, orbit), (_, data) = start(), everything()
    if compiled:
        world.stepper.contact_period = 5
    drive(orbit)
    command(data, [0, *COMMANDS.values()])
    world.data.xfrc_applied[3, 0] = data.xfrc_applied[3, 0] = 1
    world.step(200)
    run(data, 200)
    assert_allclose(world.data.qpos, data.qpos, atol=1e-12)
    assert_allclose(world.data.sensordata, data.sensordata, atol=1e-12)
    assert world.data.xfrc_applied.sum() == 1
    status = orbit.status()
    assert_allclose(status["R_eci"], data.orbit.R_eci, rtol=1e-15)
    assert status["rw_speed"] == {"wheel": pytest.approx(10)}
    assert status["cmg_gimbal_angle"] == {"gyro": pytest.approx(0.4)}


def test_a_snapshot_holds_the_orbit_the_commands_and_the_noise(start):
    (world, orbit), (other_world, other) = start(seed=1), start(orbit=None, seed=2)
    drive(orbit)
    world.step(20)
    orbit.sensors.measure("field")
    other_world.set_state(pickle.loads(pickle.dumps(world.get_state())))
    world.step(20)
    for _ in range(20):
        other.forward()  # looking changes nothing
        other_world.step()
    assert other.sensors.measure("field").tolist() == orbit.sensors.measure("field").tolist()
    assert other_world.get_state() == world.get_state()


def test_reset_returns_to_the_start(start):
    world, orbit = start()
    before = world.get_state()
    drive(orbit)
    world.step(20)
    world.reset()
    assert world.get_state() == before


def test_the_orbit_is_the_blocks_or_else_a_low_circle(start):
    world, orbit = start(None, elements='<orbit R_eci="0 9000 0" V_eci="6 0 0"/>')
    assert orbit.chief.R_eci.tolist() == [0, 9000, 0]
    world, orbit = start(None)
    world.step(500)
    assert np.linalg.norm(orbit.chief.R_eci) == pytest.approx(6778.137, abs=1e-3)


def test_bad_commands(tmp_path):
    (file := tmp_path / "scene.xml").write_text(document(ARM, DEVICES.replace('"coil"', '"wheel"')))
    orbiting = Orbiting(World(read_spec(file).compile()), seed=0)
    assert orbiting.device("jett") is None
    with pytest.raises(ValueError, match="finite"):
        orbiting.command(orbiting.device("jet"), np.nan)
    with pytest.raises(ValueError, match="reaction_wheel/wheel and magnetorquer/wheel"):
        orbiting.device("wheel")
    orbiting.command(orbiting.device("magnetorquer/wheel"), 1)
    assert orbiting.orbit.commands.tolist() == [0, 1, 0, 0]


def test_hitting_the_planet_stops_the_world_until_a_reset(start):
    world, _ = start(OrbitInit([6378.2, 0, 0], [-1, 0, 0]))
    with pytest.raises(UnstablePhysicsError, match="inside the planet"):
        world.step(100)
    assert "inside the planet" in world.fault
    world.reset()
    world.step(2)
    assert world.data.time == 0.02


def test_attaching_makes_a_model_weightless(tmp_path):
    (file := tmp_path / "scene.xml").write_text(document(ARM))
    (model := read_spec(file).compile()).opt.gravity[2] = -9.81
    attach_orbit(world := World(model))
    world.step(100)
    assert np.abs(world.data.qvel).max() < 1e-4
