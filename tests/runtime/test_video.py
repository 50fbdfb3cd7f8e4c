import os

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import robot_sim.runtime as rt
from robot_sim.errors import InvalidValueError, UnknownNameError, UnsupportedError
from tests.runtime.study import compiled, frames, run
from tests.support import python

# The camera sees 6 m by 4 m at 20 pixels a metre. The ball is blue, so no arrow is like it.
STAGE = """
<mujoco>
  <option timestep="0.001" gravity="0 0 0"/><statistic meanmass="2" meansize="1"/>
  <visual>
    <map force="0.5" torque="0.25"/><scale forcewidth="0.1" jointwidth="0.1"/>
    <headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/>
  </visual>
  <worldbody>
    <camera name="front" pos="0 -40 0" euler="90 0 0" fovy="5.7248"/>
    <site name="wall" pos="1 0 1" size=".01"/>
    <body name="ball">
      <freejoint/><geom size=".2" mass="2" rgba="0 0 1 1"/>
      <site name="above" pos="0 0 1" size=".01"/><site name="below" pos="1 0 -1.5" size=".01"/>
    </body>
  </worldbody>
</mujoco>"""
SMALL = {"width": 120, "height": 80}
GREEN, RED, AMBER, BLUE = (16, 185, 129), (244, 63, 94), (245, 158, 11), (0, 0, 255)


def video(path, steps, loads=(), speed=0, stage=STAGE, **options):
    model, data = compiled(stage)
    data.qvel[0] = speed
    with rt.RuntimeManager() as rm:
        rt.VideoRecorder(path, "front", **SMALL | options).setup(model).register_to_rm(rm)
        for load in loads:
            load.register_to_rm(rm)
        run(rm, model, data, steps)
        assert not path.exists()
    return frames(path)


def extent(image, colour):
    """Return the least and greatest x and z, in metres, of what has that colour."""
    rows, columns = np.nonzero(np.abs(image - np.array(colour)).max(axis=2) < 70)
    if not len(rows):
        return None
    return np.array([columns.min() - 60, columns.max() - 59, 39 - rows.max(), 40 - rows.min()]) / 20


@pytest.mark.parametrize("suffix", [".gif", ".MP4"])
def test_arrows_start_at_their_sites_and_grow_with_their_loads(tmp_path, suffix):
    loads = [
        rt.PointToPointForce(name="f", action_site="above", xtion_site="wall", magnitude_func=12),
        rt.VectorTorque(name="t", action_site="below", tz=24),
        rt.VectorForce(name="off", action_site="below", fx=12, active=False),
    ]
    (image,) = video(tmp_path / f"on{suffix}", 1, loads, show_loads=True)
    # Each is 3 m, of which MuJoCo draws half. The very tip is thinner than a pixel.
    assert extent(image, GREEN) == pytest.approx([-1.4, 0, 0.87, 1.13], abs=0.13)
    assert extent(image, RED) == pytest.approx([1, 2.4, 0.87, 1.13], abs=0.13)
    assert extent(image, AMBER) == pytest.approx([0.87, 1.13, -1.5, -0.1], abs=0.13)
    (image,) = video(tmp_path / f"off{suffix}", 1, loads)
    assert [extent(image, colour) for colour in (GREEN, RED, AMBER)] == [None] * 3


@pytest.mark.parametrize("flag", ["show_net_force", "show_contacts", "show_proximities"])
def test_each_overlay_is_drawn_only_when_asked_for(tmp_path, flag):
    floor = '<geom name="floor" type="box" size="1 1 .1" pos="0 0 -.29"/>'
    far = '<geom name="far" size=".1" pos="-2 0 1.5"/>'
    sensor = '<sensor><fromto body1="ball" geom2="far" cutoff="9"/></sensor>'
    stage = STAGE.replace("</worldbody>", f"{floor}{far}</worldbody>{sensor}")
    loads = [rt.VectorForce(name="it", action_site="above", fx=16)]
    (plain,), (marked,) = (
        video(tmp_path / f"{shown}.gif", 1, loads, stage=stage, **{flag: shown})
        for shown in (False, True)
    )
    # The ball spins, so friction slants its contact force.
    row, column = {"show_net_force": (39, 85), "show_contacts": (25, 77)}.get(flag, (25, 40))
    spot = np.s_[row - 1 : row + 2, column - 3 : column + 4]
    assert marked[spot].any()
    assert not plain[spot].any()


