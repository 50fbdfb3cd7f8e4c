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

I64 = ir.IntType(64)


def _lanes_of(array: Any) -> LaneType:
    return FLOATS if array.dtype == types.float32 else INTS


def element_pointer(context: Any, builder: Any, kind: Any, array: Any, indices: list[Any]) -> Any:
    """Emit a pointer to the element at `indices`, which are padded with zeros."""
    view = context.make_array(kind)(context, builder, array)
    shape = cgutils.unpack_tuple(builder, view.shape)
    offset = I64(0)
    for axis, extent in enumerate(shape):
        offset = builder.mul(offset, extent)
        if axis < len(indices):
            # No index is negative, and widening it as if it could be is an instruction more.
            offset = builder.add(offset, builder.zext(indices[axis], I64))
    return builder.gep(view.data, [offset])


def as_pointer_to(builder: Any, pointer: Any, kind: Any, skip: int = 0) -> Any:
    """Emit a pointer of another type, `skip` elements further on."""
    return builder.bitcast(builder.gep(pointer, [I64(skip)]), kind.as_pointer())


def _starred(result: Any, *arguments: Any) -> Any:
    """Return the signature of a primitive whose last parameter is `*index`."""
    return result(*arguments[:-1], types.StarArgTuple.from_types(arguments[-1]))


