"""Teaching numba our structs and MuJoCo's, and turning a routine into machine code."""

import ctypes
import functools
import inspect
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, get_args, get_origin

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import config, imputils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing import templates

from robot_sim.kernels import mujoco_types
from robot_sim.kernels.engine import address_of_symbol
from robot_sim.kernels.structs import DataPointer, ModelPointer, Pointer, Struct, native

_OPTIONS = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_SETTINGS = {
    "LOOP_VECTORIZE": 0,  # the loops are so short that it only slows them down
    "DISABLE_JIT": 0,  # people set it for their own code, and a routine cannot run as Python
}
_WORD = ir.IntType(64)
# numba's own wrapper for C reports exceptions through numba's library, and so would need it loaded.
_ENTRY = """
define void @{entry}(i64 %model, i64 %data, i32 %index, ptr %block) {{
  %result = alloca ptr
  %error = alloca ptr
  call i32 @"{function}"(ptr %result, ptr %error, i64 %model, i64 %data, i32 %index, ptr %block)
  ret void
}}
"""


def machine_code(
    function: Callable[..., None], callees: Iterable[Any], machine: Any, entry: str
) -> tuple[list[str], bytes]:
    """Return the symbols that a routine needs, and its object file.

    `callees` are the functions and structs that it may reach, and `entry` becomes its symbol.
    """
    settings = vars(config)
    with global_compiler_lock:
        for callee in callees:
            _teach(callee)
        block = _type_of(function.__annotations__["block"])
        before = {name: settings[name] for name in _SETTINGS}
        settings.update(_SETTINGS)
        try:
            arguments = (types.intp, types.intp, types.intc, block)
            compiled = numba.njit(types.void(*arguments), **_OPTIONS)(function)
        finally:
            settings.update(before)
        name = compiled.overloads[arguments].fndesc.mangled_name
        module = llvmlite.binding.parse_assembly(
            compiled.inspect_llvm(arguments) + _ENTRY.format(entry=entry, function=name)
        )
        needs = [f.name for f in module.functions if f.is_declaration and f.name[:5] != "llvm."]
        return needs, machine.emit_object(module)


class _Reference(types.Type):  # type: ignore[misc]
    """The address of a struct, or of the first of several."""

    def __init__(self, layout: Any) -> None:
        self.layout = layout
        super().__init__(f"{layout.__name__}_{layout.__module__}")

    @property
    def key(self) -> Any:
        return self.layout

    def can_convert_to(self, _context: Any, other: Any) -> Any:
        return numba.core.typeconv.Conversion.safe if other == types.int64 else None


@functools.cache
def _reference(layout: Any) -> Any:
    # numba files methods under a type's class, so each struct has one of its own.
    kind = type(layout.__name__, (_Reference,), {})
    extending.register_model(kind)(extending.models.OpaqueModel)
    return kind(layout)


@functools.cache
def _teach(callee: Any) -> None:
    if inspect.isfunction(callee):
        extending.register_jitable(**_OPTIONS)(callee)
        return
    for name, method in inspect.getmembers(callee, inspect.isfunction):
        overload = extending.overload_method(
            type(_reference(callee)), name, jit_options=_OPTIONS, strict=False
        )
        overload(functools.wraps(method)(lambda *_, _method=method: _method))


def _type_of(kind: Any) -> Any:
    """Return numba's type for an annotation or a ctype."""
    if kind in (ModelPointer, DataPointer):
        return _reference(mujoco_types.struct_named(get_args(kind)[1]))
    if get_origin(kind) is tuple:
        return types.UniTuple(_type_of(get_args(kind)[0]), len(get_args(kind)))
    if get_origin(kind) is Pointer or issubclass(kind, ctypes.Array) or hasattr(kind, "contents"):
        item = _type_of(get_args(kind)[0] if get_origin(kind) else kind._type_)
        if isinstance(item, _Reference):
            return item
        return types.CPointer(types.uint8 if item == types.boolean else item)  # as it is stored
    if issubclass(kind, ctypes.Structure):
        return _reference(kind)
    if issubclass(kind, tuple):
        return types.BaseTuple.from_types([*map(_type_of, kind.__annotations__.values())], kind)
    return numba.from_dtype(np.dtype(kind))


