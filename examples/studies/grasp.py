"""How heavy and how slippery may a cube be for Stretch to pick it up?

    python examples/studies/grasp.py

Each trial is one episode of the task "pick_cube", played by its expert. The job goes to grasp/.
"""

import robot_sim.trials as mojo
from robot_sim.tasks import run_episode


def generate(model):
    # The task draws these two names itself, from ranges where it always succeeds. Ours come first.
    model.sample_dist(
        mojo.LogUniformDistribution(name="cube_mass", low=0.1, high=4, nominal=0.1, unit="kg")
    )
    model.sample_dist(
        mojo.LogUniformDistribution(name="finger_friction", low=0.02, high=1.8, nominal=1.5)
    )
    return model


def runtime(model, manager, mj_model, mj_data):
    # A task brings its own model, so the trial's stays empty.
    signals = manager.signal_manager
    signals.record_decimation = 30
    signals.request("Bodies", "cube", ["xpos"])
    outcome = run_episode("pick_cube", model.draws, signal_manager=signals)
    model.record_requirement("picked up", outcome.success)
    model.record_result("time to lift", outcome.seconds if outcome.success else None, unit="s")
    return model


if __name__ == "__main__":
    config = mojo.MonteCarloConfig(n_trial=129, n_proc=2, sampling="sobol")
    has_failures = mojo.MojoRunner(generate, runtime, seed=0, workdir="grasp", config=config).run()
    print(mojo.write_report("grasp"))
    raise SystemExit(has_failures)
