"""A study with a closed form: a ball is thrown sideways and falls. Workers import this."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import robot_sim.trials as mojo

STEPS, TIMESTEP = 20, 0.01


class Throw(mojo.UserData):
    ball: mojo.Body
    speed: mojo.NamedValue


class Settings:
    def __init__(self, size):
        self.size = size


def generate(model, texture=None):
    speed = mojo.UniformDistribution(name="speed", low=1, high=3, nominal=2, unit="m/s")
    gravity = mojo.NormalDistribution(name="gravity", mu=10, sigma=1, nominal=10)
    mass = model.sample_dist(mojo.LogUniformDistribution(name="mass", low=0.1, high=10))
    geom = mojo.GeomSphere(size=0.1, mass=mass)
    ball = mojo.Body(name="ball", freejoints=[mojo.FreeJoint()], geoms=[geom])
    down = 0, 0, -float(model.sample_dist(gravity))
    model.mjcf.options = [mojo.Option(timestep=TIMESTEP, gravity=down, integrator="RK4")]
    model.mjcf.worldbody = mojo.WorldBody(bodies=[ball])
    model.user_data = Throw(ball=ball, speed=model.sample_dist(speed).squeeze())
    return model


def runtime(model, manager, mj_model, mj_data, mishaps="."):
    """A file named after the trial, in the folder `mishaps`, says what goes wrong in it."""
    throw = model.get_user_data(Throw)
    mj_data.qvel[0] = throw.speed
    throw.ball.request(manager.signal_manager, attrs=["xpos"])
    for _ in range(STEPS):
        manager.step(mj_model, mj_data)
    if (mishap := Path(mishaps, f"{model.trial_num}.mishap")).exists():
        suffer(mishap)
    model.record_result("range", mj_data.qpos[0], unit="m")
    model.record_result("deep", mj_data.qpos[2] < -0.2)
    return model


def suffer(mishap):
    what = mishap.read_text()
    if what.endswith(" once"):
        mishap.unlink()
    match what.removesuffix(" once"):
        case "exit":
            sys.exit(0)
        case "segfault":
            ctypes.string_at(0)
        case "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        case "stuck":
            child = subprocess.Popen(["sleep", "60"])
            mishap.with_suffix(".pid").write_text(str(child.pid))
            sum(range(10**12))  # in C, holding the GIL
        case "wait":
            mishap.with_suffix(".pid").write_text(str(os.getpid()))
            time.sleep(60)
        case message:
            raise ZeroDivisionError(message)


def run(workdir, *, generator=generate, runtime=runtime, seed=7, **options):
    """Run the study, by default in this process. Options go to whatever takes them."""
    fields = vars(mojo.MonteCarloConfig())
    config = {"n_trial": 4, "n_proc": 0, "progress": False}
    config |= {name: options.pop(name) for name in fields if name in options}
    arguments = {name: options.pop(name) for name in list(options) if name.endswith("args")}
    config = mojo.MonteCarloConfig(**config)
    return mojo.MojoRunner(generator, runtime, seed, workdir, config, **arguments).run(**options)


def files_of(workdir, pattern="trials/*/*"):
    return {str(path.relative_to(workdir)): path.read_bytes() for path in workdir.glob(pattern)}


def same_trials(first, second):
    """Return whether two jobs have the same files, but for the timings."""
    a, b = (
        files_of(each, "trials/*/[mn]*") | files_of(each, "*/*/*.parquet")
        for each in (first, second)
    )
    return a and a == b
