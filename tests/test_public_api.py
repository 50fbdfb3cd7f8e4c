"""Programs rely on every line of public_api.txt, so lines are only ever added to it.

Run this file to add those of new names, arguments, flags and calls of the Manager.
"""

import ast
import dataclasses
import enum
import importlib
import inspect
import os
import pickle
import re
import subprocess
import sys
import tempfile
import typing
from multiprocessing.managers import BaseManager
from pathlib import Path

import pytest
import typer

import robot_sim
from robot_sim import Actuators, SensorNoise, cli, mjcf
from robot_sim.service.registry import look_up

PINNED = Path(__file__).with_name("public_api.txt")
PACKAGES = ("render", "scene", "tasks", "datasets", "runtime", "trials", "distributions", "orbit")
MODULES = (
    "robot_sim",
    *(f"robot_sim.{name}" for name in (*PACKAGES, "planning", "mjcf", "houses")),
)


def arguments(function):
    if hasattr(function, "model_rebuild"):
        function.model_rebuild()  # pydantic knows a signature only once the model is built
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return ""
    bare = [
        each.replace(annotation=each.empty, default=literal(each.default)) for each in parameters
    ]
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=")


def literal(default):
    """Return a default if it can be written down, and otherwise only that there is one."""
    try:
        is_literal = ast.literal_eval(repr(default)) == default
    except (ValueError, SyntaxError):
        is_literal = False
    return default if is_literal or default is inspect.Parameter.empty else ...


def members(kind):
    """Yield what robot_sim's own classes, and not pydantic or the like, give a class."""
    if issubclass(kind, enum.Enum):
        yield from (f"{name} = {member.value!r}" for name, member in kind.__members__.items())
    ours = [base for base in kind.__mro__ if base.__module__.startswith("robot_sim")]
    names = {name for base in ours for name in vars(base)} - set(getattr(kind, "__members__", ()))
    names |= (
        {field.name for field in dataclasses.fields(kind)}
        if dataclasses.is_dataclass(kind)
        else set()
    )
    for name in sorted(each for each in names if not each.startswith(("_", "model_"))):
        value = getattr(kind, name, None)
        yield name + (arguments(value) if callable(value) else "")


def surface():
    # The typed models' fields follow MuJoCo's schema, against which they have their own tests.
    described = set()
    yield from (f"robot_sim.{name}" for name in vars(robot_sim) if name == "__version__")
    for module in map(importlib.import_module, MODULES):
        for name in sorted(module.__all__):
            value, label = getattr(module, name), f"{module.__name__}.{name}"
            home = getattr(value, "__module__", "")
            if module is not mjcf and name in mjcf.__all__:
                continue
            if module is mjcf or not home.startswith("robot_sim") or id(value) in described:
                yield label
                continue
            described.add(id(value))
            yield label + ("" if isinstance(value, enum.EnumType) else arguments(value))
            if inspect.isclass(value):
                yield from (f"{label}.{each}" for each in members(value))


def flags(command=None, words="robot-sim"):
    command = command or typer.main.get_command(cli.app)
    yield words
    for name, each in getattr(command, "commands", {}).items():
        yield from flags(each, f"{words} {name}")
    places = iter(range(1, 9))
    for each in command.params:
        names = [*each.opts, *each.secondary_opts]
        for name in names if names[0].startswith("-") else [f"<{next(places)}>"]:
            default = getattr(each.default, "value", each.default)
            default = ",".join(default) if isinstance(default, list) else default
            yield f"{words} {name}" + ("" if each.required else f" = {default}")
            hint = typing.get_type_hints(command.callback)[each.name]
            kinds = (hint, *typing.get_args(hint))
            choices = [c.value for kind in kinds if isinstance(kind, enum.EnumType) for c in kind]
            choices += ["TEXT"] * (str in kinds or list[str] in kinds)
            yield from (f"{words} {name} takes {choice}" for choice in choices)


def manager_calls():
    class Stock(BaseManager):
        pass

    Stock.register("simulator")
    with tempfile.NamedTemporaryFile("w", suffix=".xml") as scene:
        print(
            '<mujoco><worldbody><geom type="plane" size="1 1 1"/></worldbody></mujoco>', file=scene
        )
        scene.flush()
        for robot in ("stretch4", "scene"):
            name = f"pin-{os.getpid()}"
            options = ["--name", name, "--robot", robot, "--scene", scene.name, "--cameras", ""]
            command = [sys.executable, "-m", "robot_sim", "serve", "--lockstep", *options]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
                try:
                    server.stdout.readline()
                    endpoint = look_up(name)
                    (manager := Stock(endpoint.address, endpoint.key)).connect()
                    exposed = sorted(manager.simulator()._exposed_)
                finally:
                    server.terminate()
            yield from (f"Manager of {robot}: {call}" for call in exposed)


