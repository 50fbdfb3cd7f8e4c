"""The readings that MuJoCo cannot give without knowing the orbit."""

import math

from robot_sim.kernels.compiler import inline, stage
from robot_sim.kernels.structs import Pointer
from robot_sim.kernels.vectors import ZERO, Vec, add, clamp, cross, scale, sub, unrotate
from robot_sim.orbit.kernel.environment import Gravity, tide
from robot_sim.orbit.kernel.layout import (
    ACCELEROMETER,
    HORIZON,
    MAGNETOMETER,
    SUN,
    Scene,
    SiteMotion,
    Spatial,
)


@stage
def sense(block: Pointer[Scene], chief: Gravity, in_orbit: bool, sun: Vec, field: Vec) -> None:
    """Work out the readings, before a step moves the sites."""
    scene = block[0]
    for index in range(scene.sensor_count):
        sensor = scene.sensors[index]
        vector = sensor.star
        if sensor.kind == SUN:
            vector = sun
        elif sensor.kind == MAGNETOMETER:
            vector = field
        elif sensor.kind == HORIZON:
            vector = scale(-math.sqrt(chief[1]), chief[0])
        elif sensor.kind == ACCELEROMETER:
            # MuJoCo's reading lacks the chief's own acceleration, and takes the tide for a push.
            vector = ZERO
            if sensor.cutoff < math.inf:
                scene.site_motions[index] = _site_motion(block, sensor.site, sensor.body)
            if in_orbit:
                planet, place = scene.planet, scene.site_xpos[sensor.site]
                pull = tide(planet, chief, place)[0]
                lead = scene.tide_leads[int(scene.body_rootid[sensor.body])]
                vector = sub(scene.feedback[0], add(pull, lead))
        scene.readings[index] = unrotate(scene.site_xmat[sensor.site], vector)


@stage
def write_readings(block: Pointer[Scene]) -> None:
    """Put the readings into `sensordata`, once MuJoCo has computed its own."""
    scene = block[0]
    for index in range(scene.sensor_count):
        sensor, reading = scene.sensors[index], scene.readings[index]
        for axis in range(3):
            value = reading[axis]
            if sensor.kind == ACCELEROMETER:
                own = scene.sensordata[sensor.address + axis]
                if abs(own) >= sensor.cutoff:  # MuJoCo has clipped it, but only the sum may be.
                    own = _unclipped(scene.site_motions[index], scene.cacc[sensor.body])[axis]
                value += own
            scene.sensordata[sensor.address + axis] = clamp(value, -sensor.cutoff, sensor.cutoff)


@inline
def _site_motion(block: Pointer[Scene], site: int, body: int) -> SiteMotion:
    scene = block[0]
    spin, velocity = scene.cvel[body]
    lever = sub(scene.site_xpos[site], scene.subtree_com[int(scene.body_rootid[body])])
    return SiteMotion(scene.site_xmat[site], lever, cross(spin, add(velocity, cross(spin, lever))))


@inline
def _unclipped(site: SiteMotion, cacc: Spatial) -> Vec:
    """Return what MuJoCo's accelerometer would read without a cutoff."""
    felt = add(add(cacc.linear, cross(cacc.angular, site.lever)), site.centripetal)
    return unrotate(site.axes, felt)
