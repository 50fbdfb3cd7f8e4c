"""Models to load, and the reading of telemetry."""

import av
import mujoco
import numpy as np
import pyarrow.parquet as pq

import robot_sim.runtime as rt

TWO_BOXES = """
<mujoco>
  <option timestep="0.001" gravity="0 0 0"/>
  <visual><map force="4"/><scale forcewidth="0.1"/></visual>
  <worldbody>
    <camera name="static" pos="0 -10 0" euler="90 0 0" fovy="30"/>
    <body name="box1" pos="-0.5 0 0">
      <freejoint/><geom name="g1" type="box" size=".5 .5 .5" rgba=".6 .6 .6 .5"/>
      <site name="box1_rot_site" size=".2" euler="45 45 45"/>
      <site name="pz_base" pos=".4 0 .5" size=".1"/><site name="mz_base" pos=".4 0 -.5" size=".1"/>
    </body>
    <body name="box2" pos="0.5 0 0">
      <freejoint/><geom name="g2" type="box" size=".5 .5 .5" rgba=".2 .2 .8 .5"/>
      <site name="pz_tip" pos="-.4 0 .5" size=".1"/><site name="mz_tip" pos="-.4 0 -.5" size=".1"/>
    </body>
  </worldbody>
</mujoco>"""


def compiled(xml):
    model = mujoco.MjModel.from_xml_string(xml)
    return model, mujoco.MjData(model)


def springs():
    return [
        rt.PointToPointForce.stroke_compression_spring(
            side, f"{side}_base", f"{side}_tip", stiffness=100, preload=preload, max_stroke=1
        )
        for side, preload in (("pz", 1000), ("mz", 750))
    ]


def request_all(signals):
    for side in ("pz", "mz"):
        signals.request("Sites", f"{side}_base")
        signals.request("Sites", f"{side}_tip")
        signals.request("Loads", side)
    for box in ("box1", "box2"):
        signals.request("Bodies", box, ["ke_total", "ke_rot", "xpos", "xvelp", "xvelr"])
    signals.request("Sites", "box1_rot_site")


def run(rm, model, data, steps):
    for _ in range(steps):
        rm.step(model, data)


class Telemetry:
    """A file's columns: `t["a:x"]` is one, and `t.vector("a")` is x, y and z side by side."""

    def __init__(self, path):
        self.table = pq.read_table(path)
        self.names = self.table.column_names

    def __getitem__(self, name):
        return self.table[name].to_numpy()

    def vector(self, stem, components="xyz"):
        return np.stack([self[f"{stem}:{each}"] for each in components], axis=1)

    def unit(self, name):
        return self.table.schema.field(name).metadata[b"unit"].decode()


# Two floating trees, with every kind of joint and with no frame lined up with another.
TREES = """
<mujoco>
  <option timestep="0.001" gravity="0 0 0"><flag contact="disable" energy="enable"/></option>
  <worldbody>
    <site name="anchor" pos=".1 .2 2" euler="5 60 15"/>
    <geom name="post" size=".1" pos="3 0 0" euler="10 0 20"/>
    <body name="trunk" pos="0 .1 1" euler="10 20 30">
      <freejoint name="root"/><geom type="box" size=".2 .1 .05" pos=".05 .02 0" euler="0 15 25"/>
      <site name="back" pos="-.2 .1 0" euler="70 0 10"/>
      <body name="arm" pos=".3 0 .1" euler="0 30 0">
        <joint name="elbow" axis="0 1 1" pos="0 .05 0"/>
        <geom type="capsule" size=".04" fromto="0 0 0 .3 .1 0"/>
        <body name="hand" pos=".3 .1 0">
          <joint name="wrist" type="ball"/>
          <geom name="palm" type="ellipsoid" size=".1 .06 .03" pos=".1 0 .02" euler="40 0 10"/>
          <site name="tip" pos=".2 .03 -.04" euler="20 -30 50"/>
        </body>
      </body>
    </body>
    <body name="cart" pos="1.5 -.4 .7" euler="-20 5 80">
      <freejoint/><geom type="box" size=".1 .15 .05"/>
      <body name="slider" pos="0 0 .2">
        <joint name="rail" type="slide" axis="1 0 1"/><geom size=".08" pos="0 .1 0"/>
        <site name="hook" pos=".1 0 .1" euler="0 45 10"/>
      </body>
    </body>
  </worldbody>
</mujoco>"""
BODIES = ("trunk", "arm", "hand", "cart", "slider")


def tumbling(xml=TREES):
    model, data = compiled(xml)
    data.qvel = np.random.default_rng(0).normal(size=model.nv)
    return model, data


def jacobians(model, data, point, body):
    """Return MuJoCo's linear and angular Jacobians of a point that moves with a body."""
    linear, angular = np.zeros((2, 3, model.nv))
    mujoco.mj_jac(model, data, linear, angular, point, model.body(body).id)
    return linear, angular


def record(path, model, data, steps, requests=(), loads=(), decimation=1):
    signals = rt.SignalManager(path, decimation)
    with rt.RuntimeManager(signals) as rm:
        for load in loads:
            load.register_to_rm(rm).request(signals)
        for request in requests:
            signals.request(*request)
        run(rm, model, data, steps)
    return Telemetry(path)


def frames(path):
    with av.open(str(path)) as video:
        return [frame.to_ndarray(format="rgb24") for frame in video.decode()]
