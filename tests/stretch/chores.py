"""A job that either Stretch can do in any scene that has `TABLE`."""

import numpy as np
from scipy.spatial.transform import Rotation

from robot_sim import Actuators

TABLE = """
<geom type="box" size=".15 .15 .3" pos="1.6 -1.2 .3" rgba=".6 .4 .2 1"/>
<body name="cube" pos="1.6 -1.12 .626">
  <freejoint/><site name="cube"/><geom type="box" size=".025 .025 .025" mass=".15" rgba="1 0 0 1"/>
</body>
"""


def carry_the_cube(sim):
    cube, _ = sim.get_body_pose("cube")
    pointing = Rotation.from_euler("ZY", (-np.pi / 2, 0.5)).as_matrix()
    sim.move_to("gripper", 0.5)
    sim.move_to("lift", 1.0)
    sim.wait_command()
    # From afar first, so that the base stands clear of the table.
    for back in (0.3, 0.1, 0):
        assert sim.move_ee_to(cube - back * pointing[:, 0], pointing, use_base=True)
    sim.move_to("gripper", sim.pull_joint_limits()[Actuators.gripper][0])
    sim.wait_command()
    sim.move_by("lift", 0.15)
    sim.wait_command()
    held = np.linalg.solve(sim.get_ee_pose(), [*sim.get_body_pose("cube")[0], 1])
    sim.move_by("base_rotate", 1.0)
    sim.wait_command()
    sim.step(2)
    position, _ = sim.get_body_pose("cube")
    assert position[2] > cube[2] + 0.12
    assert np.abs(np.linalg.solve(sim.get_ee_pose(), [*position, 1]) - held).max() < 0.003
