"""The forms that a model's description can have, and one of an `MjSpec` that pickles."""

import os
from typing import Protocol, runtime_checkable

import mujoco

from robot_sim.callbacks import to_xml
from robot_sim.errors import ModelError
from robot_sim.loading.models import read_model
from robot_sim.loading.reader import scene_file
from robot_sim.loading.urdf.translation import Options


@runtime_checkable
class TypedModel(Protocol):
    """Such as `robot_sim.mjcf.Mujoco`."""

    def to_mj_spec(self) -> mujoco.MjSpec: ...


class PortableSpec:
    """An `MjSpec` as MJCF text, which keeps six digits of each number."""

    def __init__(self, spec: mujoco.MjSpec) -> None:
        self._assets, self._folder = dict(spec.assets), spec.modelfiledir
        self._timestep = spec.option.timestep
        try:
            self._text, self._failure = to_xml(spec.copy()), None
        except (ValueError, SyntaxError, mujoco.FatalError) as error:
            self._failure = str(error)  # which matters only if the model is ever built again

    def to_mj_spec(self) -> mujoco.MjSpec:
        if self._failure is not None:
            raise ModelError(
                f"The MjSpec has no form as MJCF, so it cannot be changed once running: "
                f"{self._failure}. Give its assets as files."
            )
        spec = mujoco.MjSpec.from_string(self._text, assets=self._assets)
        spec.modelfiledir, spec.option.timestep = self._folder, self._timestep
        return spec


def own_spec(source: str | os.PathLike[str] | mujoco.MjSpec | TypedModel) -> mujoco.MjSpec:
    """Return a spec that the caller may change."""
    if isinstance(source, mujoco.MjSpec):
        return source.copy()
    if isinstance(source, TypedModel):
        return source.to_mj_spec()
    return read_model(scene_file(source), Options())