@pytest.mark.parametrize(("name", "fps"), [("a.gif", 30), ("a.mp4", 30), ("a.mp4", 7.5)])
def test_frames_keep_to_simulated_time(tmp_path, name, fps):
    images = video(tmp_path / name, 1001, speed=2, fps=fps)
    centres = [extent(image, BLUE)[:2].mean() for image in images]
    assert centres == pytest.approx(2 * np.arange(int(fps) + 1) / fps, abs=0.06)
    with av.open(str(tmp_path / name)) as file:
        assert file.duration / 1e6 == pytest.approx(len(images) / fps, abs=0.01)
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize("fps", [30, 120])
def test_a_gif_loops_and_plays_in_real_time(tmp_path, fps):
    video(tmp_path / "a.gif", 500, speed=4, fps=fps)
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.info["loop"] == 0
        durations = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert sum(durations) == pytest.approx(500, abs=20)
    assert min(durations) >= 20  # browsers slow down anything shorter


def test_frames_repeat_when_steps_are_longer(tmp_path):
    assert len(video(tmp_path / "a.mp4", 10, fps=3000)) == 29  # up to 9.5 ms


def test_an_odd_size_and_an_odd_path(tmp_path):
    (image,) = video(tmp_path / "new folder" / "vidéo: 50%d.mp4", 1, width=33, height=21)
    assert image.shape == (22, 34, 3)


@pytest.mark.slow
def test_it_needs_no_ffmpeg_display_or_gl(tmp_path):
    code = """
        import sys, mujoco, robot_sim.runtime as rt
        model = mujoco.MjModel.from_xml_string(sys.argv[1])
        with rt.RuntimeManager() as rm:
            rt.VideoRecorder("a.mp4", "front").register_to_rm(rm)
            rm.step(model, mujoco.MjData(model))
    """
    bare = os.environ | {"PATH": "", "DISPLAY": "", "MUJOCO_GL": "disable"}
    with python(code, STAGE, cwd=tmp_path, env=bare) as script:
        script.stdout.read()
    assert [image.shape for image in frames(tmp_path / "a.mp4")] == [(480, 640, 3)]


def test_a_video_that_fails_does_not_cost_the_telemetry(path):
    rm = rt.RuntimeManager(rt.SignalManager(path))
    recorder = rt.VideoRecorder(path.with_suffix(".gif"), "front", **SMALL).register_to_rm(rm)
    rm.step(*compiled(STAGE))
    recorder.path.mkdir()
    with pytest.raises(OSError, match=r"telemetry\.gif"):
        rm.close()
    assert path.is_file()


def test_bad_arguments_are_refused(tmp_path):
    model, _ = compiled(STAGE)
    with pytest.raises(InvalidValueError, match=r"\.mp4 or \.gif"):
        rt.VideoRecorder(tmp_path / "a.avi", "front")
    for name, value in (("fps", 0), ("fps", np.nan), ("width", 0), ("show_loads", "no")):
        with pytest.raises(InvalidValueError, match=name):
            rt.VideoRecorder(tmp_path / "a.gif", "front", **{name: value})
    with pytest.raises(UnknownNameError, match="mean 'front'"):
        rt.VideoRecorder(tmp_path / "a.gif", "frnt").setup(model)
    with rt.RuntimeManager() as rm:
        rt.VideoRecorder(tmp_path / "a.gif", "front").register_to_rm(rm)
        with pytest.raises(UnsupportedError, match="being recorded"):
            rt.VideoRecorder(tmp_path / "a.gif", "front").register_to_rm(rm)
    assert not os.listdir(tmp_path)
