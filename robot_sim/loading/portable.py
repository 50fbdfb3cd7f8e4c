"""The forms in which a model can be given, and a form of `MjSpec` that can be pickled."""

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
    """A model that converts itself to an `MjSpec`, such as `robot_sim.mjcf.Mujoco`."""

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
                "The MjSpec cannot be written as MJCF, so the running scene cannot be changed: "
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
