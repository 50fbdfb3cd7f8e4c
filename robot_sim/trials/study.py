"""The user's functions and their arguments: what they are called, and how they reach a worker."""

import contextlib
import functools
import hashlib
import inspect
import io
import json
import os
import pickle
import re
import sys
import types
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from robot_sim.distributions.named_value import plain
from robot_sim.errors import InvalidTypeError, InvalidValueError

Function = Callable[..., Any]

_is_importing: ContextVar[bool] = ContextVar("is_importing", default=False)
_MAX_ARRAY = 64
_CACHED_FUNCTION = type(functools.cache(abs))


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
        return {name: _described(value) for name, value in vars(self).items()}

    def fingerprint(self) -> str:
        """Return a digest of the study's functions, and of what they use from their own modules."""
        functions = self._functions()
        parts = _code_of(functions, {each.__module__ for each in functions}, {})
        return hashlib.sha256(json.dumps(list(parts)).encode()).hexdigest()[:16]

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
        if type(value) is _CACHED_FUNCTION and value.__module__ == "__main__":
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


def _described(value: Any) -> Any:
    """Return a form of `value` that is the same in every run."""
    if isinstance(value, functools.partial):
        return _described([value.func, value.args, value.keywords])
    if inspect.isroutine(value) or inspect.isclass(value):
        module = getattr(value, "__module__", "builtins")
        if module == "__main__":  # so that `python study.py` and the command run the same job
            main = sys.modules[module]
            module = getattr(main.__spec__, "name", Path(getattr(main, "__file__", module)).stem)
        return f"{module}.{value.__qualname__}"
    if isinstance(value, np.ndarray) and value.size > _MAX_ARRAY and value.dtype != object:
        digest = hashlib.sha256(value.tobytes()).hexdigest()[:16]
        return f"an array {value.shape} with the digest {digest}"
    if isinstance(value, Mapping):
        return {str(key): _described(value[key]) for key in sorted(value, key=str)}
    if isinstance(value, list | tuple):
        return [_described(each) for each in value]
    if isinstance(value, set | frozenset):
        return sorted(map(_described, value), key=str)
    if repr(value) == object.__repr__(value) and hasattr(value, "__dict__"):
        simple = {name: each for name, each in vars(value).items() if _is_constant(each)}
        return _described([type(value), simple])
    try:
        text = repr(value) if isinstance(value, Iterator) else plain(value)
    except ValueError:
        text = repr(value)
    # Addresses differ between runs, and JSON has no NaN.
    return json.loads(re.sub(r" at 0x[0-9a-f]+", "", json.dumps(text)), parse_constant=str)


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_constant, value))
    return value is None or isinstance(value, int | float | str | bytes | os.PathLike)


def _code_of(value: Any, modules: set[str], seen: dict[int, Any]) -> Iterator[Any]:
    if _is_constant(value) or isinstance(value, np.ndarray | np.generic):
        yield _described(value)
        return
    if id(value) in seen:
        return
    seen[id(value)] = value
    inner: list[Any] = []
    if isinstance(value, types.CodeType):
        yield [value.co_code.hex(), value.co_names]
        inner = list(value.co_consts)
    elif isinstance(value, list | tuple):
        inner = list(value)
    elif isinstance(value, dict):
        inner = list(value.items())
    elif isinstance(value, staticmethod | classmethod | _CACHED_FUNCTION):
        inner = [value.__wrapped__]
    elif inspect.isfunction(value) and value.__module__ in modules:
        used = [value.__globals__.get(name) for name in _names_in(value.__code__)]
        inner = [value.__code__, value.__defaults__, value.__kwdefaults__, *used]
    elif inspect.isclass(value) and value.__module__ in modules:
        inner = [each for name, each in vars(value).items() if name[:2] != "__" or callable(each)]
    for each in inner:
        yield from _code_of(each, modules, seen)


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)
