"""Two boxes that two preloaded springs push apart, and the reading of telemetry."""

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
