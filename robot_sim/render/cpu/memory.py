"""Moving SIMD values to and from C-contiguous arrays. Nothing here checks bounds."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from robot_sim.render.cpu.lanes import (
    FLOATS,
    I32,
    INTS,
    LANES,
    VEC3,
    LaneType,
    call,
    join,
    primitive,
    shuffle,
    splat,
    split,
)

_I64 = ir.IntType(64)


def _lanes_of(array: Any) -> LaneType:
    return FLOATS if array.dtype == types.float32 else INTS


def _address(context: Any, builder: Any, kind: Any, array: Any, indices: list[Any]) -> Any:
    """Emit a pointer to the element at `indices`, which are padded with zeros."""
    view = context.make_array(kind)(context, builder, array)
    shape = cgutils.unpack_tuple(builder, view.shape)
    offset = _I64(0)
    for axis, extent in enumerate(shape):
        offset = builder.mul(offset, extent)
        if axis < len(indices):
            offset = builder.add(offset, builder.sext(indices[axis], _I64))
    return builder.gep(view.data, [offset])


def _as_pointer_to(builder: Any, pointer: Any, kind: Any, skip: int = 0) -> Any:
    return builder.bitcast(builder.gep(pointer, [_I64(skip)]), kind.as_pointer())


def _starred(result: Any, *arguments: Any) -> Any:
    """Return the signature of a primitive whose last parameter is `*index`."""
    return result(*arguments[:-1], types.StarArgTuple.from_types(arguments[-1]))


@primitive
def load(_: Any, array: Any, *index: Any) -> Any:
    """Read `array[index]`: Floats or Ints if that has shape (16,), a Vec3 if (3, 16)."""
    result = VEC3 if array.ndim - len(index) == 2 else _lanes_of(array)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        indices = cgutils.unpack_tuple(builder, values[1], len(index))
        start = _address(context, builder, array, values[0], indices)
        parts = [
            builder.load(_as_pointer_to(builder, start, result.vector, LANES * part), align=4)
            for part in range(result.parts)
        ]
        return join(builder, parts)

    return _starred(result, array, index), generate


@primitive
def store(_: Any, value: Any, array: Any, *index: Any) -> Any:
    """Write `value` to `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        indices = cgutils.unpack_tuple(builder, values[2], len(index))
        start = _address(context, builder, array, values[1], indices)
        for part, vector in enumerate(split(context, builder, values[0], value, value)):
            builder.store(vector, _as_pointer_to(builder, start, vector.type, LANES * part), 4)

    return _starred(types.void, value, array, index), generate


@primitive
def store_where(_: Any, mask: Any, value: Any, array: Any) -> Any:
    """Write only the masked lanes of `value` to an array of its shape."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = _address(context, builder, array, values[2], [])
        for part, vector in enumerate(split(context, builder, values[1], value, value)):
            pointer = _as_pointer_to(builder, start, vector.type, LANES * part)
            builder.store(
                builder.select(values[0], vector, builder.load(pointer, align=4)), pointer, 4
            )

    return types.void(mask, value, array), generate


@primitive
def spread(_: Any, array: Any, *index: Any) -> Any:
    """Copy the first three numbers of `array[index]` to every lane of a Vec3."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        indices = cgutils.unpack_tuple(builder, values[1], len(index))
        start = _address(context, builder, array, values[0], indices)
        scalars = [builder.load(builder.gep(start, [_I64(part)])) for part in range(3)]
        return join(builder, [splat(builder, scalar) for scalar in scalars])

    return _starred(VEC3, array, index), generate


@primitive
def pick(_: Any, lane: Any, array: Any, *index: Any) -> Any:
    """Copy one lane of the Vec3 stored at `array[index]` to every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        indices = cgutils.unpack_tuple(builder, values[2], len(index))
        start = builder.gep(_address(context, builder, array, values[1], indices), values[:1])
        scalars = [builder.load(builder.gep(start, [_I64(LANES * part)])) for part in range(3)]
        return join(builder, [splat(builder, scalar) for scalar in scalars])

    return _starred(VEC3, lane, array, index), generate


@primitive
def append(_: Any, array: Any, count: Any, value: Any, mask: Any) -> Any:
    """Write the masked Ints from `array[count]` on and return the new count.

    The array needs room for sixteen more, however few lanes are set.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = _address(context, builder, array, values[0], values[1:2])
        filler = ir.Constant(INTS.vector, None)
        name = "llvm.experimental.vector.compress.v16i32"
        packed = call(builder, name, INTS.vector, values[2], values[3], filler)
        builder.store(packed, _as_pointer_to(builder, start, INTS.vector), 4)
        chosen = builder.zext(builder.bitcast(values[3], ir.IntType(LANES)), _I64)
        return builder.add(values[1], builder.ctpop(chosen))

    return types.int64(array, types.int64, value, mask), generate


@primitive
def gather_squares(_: Any, array: Any, index: Any, pitch: Any) -> Any:
    """Return `array[index + step]` of a flat array, for the steps 0, 1, pitch and pitch + 1.

    It reads two neighbours at a time, which beats the CPU's own gathers.
    """
    result = _lanes_of(array)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        upper = _address(context, builder, array, values[0], [])
        indices = [builder.extract_element(values[1], I32(number)) for number in range(LANES)]
        offsets = [builder.zext(each, _I64) for each in indices]
        corners = []
        for row in (upper, builder.gep(upper, [values[2]])):
            pairs = ir.Constant(ir.VectorType(_I64, LANES), ir.Undefined)
            for number, offset in enumerate(offsets):
                pair = builder.load(
                    _as_pointer_to(builder, builder.gep(row, [offset]), _I64), align=4
                )
                pairs = builder.insert_element(pairs, pair, I32(number))
            both = builder.bitcast(pairs, ir.VectorType(result.vector.element, 2 * LANES))
            corners += [shuffle(builder, both, range(first, 2 * LANES, 2)) for first in (0, 1)]
        return context.make_tuple(builder, signature.return_type, corners)

    return types.UniTuple(result, 4)(array, index, types.int64), generate


@primitive
def prefetch(_: Any, array: Any, index: Any, vectors: Any) -> Any:
    """Start fetching a constant number of vectors from `array[index]` on. Any index is safe."""
    if not isinstance(vectors, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = _address(context, builder, array, values[0], values[1:2])
        for line in range(vectors.literal_value):
            address = _as_pointer_to(builder, start, ir.IntType(8), LANES * line)
            call(builder, "llvm.prefetch.p0", ir.VoidType(), address, I32(0), I32(3), I32(1))

    return types.void(array, index, vectors), generate


@primitive
def store_block(_: Any, value: Any, image: Any, row: Any, column: Any) -> Any:
    """Write 4 x 4 pixels: Floats to an (H, W) image, or packed colours to (H, W, 3) bytes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pixels, rows = values[0], [[*range(4 * y, 4 * y + 4)] for y in range(4)]
        if image.ndim == 3:
            pixels = builder.bitcast(pixels, ir.VectorType(ir.IntType(8), 4 * LANES))
            rows = [[4 * pixel + byte for pixel in row for byte in range(3)] for row in rows]
        for y, elements in enumerate(rows):
            corner = [builder.add(values[2], _I64(y)), values[3]]
            start = _address(context, builder, image, values[1], corner)
            line = shuffle(builder, pixels, elements)
            builder.store(line, _as_pointer_to(builder, start, line.type), 1)

    return types.void(value, image, types.int64, types.int64), generate


@primitive
def take_ticket(_: Any, counter: Any) -> Any:
    """Add one to `counter[0]` and return what it was, atomically among threads."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = _address(context, builder, counter, values[0], [])
        return builder.atomic_rmw("add", start, _I64(1), "monotonic")

    return types.int64(counter), generate
