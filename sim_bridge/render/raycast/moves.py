"""Moving values between lanes, plain numbers and memory.

Arrays must be C-contiguous, of float32 or int32. A *row* is a run of 16 elements, counted from the array's start
whatever its shape. A *tile* is 4 x 4 pixels of an image, held row by row in the lanes. No index is checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from .lanes import FLOATS, INTS, LANES, VEC, LanesType, call_llvm, repeat, shuffle

TILE = 4
_I32, _I64 = ir.IntType(32), ir.IntType(64)


class _VolatileStore(ir.StoreInstr):
    """A store that LLVM leaves alone. It would turn a load, `where` and store into a masked store, slow on AMD."""

    def descr(self, buf: list[str]) -> None:
        super().descr(buf)
        buf[-1] = buf[-1].replace("store", "store volatile", 1)


class _VolatileLoad(ir.LoadInstr):
    """LLVM would take lanes out of a register one by one, which is slower than reading them back from memory."""

    def descr(self, buf: list[str]) -> None:
        super().descr(buf)
        buf[-1] = buf[-1].replace("load", "load volatile", 1)


def _volatile_load(builder: Any, address: Any) -> Any:
    value = builder.load(address)
    value.__class__ = _VolatileLoad
    return value


def _primitive(typer: Callable[..., Any]) -> Any:
    """Make a numba intrinsic; its type is hidden, since callers leave out the typing context."""
    return intrinsic(typer)


def _address(context: Any, builder: Any, kind: types.Array, array: Any, index: Any, pointee: Any) -> Any:
    start = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(start, [index]), pointee.as_pointer())


@_primitive
def spread(_typing: Any, number: types.Number) -> Any:
    """Put a number in every lane: Ints for an integer, else Floats."""
    result = INTS if isinstance(number, types.Integer) else FLOATS
    return result(result.element), lambda _context, builder, _signature, values: repeat(builder, values[0])


@_primitive
def lane_numbers(_typing: Any) -> Any:
    """Return the Ints 0 to 15."""
    return INTS(), lambda *_: ir.VectorType(_I32, LANES)(list(range(LANES)))


@_primitive
def vec(_typing: Any, x: LanesType, y: LanesType, z: LanesType) -> Any:
    """Join three Floats into a Vec."""
    return VEC(x, y, z), lambda _context, builder, _signature, values: cgutils.make_anonymous_struct(builder, values)


@_primitive
def load(_typing: Any, array: types.Array, row: types.Integer) -> Any:
    """Read a row."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        index, vector = builder.mul(values[1], _I64(LANES)), context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, array, values[0], index, vector), align=4)

    return LanesType(array.dtype)(array, types.int64), emit


@_primitive
def store(_typing: Any, array: types.Array, row: types.Integer, value: LanesType) -> Any:
    """Write a row."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        index = builder.mul(values[1], _I64(LANES))
        address = _address(context, builder, array, values[0], index, values[2].type)
        builder.store(values[2], address, align=4).__class__ = _VolatileStore  # llvmlite's builder has no such option

    return types.void(array, types.int64, LanesType(array.dtype)), emit


@_primitive
def item(_typing: Any, array: types.Array, row: types.Integer, lane: types.Integer) -> Any:
    """Read one lane of a row, as a plain number."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        index = builder.add(builder.mul(values[1], _I64(LANES)), values[2])
        return builder.load(_address(context, builder, array, values[0], index, context.get_value_type(array.dtype)))

    return array.dtype(array, types.int64, types.int64), emit


