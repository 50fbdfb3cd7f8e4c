"""A study with a known optimum: a ball flies farthest at 45°, and from the faster cannon."""

import math
from pathlib import Path

import robot_sim.trials as mojo
from tests.trials.throw import suffer

GRAVITY = 10


def generate(model, steepest=89):
    angle = mojo.DesignFloat(name="angle", stored_value=10, low=1, high=steepest, unit="deg")
    cannon = mojo.DesignCategorical[str](name="cannon", stored_value="old", choices=["old", "new"])
    angle, speed = math.radians(model.sample_design(angle)), 9
    if model.sample_design(cannon) == "new":  # Only this one has a setting.
        speed += model.sample_design(mojo.DesignInt(name="charge", stored_value=0, low=0, high=1))
        speed += 1
    speed *= float(
        model.sample_dist(mojo.UniformDistribution(name="luck", low=0.9, high=1.1, nominal=1))
    )
    ball = mojo.Body(name="ball", freejoints=[mojo.FreeJoint()], geoms=[mojo.GeomSphere(size=0.1)])
    model.mjcf.options = [mojo.Option(timestep=0.1, gravity=(0, 0, -GRAVITY), integrator="RK4")]
    model.mjcf.worldbody = mojo.WorldBody(bodies=[ball])
    model.user_data = speed * math.cos(angle), 0, speed * math.sin(angle)


def runtime(model, manager, mj_model, mj_data):
    if (mishap := Path(f"{model.trial_num}.mishap")).exists():
        suffer(mishap)
    mj_data.qvel[:3] = model.user_data
    manager.require("lands", lambda _, data: data.qpos[2] < 0, when="sometime", stop=True)
    manager.require("far", lambda _, data: data.qpos[0] > 8, when="end")
    while True:
        manager.step(mj_model, mj_data)


def objective(model, telemetry, mj_model, mj_data):
    """Return where the ball came down, from its state a little below the ground."""
    (x, _, z), (across, _, up) = mj_data.qpos[:3], mj_data.qvel[:3]
    return x + across * (up + math.sqrt(up**2 + 2 * GRAVITY * z)) / GRAVITY


def optimize(workdir, *, generator=generate, objective=objective, overrides=None, **options):
    options = {"n_trial": 14, "n_proc": 0, "progress": False, "direction": "maximize"} | options
    config = mojo.OptimizerConfig(**options)
    runner = mojo.MojoRunner(generator, runtime, 3, workdir, config, objective=objective)
    return runner.run(overrides)
