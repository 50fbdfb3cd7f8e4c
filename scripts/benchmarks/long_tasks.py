"""Tasks whose episodes have a fixed length, for measuring memory and the cost of storing."""

from robot_sim.tasks.registry import load_task


class Usual(type(load_task("pick_cube"))):
    time_limit = 5.0

    def is_success(self, stage):
        return False


class Brief(Usual):
    time_limit = 0.5


class TenfoldLonger(Usual):
    time_limit = 50.0
