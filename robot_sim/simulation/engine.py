"""`Engine`: a scene with its robots and their sensors, and the dispatch of all calls to them."""

import functools
import inspect
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import mujoco

from robot_sim.core import checks
from robot_sim.core.bodies import checked_position
from robot_sim.core.calls import Call, CallKind, calls_of, query, restore, unlocked
from robot_sim.core.components import NEVER
from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.orbits import is_in_orbit
from robot_sim.core.parts import full_name, id_of
from robot_sim.core.sleep import wake_all
from robot_sim.core.state import WorldState, fields_of, require_intact
from robot_sim.core.world import World
from robot_sim.errors import ModelError, UnknownNameError, UnsupportedError
from robot_sim.render.overlay import checked_paths
from robot_sim.robots import catalog
from robot_sim.robots.robot import CONTROL_HZ, Floats, Receipt, Robot, require_apart
from robot_sim.sensors.feed import Instant
from robot_sim.simulation import composition
from robot_sim.simulation.arm_planning import ArmPlanning
from robot_sim.simulation.body_changes import (
    AddedBody,
    BodyChanges,
    checked_changes,
    require_same_unnamed_parts,
    with_body,
    without_body,
)
from robot_sim.simulation.config import Config, checked_name
from robot_sim.simulation.feeds import CAMERAS, Feeds
from robot_sim.simulation.group import Groups, RobotGroup
from robot_sim.simulation.instruments import Instruments
from robot_sim.simulation.logbooks import Logbooks
from robot_sim.simulation.measuring import Measuring
from robot_sim.simulation.motion_access import MotionAccess
from robot_sim.simulation.old_states import migrated
from robot_sim.simulation.owners import CommandOwners, Part, caller
from robot_sim.simulation.scene_access import SceneAccess
from robot_sim.simulation.scene_robot import SceneRobot
from robot_sim.simulation.starting import stand_robots

SLICE = 0.2
"""A long call returns after this many seconds with what is left to do, and is made again.

Ctrl-C in the client therefore stops the work as well as the wait.
"""
_LOCK_SECONDS = 0.05