def parameters_of(signature):
    """Return positional parameters, keyword ones and stars, with None where there is no default."""
    text = re.sub(r"=(?=[,)])", "=...", signature)
    found = ast.parse(f"def f{text}: ...").body[0].args
    names = [each.arg for each in (*found.posonlyargs, *found.args)]
    defaults = [None] * (len(names) - len(found.defaults)) + found.defaults
    keywords = zip((each.arg for each in found.kwonlyargs), found.kw_defaults, strict=True)
    stars = {star for star in ("vararg", "kwarg") if getattr(found, star)}
    return dict(zip(names, defaults, strict=True)), dict(keywords), stars


def still_takes(old, new):
    """Tell whether every call that fits the signature `old` means the same under `new`."""
    (places, keywords, stars), (new_places, new_keywords, new_stars) = map(
        parameters_of, (old, new)
    )
    before, now = (
        {name: default and ast.unparse(default) for name, default in each.items()}
        for each in (places | keywords, new_places | new_keywords)
    )
    return (
        list(new_places)[: len(places)] == list(places)
        and stars <= new_stars
        and before.keys() <= now.keys()
        and all(default or (name in before and not before[name]) for name, default in now.items())
        and all(default in (None, "...", now[name]) for name, default in before.items())
    )


def broken(pinned, present):
    signatures = {line.partition("(")[0]: line[line.find("(") :] for line in present if "(" in line}
    for line in set(pinned) - set(present):
        name, bracket, rest = line.partition("(")
        if bracket and name in signatures and still_takes(bracket + rest, signatures[name]):
            continue
        if f"{line} = None" in present:  # an option that is no longer required
            continue
        if re.sub(r" takes \S+$", " takes TEXT", line) not in present:
            yield line


def everything():
    return [*surface(), *flags(), *manager_calls()]


def test_the_public_api_is_pinned_and_all_that_was_pinned_still_holds():
    pinned, present = PINNED.read_text().splitlines(), everything()
    assert set(present) - set(pinned) == set()
    assert list(broken(pinned, present)) == []


@pytest.mark.parametrize(
    ("now", "holds"),
    [
        ("f(a, b=1, d=0, *, c=2, e=3)", True),
        ("f(a=None, b=1, c=2)", True),
        ("f(a, b=5, *, c=2)", False),
        ("f(a, b, *, c=2)", False),
        ("f(a, *, b=1, c=2)", False),
        ("f(a, b=1)", False),
        ("f(a, b=1, *, c=2, d)", False),
        ("g(a, b=1, *, c=2)", False),
    ],
)
def test_only_a_signature_that_keeps_old_calls_working_passes(now, holds):
    assert holds == (not list(broken(["f(a, b=1, *, c=)"], [now])))


def test_results_that_the_first_release_pickled_still_load():
    stored = Path(__file__).with_name("released_results.pickle").read_bytes()
    seen, limits, camera, *others = pickle.loads(stored)
    assert seen.status.to_dict()["lift"]["pos"] == pytest.approx(0.6, abs=0.003)
    assert seen.status.move_outcomes == {}
    assert seen.sensors.get_data("base_lidar").shape == (360,)
    assert seen.cameras.get_camera_data(camera).shape == (6, 8, 3)
    assert limits[Actuators.lift] == (0, 1.2)
    assert SensorNoise(gyro=0.1) in others


@pytest.mark.parametrize(
    "path",
    [
        "stretch.simulator:StretchMujocoSimulator",
        "stretch.sharing:connect",
        "service.simulator:Simulator",
        "robots.scenes:export_mjcf",
        "runtime.film:VideoRecorder",
        "tasks.tabletop:PickCube",
        "tasks.tabletop:PlaceInBowl",
        "tasks.drawer:OpenDrawer",
        "tasks.navigation:Navigate",
        "core.world:WorldState",
    ],
)
def test_a_released_name_is_still_where_it_was_defined(path):
    module, name = path.split(":")
    assert getattr(importlib.import_module(f"robot_sim.{module}"), name).__name__ == name


if __name__ == "__main__":
    lines = dict.fromkeys([*PINNED.read_text().splitlines(), *everything()])
    PINNED.write_text("".join(f"{line}\n" for line in lines))