@_primitive
def gather_squares(_typing: Any, image: types.Array, indices: LanesType, strides: LanesType) -> Any:
    """Read 2 x 2 int32 for each lane, from its index on, as four Ints. A processor's own gather is slower."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        spilled, result = cgutils.alloca_once(builder, values[1].type), []
        first = _address(context, builder, image, values[0], _I64(0), _I32)
        for line in (values[1], builder.add(values[1], values[2])):
            builder.store(line, spilled).__class__ = _VolatileStore
            places = [builder.gep(builder.bitcast(spilled, _I32.as_pointer()), [_I64(lane)]) for lane in range(LANES)]
            halves = []
            for some in (places[: LANES // 2], places[LANES // 2 :]):
                pairs = ir.VectorType(_I64, LANES // 2)(ir.Undefined)
                for lane, place in enumerate(some):
                    start = builder.zext(_volatile_load(builder, place), _I64)
                    pair = builder.load(builder.bitcast(builder.gep(first, [start]), _I64.as_pointer()), align=4)
                    pairs = builder.insert_element(pairs, pair, _I32(lane))
                halves.append(builder.bitcast(pairs, values[1].type))
            result += [shuffle(builder, halves[0], halves[1], range(column, 2 * LANES, 2)) for column in (0, 1)]
        return context.make_tuple(builder, signature.return_type, result)

    return types.UniTuple(INTS, 4)(image, INTS, INTS), emit


@_primitive
def load_tile(_typing: Any, image: types.Array, start: types.Integer, stride: types.Integer) -> Any:
    """Read a tile. `start` and `stride` are as for `store_tile`."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        run = ir.VectorType(context.get_value_type(image.dtype), TILE)
        starts = [builder.add(values[1], builder.mul(values[2], _I64(line))) for line in range(TILE)]
        a, b, c, d = (builder.load(_address(context, builder, image, values[0], each, run), align=4) for each in starts)
        return shuffle(builder, shuffle(builder, a, b, range(8)), shuffle(builder, c, d, range(8)), range(LANES))

    return LanesType(image.dtype)(image, types.int64, types.int64), emit


@_primitive
def store_tile(_typing: Any, image: types.Array, start: types.Integer, stride: types.Integer, value: Any) -> Any:
    """Write a tile: Floats or Ints to an image of those, or a Vec in 0..255 to an RGB image of uint8.

    `start` and `stride` count elements: to the tile's first, and from one line of the image to the next.
    """

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        pixels, run = values[3], TILE
        if value == VEC:
            red, green, blue = (
                builder.fptosi(builder.extract_value(pixels, axis), ir.VectorType(_I32, LANES)) for axis in range(3)
            )
            for channel, shift in ((green, 8), (blue, 16)):
                red = builder.or_(red, builder.shl(channel, repeat(builder, _I32(shift))))
            pixels, run = builder.bitcast(red, ir.VectorType(ir.IntType(8), 4 * LANES)), 3 * TILE
            pixels = shuffle(builder, pixels, pixels, [byte for byte in range(4 * LANES) if byte % 4 != 3])
        for line in range(TILE):
            part = shuffle(builder, pixels, pixels, range(line * run, (line + 1) * run))
            index = builder.add(values[1], builder.mul(values[2], _I64(line)))
            builder.store(part, _address(context, builder, image, values[0], index, part.type), align=1)

    return types.void(image, types.int64, types.int64, value), emit


def _reduction(symbol: str) -> Callable[..., Any]:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        best = values[0]
        for distance in (8, 4, 2, 1):
            other = shuffle(builder, best, best, [lane ^ distance for lane in range(LANES)])
            if symbol == "+":
                best = builder.fadd(best, other)
            else:
                best = builder.select(builder.fcmp_ordered(symbol, best, other), best, other)
        return best

    return emit


@_primitive
def least(_typing: Any, value: LanesType) -> Any:
    """Put the smallest lane of some Floats, none of them NaN, in every lane."""
    return FLOATS(value), _reduction("<")


@_primitive
def greatest(_typing: Any, value: LanesType) -> Any:
    """Put the largest lane of some Floats, none of them NaN, in every lane."""
    return FLOATS(value), _reduction(">")


@_primitive
def total(_typing: Any, value: LanesType) -> Any:
    """Put the sum of some Floats' lanes in every lane."""
    return FLOATS(value), _reduction("+")


@_primitive
def bits(_typing: Any, mask: LanesType) -> Any:
    """Turn a Mask into an integer, lane 0 in the lowest bit."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(LANES)), _I64)

    return types.int64(mask), emit


@_primitive
def first_bit(_typing: Any, number: types.Integer) -> Any:
    """Return the position of the lowest set bit of a number that is not 0."""
    return types.int64(types.int64), lambda _context, builder, _signature, values: call_llvm(
        builder, "cttz.i64", _I64, values[0], cgutils.true_bit
    )


@_primitive
def count_bits(_typing: Any, number: types.Integer) -> Any:
    """Return the number of set bits."""
    return types.int64(types.int64), lambda _context, builder, _signature, values: builder.ctpop(values[0])
