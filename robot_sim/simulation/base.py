"""What every simulation offers, whichever robot it holds."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.archive import pack_scene, unpack_scene
from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.parts import id_of, names_of
from robot_sim.core.world import NEVER, World, WorldState, require_timestep
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnavailableError, UnknownNameError
from robot_sim.render.lens import CameraIntrinsics
from robot_sim.sensors.cameras import Cameras
from robot_sim.sensors.sensor import Arrays, Feed, Instant, Sensor
from robot_sim.simulation.config import Config
from robot_sim.simulation.logbook import Logbook
from robot_sim.simulation.receipt import Receipt

OWN_ROBOT = "scene"

Pose = tuple[NDArray[np.float64], NDArray[np.float64]]


def kept_awake(model: mujoco.MjModel) -> mujoco.MjModel:
    """Which bodies sleep is no part of MuJoCo's state, so a snapshot would not be exact."""
    require_timestep(model.opt.timestep)
    model.opt.enableflags &= ~int(mujoco.mjtEnableBit.mjENBL_SLEEP)
    return model


class _Seed:
    """Keeps the seed of the sensors' noise in the world's state."""

    period = NEVER

    def __init__(self, seed: int) -> None:
        self.value = seed

    def update(self, data: mujoco.MjData) -> None:
        pass

    def reset(self, data: mujoco.MjData) -> None:
        pass

    def get_state(self) -> int:
        return self.value

    def set_state(self, state: int) -> None:
        self.value = state


