"""Compiling and stepping models while the program has set callbacks with `mujoco.set_mjcb_*`.

The callbacks belong to the whole process, and another thread may be stepping with them, so they are
never removed. The functions here keep MuJoCo from calling them instead.
"""

import contextlib
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

import mujoco

# The flags of MJCF that, when disabled, keep MuJoCo from calling each callback.
_FLAGS = {
    "control": ("actuation",),
    "act_dyn": ("actuation",),
    "act_gain": ("actuation",),
    "act_bias": ("actuation",),
    "passive": ("spring", "damper"),
    "sensor": ("sensor",),
}
# MuJoCo's names may hold characters that XML forbids. Private ones stand in while we parse.
_FORBIDDEN = [code for code in (*range(32), 0xFFFE, 0xFFFF) if chr(code) not in "\t\n\r"]
STAND_INS = {code: 0x10FF00 + index for index, code in enumerate(_FORBIDDEN)}
ORIGINALS = {stand_in: code for code, stand_in in STAND_INS.items()}


def compile_model(spec: mujoco.MjSpec) -> mujoco.MjModel:
    """Return `spec.compile()`, whatever callbacks are set."""
    with _without_callbacks(spec):
        model = spec.compile()
    model.opt.disableflags = spec.option.disableflags
    return model


def empty_model() -> mujoco.MjModel:
    """Return an empty model, whose data takes little memory."""
    return compile_model(mujoco.MjSpec.from_string('<mujoco><size memory="16K"/></mujoco>'))


def recompile(
    spec: mujoco.MjSpec, model: mujoco.MjModel, data: mujoco.MjData
) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """Return `spec.recompile(model, data)`, whatever callbacks are set."""
    with _without_callbacks(spec):
        model, data = spec.recompile(model, data)
    model.opt.disableflags = spec.option.disableflags
    return model, data


def to_xml(spec: mujoco.MjSpec) -> str:
    """Return `spec.to_xml()`, which compiles, whatever callbacks are set."""
    with _without_callbacks(spec):
        document = ElementTree.fromstring(spec.to_xml().translate(STAND_INS))
    repair_xml(document, spec)
    return ElementTree.tostring(document, "unicode").translate(ORIGINALS)


def repair_xml(document: ElementTree.Element, spec: mujoco.MjSpec) -> None:
    """Repair the MJCF that MuJoCo wrote for a spec, which has our temporarily disabled flags."""
    for flags in document.iterfind("option/flag"):
        for names in _FLAGS.values():
            for name in names:
                if not spec.option.disableflags & _bit(name):
                    flags.attrib.pop(name, None)
    for text in document.iterfind("custom/text"):
        if text.text:  # MuJoCo reads that only as CDATA, which ElementTree does not write
            text.set("data", text.text)
            text.text = None


def step_copy(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    steps: int = 1,
    before_solving: Callable[[], object] | None = None,
) -> None:
    """Run `mj_step` on a private copy of a state, without the control callback. RK4 becomes Euler.

    The state holds the controls already, and a controller with a memory must not see it twice. The
    other callbacks are part of the physics, so they run. After one step the poses, forces and
    sensors are those of the state as it was, so this can also replace `mj_forward`.
    """
    for _ in range(steps):
        mujoco.mj_checkPos(model, data)
        mujoco.mj_checkVel(model, data)
        mujoco.mj_fwdPosition(model, data)
        mujoco.mj_sensorPos(model, data)
        mujoco.mj_fwdVelocity(model, data)
        mujoco.mj_sensorVel(model, data)
        if before_solving is not None:
            before_solving()
        mujoco.mj_step2(model, data)


@contextlib.contextmanager
def _without_callbacks(spec: mujoco.MjSpec) -> Iterator[None]:
    """Disable, for a block, the parts of a spec that lead to a callback.

    The compiler takes a trial step, which fails if it reaches a Python callback, because the
    model has no Python object yet.
    """
    before = spec.option.disableflags
    for callback, names in _FLAGS.items():
        if getattr(mujoco, f"get_mjcb_{callback}")() is not None:
            spec.option.disableflags |= sum(map(_bit, names))
    try:
        yield
    finally:
        spec.option.disableflags = before


def _bit(flag: str) -> int:
    return int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag.upper()}"))
