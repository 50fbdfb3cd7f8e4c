"""The user's functions and their arguments: what they are called, and how they reach a worker."""

import contextlib
import functools
import inspect
import io
import os
import pickle
import sys
import types
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import cloudpickle

from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.trials.fingerprint import CACHED_FUNCTION, describe, fingerprint

Function = Callable[..., Any]

_is_importing: ContextVar[bool] = ContextVar("is_importing", default=False)


class JobAtImportError(InvalidValueError):
    """A study's module has started a job while it was being imported."""


@dataclass(frozen=True)
class Study:
    generator: Function
    runtime: Function | None
    gen_args: tuple[Any, ...]
    gen_kwargs: dict[str, Any]
    run_args: tuple[Any, ...]
    run_kwargs: dict[str, Any]
    objective: Function | None

    def check(self) -> None:
        """Refuse now what would fail in every trial."""
        _check_call("generator", self.generator, ["mojo_model"], self.gen_args, self.gen_kwargs)
        if self.runtime is not None:
            given = ["mojo_model", "runtime_manager", "mj_model", "mj_data"]
            _check_call("runtime", self.runtime, given, self.run_args, self.run_kwargs)
        if self.objective is not None:
            if self.runtime is None:
                raise InvalidValueError("An objective scores a simulation. Give a runtime too.")
            given = ["mojo_model", "telemetry", "mj_model", "mj_data"]
            _check_call("objective", self.objective, given, self.run_args, self.run_kwargs)

    def describe(self) -> dict[str, Any]:
        """Return what tells this study from another, in the types of JSON."""
        return {name: describe(value) for name, value in vars(self).items()}

    def fingerprint(self) -> str:
        """Return a digest of the study's functions, and of what they use from their own modules."""
        functions = self._functions()
        given = [self.generator, self.runtime, self.objective, *self.gen_args, *self.run_args]
        given += [*self.gen_kwargs.values(), *self.run_kwargs.values()]
        # `describe` leaves out the object of a method, and the lists and arrays inside an object.
        objects = [each for each in given if hasattr(each, "__dict__")]
        roots = [*functions, *objects, *(vars(each) for each in objects if not callable(each))]
        return fingerprint(roots, {each.__module__ for each in functions})

    def pack(self) -> "PackedStudy":
        """Send by name what a worker can import, and whole what it cannot, such as a script."""
        modules = {sys.modules.get(each.__module__) for each in self._functions()}
        homes = {module: _import_root(module) for module in modules if module is not None}
        content = io.BytesIO()
        with contextlib.ExitStack() as cleanup:
            by_value = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
            for module, home in homes.items():
                if home is None and module.__name__ not in by_value:
                    cloudpickle.register_pickle_by_value(module)
                    cleanup.callback(cloudpickle.unregister_pickle_by_value, module)
            try:
                _Pickler(content).dump(self)
            except Exception as error:
                raise InvalidTypeError(
                    f"Cannot send the study to a worker: {error}. Make such objects inside the "
                    "functions, move the functions to a module, or run in this process with "
                    "n_proc=0."
                ) from None
        roots = sorted({home for home in homes.values() if home})
        if (main := sys.modules["__main__"]) in homes and hasattr(main, "__file__"):
            roots.append(str(Path(str(main.__file__)).absolute().parent))  # for its neighbours
        return PackedStudy(content.getvalue(), os.getcwd(), tuple(roots))

    def _functions(self) -> list[Any]:
        found = []
        for function in filter(None, (self.generator, self.runtime, self.objective)):
            while isinstance(function, functools.partial):
                function = function.func
            function = inspect.unwrap(getattr(function, "__func__", function))
            found.append(function if inspect.isfunction(function) else type(function))
        return found


@dataclass(frozen=True)
class PackedStudy:
    content: bytes
    working_folder: str
    import_roots: tuple[str, ...]

    def open(self) -> Study:
        """In a worker: go to the owner's working folder, if it is here, and return the study."""
        with contextlib.suppress(OSError):
            os.chdir(self.working_folder)
        return _unpack(self)


@functools.lru_cache(maxsize=1)
def _unpack(packed: PackedStudy) -> Study:
    # A cluster's workers have their own path, but often see the owner's files.
    sys.path += [each for each in packed.import_roots if each not in sys.path]
    try:
        with importing():
            study: Study = pickle.loads(packed.content)
    except (ImportError, AttributeError) as error:
        raise InvalidValueError(
            f"A worker cannot load the study: {error}. Install its modules for every worker, or "
            "keep them in a folder that all can read."
        ) from error
    return study


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """Mark the import of a study's module, which must not start a job of its own."""
    token = _is_importing.set(True)
    try:
        yield
    finally:
        _is_importing.reset(token)


def refuse_while_importing() -> None:
    if _is_importing.get():
        raise JobAtImportError(
            "The study's module starts a job when it is imported. Run it with python, or put that "
            'call under `if __name__ == "__main__":`.'
        )


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # These pickle by name, which a script's do not have in a worker.
        if type(value) is CACHED_FUNCTION and value.__module__ == "__main__":
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Function, parameters: dict[str, Any]) -> Function:
    cached: Function = functools.lru_cache(**parameters)(function)
    return cached


def _import_root(module: types.ModuleType) -> str | None:
    """Return the folder from which a fresh interpreter would import this very module, if any."""
    spec = getattr(module, "__spec__", None)
    if module.__name__ == "__main__" or spec is None or not spec.origin:
        return None
    if getattr(spec, "_initializing", False):  # importing it again would start the job again
        return None
    parts, search = module.__name__.split("."), list(sys.path)
    for part in parts:
        if (found := PathFinder.find_spec(part, search)) is None:
            return None
        search = list(found.submodule_search_locations or ())
    if not (found and found.origin) or Path(found.origin).resolve() != Path(spec.origin).resolve():
        return None
    return str(Path(found.origin).absolute().parents[len(parts) - (not search)])


def _check_call(
    role: str, function: Function, given: list[str], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> None:
    if not callable(function):
        raise InvalidTypeError(f"The {role} must be a function, got {function!r}.")
    try:
        inspect.signature(function).bind(*given, *args, **kwargs)
    except TypeError as error:
        call = ", ".join([*given, *["..."] * len(args), *(f"{name}=..." for name in kwargs)])
        raise InvalidTypeError(f"The {role} cannot be called with ({call}): {error}.") from None
    except ValueError:  # it has no signature to check
        pass