class Engine:
    """A simulation with no clock and no threads of its own. Any thread may `call` it."""

    def __init__(self, config: Config, *, placed: bool = True) -> None:
        """Pass `placed=False` to skip placing the robots, if a state is about to be restored."""
        self.config = config
        self.builder = builder = composition.ModelBuilder(config)
        model = builder.build()
        self.world = world = World(model)
        self.timestep = float(model.opt.timestep)
        self.control_period = max(round(1 / CONTROL_HZ / self.timestep), 1)
        self.generation = 0
        """How often the model has been replaced."""
        self.on_change: Callable[[bool], None] = lambda outdates: None
        """Called under the lock, with whether earlier measurements are now out of date."""
        self.draw_frame: Callable[[Floats, Floats], None] = lambda *_: None
        """Draws the axes of `add_world_frame`. A viewer replaces it."""
        self._seed, self._bodies = _SavedValue(config.seed), _SavedValue(None)
        self.build_model: Callable[[BodyChanges | None], mujoco.MjModel] = builder.build
        """Gives the model for added and removed bodies. A replay has stored ones."""
        self.logbooks = Logbooks(self)
        self.measuring, self.instruments = Measuring(self), Instruments(world)
        self._owners = CommandOwners(
            lambda part: self.call(f"{part[0]}/halt", part[1]), lambda: world.data.time
        )
        self._extensions: list[object] = [self, self.logbooks, self.measuring, self.instruments]
        self._extensions += [MotionAccess(self, self._owners), ArmPlanning(self)]
        self._steps_per_hold = 1
        world.components |= {"seed": self._seed, "bodies": self._bodies}
        self.robots: dict[str, Robot] = {}
        self._make_robots(None)
        if placed:
            self._begin(config.keyframe)
            require_apart(world.model, world.data, self.robots.values())
        self._make_calls()
        world.step(0)  # which compiles the controllers now, if need be, and not in mid-run
        world.start = self._start = world.get_state()

    @property
    def model(self) -> mujoco.MjModel:
        return self.world.model

    def extend(self, owner: object) -> None:
        """Add an object's marked methods to the calls, in place of those of the same names."""
        self._extensions.append(owner)
        self.calls |= calls_of(owner)

    def call(self, method: str, /, *args: Any, **keywords: Any) -> Any:
        """Run a marked method. The name "robot/method" means the method of that robot."""
        function, kind = self._find(method)
        if keywords:  # from a stock Manager's proxy; a logbook keeps arguments by position
            (bound := inspect.signature(function).bind(*args, **keywords)).apply_defaults()
            args = bound.args
        if kind is CallKind.UNLOCKED:
            return function(*args)
        with self.world.lock:
            function, _ = self._find(method)  # the model may have been replaced meanwhile
            if kind is not CallKind.RESTORE:
                self.world.raise_if_unstable()
            result = function(*args)
            if kind is CallKind.COMMAND:
                result = self._note_receipts(function, result)
            if kind is not CallKind.QUERY:
                self.logbooks.note(method, list(args))
                self.on_change(kind is not CallKind.COMMAND)
            return result

    @property
    def robot(self) -> Any:
        """The only robot, or else the first."""
        return self.groups[""].robots[0]

    def instant(self) -> Instant:
        world, memory = self.world, {each.name: each.memory() for each in self.groups[""].members}
        return Instant(
            world.data.time, world.step_count, self._seed.value, world.loaded_state(), memory
        )

    def body_id(self, name: object, robot: str = "") -> int:
        return self.access.find("body", name, robot)

    def close(self) -> None:
        self.logbooks.end_all()
        self.instruments.finish_for(None)
        self.measuring.submit(CAMERAS, self.feeds.cameras.close)

    # Time.

    @unlocked
    def step(self, seconds: object) -> None:
        steps = self.call("advance", seconds)
        while steps:
            steps = self.call("advance", 0, steps)

    @unlocked
    def advance(self, seconds: object, steps: int = 0, waiting: bool = False) -> int:
        """Let `seconds` and `steps` pass for one slice, and return the steps that are left.

        With `waiting`, the caller only needs the time to pass, so a service's clock may move it.
        """
        duration = min(checks.non_negative(seconds, "seconds"), 1e12)
        world, began = self.world, time.monotonic()
        deadline = began + SLICE
        while True:
            with world.lock:
                world.raise_if_unstable()
                if duration:
                    steps, duration = steps + world.steps_for(duration), 0
                if not steps:
                    return 0
                self.halt_lapsed()
                run = min(steps, self._steps_per_hold)
                try:
                    world.step(run)
                finally:
                    self.on_change(True)
            steps, taken, began = steps - run, began, time.monotonic()
            # However slow a step is, others get the lock, and the call returns, soon.
            affordable = int(run * _LOCK_SECONDS / max(began - taken, 1e-9))
            self._steps_per_hold = min(max(affordable, 1), 20 * self.control_period)
            if not steps or began > deadline:
                return steps

    @restore
    def reset(self, keyframe: object = None) -> None:
        if keyframe is None:
            self.set_state(self._start)
        else:
            self._begin(keyframe)

    @query
    def get_state(self) -> WorldState:
        return self.world.get_state()

    @restore
    def set_state(self, state: WorldState) -> None:
        if fields_of(state)["format"] == 1:
            names = ["orbit"] * is_in_orbit(self.model) + [*self.robot.components, "seed"]
            model = self.model if self._bodies.value is None else self._build(None)
            state = migrated(state, names, model, self.robot, self.config.scene, self._start)
        require_intact(state)
        changes = fields_of(state)["components"].get("bodies")
        if changes == self._bodies.value:
            self.world.set_state(state)
        else:
            self._install(self._build(checked_changes(changes)), changes, state)

    @unlocked
    def start_over(self, edits: ModelEdits, state: WorldState, other: Config | None = None) -> None:
        """Restart at `state`, in the scene as it was loaded, with these edits applied.

        With `other`, switch to its scene and model, and keep the same robots and sensors.
        """
        if other is not None:
            self.config = replace(self.config, scene=other.scene, model=other.model)
            self.builder = composition.ModelBuilder(self.config)
            self.build_model = self.builder.build
        edits.apply(model := self._build(None))
        with self.world.lock:
            self.logbooks.end_all()
            self._install(model, None)
            self.world.set_state(state)
            self.world.start = self._start = state
            self.on_change(True)

    # Bodies.

    @unlocked
    def add_body(self, name: object, archive: str, pos: object, quat: object = None) -> None:
        """`archive` is what `pack_body` returns."""
        body = AddedBody(
            name=checked_name(name, "body"),
            archive=archive,
            pos=checked_position(pos).tolist(),
            quat=checks.quaternion((1, 0, 0, 0) if quat is None else quat, "quat").tolist(),
        )
        self._change_bodies(
            lambda now: with_body(now, body), "add_body", [name, archive, pos, quat]
        )

    @unlocked
    def remove_body(self, name: object) -> None:
        with self.world.lock:
            body = self.body_id(name)
            if not body or not self.scene.bodies[body]:
                raise UnsupportedError(
                    f"{name!r} is the world or part of a robot, and has to stay."
                )
        self._change_bodies(lambda now: without_body(now, str(name)), "remove_body", [name])

    # What clients ask about the simulation.

    @unlocked
    def get_description(self) -> dict[str, Any]:
        with self.world.lock:
            groups = {n: g.describe() | self.feeds.describe(g) for n, g in self.groups.items()}
            return {
                "timestep": self.timestep,
                "generation": self.generation,
                **groups.pop(""),
                "robots": {robot.name: groups[robot.name] for robot in self.groups[""].robots},
            }

    @unlocked
    def get_generation(self) -> int:
        return self.generation

    @unlocked
    def get_model(self) -> mujoco.MjModel:
        return self.world.model

    @unlocked
    def pause(self) -> None:
        """An engine has no clock to pause. A service has one, and replaces this and `resume`."""

    @unlocked
    def resume(self) -> None:
        pass

    @unlocked
    def add_world_frame(self, position: object, rotation: object = (0, 0, 0)) -> None:
        self.draw_frame(
            checks.vector(position, "position", 3), checks.vector(rotation, "rotation", 3)
        )

    @unlocked
    def show_paths(self, paths: object) -> None:
        self.world.paths = checked_paths(paths)

    @query
    def pull_orbit(self) -> dict[str, Any]:
        if self.scene.orbiting is None:
            raise UnsupportedError("This model is in no orbit. Give its scene an <mjorbit> block.")
        return self.scene.orbiting.orbit.status()

    # Clients that come and go.

    @query
    def lease(self, parts: Sequence[str], seconds: object, robot: str = "") -> None:
        owned: list[Part] = [self.groups[robot].locate(part) for part in parts]
        self._owners.lease(caller.get(), owned, checks.positive(seconds, "seconds"))

    def halt_lapsed(self) -> None:
        if not self.world.fault:
            self._owners.halt_lapsed()

    def client_left(self, client: str, *, died: bool) -> None:
        with self.world.lock:
            self.logbooks.client_left(client)
            if not self.world.fault:
                self._owners.halt_after(client, died=died)
        self.measuring.unsubscribe_all(client)
        self.instruments.finish_for(client)

    def _note_receipts(self, command: Any, result: Receipt | list[Receipt]) -> Any:
        """Note who has commanded each part, and give a robot's own receipts its name."""
        if isinstance(result, list):
            return [self._note_receipts(command, each) for each in result]
        receipt = result if result.robot else result._replace(robot=command.__self__.name)
        self._owners.note(caller.get(), receipt)
        return receipt

    def _find(self, method: str) -> Call:
        if (call := self.calls.get(method)) is not None:
            return call
        robot, _, name = method.rpartition("/")
        if robot not in self.groups:
            raise UnknownNameError.among("robot", robot, self.robots)
        if able := [each for each in self.robots if f"{each}/{name}" in self.calls]:
            raise UnsupportedError(f"That is a call of one robot. Use sim.robots[{able[0]!r}].")
        raise UnknownNameError.among("call", method, self.calls)

    def _make_robots(self, earlier: SceneRobot | None) -> None:
        """`earlier` is the scene of the model that is being replaced."""
        world, config = self.world, self.config
        old = [*self.robots.values(), earlier] if earlier else []
        others = {
            n: c for n, c in world.components.items() if not any(n in r.components for r in old)
        }
        others.pop("orbit", None)
        self.robots = {
            name: catalog.make_robot(world, name, spec, config.noise, config.seed)
            for name, spec in config.robots.items()
        }
        self.scene = SceneRobot(world, self.robots.values(), earlier)
        everyone = [*self.robots.values(), self.scene]
        world.components = {name: c for each in everyone for name, c in each.components.items()}
        for component in world.components.values():
            component.reset(world.data)
        world.components |= others
        if is_in_orbit(world.model):
            self.scene.enter_orbit(world, config.seed)
        if earlier:
            self.scene.keep_columns_of(earlier)
        whole = RobotGroup([*self.robots.values()] or [self.scene], self.scene)
        world.cancel_creep(self.control_period)
        self.groups = Groups({"": whole} | {each.name: RobotGroup([each]) for each in everyone})

    def _make_calls(self) -> None:
        self.feeds = Feeds(self.model, self.config, self.groups, self.instant())
        self.access = SceneAccess(self.world, self.groups)
        calls: dict[str, Call] = {}
        for name, group in self.groups.items():
            own = calls_of(group.main) | calls_of(group)
            calls |= {full_name(name, method): call for method, call in own.items()}
        for feed in self.feeds.table:
            if "/" not in feed:
                calls[f"pull_{feed}"] = Call(
                    functools.partial(self.measuring.pull, feed), CallKind.UNLOCKED
                )
        for owner in (self.access, *self._extensions):
            calls |= calls_of(owner)
        self.calls = calls

    def _begin(self, keyframe: object) -> None:
        """Start from the model's initial state or a keyframe, with the robots in their places."""
        if type(keyframe) is not int or not 0 <= keyframe < self.model.nkey:
            keyframe = None if keyframe is None else id_of(self.model, "key", str(keyframe))
        self.world.reset(keyframe)
        wake_all(self.model, self.world.data)  # what starts asleep need not be at rest
        stand_robots(self.robots, self.config.robots)
        mujoco.mj_forward(self.model, self.world.data)

    def _change_bodies(
        self, change: Callable[[BodyChanges | None], BodyChanges | None], *note: Any
    ) -> None:
        """Compile without holding the lock, so that the physics continues meanwhile."""
        while True:
            before = self._bodies.value
            model = self._build(changes := change(before))
            with self.world.lock:
                if self._bodies.value == before:
                    self.world.raise_if_unstable()
                    require_same_unnamed_parts(self.model, model)
                    self._install(model, changes)
                    self.logbooks.note(*note)
                    self.on_change(True)
                    return

    def _build(self, changes: BodyChanges | None) -> mujoco.MjModel:
        model = self.build_model(changes)
        if model.opt.timestep != self.timestep:
            raise ModelError(
                f"That needs a timestep of {model.opt.timestep:g} s, which cannot change while "
                "running. Give the scene that timestep."
            )
        return model

    def _install(
        self, model: mujoco.MjModel, changes: BodyChanges | None, state: WorldState | None = None
    ) -> None:
        """Switch to `model`, and restore `state` in it. If either fails, nothing changes."""
        before, cameras = dict(vars(self)), self.feeds.cameras
        try:
            with self.world.replace_model(model, lambda: self._make_robots(self.scene)):
                self._make_calls()
                if state is not None:
                    self.world.set_state(state)
        except BaseException as error:
            vars(self).update(before)
            if isinstance(error, UnknownNameError):
                raise UnsupportedError(
                    "That would remove a part that cameras_to_use, a sensor or the orbit needs. "
                    f"Without it: {error}"
                ) from None
            raise
        self._bodies.value = changes
        self.generation += 1
        self.measuring.submit(CAMERAS, cameras.close)


class _SavedValue:
    """Keeps a value in the world's state."""

    period = NEVER

    def __init__(self, value: Any) -> None:
        self.value = value

    def update(self, data: mujoco.MjData) -> None:
        pass

    def reset(self, data: mujoco.MjData) -> None:
        pass

    def get_state(self) -> Any:
        return self.value

    def set_state(self, state: Any) -> None:
        self.value = state
