"""SIMD values for numba: sixteen floats, integers, truths or 3-vectors that act as one.

Every stage works on sixteen things at once, be they pixels, triangles or bounding boxes.
Spelling that out, where one might hope for a loop to be vectorised, gives code that reads like a
shader and is fast on any CPU: LLVM splits the vectors to fit AVX-512, AVX2, SSE or NEON.

The usual operators apply lane by lane, and a scalar operand stands for sixteen copies of itself.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr,
    models,
    register_model,
    type_callable,
)

LANES = 16

# These exist only in compiled code, so for the type checker they are documentation.
Floats: TypeAlias = Any
Ints: TypeAlias = Any
Mask: TypeAlias = Any
Vec3: TypeAlias = Any


class LaneType(types.Type):  # type: ignore[misc]
    """The numba type of `parts` LLVM vectors, each of sixteen `scalar`s."""

    def __init__(self, name: str, scalar: Any, parts: int = 1) -> None:
        super().__init__(name)
        self.scalar = scalar
        self.parts = parts

    @property
    def vector(self) -> Any:
        """The LLVM type of one part."""
        floating = self.scalar == types.float32
        element = ir.FloatType() if floating else ir.IntType(getattr(self.scalar, "bitwidth", 1))
        return ir.VectorType(element, LANES)


FLOATS = LaneType("Floats", types.float32)
INTS = LaneType("Ints", types.int32)
MASK = LaneType("Mask", types.boolean)
VEC3 = LaneType("Vec3", types.float32, parts=3)
I32 = ir.IntType(32)


@register_model(LaneType)
class _LaneModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LaneType) -> None:
        layout = kind.vector if kind.parts == 1 else ir.ArrayType(kind.vector, kind.parts)
        super().__init__(manager, kind, layout)


def primitive(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation by a function of argument types that returns how to emit its IR."""
    return cast(Callable[..., Any], intrinsic(typer))


def shuffle(builder: Any, vector: Any, order: Sequence[int], second: Any = None) -> Any:
    """Emit a rearrangement of the elements of one vector, or of two laid end to end."""
    indices = ir.Constant(ir.VectorType(I32, len(order)), list(order))
    return builder.shuffle_vector(vector, vector if second is None else second, indices)


