"""Does a moon lander stay upright? 129 touchdowns, each with its own speeds, ground and load.

    python examples/studies/lander.py

It writes the job to lander/, with report.html and a film of the nominal trial. To choose its size,
and to exit with an error unless nine landings in ten meet each requirement:

    robot-sim trials run examples/studies/lander.py --n-trial 1000 --min-share 0.9
"""

import math

import numpy as np

import robot_sim.runtime as rt
import robot_sim.trials as mojo

MOON_GRAVITY = 1.62  # m/s²
Color = mojo.Color


class Touchdown(mojo.UserData):
    """What the runtime needs to know about the model that was generated."""

    hull: mojo.Body
    struts: list[tuple[mojo.AnySite, mojo.AnySite]]
    velocity: mojo.Vec3
    damping: float


def generate(model):
    sink = model.sample_dist(
        mojo.TruncatedNormalDistribution(
            name="sink_rate", mu=1.8, sigma=0.5, low=0.5, nominal=1.8, unit="m/s"
        )
    )
    drift = model.sample_dist(
        mojo.UniformDistribution(name="drift", low=0, high=2.4, nominal=0.5, unit="m/s")
    )
    friction = model.sample_dist(
        mojo.TriangularDistribution(name="friction", low=0.3, mode=0.8, high=1.3, nominal=0.8)
    )
    cargo = model.sample_dist(
        mojo.UniformDistribution(name="cargo", low=20, high=160, nominal=80, unit="kg")
    )
    damping = model.sample_dist(
        mojo.LogNormalDistribution(name="damping", s=0.25, scale=500, nominal=500, unit="N s/m")
    )

    hull = mojo.Body(
        name="hull",
        pose=mojo.PoseQuat(pos=(0, 0, 1.15)),
        freejoints=[mojo.FreeJoint()],
        geoms=[
            mojo.GeomCylinder(size=(0.55, 0.25), mass=250, rgba=Color.AMBER_400.rgba),
            mojo.GeomBox(size=(0.25, 0.25, 0.3), pose=mojo.PoseQuat(pos=(0, 0, 0.55)), mass=cargo),
        ],
    )
    struts = [add_leg(hull, number) for number in range(4)]
    ground = mojo.GeomPlane(
        size=(0, 0, 1), friction=(float(friction), 0, 0), priority=1, rgba=Color.STONE_500.rgba
    )
    camera = mojo.Camera(name="side", pose=mojo.PoseEuler(pos=(0.5, -5, 2), euler=(78, 0, 0)))
    model.mjcf.options = [mojo.Option(gravity=(0, 0, -MOON_GRAVITY), timestep=0.005)]
    arrows = {"map": mojo.VisualMap(force=0.1), "scale": mojo.VisualScale(forcewidth=0.05)}
    model.mjcf.visuals = [mojo.Visual(**arrows)]
    model.mjcf.worldbody = mojo.WorldBody(
        geoms=[ground], bodies=[hull], cameras=[camera], lights=[mojo.Light(directional=True)]
    )
    velocity = float(drift), 0, -float(sink)
    model.user_data = Touchdown(hull=hull, struts=struts, velocity=velocity, damping=damping)
    return model


def add_leg(hull, number):
    """Add a foot that slides up and down, and return the sites at the two ends of its strut."""
    angle = math.radians(45 + 90 * number)
    x, y = 0.85 * math.cos(angle), 0.85 * math.sin(angle)
    top = mojo.SiteSphere(name=f"top_{number}", size=0.05, pose=mojo.PoseQuat(pos=(x, y, 0)))
    bottom = mojo.SiteSphere(name=f"bottom_{number}", size=0.05)
    hull.sites.append(top)
    hull.geoms.append(mojo.GeomCapsule(size=0.04, fromto=(0, 0, 0, x, y, 0), mass=2))
    hull.bodies.append(
        mojo.Body(
            pose=mojo.PoseQuat(pos=(x, y, -1)),
            joints=[mojo.Joint(name=f"leg_{number}", type="slide", range=(0, 0.5))],
            geoms=[
                mojo.GeomSphere(size=0.1, mass=4),
                mojo.GeomCapsule(size=0.03, fromto=(0, 0, 0, 0, 0, 1), mass=1),
            ],
            sites=[bottom],
        )
    )
    return top, bottom


def runtime(model, manager, mj_model, mj_data):
    touchdown = model.get_user_data(Touchdown)
    mj_data.qvel[:3] = touchdown.velocity
    with manager:
        signals = manager.signal_manager
        signals.record_decimation = 4
        touchdown.hull.request(signals, attrs=["xpos", "xvelp", "ke_total"])
        for number, (top, bottom) in enumerate(touchdown.struts):
            rt.PointToPointForce.ideal_spring(
                name=f"strut_{number}",
                action_site=top,
                xtion_site=bottom,
                stiffness=2500,
                damping=touchdown.damping,
                rest_length=1.0,
            ).register_to_rm(manager)
        if model.is_nominal:
            film = rt.VideoRecorder(model.trial_dir / "landing.mp4", "side", show_loads=True)
            film.setup(mj_model).register_to_rm(manager)

        hull_axes, strokes = mj_data.body("hull").xmat, mj_data.qpos[7:]

        def tilt():
            return math.degrees(math.acos(min(hull_axes[8], 1)))

        # A lander that has tipped over ends its trial, by leaving this `with` block.
        manager.require("does not tip over", lambda *_: tilt() < 70, stop=True, every=4)
        manager.require("legs do not bottom out", lambda *_: max(strokes) < 0.48, every=2)
        manager.require("comes to rest", lambda _, data: max(abs(data.qvel)) < 0.1, when="end")
        stroke = 0.0
        while mj_data.time < 5:
            manager.step(mj_model, mj_data)
            stroke = max(stroke, *strokes)
            signals.post(tilt(), "Lander", ["tilt"], unit="deg")

    model.record_result("longest stroke", stroke, unit="m")
    return model


if __name__ == "__main__":
    config = mojo.MonteCarloConfig(n_trial=129, n_proc=2, sampling="sobol", time_limit=60)
    has_failures = mojo.MojoRunner(generate, runtime, seed=0, workdir="lander", config=config).run()
    job = mojo.load_job("lander")
    upright = job.requirements["does not tip over"].to_numpy()
    print(
        f"The slowest drift that tips it is {np.min(job.draws['drift'].filter(~upright)):.2f} m/s."
    )
    print(mojo.write_report("lander"))
    raise SystemExit(has_failures)
