"""MuJoCo's C structs and functions as ctypes, from its own description of its headers."""

import ctypes
import functools
from typing import Any

from mujoco.introspect import ast_nodes, functions, structs

_SCALARS = {
    "mjtNum": ctypes.c_double,
    "float": ctypes.c_float,
    "int": ctypes.c_int32,
    "mjtSize": ctypes.c_int64,
    "mjtBool": ctypes.c_bool,
    "void": None,
    **dict.fromkeys(("mjtByte", "char"), ctypes.c_uint8),
    **dict.fromkeys(("size_t", "uint64_t", "uintptr_t"), ctypes.c_uint64),
}


@functools.cache
def struct_named(name: str) -> type[ctypes.Structure]:
    return _struct(name, structs.STRUCTS[name])


def signature_of(name: str) -> tuple[Any, list[Any]]:
    """Return the types of a function's result and parameters. A model or data is an address."""
    function = functions.FUNCTIONS[name]
    return _ctype(function.return_type), [_parameter(each.type) for each in function.parameters]


def _struct(name: str, declaration: Any) -> type[ctypes.Structure]:
    fields = [(each.name, _ctype(each.type)) for each in declaration.fields]
    return type(name, (ctypes.Structure,), {"_fields_": fields})


def _ctype(node: Any) -> Any:
    if isinstance(node, ast_nodes.AnonymousStructDecl):
        return _struct("anonymous", node)
    if isinstance(node, ast_nodes.ValueType):
        return _SCALARS[node.name] if node.name in _SCALARS else struct_named(node.name)
    item = _ctype(node.inner_type)
    if isinstance(node, ast_nodes.PointerType):
        return ctypes.POINTER(item or ctypes.c_uint8)
    return functools.reduce(lambda kind, count: kind * count, node.extents, item)


def _parameter(node: Any) -> Any:
    if isinstance(node, ast_nodes.ValueType):
        return _ctype(node)
    item = _ctype(node.inner_type)
    return ctypes.c_int64 if issubclass(item, ctypes.Structure) else ctypes.POINTER(item)
