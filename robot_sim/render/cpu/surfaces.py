"""Stage 4: light the corners of a packet and give them texture coordinates.

MuJoCo lights vertices, not pixels, with OpenGL's fixed model, and so does this. It runs only
for packets that turn out to be visible.
"""

import mujoco

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.frames import camera_frame, clusters_of, world_frame
from robot_sim.render.cpu.lanes import Vec3, bits, floats, maximum, minimum, vec3, where
from robot_sim.render.cpu.layout import Array, Job, Record
from robot_sim.render.cpu.maths import cross, dot, normalize, power, transform, unpack_normal
from robot_sim.render.cpu.memory import load, spread, store
from robot_sim.render.cpu.triangles import corners_in, edge_planes

_PLANE = int(mujoco.mjtGeom.mjGEOM_PLANE)
_FAINT = 7.0  # a highlight of e to the minus this is a quarter of a level of colour


@inline
def _reflected(light: Record, geom: Record, point: Vec3, normal: Vec3, to_eye: Vec3) -> Vec3:
    """Return the colour that one light adds to a point."""
    to_light, strength = -spread(light.direction), floats(1.0)
    if not light.is_directional:
        offset = spread(light.position) - point
        distance = dot(offset, normalize(offset))
        offset = normalize(offset)
        on_axis = dot(offset, to_light)
        fading = dot(spread(light.attenuation), vec3(1.0, distance, distance * distance))
        strength = where(on_axis >= light.cos_cutoff, power(on_axis, light.exponent) / fading, 0.0)
        to_light = offset

    incidence = maximum(dot(normal, to_light), 0.0)
    colour = spread(geom.rgba) * (spread(light.ambient) + spread(light.diffuse) * incidence)
    if geom.specular * (light.specular[0] + light.specular[1] + light.specular[2]) > 0:
        alignment, exponent = dot(normal, normalize(to_light + to_eye)), 128 * geom.shininess
        shines = (incidence > 0.0) & ((1.0 - alignment) * exponent < _FAINT)
        if bits(shines):
            highlight = where(shines, power(alignment, exponent) * geom.specular, 0.0)
            colour += spread(light.specular) * highlight
    return colour * strength


@inline
def _texcoords(geom: Record, instance: Record, is_cube: bool, point: Vec3, given: Vec3) -> Vec3:
    """Map a point of a shape into its texture, by the coordinates given to it if it has any."""
    if is_cube:
        return point * spread(geom.size) if geom.texuniform else point
    size = vec3(geom.size[0] or 1.0, geom.size[1] or 1.0, 1.0)
    repeat = vec3(geom.texrepeat[0] or 1.0, geom.texrepeat[1] or 1.0, 0.0)
    if geom.texuniform:
        repeat *= size
    if instance.shape.has_texcoords:
        is_endless = geom.type == _PLANE and min(geom.size[0], geom.size[1]) <= 0
        return given * repeat - (0.5 if is_endless else 0.0)
    if geom.dataid >= 0:  # a height field or mesh, whose points are in metres already
        repeat /= size
    return point * repeat * vec3(0.5, -0.5, 0.0) - 0.5


@inline
def _as_changes(values: Array) -> None:
    """Replace the values at the second and third corners by their changes from the first."""
    store(load(values, 1) - load(values, 0), values, 1)
    store(load(values, 2) - load(values, 0), values, 2)


@inline
def prepare_surface(surface: Record, job: Job, packet: int, shadows: int) -> None:
    """Fill in the surface of a packet, with one layer of colour for each of `shadows` maps."""
    camera, scene, lights = job.cameras[0], job.scene, job.scene.lights
    instance = scene.instances.table[scene.instances.of_packet[packet]]
    geom = scene.geoms[instance.geom]
    clusters, cluster = clusters_of(instance.shape), packet - instance.first_packet
    surface.packet, surface.texture = packet, -1 if instance.shape.is_line else instance.texture
    surface.alpha = geom.rgba[3]

    frame = world_frame(geom, instance)
    corners = corners_in(camera_frame(camera, frame), clusters.positions, cluster)
    edges = edge_planes(camera.projection, corners)
    store(edges[0] + edges[1] + edges[2], surface.edges, 0)
    store(edges[1], surface.edges, 1)
    store(edges[2], surface.edges, 2)

    x, y, z, _ = frame
    normal_frame = cross(y, z), cross(z, x), cross(x, y), vec3(0.0, 0.0, 0.0)
    glow = spread(geom.rgba) * (geom.emission + scene.settings[0].ambient)
    for corner in range(3):
        local = load(clusters.positions, cluster, corner)
        point = transform(frame, local)
        normal = unpack_normal(load(clusters.normals, cluster, corner))
        normal = normalize(transform(normal_frame, normal))
        to_eye = normalize(spread(camera.position) - point)
        colour, shaded = glow, vec3(0.0, 0.0, 0.0)
        for index in range(scene.settings[0].lights):
            light = lights[index]
            added = _reflected(light, geom, point, normal, to_eye)
            if 0 <= light.shadow < shadows:
                added = spread(geom.rgba) if instance.shape.is_line else added  # lines are unlit
                store(minimum(added, 1.0), surface.colours, 1 + light.shadow, corner)
                shaded += minimum(added, 1.0)
            else:
                colour += added
        colour = spread(geom.rgba) if instance.shape.is_line else minimum(colour, 1.0)
        store(colour + shaded, surface.colours, 0, corner)

        if instance.texture >= 0:
            is_cube = job.textures[instance.texture].is_cube
            u = v = floats(0.0)
            if instance.shape.has_texcoords:
                u = load(clusters.texcoords, cluster, corner, 0)
                v = load(clusters.texcoords, cluster, corner, 1)
            texcoords = _texcoords(geom, instance, is_cube, local, vec3(u, v, 0.0))
            store(texcoords, surface.texcoords, corner)

    if instance.texture >= 0:
        _as_changes(surface.texcoords)
    for layer in range(1 + shadows):
        _as_changes(surface.colours[layer])
