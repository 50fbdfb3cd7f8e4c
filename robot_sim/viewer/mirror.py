"""A viewer's own copy of a world, and applying the user's edits of that copy to the world."""

import copy
from typing import Protocol

import mujoco
import numpy as np

from robot_sim.core.world import World
from robot_sim.render.markers import Floats, Marker
from robot_sim.render.overlay import LOOKS, Overlay, Scenery
from robot_sim.viewer.renumbering import perturb_in

_DRAGGED = ("mocap_pos", "mocap_quat")
_EDITED = ("qpos", "qvel", "act", "ctrl", "eq_active")


class Controls(Protocol):
    """How a viewer steers the clock of whoever steps the world."""

    def is_paused(self) -> bool: ...

    def pause(self) -> None: ...

    def resume(self) -> None: ...

    def reset(self) -> None: ...


class Mirror:
    """Carries state between a world and the model and data of a viewer.

    The state passes through a buffer, so nobody needs the world's lock and a viewer's at once.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self._drag = _Drag()
        self._overlay = Overlay()
        with world.lock:
            self._copy_model()
        self.fetch()

    def duplicate(self) -> tuple[mujoco.MjModel, mujoco.MjData]:
        """Return a model and data for a viewer to keep."""
        self._scenery.prepare(model := copy.copy(self._model))
        data = mujoco.MjData(model)
        self.show(model, data)
        return model, data

    def fetch(self) -> bool:
        """Buffer the world's present state. After a divergence the last good one stays.

        Return whether the world has another model now, so that a viewer needs a new `duplicate`.
        """
        world = self._world
        with world.lock:
            if world.fault:
                return False
            if is_new := world.model is not self._source:
                self._copy_model()
            mujoco.mj_copyData(self._data, world.model, world.data)
            self._model.opt = world.model.opt
            for theirs, ours in self._looks:
                ours[:] = theirs
            self._overlay = Overlay.of(world)
        return is_new

    def show(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """Put the buffered state into a viewer's model and data."""
        model.opt = self._model.opt
        for name in LOOKS:
            getattr(model, name)[:] = getattr(self._model, name)
        mujoco.mj_copyData(data, model, self._data)
        mujoco.mj_kinematics(model, data)
        self._scenery.light(model, data, self._overlay)

    def markers(
        self, data: mujoco.MjData, camera: mujoco.MjvCamera, *, textured: bool = True
    ) -> list[Marker]:
        """Return the buffered paths and an orbit's surroundings, for a viewer's data and camera."""
        eye = np.zeros(3)
        if self._overlay.sky is not None and camera.type != mujoco.mjtCamera.mjCAMERA_USER:
            mujoco.mjv_cameraFrame(eye, *np.empty((3, 3)), data, camera)
        return self._scenery.markers(self._overlay, eye, textured=textured)

    @property
    def sunlight(self) -> Floats:
        """The buffered direction of the Sun; zeros in the shadow, or if its light is not shown."""
        sky = self._overlay.sky
        return sky.sun * sky.is_lit if sky and self._scenery.has_sunlight else np.zeros(3)

    def drag(self, perturb: mujoco.MjvPerturb | None) -> None:
        """Pull on the world as the mouse does, until the next call. None lets go."""
        held = perturb is not None and perturb.select > 0 and (perturb.active or perturb.active2)
        loads = self._world.loads
        if not held and self._drag not in loads:
            return
        with self._world.lock:
            self._drag.perturb, self._drag.model = perturb, self._source
            if not held:
                loads.remove(self._drag)
            elif self._drag not in loads:
                loads.append(self._drag)

    def return_mocap(self, data: mujoco.MjData) -> None:
        """Move the world's mocap bodies to where they were dragged since `show`."""
        self._return(data, _DRAGGED)

    def return_edits(self, model: mujoco.MjModel, data: mujoco.MjData, controls: Controls) -> None:
        """Do to the world what was done to a viewer's model and data since `show`."""
        world = self._world
        if model.opt != self._model.opt and world.model is self._source:
            with world.lock:
                # Control rates are counted in steps, and the world reports divergence itself.
                timestep, world.model.opt = world.model.opt.timestep, model.opt
                world.model.opt.timestep = timestep
                world.model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_AUTORESET)
        if data.time != self._data.time:  # which only a reset or a keyframe does
            controls.reset()
            mujoco.mj_resetData(self._model, self._data)
        if self._return(data, _EDITED + _DRAGGED):
            with world.lock:
                if controls.is_paused():
                    controls.pause()  # which shows the edited state to the world's readers

    def _copy_model(self) -> None:
        self._source = source = self._world.model
        self._model, self._data = copy.copy(source), mujoco.MjData(source)
        self._scenery = Scenery(source)
        self._looks = [(getattr(source, name), getattr(self._model, name)) for name in LOOKS]

    def _return(self, data: mujoco.MjData, fields: tuple[str, ...]) -> bool:
        changes = {name: getattr(data, name) != getattr(self._data, name) for name in fields}
        if not any(changed.any() for changed in changes.values()):
            return False
        world = self._world
        with world.lock:
            if world.model is not self._source:
                return False
            for name, changed in changes.items():
                np.copyto(getattr(world.data, name), getattr(data, name), where=changed)
            mujoco.mj_forward(world.model, world.data)
        return True


class _Drag:
    """The mouse's spring. It acts at every step, so it is as steady in a slow window as in any."""

    perturb: mujoco.MjvPerturb
    model: mujoco.MjModel
    """The one in which `perturb` was made."""

    def add_forces(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        if model is not self.model:
            self.perturb, self.model = perturb_in(model, self.perturb, self.model), model
        wrench = data.xfrc_applied[self.perturb.select]
        others = wrench.copy()
        wrench[:] = 0
        mujoco.mjv_applyPerturbForce(model, data, self.perturb)
        wrench += others
