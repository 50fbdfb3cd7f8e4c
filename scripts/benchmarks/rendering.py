"""The CPU renderer beside MuJoCo's two on Mesa, on Stretch's cameras, and at scale.

Every figure is CPU time summed over all threads, so it does not reward the use of more cores.
The camera and the robot move in every frame, and each frame includes its scene update.
"""

import contextlib
import itertools
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import mujoco
import numpy as np
from benchmarks.figure import Figure, side_by_side

from robot_sim import StretchMujocoSimulator
from robot_sim.render import CpuRenderer
from robot_sim.render.backends import open_renderer
from robot_sim.render.views import View
from robot_sim.robots.stretch.calibration import STRETCH4_CAMERAS

SIZES = ((224, 224), (640, 480))
POSES = 12
SCENES = ("room", "clutter")
ANSWER = "milliseconds: "


def measure() -> list[Figure]:
    return [*_beside_mesa(), *_beside_filament(), *_six_cameras(), *_scaling(), _hidden()]


def clutter(shapes: int = 70) -> mujoco.MjModel:
    """Return a textured floor and sky, with a heap of shapes and meshes under a spot light."""
    rng = np.random.default_rng(0)
    kinds = itertools.cycle(["box", "sphere", "mesh", "capsule", "cylinder", "ellipsoid", "mesh"])
    geoms = []
    for number, kind in zip(range(shapes), kinds, strict=False):
        pos = _text(rng.uniform((-1.5, -1.5, 0.1), (1.5, 1.5, 1.0)))
        euler, size = _text(rng.uniform(0, 180, 3)), _text(rng.uniform(0.06, 0.22, 3))
        look = 'material="dice"' if number % 3 == 0 else f'rgba="{_text(rng.random(3))} 1"'
        form = 'mesh="ring"' if kind == "mesh" else f'size="{size}"'
        geoms.append(f'<geom type="{kind}" {form} pos="{pos}" euler="{euler}" {look}/>')
    return mujoco.MjModel.from_xml_string(f"""
    <mujoco>
      <statistic extent="3" center="0 0 .5"/>
      <asset>
        <texture type="skybox" builtin="gradient" rgb1=".4 .6 .8" width="256" height="256"/>
        <texture name="tiles" type="2d" builtin="checker" rgb1=".2 .3 .4" width="256" height="256"/>
        <texture name="dice" builtin="checker" rgb1="1 .8 .2" width="128" height="128"/>
        <material name="tiles" texture="tiles" texrepeat="8 8"/>
        <material name="dice" texture="dice"/>
        <mesh name="ring" builtin="supertorus" params="32 .35 1 1" scale=".15 .15 .15"/>
      </asset>
      <worldbody>
        <light pos="1 -1 5" dir="-.2 .2 -1"/>
        <geom type="plane" size="5 5 .25" material="tiles"/>
        <body name="heap"><joint axis="0 0 1"/>{"".join(geoms)}</body>
      </worldbody>
    </mujoco>""")


def yard(hidden: int) -> mujoco.MjModel:
    """Return four walls with 1,000 small shapes within them, and `hidden` more outside."""
    rng = np.random.default_rng(0)
    places = rng.uniform((-9, -9, 0.1), (9, 9, 1.2), (20_000, 3))
    away = np.abs(places[:, :2]).max(axis=1)
    places = [*places[away > 3.3][:hidden], *places[away < 2.8][:1000]]
    kinds = itertools.cycle(["box", "sphere", "cylinder", "capsule"])
    geoms = [
        f'<geom type="{kind}" size=".04 .05 .06" pos="{_text(place)}"/>'
        for place, kind in zip(places, kinds, strict=False)
    ]
    for side in (-3, 3):
        geoms.append(f'<geom type="box" size=".05 3 1.5" pos="{side} 0 1.5"/>')
        geoms.append(f'<geom type="box" size="3 .05 1.5" pos="0 {side} 1.5"/>')
    return mujoco.MjModel.from_xml_string(f"""
    <mujoco>
      <statistic extent="4"/>
      <worldbody>
        <light type="directional" pos="0 0 5"/>
        <geom type="plane" size="10 10 1"/>
        {"".join(geoms)}
      </worldbody>
    </mujoco>""")


def moving_states(model: mujoco.MjModel) -> list[mujoco.MjData]:
    """Return states in which the robot, or the heap, has turned a little further each time."""
    states = []
    for turn in np.linspace(0, 2 * math.pi, POSES, endpoint=False):
        data = mujoco.MjData(model)
        if model.nkey:
            mujoco.mj_resetDataKeyframe(model, data, model.key("home").id)
            start = model.jnt_qposadr[model.body("stretch4").jntadr[0]]
            data.qpos[start + 3 : start + 7] = math.cos(turn / 2), 0, 0, math.sin(turn / 2)
        else:
            data.qpos[:1] = turn / 4
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_camlight(model, data)
        states.append(data)
    return states


def frame_time(renderer_type, model, size, *, shadows: bool, laps: int) -> float:
    """Return the milliseconds that a colour frame takes, as the camera circles the scene."""
    model.vis.quality.offsamples = 0
    model.vis.global_.offwidth, model.vis.global_.offheight = size
    camera, states = mujoco.MjvCamera(), moving_states(model)
    camera.lookat, camera.distance, camera.elevation = (0.2, 0.0, 0.7), 2.3, -25.0
    with renderer_type(model, height=size[1], width=size[0]) as renderer:
        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = shadows
        renderer.scene.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False

        def draw(pose: int) -> None:
            camera.azimuth = -360 * pose / POSES
            renderer.update_scene(states[pose], camera)
            renderer.render()

        return _milliseconds(draw, laps)