@functools.cache
def _field(layout: Any, name: str) -> Any:
    """Return a field's type, and whether it is referred to where it lies instead of being read."""
    fields = [each for base in layout.__mro__ for each in vars(base).get("_fields_", ())]
    if (stored := dict(fields).get(name)) is None:
        return None
    kind = layout.annotations[name] if issubclass(layout, Struct) else None
    if kind in (ModelPointer, DataPointer) or get_origin(kind) is tuple:
        return _type_of(kind), False
    return _type_of(stored), issubclass(stored, ctypes.Array | ctypes.Structure)


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, owner: Any, name: str) -> Any:
        return (field := _field(owner.layout, name)) and field[0]


def _place(builder: Any, owner: Any, value: Any, name: str) -> Any:
    return builder.gep(value, [_WORD(getattr(owner.layout, name).offset)])


@imputils.lower_getattr_generic(_Reference)
def _read(context: Any, builder: Any, owner: Any, value: Any, name: str) -> Any:
    kind, is_inside = _field(owner.layout, name)
    place = _place(builder, owner, value, name)
    if is_inside:
        return builder.bitcast(place, context.get_value_type(kind))
    pointer = builder.bitcast(place, context.get_data_type(kind).as_pointer())
    return context.unpack_value(builder, kind, pointer)


@imputils.lower_setattr_generic(_Reference)
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (owner, given), (value, new) = signature.args, arguments
    kind, _ = _field(owner.layout, name)
    place = _place(builder, owner, value, name)
    pointer = builder.bitcast(place, context.get_data_type(kind).as_pointer())
    context.pack_value(builder, kind, context.cast(builder, new, given, kind), pointer)


@imputils.lower_cast(_Reference, types.Integer)
def _address(_context: Any, builder: Any, _from: Any, _to: Any, value: Any) -> Any:
    return builder.ptrtoint(value, _WORD)


@extending.intrinsic
def _offset(_typing: Any, pointer: Any, _count: Any) -> Any:
    size = ctypes.sizeof(pointer.layout) if isinstance(pointer, _Reference) else 1

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], [builder.mul(arguments[1], _WORD(size))])

    return pointer(pointer, types.int64), generate


@extending.overload(operator.getitem, jit_options={**_OPTIONS, "forceinline": True}, strict=False)
def _item(first: Any, index: Any) -> Any:
    return (lambda first, index: _offset(first, index)) if isinstance(first, _Reference) else None


@extending.intrinsic
def _call(_typing: Any, _routine: Any, _block: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [_WORD, _WORD, number, _WORD])
        routine = builder.inttoptr(arguments[0], kind.as_pointer())
        builder.call(routine, [_WORD(0), _WORD(0), number(0), arguments[1]])

    return types.void(types.int64, types.int64), generate


def _external(name: str, result: Any, *parameters: Any) -> Any:
    llvmlite.binding.add_symbol(name, address_of_symbol(name))
    returned = types.void if result is None else _type_of(result)
    return types.ExternalFunction(name, returned(*map(_type_of, parameters)))


@functools.cache
def _mujoco_function(name: str) -> Any:
    if not name.startswith("mj"):
        raise AttributeError(name)
    result, parameters = mujoco_types.signature_of(name)
    return _external(name, result, *parameters)


_remainder = _external("remainder", float, float, float)
extending.overload(math.remainder, jit_options=_OPTIONS)(lambda x, y: lambda x, y: _remainder(x, y))
vars(native).update(offset=_offset, call=_call, __getattr__=_mujoco_function)
