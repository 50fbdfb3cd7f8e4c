"""Drawing one frame of a video from a physics state, with an arrow for each load."""

import copy
from collections.abc import Iterable, Iterator, Mapping

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.callbacks import step_copy
from robot_sim.core.parts import names_of
from robot_sim.core.state import load_physics_state
from robot_sim.errors import UnknownNameError
from robot_sim.render.markers import ARROW, Connector, Marker, add_markers
from robot_sim.render.overlay import LOOKS, Overlay, Scenery
from robot_sim.render.overview import OVERVIEW, Overview, overview_lens
from robot_sim.render.views import aim_camera
from robot_sim.runtime.load_set import Applied

_ACTION, _REACTION, _TORQUE = (
    np.frombuffer(bytes.fromhex(rgba), np.uint8) / np.float32(255)
    for rgba in ("10B981FF", "F43F5EFF", "F59E0BFF")
)
_ROOM_FOR_EXTRAS = 10_000  # geoms: arrows, contacts, tendons and the like


class FrameRenderer:
    """Draws a camera's view with data of its own, so the world's is neither locked nor changed."""

    def __init__(
        self,
        model: mujoco.MjModel,
        camera: str,
        size: tuple[int, int],
        flags: Mapping[mujoco.mjtVisFlag, bool],
    ) -> None:
        """`size` is (width, height)."""
        from robot_sim.render.cpu_renderer import CpuRenderer  # loads numba

        self.model, self._lens = model, overview_lens(size)
        self._scenery = Scenery(model)
        if self._scenery.edits_model:
            self._scenery.prepare(model := copy.copy(model))
        self._shown = model
        names = names_of(model, "camera")
        if camera not in (*names, OVERVIEW):
            raise UnknownNameError.among("camera", camera, dict.fromkeys([*names, OVERVIEW]))
        self._camera = names.index(camera) if camera in names else Overview(model)
        self._data = mujoco.MjData(model)
        room = model.ngeom + model.nsite + _ROOM_FOR_EXTRAS
        self._renderer = CpuRenderer(model, size[1], size[0], room, antialias=True)
        self._option = mujoco.MjvOption()
        for flag, shown in flags.items():
            self._option.flags[flag] = shown
        self._needs_forces = any(flags.values())

    def draw(
        self, state: NDArray[np.float64] | None, loads: Iterable[Applied], overlay: Overlay
    ) -> NDArray[np.uint8]:
        """Return (H, W, 3) RGB of a `World.physics_state()`; None draws whatever is there."""
        model, data = self._shown, self._data
        if model is not self.model:
            for name in LOOKS:
                getattr(model, name)[:] = getattr(self.model, name)
        if state is not None:
            load_physics_state(model, data, state)
        (step_copy if self._needs_forces else mujoco.mj_fwdKinematics)(model, data)
        self._scenery.light(model, data, overlay)
        if isinstance(self._camera, Overview):
            with self._camera.cut_away(data) as viewpoint:
                self._renderer.update_scene(data, viewpoint.camera(), self._option)
            for each in self._renderer.scene.camera:
                aim_camera(each, self._lens, viewpoint.eye())
        else:
            self._renderer.update_scene(data, self._camera, self._option)
        scene = self._renderer.scene
        add_markers(scene, self._scenery.markers(overlay, scene.camera[0].pos.astype(float)))
        add_markers(scene, _load_arrows(model, loads))
        return self._renderer.render()

    def close(self) -> None:
        self._renderer.close()


def _load_arrows(model: mujoco.MjModel, loads: Iterable[Applied]) -> Iterator[Marker]:
    look, mass, size = model.vis, max(model.stat.meanmass, 1e-6), model.stat.meansize
    per_newton, width = look.map.force / mass, look.scale.forcewidth * size
    for point, force, torque, reaction_point in loads:
        for tail, span, radius, rgba in (
            (point, force * per_newton, width, _ACTION),
            (reaction_point, -force * per_newton, width, _REACTION),
            (point, torque * look.map.torque / mass, look.scale.jointwidth * size, _TORQUE),
        ):
            if tail is not None and np.linalg.norm(span) >= 1e-6:
                yield Connector(ARROW, tail, tail + span, radius, rgba)