def _milliseconds(draw: Callable[[int], None], laps: int) -> float:
    """Return the median, over laps of all the poses, of the CPU time for one."""
    for pose in (0, POSES // 2):
        draw(pose)
    times = []
    for _ in range(laps):
        start = time.process_time()
        for pose in range(POSES):
            draw(pose)
        times.append(1000 * (time.process_time() - start) / POSES)
    return statistics.median(times)


def _cases(renderer_type, laps: int) -> dict[str, Callable[[], float]]:
    cases = {}
    for scene, model in zip(SCENES, (StretchMujocoSimulator().model, clutter()), strict=True):
        for shadows, size in itertools.product((False, True), SIZES):
            name = f"{scene}, {size[0]} x {size[1]}, {'shadows' if shadows else 'no shadows'}"
            cases[name] = partial(
                frame_time, renderer_type, model, size, shadows=shadows, laps=laps
            )
    return cases


@contextlib.contextmanager
def _peer(name: str, needs: str, **variables: str) -> Iterator[Callable[[str], float]]:
    """Yield a function that times a case on another renderer.

    That has a process of its own, since drivers are chosen when MuJoCo is imported.
    """
    command, scripts = (
        [sys.executable, "-m", "benchmarks.rendering", name],
        Path(__file__).parents[1],
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=scripts, env=os.environ | variables, **pipes) as peer:

        def time_case(case: str) -> float:
            print(case, file=peer.stdin, flush=True)
            for line in peer.stdout:  # Filament prints its log here
                if line.startswith(ANSWER):
                    return float(line.removeprefix(ANSWER))
            raise SystemExit(f"The comparison with {name} needs {needs}.")

        yield time_case


def _beside_mesa() -> Iterator[Figure]:
    platform = {"MUJOCO_GL": "osmesa", "PYOPENGL_PLATFORM": "osmesa"}
    with _peer("Mesa", "OSMesa (Debian: libosmesa6)", **platform) as on_mesa:
        for name, case in _cases(CpuRenderer, laps=4).items():
            rounds, least = (9, 5) if name.endswith("no shadows") else (3, 8)
            ours, theirs = side_by_side(case, partial(on_mesa, name), rounds)
            detail = f"{ours:.2f} ms against {theirs:.1f} ms"
            yield Figure(f"beside Mesa: {name}", theirs / ours, "x", at_least=least, detail=detail)


def _beside_filament() -> Iterator[Figure]:
    drivers = os.pathsep.join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")))
    needs, cases = "software Vulkan (Debian: mesa-vulkan-drivers)", _cases(CpuRenderer, laps=4)
    with _peer("Filament", needs, VK_ICD_FILENAMES=drivers or "none") as on_filament:
        for name in ("room, 640 x 480, no shadows", "room, 640 x 480, shadows"):
            ours, theirs = side_by_side(cases[name], partial(on_filament, name), rounds=3)
            detail = f"{ours:.2f} ms against {theirs:.0f} ms"
            yield Figure(f"beside Filament: {name}", theirs / ours, "x", detail=detail)


def stretch_views(model: mujoco.MjModel, size: tuple[int, int] | None) -> list[View]:
    """Return the views of Stretch 4's six cameras, at one size or each at its own."""
    cameras = {camera.mjcf_name: camera for camera in STRETCH4_CAMERAS.values()}
    return [
        View(
            model.camera(name).id,
            camera.intrinsics.scaled(*size) if size else camera.default_intrinsics(),
            camera.kind,
            camera.max_depth,
            camera.near,
        )
        for name, camera in cameras.items()
    ]


def _six_cameras() -> Iterator[Figure]:
    model = StretchMujocoSimulator().model
    states = moving_states(model)
    for label, size, least in (("384 x 240", (384, 240), 29), ("default sizes", None, 8)):
        views = stretch_views(model, size)
        outputs = [view.empty() for view in views]
        renderer = open_renderer(model, "cpu")

        def draw(pose: int, renderer=renderer, views=views, outputs=outputs) -> None:
            renderer.render(states[pose], views, outputs)

        cost = _milliseconds(draw, laps=5)
        renderer.close()
        name, detail = f"six cameras with shadows, {label}", f"{cost:.1f} ms a set"
        yield Figure(name, 1000 / cost, "sets/s a core", at_least=least, detail=detail)


def _scaling() -> Iterator[Figure]:
    usual = frame_time(CpuRenderer, clutter(), (640, 480), shadows=True, laps=9)
    for name, model, size in (
        ("pixels", clutter(), (2024, 1518)),
        ("triangles", clutter(700), (640, 480)),
    ):
        cost = frame_time(CpuRenderer, model, size, shadows=True, laps=5)
        detail = f"{cost:.1f} ms against {usual:.2f} ms"
        yield Figure(f"cost of ten times the {name}", cost / usual, "x", at_most=10, detail=detail)


def _hidden() -> Figure:
    roomy = partial(CpuRenderer, max_geom=11_000)
    cases = (
        partial(frame_time, roomy, yard(hidden), (640, 480), shadows=True, laps=1)
        for hidden in (9000, 0)
    )
    cost, usual = side_by_side(*cases, rounds=5)
    name, detail = (
        "cost of nine hidden geoms for each in view",
        f"{cost:.1f} ms against {usual:.1f} ms",
    )
    return Figure(name, cost / usual, "x", at_most=2, detail=detail)


def _text(values: np.ndarray) -> str:
    return " ".join(f"{value:.3f}" for value in values)


if __name__ == "__main__":
    if sys.argv[1] == "Filament":
        from benchmarks.filament import FilamentRenderer as Peer
    else:
        from mujoco import Renderer as Peer
    on_request = _cases(Peer, laps=1)
    for line in sys.stdin:
        print(f"\n{ANSWER}{on_request[line.strip()]()}", flush=True)