def splat(builder: Any, scalar: Any) -> Any:
    """Emit sixteen copies of a scalar."""
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), ir.Undefined)
    return shuffle(builder, builder.insert_element(empty, scalar, I32(0)), [0] * LANES)


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Emit a call of one of LLVM's own functions."""
    signature = ir.FunctionType(result, [each.type for each in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def split(context: Any, builder: Any, value: Any, kind: Any, wanted: LaneType) -> list[Any]:
    """Emit the vectors that make up `value` once it is broadcast to `wanted`."""
    if kind == VEC3:
        return [builder.extract_value(value, part) for part in range(3)]
    if not isinstance(kind, LaneType):
        value = splat(builder, context.cast(builder, value, kind, wanted.scalar))
    elif kind == INTS and wanted.scalar == types.float32:
        value = builder.sitofp(value, wanted.vector)
    return [value] * wanted.parts


def join(builder: Any, parts: Sequence[Any]) -> Any:
    """Emit the value that is made of one vector, or of three."""
    return parts[0] if len(parts) == 1 else cgutils.pack_array(builder, parts)


def _widest(*kinds: Any) -> LaneType:
    """Return the type to which operands are promoted."""
    if VEC3 in kinds:
        return VEC3
    if any(kind == FLOATS or isinstance(kind, types.Float) for kind in kinds):
        return FLOATS
    return MASK if all(kind == MASK or isinstance(kind, types.Boolean) for kind in kinds) else INTS


def _lanewise(on_floats: Any, on_ints: Any = None) -> Callable[..., Any]:
    """Make a code generator that promotes its operands and emits one operation for each part."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = _widest(*signature.args)
        emit = on_floats if wide.scalar == types.float32 else on_ints
        pairs = zip(values, signature.args, strict=True)
        operands = [split(context, builder, value, kind, wide) for value, kind in pairs]
        return join(builder, [emit(builder, *part) for part in zip(*operands, strict=True)])

    return generate


def _define_operator(name: str, on_floats: Any, on_ints: Any, result: Any = None) -> None:
    def typer(left: Any, right: Any) -> Any:
        if isinstance(left, LaneType) or isinstance(right, LaneType):
            return result or _widest(left, right)
        return None

    operands = [(LaneType, LaneType), (LaneType, types.Number), (types.Number, LaneType)]
    for spelling in (f"__{name}__", f"__i{name}__"):
        if function := getattr(operator, spelling, None):
            type_callable(function)(lambda _: typer)
            for pair in operands:
                lower_builtin(function, *pair)(_lanewise(on_floats, on_ints))


def _fusable(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=("contract",))


def _define_comparison(name: str, symbol: str) -> None:
    _define_operator(
        name,
        lambda builder, a, b: builder.fcmp_ordered(symbol, a, b),
        lambda builder, a, b: builder.icmp_signed(symbol, a, b),
        MASK,
    )


_define_operator("add", _fusable("fadd"), ir.IRBuilder.add)
_define_operator("sub", _fusable("fsub"), ir.IRBuilder.sub)
_define_operator("mul", _fusable("fmul"), ir.IRBuilder.mul)
_define_operator("truediv", ir.IRBuilder.fdiv, None)
_define_operator("and", None, ir.IRBuilder.and_)
_define_operator("or", None, ir.IRBuilder.or_)
_define_operator("lshift", None, ir.IRBuilder.shl)
_define_operator("rshift", None, ir.IRBuilder.ashr)
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define_comparison(_name, _symbol)


def _llvm(name: str) -> Callable[..., Any]:
    return lambda builder, *parts: call(builder, f"llvm.{name}.v16f32", parts[0].type, *parts)


def _define_unary(function: Any, on_floats: Any, on_ints: Any = None) -> None:
    type_callable(function)(lambda _: lambda x: x if isinstance(x, LaneType) else None)
    lower_builtin(function, LaneType)(_lanewise(on_floats, on_ints))


_define_unary(operator.neg, ir.IRBuilder.fneg, ir.IRBuilder.neg)
_define_unary(operator.invert, None, ir.IRBuilder.not_)
_define_unary(abs, _llvm("fabs"))


@infer_getattr
class _Components(AttributeTemplate):  # type: ignore[misc]
    key = VEC3

    def generic_resolve(self, vector: Any, name: str) -> Any:
        return FLOATS if name in ("x", "y", "z") else None


for _part, _name in enumerate("xyz"):
    lower_getattr(LaneType, _name)(
        lambda context, builder, kind, value, part=_part: builder.extract_value(value, part)
    )


@primitive
def vec3(_: Any, x: Any, y: Any, z: Any) -> Any:
    """Make a Vec3 of three Floats or scalars."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return join(builder, [split(context, builder, v, k, FLOATS)[0] for v, k in pairs])

    return VEC3(x, y, z), generate


@primitive
def floats(_: Any, x: Any) -> Any:
    """Convert Ints or a scalar to Floats."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return split(context, builder, values[0], x, FLOATS)[0]

    return FLOATS(x), generate


@primitive
def ints(_: Any, x: Any) -> Any:
    """Convert Floats, which must be in range, or a scalar to Ints, rounding towards zero."""
    truncate = _lanewise(lambda builder, a: builder.fptosi(a, INTS.vector), lambda _, a: a)
    return INTS(x), truncate


@primitive
def reinterpret(_: Any, x: Any) -> Any:
    """Read the bits of Floats as Ints, or the reverse."""
    result = INTS if x == FLOATS else FLOATS
    return result(x), lambda context, builder, _, args: builder.bitcast(args[0], result.vector)


@primitive
def lane_numbers(_: Any) -> Any:
    """Return the Ints 0 to 15."""
    return INTS(), lambda *_: ir.Constant(INTS.vector, list(range(LANES)))


@primitive
def sqrt(_: Any, x: Any) -> Any:
    """Return square roots."""
    return x(x), _lanewise(_llvm("sqrt"))


@primitive
def floor(_: Any, x: Any) -> Any:
    """Round down, to Floats."""
    return x(x), _lanewise(_llvm("floor"))


@primitive
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Return `a * b + c`, rounded the same way wherever it is written."""
    return _widest(a, b, c)(a, b, c), _lanewise(_llvm("fmuladd"))


def _prefer(symbol: str) -> Callable[..., Any]:
    return _lanewise(
        lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b),
        lambda builder, a, b: builder.select(builder.icmp_signed(symbol, a, b), a, b),
    )


@primitive
def minimum(_: Any, a: Any, b: Any) -> Any:
    """Return the lesser, or `b` where `a` is NaN."""
    return _widest(a, b)(a, b), _prefer("<")


@primitive
def maximum(_: Any, a: Any, b: Any) -> Any:
    """Return the greater, or `b` where `a` is NaN."""
    return _widest(a, b)(a, b), _prefer(">")


@primitive
def fast_maximum(_: Any, a: Any, b: Any) -> Any:
    """Return the greater of Floats that are not NaN.

    Stored over one of its operands, `maximum` becomes a masked store, which stalls a load of the
    same place that comes soon after. This does not.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        greater = _llvm("maxnum")(builder, *values)
        greater.fastmath.add("nnan")
        return greater

    return FLOATS(a, b), generate


@primitive
def where(_: Any, mask: Any, a: Any, b: Any) -> Any:
    """Return `a` in the lanes of `mask` and `b` in the others."""
    result = _widest(a, b)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = split(context, builder, values[1], a, result)
        others = split(context, builder, values[2], b, result)
        pairs = zip(chosen, others, strict=True)
        return join(builder, [builder.select(values[0], *pair) for pair in pairs])

    return result(mask, a, b), generate


@primitive
def bits(_: Any, mask: Any) -> Any:
    """Return an integer with one bit for each lane of a mask, so zero if none is set."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(mask), generate


@primitive
def seldom(_: Any, condition: Any) -> Any:
    """Return a truth, and have registers saved on its branch rather than on the other."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return call(builder, "llvm.expect.i1", values[0].type, values[0], cgutils.false_bit)

    return types.boolean(types.boolean), generate


@primitive
def lowest_bit(_: Any, word: Any) -> Any:
    """Return the position of the lowest set bit of a non-zero integer."""
    return word(word), lambda context, builder, _, args: builder.cttz(args[0], cgutils.true_bit)


@primitive
def lane(_: Any, x: Any, index: Any) -> Any:
    """Return one lane as a scalar."""
    return x.scalar(x, index), lambda context, builder, _, args: builder.extract_element(*args)


@primitive
def greatest(_: Any, x: Any) -> Any:
    """Return the greatest lane, of which none may be NaN, as a scalar."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = "fmax.v16f32" if x == FLOATS else "smax.v16i32"
        result = call(builder, f"llvm.vector.reduce.{kind}", x.vector.element, *values)
        if x == FLOATS:
            result.fastmath.add("nnan")
        return result

    return x.scalar(x), generate


@primitive
def either(_: Any, x: Any) -> Any:
    """Return, as a scalar, the bits that are set in any lane of some Ints."""
    name = "llvm.vector.reduce.or.v16i32"
    return x.scalar(x), lambda context, builder, _, args: call(builder, name, I32, *args)


def _swap(distance: int) -> Callable[..., Any]:
    def emit(builder: Any, vector: Any) -> Any:
        return shuffle(builder, vector, [index ^ distance for index in range(LANES)])

    return _lanewise(emit, emit)


@primitive
def permuted(_: Any, x: Any, order: Any) -> Any:
    """Return in each lane the lane of `x` that the Ints `order` name there."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = values[0]
        for index in map(I32, range(LANES)):  # LLVM makes one permutation of this
            picked = builder.extract_element(values[0], builder.extract_element(values[1], index))
            result = builder.insert_element(result, picked, index)
        return result

    return x(x, order), generate


@primitive
def across(_: Any, x: Any) -> Any:
    """In a block of 4 x 4 pixels, return the value of the partner in the next column."""
    return x(x), _swap(1)


@primitive
def down(_: Any, x: Any) -> Any:
    """In a block of 4 x 4 pixels, return the value of the partner in the next row."""
    return x(x), _swap(4)
