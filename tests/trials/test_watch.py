"""Building a study again as it is edited, in real processes."""

import contextlib
import os

import pytest

from robot_sim.trials.rebuild import Rebuilder, Recipe
from tests.support import eventually, is_gone

STUDY = """
import robot_sim.trials as mojo
from shapes import SIZE

def generate(model):
    count = int(open("count.txt").read())
    model.mjcf.worldbody = mojo.WorldBody(geoms=[mojo.GeomSphere(size=SIZE)] * count)
"""
ENDLESS = "import os, time\nprint(os.getpid(), file=open('pid', 'w'), flush=True)\ntime.sleep(600)"


@pytest.mark.slow
def test_it_follows_every_file_and_outlives_mistakes(tmp_path):
    study, shapes, pid = (tmp_path / name for name in ("my_study.py", "shapes.py", "pid"))
    study.write_text(STUDY)
    shapes.write_text("SIZE = (")
    (tmp_path / "count.txt").write_text("2")
    with contextlib.closing(Rebuilder(Recipe(study, 0, 0, None, [], {}))) as rebuilder:
        problem = eventually(rebuilder.poll, 100)
        assert ("SyntaxError" in problem, "shapes.py" in problem) == (True, True)
        assert "rebuild.py" not in problem

        shapes.write_text(ENDLESS)
        eventually(lambda: rebuilder.poll() or (pid.exists() and pid.read_text()), 100)
        (tmp_path / "draft").write_text("SIZE = 3")
        os.replace(tmp_path / "draft", shapes)  # as many editors save
        assert list(eventually(rebuilder.poll, 100).geom_size[:, 0]) == [3, 3]
        assert is_gone(int(pid.read_text()))

        (tmp_path / "count.txt").write_text("1")
        assert eventually(rebuilder.poll, 100).ngeom == 1
