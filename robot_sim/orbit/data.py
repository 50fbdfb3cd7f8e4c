"""The state of one run in orbit, and the calls that step it."""

from typing import TYPE_CHECKING, Any, Protocol

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core import checks
from robot_sim.core.checks import numbers
from robot_sim.core.orbits import claim
from robot_sim.core.world import World, WorldState
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.orbit.frames import OrbitInit
from robot_sim.orbit.sensors import Sensors
from robot_sim.orbit.views import Actuators, Environment, Floats, Frame, OrbitState

if TYPE_CHECKING:
    from robot_sim.core.rollout import Lane
    from robot_sim.orbit.component import Orbit
    from robot_sim.orbit.tables import Tables


class Model(Protocol):
    """An `MjoModel`, which makes data and so cannot be imported here."""

    mj_model: mujoco.MjModel
    tables: "Tables"

    def __getattr__(self, name: str) -> Any: ...


class MjoData:
    """The state of one run of an `MjoModel`. It has `mujoco.MjData`'s attributes, and it pickles.

    The world's origin is the chief, which is the reference point that follows the orbit, and the
    world's axes are those of GCRF. The methods that convert between frames take and return arrays
    of shape (3,) or (..., 3), in metres and m/s. `MjoModel.make_data` describes the arguments.

    Attributes:
        orbit: The chief's position `R_eci` (km), velocity `V_eci` (km/s) and date `t`.
        actuators: The devices' commands and states, such as `rw_torque_cmd` and `rw_speed`.
        sensors: Gives noisy readings, through `measure(name)` and `measure_all()`.
    """

    model: Model
    mj_data: mujoco.MjData
    """For renderers, viewers and MuJoCo's own queries."""
    qpos: Floats
    qvel: Floats
    ctrl: Floats
    orbit: OrbitState
    actuators: Actuators
    sensors: Sensors
    wrench_buffer: Floats
    """(nbody, 6): the orbit's force and torque on each centre of mass, in world axes. An output."""
    _world: World
    component: "Orbit"
    """Internal."""
    lanes: "list[Lane]"
    """Internal. Kept between rollouts, because making one takes as long as hundreds of steps."""

    def __init__(
        self, model: Model, *, orbit: OrbitInit | None = None, rng_seed: int | None = None
    ) -> None:
        from robot_sim.orbit.component import Orbit  # only a model in orbit needs the kernel

        if (tables := getattr(model, "tables", None)) is None:
            raise InvalidTypeError(f"model must be an MjoModel, got {type(model).__name__}.")
        world = World(model.mj_model, data=mujoco.MjData(model.mj_model))
        start = tables.description.orbit if orbit is None else orbit
        own = Orbit(tables, world.data, start, rng_seed)
        own.join(world)
        vars(self).update(model=model, mj_data=world.data, _world=world, component=own)
        vars(self).update(orbit=own.chief, actuators=own.actuators, sensors=own.sensors)
        vars(self).update(wrench_buffer=own.wrenches, lanes=[])
        vars(self).update(qpos=world.data.qpos, qvel=world.data.qvel, ctrl=world.data.ctrl)
        claim(world.data, self)
        own.forward()

    def reset(self, orbit: OrbitInit | None = None) -> None:
        """Return to the initial state. The sensors keep their biases and their stream of noise.

        Args:
            orbit: A new start for the chief, which later resets use too.
        """
        if orbit is not None:
            self.component.start_at(orbit)
        self._world.reset()
        self.component.forward()

    @property
    def frame(self) -> Frame:
        """The chief's LVLH frame. Like `orbit`, it stays current when it is kept."""
        return self.component.frame

    @property
    def env(self) -> Environment:
        """The environment at the chief. It also stays current."""
        return self.component.env

    def eci_position_from_world(self, position_world_m: ArrayLike) -> Floats:
        """Return a point's position relative to the planet's centre, in metres."""
        return 1e3 * self.orbit.R_eci + _vectors(position_world_m, "position_world_m")

    def eci_velocity_from_world(self, velocity_world_m_s: ArrayLike) -> Floats:
        """Return a point's velocity relative to the planet's centre, in m/s."""
        return 1e3 * self.orbit.V_eci + _vectors(velocity_world_m_s, "velocity_world_m_s")

    def world_position_from_lvlh(self, position_lvlh_m: ArrayLike) -> Floats:
        """Convert a position from the LVLH frame to the world frame."""
        return _vectors(position_lvlh_m, "position_lvlh_m") @ self.frame.C_LI

    def world_velocity_from_lvlh(
        self, position_lvlh_m: ArrayLike, velocity_lvlh_m_s: ArrayLike
    ) -> Floats:
        """Convert a velocity that is seen from the rotating LVLH frame to the world frame."""
        frame = self.frame
        carried = np.cross(frame.omega_lvlh, _vectors(position_lvlh_m, "position_lvlh_m"))
        return (_vectors(velocity_lvlh_m_s, "velocity_lvlh_m_s") + carried) @ frame.C_LI

    def lvlh_position_from_world(self, position_world_m: ArrayLike) -> Floats:
        """Convert a position from the world frame to the LVLH frame."""
        return _vectors(position_world_m, "position_world_m") @ self.frame.C_IL

    def lvlh_velocity_from_world(
        self, position_world_m: ArrayLike, velocity_world_m_s: ArrayLike
    ) -> Floats:
        """Return a point's velocity as seen from the rotating LVLH frame."""
        axes = self.frame.C_IL
        position = _vectors(position_world_m, "position_world_m") @ axes
        velocity = _vectors(velocity_world_m_s, "velocity_world_m_s") @ axes
        return velocity - np.cross(self.frame.omega_lvlh, position)

    def contact_force(self, contact_id: int) -> Floats:
        """Return a contact's (6,) force and torque in its own frame, normal force first."""
        if checks.whole(contact_id, "contact_id") >= (count := self.mj_data.ncon):
            raise InvalidValueError(f"There is no contact {contact_id}; data.ncon is {count}.")
        wrench = np.zeros(6)
        mujoco.mj_contactForce(self.model.mj_model, self.mj_data, int(contact_id), wrench)
        return wrench

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "mj_data":
            raise AttributeError(f"'MjoData' object has no attribute {name!r}")
        return getattr(self.mj_data, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "model" or not hasattr(mujoco.MjData, name):
            raise AttributeError(f"data.{name} cannot be assigned.")
        setattr(self.mj_data, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.model, self._world.get_state())

    def __setstate__(self, state: WorldState) -> None:
        self._world.set_state(state)
        self.component.forward()

    def __deepcopy__(self, memo: dict[int, Any]) -> "MjoData":
        """Share the model, unless that is being copied too."""
        return _restore(memo.get(id(self.model), self.model), self._world.get_state())


def mjo_forward(model: Model, data: MjoData) -> None:
    """Compute poses, loads and sensors from the state, without advancing it."""
    orbit_of(model, data).forward()


def mjo_step(model: Model, data: MjoData) -> None:
    """Advance the bodies, the devices and the chief by one timestep.

    As after `mj_step`, poses and sensors are one step old until you call `mjo_forward`.

    Raises:
        UnstablePhysicsError: The physics diverged, the chief hit the planet, or a command is not
            finite.
    """
    orbit_of(model, data).step()


def orbit_of(model: Model, data: MjoData) -> "Orbit":
    if not isinstance(data, MjoData):
        raise InvalidTypeError(f"data must come from model.make_data(), got {type(data).__name__}.")
    if data.model is not model:
        raise InvalidValueError("This data is of another model. Pass the one in data.model.")
    return data.component


def _restore(model: Model, state: WorldState) -> MjoData:
    data = MjoData(model)
    data.__setstate__(state)
    return data


def _vectors(value: ArrayLike, name: str) -> Floats:
    array = numbers(value, name)
    if array.shape[-1:] != (3,):
        raise InvalidValueError(f"{name} must have shape (3,) or (..., 3), got {array.shape}.")
    return array
