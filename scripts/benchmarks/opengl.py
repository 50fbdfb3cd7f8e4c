"""The OpenGL backend on a GPU beside the CPU renderer: how fast each is, and how they agree.

Times are wall times, with the CPU renderer on two threads. Without a GPU there are no figures.
"""

import functools
import time
from collections.abc import Iterator

import numpy as np
from benchmarks.figure import Figure, side_by_side
from benchmarks.rendering import moving_states, stretch_views

from robot_sim import StretchMujocoSimulator
from robot_sim.render.backends import choose_gl, open_renderer


def measure() -> Iterator[Figure]:
    if (found := choose_gl("auto")) is None:
        return
    model = StretchMujocoSimulator().model
    states = moving_states(model)
    gl, cpu = open_renderer(model, "gl"), open_renderer(model, "cpu", threads=2)

    def seconds(renderer, views, outputs) -> float:
        began = time.perf_counter()
        for state in states:
            renderer.render(state, views, outputs)
        return (time.perf_counter() - began) / len(states)

    for label, size in (("96 x 60", (96, 60)), ("384 x 240", (384, 240)), ("full size", None)):
        views = stretch_views(model, size)
        drawn = [[view.empty() for view in views] for _ in range(2)]
        turns = [
            functools.partial(seconds, *each)
            for each in zip((gl, cpu), [views] * 2, drawn, strict=True)
        ]
        on_gpu, on_cpu = side_by_side(*turns, rounds=5)
        detail = f"{on_gpu * 1e3:.1f} ms beside {on_cpu * 1e3:.1f} ms; {found.renderer}"
        yield Figure(f"six cameras at {label}, GPU beside CPU", on_cpu / on_gpu, "x", detail=detail)
    pairs = list(zip(*drawn, strict=True))
    colour = max(np.abs(a.astype(int) - b).mean() for a, b in pairs if a.ndim == 3)
    depth = min((np.abs(a - b) < 1e-3).mean() for a, b in pairs if a.ndim == 2)
    yield Figure("mean difference in colour, worst camera", colour, "of 255", None, 3)
    yield Figure("depths within 1 mm", 100 * depth, "%", 99)
    gl.close(), cpu.close()
