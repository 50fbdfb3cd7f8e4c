"""What importing the package costs. Times vary, so these look at what is done."""

import pytest

from tests.support import python

pytestmark = pytest.mark.slow


def test_a_plain_simulation_imports_no_houses_and_nothing_heavy():
    code = """
        import sys, robot_sim.cli

        robot_sim.Simulation(robots={"robot": "stretch4"}).step(0.01)
        heavy = "pydantic", "numba", "cv2", "scipy", "robot_sim.houses.generation"
        print([name for name in heavy if name in sys.modules])
    """
    with python(code) as script:
        assert script.stdout.read() == "[]\n"


def test_validators_are_built_only_for_the_classes_in_use():
    code = """
        import sys
        from robot_sim import mjcf

        def built():
            classes = [getattr(mjcf, name) for name in mjcf.__all__]
            return sorted(c.__name__ for c in classes if getattr(c, "__pydantic_complete__", False))

        print(built())
        mjcf.Mujoco(worldbody=mjcf.WorldBody(geoms=[mjcf.GeomSphere(size=1)])).to_mj_model()
        print(built())
        print([name for name in ("scipy", "numba", "pyarrow", "cv2") if name in sys.modules])
    """
    with python(code) as script:
        assert script.stdout.read().splitlines() == [
            "[]",
            "['GeomSphere', 'Mujoco', 'PoseQuat', 'WorldBody']",
            "[]",
        ]
