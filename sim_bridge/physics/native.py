"""Memory and C functions by address, for compiled code."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from sim_bridge.common.jit import inline

Record = Any
"""A NumPy record: a 0-d array in Python, a reference in compiled code."""

ADDRESS = "i8"
TABLE = np.dtype([("first", ADDRESS), ("count", "i8")])
"""The type of a field with the address `first` and the `count` of a run of 8-byte items."""


def layout(*fields: tuple[Any, ...]) -> np.dtype:
    return np.dtype(list(fields), align=True)


def address(array: np.ndarray) -> int:
    return int(array.ctypes.data)


def table(array: np.ndarray) -> tuple[int, int]:
    """A value for a TABLE field."""
    return address(array), len(array)


def spans(arrays: list[np.ndarray]) -> np.ndarray:
    """The address and the size of each array of doubles, for `gather_spans` and `scatter_spans`."""
    return np.array([(address(each), each.size) for each in arrays], np.int64).reshape(-1, 2)


@intrinsic
def record_at(_: Any, location: Any, dtype: Any) -> Any:
    """The record of that dtype at an address."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return dtype.dtype(types.int64, dtype), emit


def _pointer_to(item: Any) -> Any:
    @intrinsic
    def pointer(_: Any, location: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return types.CPointer(item)(types.int64), emit

    return pointer


doubles = _pointer_to(numba.float64)
"""`doubles(address)[index]` reads or writes a float64, unchecked."""
longs = _pointer_to(numba.int64)
"""`longs(address)[index]` reads or writes an int64, unchecked."""
ints = _pointer_to(numba.int32)
"""`ints(address)[index]` reads or writes an int32, unchecked."""
flags = _pointer_to(numba.uint8)
"""`flags(address)[index]` reads or writes a uint8, unchecked."""


@intrinsic
def call(_: Any, function: Any, words: Any) -> Any:
    """Calls the C function at an address with a tuple of 64-bit integers or pointers, and returns its int."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        prototype = ir.FunctionType(ir.IntType(32), [ir.IntType(64)] * len(words))
        values = [builder.extract_value(arguments[1], index) for index in range(len(words))]
        return builder.call(builder.inttoptr(arguments[0], prototype.as_pointer()), values)

    return types.int32(types.int64, types.UniTuple(types.int64, len(words))), emit


@inline
def entry(addresses: Record, index: int, dtype: np.dtype) -> Record:
    """The record that a TABLE of addresses lists."""
    return record_at(longs(addresses.first)[index], dtype)


@inline
def copy(source: int, count: int, target: int) -> None:
    """Copies doubles."""
    for index in range(count):
        doubles(target)[index] = doubles(source)[index]


@inline
def gather_spans(sources: Record, target: int) -> None:
    """Copies the arrays of a TABLE of `spans` to one address, end to end."""
    rows = longs(sources.first)
    for index in range(sources.count):
        copy(rows[2 * index], rows[2 * index + 1], target)
        target += 8 * rows[2 * index + 1]


@inline
def scatter_spans(source: int, targets: Record) -> None:
    """Undoes `gather_spans`."""
    rows = longs(targets.first)
    for index in range(targets.count):
        copy(source, rows[2 * index + 1], rows[2 * index])
        source += 8 * rows[2 * index + 1]
