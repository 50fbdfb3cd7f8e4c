"""From a study's file to its functions, and from its functions back to a command line."""

import ast
import importlib.util
import inspect
import sys
import types
from pathlib import Path
from typing import Any

from robot_sim.core.objects import load_object
from robot_sim.errors import InvalidValueError
from robot_sim.trials.study import Function, JobAtImportError, Study, importing


def load_function(reference: str, role: str) -> Any:
    """Return the function named module.fn, module:fn or path/to/file.py:fn."""
    module, _, name = reference.rpartition(":" if ":" in reference else ".")
    if ":" in reference and (module.endswith(".py") or "/" in module):
        module = load_file(Path(module)).__name__
    with importing():
        return load_object(f"{module}:{name}" if module else reference, role)


def load_file(file: Path) -> types.ModuleType:
    """Import a study. A script that starts a job of its own is run only up to that call."""
    file = checked_file(file)
    if file.stem in sys.modules:
        return sys.modules[file.stem]
    sys.path.insert(0, str(file.parent))  # as running it would
    spec = importlib.util.spec_from_file_location(file.stem, file)
    assert spec is not None
    sys.modules[file.stem] = module = importlib.util.module_from_spec(spec)
    try:
        with importing():
            # Python's cache of compiled files misses an edit within a second of the last one.
            exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    except JobAtImportError:
        module.__spec__ = None  # Workers must be sent its functions, since they cannot import it.
    except BaseException:
        del sys.modules[file.stem]
        raise
    return module


def checked_file(file: Path) -> Path:
    """Return the absolute path of a file that can be imported under its own name."""
    file = file.expanduser().absolute()
    if not file.is_file() or file.suffix != ".py":
        raise InvalidValueError(f"There is no Python file {file}.")
    taken = getattr(sys.modules.get(file.stem), "__file__", None)
    is_taken = file.stem in sys.stdlib_module_names or (taken and not file.samefile(taken))
    if is_taken or not file.stem.isidentifier():
        raise InvalidValueError(
            f"Python cannot import {file} as {file.stem!r}. Give it a name such as my_study.py."
        )
    return file


def command_words(study: Study) -> list[str] | None:
    """Return the words after `trials run` that name a study, or None if no words can."""
    functions = {role: getattr(study, role) for role in ("generator", "runtime", "objective")}
    references = {role: _reference(each) for role, each in functions.items() if each is not None}
    values = [*study.gen_args, *study.run_args, *study.gen_kwargs.values()]
    if None in references.values() or not all(
        map(_is_literal, [*values, *study.run_kwargs.values()])
    ):
        return None
    file = str(references["generator"]).removesuffix(":generate")
    if file.endswith(".py") and references.get("runtime") == f"{file}:runtime":
        words = [file]
        del references["generator"], references["runtime"]
    else:
        words = []
    words += [f"--{role}={reference}" for role, reference in references.items()]
    for phase in ("gen", "run"):
        words += [f"--{phase}-arg={each!r}" for each in getattr(study, f"{phase}_args")]
        keywords = getattr(study, f"{phase}_kwargs")
        words += [f"--{phase}-kwarg={name}={each!r}" for name, each in keywords.items()]
    return words


def _reference(function: Function) -> str | None:
    module = sys.modules.get(getattr(function, "__module__", ""))
    if not inspect.isfunction(function) or getattr(module, function.__name__, None) is not function:
        return None
    spec, file = getattr(module, "__spec__", None), Path(getattr(module, "__file__", None) or "")
    if spec is not None and spec.parent:
        return f"{spec.name}:{function.__name__}"
    is_importable = file.suffix == ".py" and file.stem.isidentifier()
    return f"{file.absolute()}:{function.__name__}" if is_importable else None


def _is_literal(value: object) -> bool:
    try:
        again = ast.literal_eval(repr(value))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return False
    return type(again) is type(value) and bool(again == value)
