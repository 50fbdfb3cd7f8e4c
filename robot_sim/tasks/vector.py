"""Many copies of a task's environment in one process, stepped on threads."""

import collections
import contextlib
import copy
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, get_args

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, utils
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.core.processes import usable_cores
from robot_sim.errors import InvalidValueError, UnsupportedError
from robot_sim.render.backends import Choice
from robot_sim.tasks.env import Info, TaskEnv

_MODES = {mode.value: mode for mode in AutoresetMode} | {mode: mode for mode in AutoresetMode}


class TaskVectorEnv(VectorEnv[Any, NDArray[np.float32], NDArray[Any]]):
    """Many copies of a `TaskEnv`, which are stepped on threads in this process.

    A copy's results are bit-identical to those of a single environment with the same seed, on any
    number of threads. The copies share the memory of their models and renderers. Physics and
    rendering release the GIL.

    Args:
        num_envs: The number of copies.
        threads: The number of threads, by default one for each core.
        autoreset_mode: One of Gymnasium's `AutoresetMode`.
        max_episode_steps: Truncates episodes before the task's own time limit.
        **options: The arguments of `TaskEnv`. Images are always rendered on the CPU.
    """

    def __init__(
        self,
        num_envs: int = 1,
        *,
        threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        self.num_envs = count = checks.whole(num_envs, "num_envs", 1)
        wanted = usable_cores() if threads is None else checks.whole(threads, "threads", 1)
        self._mode = _MODES[checks.one_of(autoreset_mode, "autoreset_mode", _MODES)]
        self._max_frames = math.inf
        if max_episode_steps is not None:
            self._max_frames = checks.whole(max_episode_steps, "max_episode_steps", 1)
        if checks.one_of(options.get("renderer", "auto"), "renderer", get_args(Choice)) == "gl":
            raise UnsupportedError(
                'OpenGL draws on one thread. Use renderer="cpu", or vectorization_mode="sync".'
            )
        options["renderer"] = "cpu"
        first = TaskEnv(**options)
        memos: list[dict[int, Any]] = [{} for _ in range(count - 1)]
        first.rollout.copies(memos)
        self.envs = [first, *(copy.deepcopy(first, memo) for memo in memos)]
        for each in self.envs:
            each.rollout.simulation.feeds.cameras.threads = max(wanted // count, 1)
        self.metadata = first.metadata | {"autoreset_mode": self._mode}
        self.render_mode = first.render_mode
        self.single_action_space = first.action_space
        self.single_observation_space = first.observation_space
        self.action_space = utils.batch_space(first.action_space, count)
        self.observation_space = utils.batch_space(first.observation_space, count)
        self._workers = min(wanted, count) - 1
        self._pool = ThreadPoolExecutor(max(self._workers, 1), "robot_sim env")
        self._renders = (
            bool(first.rollout.image_shapes) and options.get("obs_type", "state") != "state"
        )
        self._observations: list[Any] = [None] * count
        self._infos: list[Info] = []
        self._ended = np.zeros(count, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Any, Info]:
        """Start new episodes.

        Args:
            seed: Copy i gets `seed + i`, or from a list `seed[i]`.
            options: Those of `TaskEnv.reset`. With "reset_mask", (num_envs,) booleans, only some of
                the copies are reset.
        """
        count, options = self.num_envs, dict(options or {})
        if isinstance(seed, Sequence | np.ndarray):
            seeds = list(seed)
        else:
            seeds = [seed if seed is None else checks.whole(seed, "seed") + i for i in range(count)]
        mask = np.asarray(options.pop("reset_mask", np.ones(count, bool)))
        if len(seeds) != count or mask.shape != (count,) or mask.dtype != bool:
            raise InvalidValueError(
                f"A list of seeds, and a reset_mask of booleans, have {count} entries each."
            )
        if not mask.all():
            self._require_started()

        self._infos, chosen = [{}] * count, np.flatnonzero(mask).tolist()
        with self._all_or_reset():
            self._for_each(lambda i: self._reset(i, seeds[i], options), chosen)
        return self._stacked(), self._merged()

    def step(self, actions: NDArray[np.float32]) -> tuple[Any, Any, Any, Any, Info]:
        """Apply (num_envs, n) actions for one frame. If one is invalid, no copy moves."""
        self._require_started()
        rows = checks.numbers(actions, "actions")
        if rows.shape != self.action_space.shape:
            shape = self.action_space.shape
            raise InvalidValueError(f"actions must have the shape {shape}, got {rows.shape}.")
        if (wrong := np.flatnonzero(~np.isfinite(rows).all(axis=1) & ~self._ended)).size:
            raise InvalidValueError(
                f"The action of copy {wrong[0]} is not finite: {rows[wrong[0]]}."
            )
        if self._mode == AutoresetMode.DISABLED and self._ended.any():
            raise InvalidValueError(
                f"The episode of copy {self._ended.argmax()} has ended. Reset it with "
                'options={"reset_mask": terminated | truncated}.'
            )
        rewards, (terminated, truncated) = np.zeros(len(rows)), np.zeros((2, len(rows)), bool)

        moving, ended = np.flatnonzero(~self._ended).tolist(), np.flatnonzero(self._ended).tolist()
        if getattr(actions, "dtype", None) == np.float32:
            rows = np.asarray(actions)  # a copy checks float32 faster than float64

        def advance(index: int) -> None:
            if self._ended[index]:
                self._reset(index)
            else:
                rollout = self.envs[index].rollout
                rollout.simulation.world.step(rollout.steps_per_frame)

        def finish(index: int) -> None:
            env = self.envs[index]
            seen, rewards[index], terminated[index], is_late, self._infos[index] = env.end_step()
            truncated[index] = is_late or env.rollout.frame >= self._max_frames
            self._observations[index] = seen

        # The Python of all copies runs together. Between physics steps it would be half as fast,
        # because those push it out of the processor's caches.
        with self._all_or_reset():
            self._for_each(lambda i: self.envs[i].begin_step(rows[i]), moving, on_threads=False)
            self._for_each(advance, ended + moving)
            self._for_each(finish, moving, on_threads=self._renders)
            self._ended = terminated | truncated
            if self._mode == AutoresetMode.SAME_STEP:
                self._for_each(self._reset_at_once, np.flatnonzero(self._ended).tolist())
        return self._stacked(), rewards, terminated, truncated, self._merged()

    def render(self) -> tuple[Any, ...]:
        return tuple(env.render() for env in self.envs)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Return each copy's attribute, or its result if it is a method like "expert_action"."""
        found = [getattr(env, name) for env in self.envs]
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Return each copy's attribute. As in Gymnasium, a method is called."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of the copies.

        Args:
            name: The attribute.
            values: A list or tuple with a value for each copy. Anything else is given to all.

        Raises:
            InvalidValueError: The list has another length than `num_envs`.
        """
        count = self.num_envs
        each = values if isinstance(values, list | tuple) else [values] * count
        if len(each) != count:
            raise InvalidValueError(f"Give {count} values, one for each copy; got {len(each)}.")
        for env, value in zip(self.envs, each, strict=True):
            setattr(env, name, value)

    def close_extras(self, **_: Any) -> None:
        self._pool.shutdown()
        for env in self.envs:
            env.close()

    def _reset(self, index: int, seed: int | None = None, options: Info | None = None) -> None:
        started = self.envs[index].reset(seed=seed, options=options)
        (self._observations[index], self._infos[index]), self._ended[index] = started, False

    def _reset_at_once(self, index: int) -> None:
        final = {"final_obs": self._observations[index], "final_info": self._infos[index]}
        self._reset(index)
        self._infos[index] = final | self._infos[index]

    def _for_each(
        self, work: Callable[[int], None], indices: list[int], *, on_threads: bool = True
    ) -> None:
        """Call `work` for these copies. A free thread takes the next, since resets are slow."""
        left, errors = iter(indices), {}

        def take_turns() -> None:
            for index in left:
                try:
                    work(index)
                except Exception as error:
                    errors[index] = error

        workers = min(self._workers, len(indices) - 1) if on_threads else 0
        working = [self._pool.submit(take_turns) for _ in range(workers)]
        try:
            take_turns()
        finally:
            collections.deque(left, 0)  # after Ctrl-C, the workers take no further copies
            # A worker that has not started has no work left, and after a fork it never starts.
            wait([each for each in working if not each.cancel()])
        if errors:  # the first, so that it does not depend on the threads
            errors[first := min(errors)].add_note(f"That was in copy {first}. Call reset to go on.")
            raise errors[first]

    @contextlib.contextmanager
    def _all_or_reset(self) -> Iterator[None]:
        """An error or Ctrl-C leaves the copies out of step, so only a reset may follow."""
        if self.closed:
            raise InvalidValueError("This environment has been closed. Make another.")
        try:
            yield
        except BaseException:
            self._observations = [None] * self.num_envs
            raise

    def _require_started(self) -> None:
        if any(each is None for each in self._observations):
            raise InvalidValueError("No episode is running. Call reset first.")

    def _stacked(self) -> Any:
        space = self.single_observation_space
        empty: Any = utils.create_empty_array(space, self.num_envs, np.empty)
        return utils.concatenate(space, self._observations, empty)

    def _merged(self) -> Info:
        merged: Info = {}
        for index, info in enumerate(self._infos):
            merged = self._add_info(merged, info, index)
        return merged
