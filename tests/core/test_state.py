import pickle

import mujoco
import numpy as np
import pytest

from robot_sim.core.state import physics_state_of
from robot_sim.core.state_layout import layout_of, slots_of
from robot_sim.core.world import World
from robot_sim.errors import RobotSimError
from tests.core.test_world import Shaker

BALL = '<body name="ball" pos="0 0 1"><freejoint/><geom size=".1"/></body>'
DOOR = '<body name="door" pos="1 0 0"><joint name="hinge"/><geom size=".1" pos=".3 0 0"/></body>'
LAMP = '<body name="lamp" pos="2 0 3"><freejoint/><geom size=".1"/></body>'
UNNAMED = '<body pos="{} 3 0"><joint type="slide"/><geom size=".1"/></body>'
OPENER = '<actuator><position name="opener" joint="hinge" kp="9" timeconst=".1"/></actuator>'
EVERYTHING = f"""<mujoco><size nuserdata="3"/><worldbody>{BALL}{DOOR}{UNNAMED.format(0)}
  <body name="hand" mocap="true"/>
  <body><joint name="wire" stiffness="1" springyield="1"/><geom size=".1"/></body></worldbody>
  <equality><weld body1="hand" body2="ball"/></equality>
  <sensor><jointpos joint="hinge" nsample="3" delay=".004"/></sensor>
  <actuator><motor joint="wire" nsample="2" delay=".002"/></actuator>{OPENER}</mujoco>"""


def world_of(bodies, extra="", **components):
    xml = f"<mujoco><worldbody>{bodies}</worldbody>{extra}</mujoco>"
    return World(mujoco.MjModel.from_xml_string(xml), components)


def test_the_layout_names_every_number_of_mujocos_state():
    model = mujoco.MjModel.from_xml_string(EVERYTHING)
    data, rng = mujoco.MjData(model), np.random.default_rng(0)
    slots = slots_of(layout_of(model))
    fields = dict.fromkeys(field for field, _ in slots if field not in ("time", "eq_active"))
    assert {"history", "plastic", "userdata", "act", "mocap_quat"} < fields.keys()
    for field in fields:
        getattr(data, field).flat = rng.random(getattr(data, field).size)
    state = physics_state_of(model, data)
    assert sum(len(state[slot]) for slot in slots.values()) == len(state)
    for field in fields:
        found = [state[slot] for (each, _), slot in slots.items() if each == field]
        assert np.concatenate(found).tolist() == getattr(data, field).ravel().tolist()
    assert state[slots["qvel", "hinge joint 'hinge'"]] == data.joint("hinge").qvel


def test_a_state_restores_by_name_where_parts_were_added_and_reordered():
    old = world_of(BALL + DOOR, OPENER)
    old.data.ctrl = 1
    old.step(100)
    new = world_of(DOOR + LAMP + BALL, '<size nuserdata="2"/>' + OPENER)
    new.step(30)
    new.set_state(pickle.loads(pickle.dumps(old.get_state())))
    assert new.data.body("lamp").xpos.tolist() == [2, 0, 3]
    old.step(100), new.step(100)
    assert old.data.joint("hinge").qpos > 0.1
    for body in ("ball", "door"):
        assert new.data.body(body).xquat == pytest.approx(old.data.body(body).xquat, abs=1e-12)
        assert new.data.body(body).xpos == pytest.approx(old.data.body(body).xpos, abs=1e-12)


@pytest.mark.parametrize(
    ("saved", "running", "cause"),
    [
        ((BALL + DOOR,), (BALL,), "lacks its hinge joint 'hinge'"),
        ((BALL + DOOR, OPENER), (BALL + DOOR,), "lacks its actuator 'opener'"),
        ((BALL + DOOR,), (BALL + DOOR.replace("<joint", '<joint type="slide"'),), "hinge joint"),
        ((BALL + UNNAMED.format(0),), (BALL + UNNAMED.format(1) + UNNAMED.format(0),), "1 of 1"),
        ((BALL, '<size nuserdata="1"/>'), (BALL, '<size nuserdata="2"/>'), "user data"),
    ],
)
def test_a_state_that_does_not_fit_changes_nothing(saved, running, cause):
    world = world_of(*running, shaker=Shaker())
    world.step(20)
    before = world.get_state()
    with pytest.raises(RobotSimError, match=cause):
        world.set_state(world_of(*saved, shaker=Shaker()).get_state())
    assert world.get_state() == before


def test_a_component_that_refuses_its_memory_leaves_the_others_as_they_were():
    class Stranger(Shaker):
        def get_state(self):
            return "nonsense"

    world = world_of(BALL, first=Shaker(), second=Shaker())
    world.step(20)
    before = world.get_state()
    for components in ({"second": Stranger()}, {"third": Shaker()}):
        with pytest.raises(RobotSimError, match=f"another model.*{next(iter(components))}"):
            world.set_state(world_of(BALL, first=Shaker(), **components).get_state())
        assert world.get_state() == before


@pytest.mark.parametrize("timestep", [0, -0.002, np.nan])
def test_a_timestep_that_is_not_positive_is_refused(timestep):
    model = mujoco.MjModel.from_xml_string("<mujoco/>")
    model.opt.timestep = timestep
    with pytest.raises(RobotSimError, match="timestep"):
        World(model)