@primitive
def array_at(_: Any, address: Any, element: Any, shape: Any) -> Any:
    """Return the array, of a NumPy scalar type, at an address. Its owner keeps it alive."""
    kind = types.Array(element.instance_type, len(shape), "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Only this module's primitives read it, and they need no strides.
        array = context.get_value_type(kind)(None)
        layout = context.data_model_manager[kind]
        data = builder.inttoptr(values[0], context.get_data_type(kind.dtype).as_pointer())
        return layout.set(builder, layout.set(builder, array, data, "data"), values[2], "shape")

    return kind(types.int64, element, types.UniTuple(types.int64, len(shape))), generate


@primitive
def address_of(_: Any, array: Any, *index: Any) -> Any:
    """Return the address of `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        indices = cgutils.unpack_tuple(builder, values[1], len(index))
        return builder.ptrtoint(element_pointer(context, builder, array, values[0], indices), I64)

    return _starred(types.int64, array, index), generate


@primitive
def load(_: Any, array: Any, *index: Any) -> Any:
    """Read `array[index]`: Floats or Ints if that has shape (16,), a Vec3 if (3, 16)."""
    result = VEC3 if array.ndim - len(index) == 2 else _lanes_of(array)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        indices = cgutils.unpack_tuple(builder, values[1], len(index))
        start = element_pointer(context, builder, array, values[0], indices)
        parts = [
            builder.load(as_pointer_to(builder, start, result.vector, LANES * part), align=4)
            for part in range(result.parts)
        ]
        return join(builder, parts)

    return _starred(result, array, index), generate


@primitive
def store(_: Any, value: Any, array: Any, *index: Any) -> Any:
    """Write `value` to `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        indices = cgutils.unpack_tuple(builder, values[2], len(index))
        start = element_pointer(context, builder, array, values[1], indices)
        for part, vector in enumerate(split(context, builder, values[0], value, value)):
            builder.store(vector, as_pointer_to(builder, start, vector.type, LANES * part), 4)

    return _starred(types.void, value, array, index), generate


def _has_avx512(context: Any) -> bool:
    return "+avx512f" in context.codegen().magic_tuple()[2]


@primitive
def store_where(_: Any, mask: Any, value: Any, array: Any, *index: Any) -> Any:
    """Write only the masked lanes of `value` to `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        indices = cgutils.unpack_tuple(builder, values[3], len(index))
        start = element_pointer(context, builder, array, values[2], indices)
        for part, vector in enumerate(split(context, builder, values[1], value, value)):
            pointer = as_pointer_to(builder, start, FLOATS.vector, LANES * part)
            before = builder.load(pointer, align=4)
            if not _has_avx512(context):
                # Or LLVM makes AVX's masked store of it, which on AMD costs dozens of cycles.
                before = call(builder, "llvm.arithmetic.fence.v16f32", FLOATS.vector, before)
            after = builder.select(values[0], builder.bitcast(vector, FLOATS.vector), before)
            builder.store(after, pointer, 4)

    return _starred(types.void, mask, value, array, index), generate


@primitive
def spread(_: Any, array: Any, *index: Any) -> Any:
    """Copy the first three numbers of `array[index]` to every lane of a Vec3."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        indices = cgutils.unpack_tuple(builder, values[1], len(index))
        start = element_pointer(context, builder, array, values[0], indices)
        scalars = [builder.load(builder.gep(start, [I64(part)])) for part in range(3)]
        return join(builder, [splat(builder, scalar) for scalar in scalars])

    return _starred(VEC3, array, index), generate


@primitive
def pick(_: Any, lane: Any, array: Any, *index: Any) -> Any:
    """Copy one lane of the Vec3 stored at `array[index]` to every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        indices = cgutils.unpack_tuple(builder, values[2], len(index))
        start = builder.gep(
            element_pointer(context, builder, array, values[1], indices), values[:1]
        )
        scalars = [builder.load(builder.gep(start, [I64(LANES * part)])) for part in range(3)]
        return join(builder, [splat(builder, scalar) for scalar in scalars])

    return _starred(VEC3, lane, array, index), generate


def _packed(builder: Any, eight: Any, mask: Any) -> Any:
    """Emit those of eight lanes whose bits are set in `mask`, moved to the front."""
    table = builder.module.globals.get("packing_orders")
    if table is None:
        orders = bytearray()
        for byte in range(256):
            orders += bytes(sorted(range(8), key=lambda lane: not byte >> lane & 1))
        table = cgutils.global_constant(builder, "packing_orders", cgutils.make_bytearray(orders))
    row = builder.gep(builder.bitcast(table, I64.as_pointer()), [mask])
    order = builder.load(
        builder.bitcast(row, ir.VectorType(ir.IntType(8), 8).as_pointer()), align=1
    )
    order, result = builder.zext(order, eight.type), eight
    for lane in map(I32, range(8)):  # LLVM makes one permutation of this
        picked = builder.extract_element(eight, builder.extract_element(order, lane))
        result = builder.insert_element(result, picked, lane)
    return result


@primitive
def append(_: Any, array: Any, count: Any, value: Any, mask: Any) -> Any:
    """Write the masked Ints from `array[count]` on and return the new count.

    The array needs room for sixteen more, however few lanes are set.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = element_pointer(context, builder, array, values[0], values[1:2])
        chosen = builder.zext(builder.bitcast(values[3], ir.IntType(LANES)), I64)
        if _has_avx512(context):
            name = "llvm.experimental.vector.compress.v16i32"
            packed = call(builder, name, INTS.vector, *values[2:], ir.Constant(INTS.vector, None))
            builder.store(packed, as_pointer_to(builder, start, INTS.vector), 4)
        else:  # where LLVM would move one lane at a time
            for first in (0, 8):
                byte = builder.and_(builder.lshr(chosen, I64(first)), I64(255))
                half = _packed(builder, shuffle(builder, values[2], range(first, first + 8)), byte)
                builder.store(half, as_pointer_to(builder, start, half.type), 4)
                start = builder.gep(start, [builder.ctpop(byte)])
        return builder.add(values[1], builder.ctpop(chosen))

    return types.int64(array, types.int64, value, mask), generate


@primitive
def gather_squares(_: Any, array: Any, indices: Any, pitch: Any) -> Any:
    """Return `array[indices + step]` of a flat array, for the steps 0, 1, pitch and pitch + 1.

    It reads two neighbours at a time, which beats the CPU's own gathers. The sixteen indices come
    from an array, since taking them out of a register costs as much again.
    """
    result = _lanes_of(array)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        upper = element_pointer(context, builder, array, values[0], [])
        first = element_pointer(context, builder, indices, values[1], [])
        offsets = [
            builder.zext(builder.load(builder.gep(first, [I64(number)])), I64)
            for number in range(LANES)
        ]
        corners = []
        for row in (upper, builder.gep(upper, [values[2]])):
            pairs = ir.Constant(ir.VectorType(I64, LANES), ir.Undefined)
            for number, offset in enumerate(offsets):
                pair = builder.load(
                    as_pointer_to(builder, builder.gep(row, [offset]), I64), align=4
                )
                pairs = builder.insert_element(pairs, pair, I32(number))
            both = builder.bitcast(pairs, ir.VectorType(result.vector.element, 2 * LANES))
            corners += [shuffle(builder, both, range(first, 2 * LANES, 2)) for first in (0, 1)]
        return context.make_tuple(builder, signature.return_type, corners)

    return types.UniTuple(result, 4)(array, indices, types.int64), generate


@primitive
def prefetch(_: Any, array: Any, index: Any, lines: Any) -> Any:
    """Start fetching a constant number of cache lines from `array[index]` on. Any index is safe."""
    if not isinstance(lines, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = element_pointer(context, builder, array, values[0], values[1:2])
        start = builder.bitcast(start, ir.IntType(8).as_pointer())
        for line in range(lines.literal_value):
            address = builder.gep(start, [I64(64 * line)])
            call(builder, "llvm.prefetch.p0", ir.VoidType(), address, I32(0), I32(3), I32(1))

    return types.void(array, index, lines), generate


@primitive
def take_ticket(_: Any, counter: Any) -> Any:
    """Add one to `counter[0]` and return what it was, atomically among threads."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = element_pointer(context, builder, counter, values[0], [])
        return builder.atomic_rmw("add", start, I64(1), "monotonic")

    return types.int64(counter), generate
