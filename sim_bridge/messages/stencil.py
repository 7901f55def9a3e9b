"""Serialized messages that are filled in place, which costs a tenth of building and serializing them.

A message is serialized once, with telltale values in it, and their places are looked up. So nothing here depends on a
message's layout.
"""

import struct
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.common.frames import Array

_STAMP = struct.Struct("<iI")
_TELLTALE_TIME = (0x7A5BC3D1, 0x3B1E2F4D)
_PREAMBLE = 4
"""Bytes before the point from which CDR aligns its numbers."""


class CdrStencil:
    """For messages that differ only in their stamps and in `count` float64 fields. One thread at a time may use it.

    `serialize(time_ns, values)` gives the message's bytes, with each value in one field as it is.
    """

    def __init__(self, count: int, serialize: Callable[[int, Array], bytes]) -> None:
        telltales = 1.2345678912345e123 * np.arange(1, count + 1, dtype=np.float64)
        self._buffer = bytearray(serialize(_TELLTALE_TIME[0] * 10**9 + _TELLTALE_TIME[1], telltales))
        size = len(self._buffer) - _PREAMBLE
        self._doubles = np.frombuffer(self._buffer, "<f8", size // 8, _PREAMBLE)
        found = np.flatnonzero(np.isin(self._doubles, telltales))
        self._slots = found[np.argsort(self._doubles[found])]
        words = np.frombuffer(self._buffer, "<i4", size // 4, _PREAMBLE)
        is_stamp = (words[:-1] == _TELLTALE_TIME[0]) & (words[1:] == _TELLTALE_TIME[1])
        self._stamps = (_PREAMBLE + 4 * np.flatnonzero(is_stamp)).tolist()
        assert len(self._slots) == count

    def fill(self, time_ns: int, values: ArrayLike = ()) -> bytes:
        self._doubles[self._slots] = values
        for offset in self._stamps:
            _STAMP.pack_into(self._buffer, offset, *divmod(time_ns, 10**9))
        return bytes(self._buffer)
