"""A compiled model with its orbit."""

import copy
import os
from typing import TYPE_CHECKING, Any, Self

import mujoco

from robot_sim.core import checks
from robot_sim.core.orbits import claim, owner_of
from robot_sim.core.parts import names_of
from robot_sim.core.plant import Plant
from robot_sim.errors import InvalidTypeError, ModelError
from robot_sim.loading.orbit_block import make_weightless, put_block
from robot_sim.loading.reader import compile_spec, parse_tree, scene_file
from robot_sim.orbit.block import description_of, read_scene, take_description, write_block
from robot_sim.orbit.data import MjoData, orbit_of
from robot_sim.orbit.description import FORCES, LISTS, MjoOrbitSpec, checked, start_of
from robot_sim.orbit.devices import compiled_elements
from robot_sim.orbit.elements import CentralBodySpec
from robot_sim.orbit.errors import require_known
from robot_sim.orbit.frames import OrbitInit
from robot_sim.orbit.sensors import SensorCatalog, SensorDescriptor

if TYPE_CHECKING:
    from robot_sim.orbit.tables import Tables


class MjoModel:
    """A compiled model with its orbital settings, which any number of `MjoData` may share.

    It has the attributes of `mujoco.MjModel`, and also the block's `use_*` flags, its `orbit_dt`
    and its lists, such as `thrusters`. Make one with `from_xml_path` or `MjoSpec.compile`.

    Args:
        native: A compiled model, which is copied.
        raw_xml: MJCF text whose `<mjorbit>` block is used instead of the one that `native` holds.
    """

    __slots__ = ("__dict__", "mj_model")

    mj_model: mujoco.MjModel
    """For renderers, viewers and MuJoCo's own queries."""
    tables: "Tables"
    """Internal."""

    def __init__(self, native: mujoco.MjModel, *, raw_xml: str | None = None) -> None:
        if not isinstance(native, mujoco.MjModel):
            raise InvalidTypeError(
                f"native must be a mujoco.MjModel, got {native!r}. See MjoModel.from_xml_path."
            )
        description = None if raw_xml is None else take_description(parse_tree(raw_xml))
        if description is None:
            tables = owner_of(native)
            description = tables.description if tables else description_of(native)
        self.__setstate__((copy.copy(native), description or MjoOrbitSpec()))

    @classmethod
    def from_xml_path(
        cls, xml_path: str | os.PathLike[str], *, mj_timestep: float | None = None, **kwargs: Any
    ) -> "MjoModel":
        """Read and compile an MJCF file. Without an `<mjorbit>` block, the defaults apply.

        Args:
            xml_path: The file.
            mj_timestep: A timestep in seconds, which replaces the file's.
            **kwargs: Refused, with an error that says where to set the orbit's options.

        Raises:
            ModelError: The file cannot be read or compiled.
            InvalidValueError: A value in the block is out of range, or names an unknown body.
        """
        if kwargs:
            raise InvalidTypeError(
                f"from_xml_path takes no {', '.join(kwargs)}. Set the orbit's options in the "
                "<mjorbit> block, or on MjoSpec.from_xml_path(path).mjorbit before compiling."
            )
        spec, description, _ = read_scene(file := scene_file(xml_path))
        return compile_in_orbit(spec, description or MjoOrbitSpec(), file, mj_timestep)

    @classmethod
    def _of(cls, native: mujoco.MjModel, description: MjoOrbitSpec) -> Self:
        model = cls.__new__(cls)
        model.__setstate__((native, description))
        return model

    def __setstate__(self, state: tuple[mujoco.MjModel, MjoOrbitSpec]) -> None:
        from robot_sim.orbit.tables import Tables  # only a model in orbit needs the kernel

        native, description = state
        make_weightless(native.opt)
        self.mj_model, self.tables = native, Tables(native, description)
        claim(native, self.tables)
        for index in range(native.nsensor):
            if not native.sensor(index).name:
                raise ModelError(f"Sensor {index} is unnamed. In orbit, every sensor needs a name.")

    @property
    def backend(self) -> str:
        """Always "cpu"."""
        return "cpu"

    @property
    def central_body(self) -> CentralBodySpec:
        """A copy of the planet's constants."""
        return copy.deepcopy(self.tables.description.central_body)

    @property
    def sensors(self) -> SensorCatalog:
        """The descriptions of the sensors, as `descriptors` and `by_name`."""
        return self.tables.sensors

    @property
    def ncommand(self) -> int:
        """The number of devices. Their commands follow `ctrl` in a control vector."""
        return sum(self.tables.command_counts)

    @property
    def rw_inertia(self) -> list[float]:
        """The inertia of each reaction wheel, in kg·m²."""
        return [each.inertia for each in self.tables.description.reaction_wheels]

    def plant(self, data: MjoData) -> Plant:
        """Internal."""
        orbit = orbit_of(self, data)
        return Plant(self.mj_model, data.mj_data, orbit)

    def body_id(self, name: str) -> int:
        """Return a body's index in the model's arrays."""
        names = names_of(self.mj_model, "body")
        require_known("body", name, names)
        return names.index(name)

    def sensor(self, name: str) -> SensorDescriptor:
        """Return a sensor's description, whose `data_slice` is its place in `sensordata`."""
        return self.sensors.descriptor(name)

    def make_data(self, *, orbit: OrbitInit | None = None, rng_seed: int | None = None) -> MjoData:
        """Return the state of a new run, which is the same as `MjoData(self, ...)`.

        Args:
            orbit: Where the chief starts. The default is the block's `<orbit>`. If there is none,
                there is no planet, and only the devices act.
            rng_seed: The seed of the sensors' biases and noise. None is the same as 0.

        Raises:
            OrbitError: The chief would start inside the planet.
        """
        return MjoData(self, orbit=orbit, rng_seed=rng_seed)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "mj_model":
            raise AttributeError(f"'MjoModel' object has no attribute {name!r}")
        if name in (*FORCES, "orbit_dt"):
            return getattr(self.tables.description, name)
        if name in LISTS.values():
            return compiled_elements(self.mj_model, getattr(self.tables.description, name))
        return getattr(self.mj_model, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if type(self) is MjoModel and name not in ("mj_model", "tables"):
            raise AttributeError(f"model.{name} cannot be assigned. Change it in place.")
        super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self.mj_model, self.tables.description)


def load_dynamics() -> None:
    """Load the kernel now, or compile it, which otherwise happens when the first data is made."""
    from robot_sim.orbit.kernel.step import run_phase

    _ = run_phase.address


def start_in_orbit(model: MjoModel, seed: int | None = None) -> MjoData:
    """Return new data that has a planet, also where the block gives no `<orbit>`."""
    return MjoData(model, orbit=start_of(model.tables.description), rng_seed=seed)


def compile_in_orbit(
    spec: mujoco.MjSpec, description: MjoOrbitSpec, source: object, timestep: float | None
) -> MjoModel:
    """Compile `spec`, which is changed. An error says that it came from `source`."""
    put_block(spec, write_block(checked(description)))
    if timestep is not None:
        spec.option.timestep = checks.positive(timestep, "mj_timestep")
    model = MjoModel.__new__(MjoModel)
    model.__setstate__((compile_spec(spec, source), description))
    return model
