"""Registering the environments with Gymnasium, without importing it."""

import importlib.abc
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from robot_sim.tasks.registry import BUILT_IN

ENVIRONMENTS: dict[str, dict[str, str]] = {
    f"robot_sim/{where.partition(':')[2]}-v0": {"task": name} for name, where in BUILT_IN.items()
} | {"robot_sim/Task-v0": {}}


def register_environments() -> None:
    """Register now if Gymnasium is loaded, and otherwise as soon as anybody imports it."""
    if hasattr(sys.modules.get("gymnasium"), "register"):
        _register(sys.modules["gymnasium"])
    elif not any(isinstance(finder, _Watcher) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Watcher())


def _register(gymnasium: Any) -> None:
    from robot_sim.tasks.env_spec import TaskSpec  # which imports Gymnasium

    for name, arguments in ENVIRONMENTS.items():
        gymnasium.registry.setdefault(name, TaskSpec.of(name, dict(arguments)))


class _Watcher(importlib.abc.MetaPathFinder):
    """Lets the usual finders find Gymnasium, and has it loaded by a `_RegisteringLoader`.

    It stays in place afterwards: removing it could make another thread's import skip a finder.
    """

    def __init__(self) -> None:
        self._searching = False

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname != "gymnasium" or self._searching:
            return None
        self._searching = True
        try:
            spec = importlib.util.find_spec(fullname)
        finally:
            self._searching = False
        if spec is not None and spec.loader is not None:
            spec.loader = _RegisteringLoader(spec, spec.loader)
        return spec


class _RegisteringLoader(importlib.abc.Loader):
    def __init__(self, spec: ModuleSpec, loader: importlib.abc.Loader) -> None:
        self._spec, self._loader = spec, loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        _register(module)
