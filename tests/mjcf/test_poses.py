"""Each spelling of an orientation against SciPy, under every kind of compiler setting."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from robot_sim import mjcf

ANGLES = np.array([20.0, -50, 110])
TURN = Rotation.from_euler("XYZ", ANGLES, degrees=True)  # SciPy's upper case is MuJoCo's lower.
POSES = [
    (mjcf.PoseQuat(quat=3 * TURN.as_quat(scalar_first=True)), TURN),
    (mjcf.PoseEuler(euler=ANGLES), TURN),
    (mjcf.PoseEuler(euler=np.radians(ANGLES), angle="radian"), TURN),
    (
        mjcf.PoseEuler(euler=ANGLES, eulerseq="ZXZ"),
        Rotation.from_euler("zxz", ANGLES, degrees=True),
    ),
    (mjcf.PoseAxisAngle(axisangle=(0, 2, 0, 30)), Rotation.from_rotvec((0, math.pi / 6, 0))),
    (mjcf.PoseAxisAngle(axisangle=(1, 0, 0, 1), angle="radian"), Rotation.from_rotvec((1, 0, 0))),
    (mjcf.PoseXYAxes(xyaxes=TURN.as_matrix().T[:2]), TURN),
    (mjcf.PoseZAxis(zaxis=(1, 0, 0)), Rotation.from_rotvec((0, math.pi / 2, 0))),
]


@pytest.mark.parametrize(("pose", "rotation"), POSES)
def test_a_pose_means_the_same_whatever_the_compiler_is_set_to(pose, rotation):
    assert_allclose(pose.as_matrix(), rotation.as_matrix(), atol=1e-14)
    for compiler in ({}, {"angle": "radian"}, {"eulerseq": "ZXZ"}):
        model = mjcf.Mujoco(
            compilers=[mjcf.Compiler(**compiler)],
            worldbody=mjcf.WorldBody(bodies=[mjcf.Body(pose=pose)]),
        )
        _, data = model.prep_for_sim()
        assert_allclose(data.xmat[1].reshape(3, 3), rotation.as_matrix(), atol=1e-14)


def test_what_is_no_orientation_is_refused():
    with pytest.raises(ValueError, match="quat is zero"):
        mjcf.PoseQuat(quat=(0, 0, 0, 0)).as_quat()
    with pytest.raises(ValueError, match="is no orientation"):
        mjcf.PoseZAxis(zaxis=(0, 0, 0)).as_quat()
    with pytest.raises(ValueError, match="three of the letters"):
        mjcf.PoseEuler(eulerseq="rpy")
