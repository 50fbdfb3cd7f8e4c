"""The entries of our environments in Gymnasium's registry."""

import inspect
from typing import Any, Self

from gymnasium.envs.registration import EnvSpec


class TaskSpec(EnvSpec):
    """Offers the native vector environment only to those who ask for it by name.

    `gym.make_vec` takes a vector entry point by default where there is one, and then refuses
    `wrappers` and `vector_kwargs`. Gymnasium has no setting for that default.
    """

    @classmethod
    def of(cls, name: str, arguments: dict[str, Any]) -> Self:
        vector = "robot_sim.tasks.vector:TaskVectorEnv"
        return cls(name, "robot_sim.tasks.env:TaskEnv", kwargs=arguments, vector_entry_point=vector)

    def __getattribute__(self, name: str) -> Any:
        frame = inspect.currentframe() if name == "vector_entry_point" else None
        asker = frame and frame.f_back
        # `make` hands the entry point on to `env.spec`, which `make_vec` takes too.
        is_making = asker and asker.f_code.co_name in ("make", "make_vec")
        if asker and is_making and asker.f_locals.get("vectorization_mode") is None:
            return None
        return super().__getattribute__(name)