class Simulation:
    """A world and its sensors. It has no clock and no threads: callers hold `world.lock`.

    Every method checks all its arguments before it changes anything.
    """

    QUERIES: ClassVar[frozenset[str]] = frozenset(
        {"get_state", "get_body_pose", "get_camera_intrinsics", "body_poses", "body_contacts"}
    )
    EDITS: ClassVar[frozenset[str]] = frozenset({"reset", "set_state", "set_body_pose"})
    """Calls after which earlier measurements are out of date, though no time has passed."""
    COMMANDS: ClassVar[frozenset[str]] = frozenset({"halt"})
    """Calls that start or change a motion. They return a `Receipt`."""

    status_feed: Feed
    control_period: int
    """Physics steps between two updates of the robot's controller."""
    robot_name: str
    """Such as "stretch4", or `OWN_ROBOT` for whatever a scene holds."""
    tool_name: str | None = None
    state_names: tuple[str, ...]
    action_names: tuple[str, ...]
    """Of the columns of `readings`."""

    def __init__(self, world: World, config: Config) -> None:
        self.world, self.config = world, config
        self.model = world.model
        self.cameras = Cameras(
            world.model,
            config.cameras,
            rate_hz=config.camera_hz,
            size=config.camera_size,
            sizes=config.camera_sizes,
            renderer=config.renderer,
            noise=config.noise,
            shadows=config.shadows,
        )
        self.sensors: dict[str, Sensor] = {"camera_data": self.cameras}
        self._seed = _Seed(config.seed)
        self.logbook = Logbook(world, self.readings)
        world.components |= {"seed": self._seed, "logbook": self.logbook}
        world.cancel_creep(self.control_period)
        world.start = self._start = world.get_state()

    @classmethod
    def model_of(cls, config: Config) -> mujoco.MjModel:
        """Return a model of the configured scene and robot that is the caller's own."""
        scene = config.scene
        is_compiled = isinstance(scene, mujoco.MjModel)
        return kept_awake(copy.copy(scene) if is_compiled else cls._compile(config))

    @classmethod
    def portable(cls, config: Config) -> Config:
        """Return the same in a form that pickles, which an `MjSpec` does not."""
        if not isinstance(config.scene, mujoco.MjSpec):
            return config
        return replace(config, scene=cls.model_of(config))

    def pack_scene(self) -> bytes:
        """Return the scene and robot as an archive."""
        return self._archive(self.config)

    @classmethod
    def stored(cls, config: Config, model: mujoco.MjModel) -> tuple[bytes, ModelEdits]:
        """Return what rebuilds `model` to the last bit. This holds the GIL, maybe for seconds."""
        try:
            archive = cls._archive(config)
        except (ValueError, UnavailableError):
            if not isinstance(config.scene, mujoco.MjSpec):
                raise
            archive = pack_scene(model)  # a spec made in memory need not have a form as files
        return archive, ModelEdits.between(unpack_scene(archive), model)

    @classmethod
    def _archive(cls, config: Config) -> bytes:
        is_compiled = isinstance(config.scene, mujoco.MjModel)
        return pack_scene(config.scene if is_compiled else cls._spec(config))

    @classmethod
    def _spec(cls, config: Any) -> mujoco.MjSpec:
        """Return the scene and robot of a configuration whose scene is not compiled."""
        raise NotImplementedError

    @classmethod
    def _compile(cls, config: Any) -> mujoco.MjModel:
        raise NotImplementedError

    def write_status(self, out: Arrays) -> None:
        """Fill arrays that have the layout of `status_feed`."""
        raise NotImplementedError

    def halt(self, part: str) -> Receipt:
        """Brake the part that a `Receipt` named."""
        raise NotImplementedError

    def readings(self) -> dict[str, ArrayLike]:
        """Return the measured "state", and as "commanded" the action for the commands in force."""
        raise NotImplementedError

    def perform(self, method: str, args: Sequence[Any]) -> Any:
        """Carry out one of `COMMANDS` or `EDITS`, and log it."""
        if method not in self.COMMANDS and method not in self.EDITS:
            raise UnknownNameError.among("command", method, sorted(self.COMMANDS | self.EDITS))
        result = getattr(self, method)(*args)
        self.logbook.note(method, list(args))
        return result

    def status(self) -> Any:
        self.write_status(row := self.status_feed.empty())
        return self.status_feed.pack(self.world.data.time, 0.0, row)

    def measure(self, name: str) -> Any:
        """Return what the sensor of that name reads now, measured on the caller's thread."""
        sensor = self.sensors[name]
        sensor.measure(self.instant(), arrays := sensor.feed.empty())
        return sensor.feed.pack(self.world.data.time, 0.0, arrays)

    def instant(self) -> Instant:
        world = self.world
        return Instant(world.data.time, world.step_count, self._seed.value, world.loaded_state())

    def reset(self) -> None:
        self.world.set_state(self._start)

    def get_state(self) -> WorldState:
        return self.world.get_state()

    def set_state(self, state: WorldState) -> None:
        self.world.set_state(state)

    def get_camera_intrinsics(self, camera: str) -> CameraIntrinsics:
        return self.cameras.view(camera).intrinsics

    def get_body_pose(self, name: str) -> Pose:
        body, data = id_of(self.model, "body", name), self.world.data
        mujoco.mj_kinematics(self.model, data)  # after a step, poses are one step behind
        return data.xpos[body].copy(), data.xquat[body].copy()

    def set_body_pose(self, name: str, pos: object, quat: object = None) -> None:
        model, data = self.model, self.world.data
        body = id_of(model, "body", name)
        position = checks.vector(pos, "pos", 3)
        if np.abs(position).max() >= mujoco.mjMAXVAL:
            raise InvalidValueError(f"pos must be within {mujoco.mjMAXVAL:g} m, got {pos}.")
        rotation = None if quat is None else checks.quaternion(quat, "quat")
        joint, mocap = model.body_jntadr[body], model.body_mocapid[body]
        if mocap >= 0:
            where, turned = data.mocap_pos[mocap], data.mocap_quat[mocap]
        elif joint >= 0 and model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_FREE:
            where, turned = np.split(data.joint(joint).qpos, [3])
            data.joint(joint).qvel = 0
        else:
            raise InvalidValueError(
                f'Body {name!r} is not free to move. Give it a <freejoint/> or mocap="true".'
            )
        where[:] = position
        if rotation is not None:
            turned[:] = rotation
        mujoco.mj_forward(model, data)

    def body_poses(self, names: Iterable[str]) -> dict[str, Pose]:
        return {name: self.get_body_pose(name) for name in self._known_bodies(names)}

    def body_contacts(self, names: Iterable[str]) -> dict[str, list[str]]:
        """Return, for each body, the root bodies that it or a body below it touches."""
        model, contact = self.model, self.world.data.contact
        all_names = names_of(model, "body")
        geoms = contact.geom[(contact.efc_address >= 0) & (contact.geom >= 0).all(axis=1)]
        pairs = model.geom_bodyid[np.vstack([geoms, geoms[:, ::-1]])].tolist()
        touched = {}
        for name in self._known_bodies(names):
            family = {all_names.index(name)}
            for body in range(min(family) + 1, model.nbody if name != "world" else 0):
                if model.body_parentid[body] in family:
                    family.add(body)
            roots = {model.body_rootid[b] for a, b in pairs if a in family and b not in family}
            touched[name] = sorted(all_names[root] for root in roots)
        return touched

    def _known_bodies(self, names: Any) -> list[str]:
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise InvalidTypeError(f"names must be a list of body names, got {names!r}.")
        known = names_of(self.model, "body")
        return [name for name in names if name and name in known]
