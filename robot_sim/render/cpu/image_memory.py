"""Moving SIMD values to and from the rows of C-contiguous images. Nothing here checks bounds."""

from typing import Any

from llvmlite import ir
from numba import types

from robot_sim.render.cpu.lanes import I32, INTS, LANES, primitive, shuffle
from robot_sim.render.cpu.memory import I64, as_pointer_to, element_pointer

_BYTE = ir.IntType(8)
_WIDENED = [3 * (at // 4) + min(at % 4, 2) for at in range(LANES)]  # four bytes a pixel from three
_NARROWED = [at for at in range(4 * LANES) if at % 4 < 3]


@primitive
def store_block(_: Any, value: Any, image: Any, row: Any, column: Any) -> Any:
    """Write 4 x 4 Floats to an (H, W) image."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for y in range(4):
            corner = [builder.add(values[2], I64(y)), values[3]]
            start = element_pointer(context, builder, image, values[1], corner)
            line = shuffle(builder, values[0], range(4 * y, 4 * y + 4))
            builder.store(line, as_pointer_to(builder, start, line.type), 1)

    return types.void(value, image, types.int64, types.int64), generate


def _joined(builder: Any, quarters: list[Any]) -> Any:
    size = quarters[0].type.count
    upper, lower = (
        shuffle(builder, a, range(2 * size), b) for a, b in (quarters[:2], quarters[2:])
    )
    return shuffle(builder, upper, range(4 * size), lower)


@primitive
def load_quarters(_: Any, array: Any, start: Any, step: Any) -> Any:
    """Read four runs of four Ints, which lie `step` elements apart in the flattened array.

    From bytes, they are RGB pixels, and come as packed colours with a fourth byte of no meaning.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.gep(element_pointer(context, builder, array, values[0], []), values[1:2])
        runs = [builder.gep(first, [builder.mul(values[2], I64(run))]) for run in range(4)]
        run = ir.VectorType(_BYTE, 12) if array.dtype == types.uint8 else ir.VectorType(I32, 4)
        quarters = [builder.load(as_pointer_to(builder, each, run), align=1) for each in runs]
        if array.dtype == types.uint8:
            quarters = [shuffle(builder, each, _WIDENED) for each in quarters]
        return builder.bitcast(_joined(builder, quarters), INTS.vector)

    return INTS(array, types.int64, types.int64), generate


@primitive
def store_quarters(_: Any, packed: Any, image: Any, start: Any, step: Any) -> Any:
    """Write four runs of four RGB pixels, which lie `step` bytes apart in the flattened image."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first = builder.gep(element_pointer(context, builder, image, values[1], []), values[2:3])
        pixels = builder.bitcast(values[0], ir.VectorType(_BYTE, 4 * LANES))
        for run in range(4):
            line = shuffle(builder, pixels, _NARROWED[12 * run :][:12])
            place = builder.gep(first, [builder.mul(values[3], I64(run))])
            builder.store(line, as_pointer_to(builder, place, line.type), 1)

    return types.void(packed, image, types.int64, types.int64), generate


@primitive
def load_pixels(_: Any, image: Any, row: Any, column: Any) -> Any:
    """Read 16 pixels of a row of (H, W, 3) bytes, as `load_quarters` returns them."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = element_pointer(context, builder, image, values[0], values[1:])
        words = builder.load(as_pointer_to(builder, start, ir.VectorType(I32, 12)), align=1)
        # Whole words first, so that no byte has to cross between the quarters of a register.
        words = shuffle(builder, words, [3 * (at // 4) + min(at % 4, 2) for at in range(LANES)])
        order = [at // 16 * 16 + _WIDENED[at % 16] for at in range(4 * LANES)]
        pixels = shuffle(builder, builder.bitcast(words, ir.VectorType(_BYTE, 4 * LANES)), order)
        return builder.bitcast(pixels, INTS.vector)

    return INTS(image, types.int64, types.int64), generate


@primitive
def store_pixels(_: Any, packed: Any, image: Any, row: Any, column: Any) -> Any:
    """Write 16 packed colours to a row of (H, W, 3) bytes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        order = [at // 16 * 16 + _NARROWED[min(at % 16, 11)] for at in range(4 * LANES)]
        pixels = shuffle(
            builder, builder.bitcast(values[0], ir.VectorType(_BYTE, 4 * LANES)), order
        )
        words = builder.bitcast(pixels, INTS.vector)
        line = shuffle(builder, words, [at for at in range(LANES) if at % 4 < 3])
        start = element_pointer(context, builder, image, values[1], values[2:])
        builder.store(line, as_pointer_to(builder, start, line.type), 1)

    return types.void(packed, image, types.int64, types.int64), generate


@primitive
def store_bytes(_: Any, value: Any, array: Any, first: Any, second: Any) -> Any:
    """Write the low bytes of Ints to a flat array: eight from one index on, eight from another."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        low = builder.trunc(values[0], ir.VectorType(_BYTE, LANES))
        for half, index in enumerate(values[2:]):
            line = shuffle(builder, low, range(8 * half, 8 * half + 8))
            start = element_pointer(context, builder, array, values[1], [index])
            builder.store(line, as_pointer_to(builder, start, line.type), 1)

    return types.void(value, array, types.int64, types.int64), generate
