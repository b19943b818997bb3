"""A binary FBX file as a tree of records, decoded only where it is looked at.

Blender's own parser decodes every animation curve, which takes as long as writing them did.
"""

import struct
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

_HEAD = struct.Struct("<IIIB")  # end, values, their bytes, the name's bytes; up to version 7400
_FIRST, _FOOTER = 27, 160
_TYPES = {
    "B": "?",
    "C": "b",
    "Y": "h",
    "I": "i",
    "L": "q",
    "F": "f",
    "D": "d",
}  # arrays in lowercase


class Record:
    """One node of the tree."""

    def __init__(self, data: bytes, start: int) -> None:
        self.end, self._count, size, length = _HEAD.unpack_from(data, start)
        self._data, self._values = data, start + _HEAD.size + length
        self.name, self._children = data[start + _HEAD.size : self._values], self._values + size

    @classmethod
    def top_level(cls, data: bytes) -> dict[bytes, "Record"]:
        """A file's sections. Raises ValueError or struct.error if it is not whole."""
        sections = list(_records(data, _FIRST, len(data)))
        if sections[-1].end + _FOOTER > len(data):
            raise ValueError("it is cut short")
        return {each.name: each for each in sections}

    def children(self, *names: bytes) -> list["Record"]:
        """Those with any of the names."""
        return [
            each for each in _records(self._data, self._children, self.end) if each.name in names
        ]

    def value(self, name: bytes) -> Any:
        """The first value of the first child of a name."""
        return self.children(name)[0].values[0]

    @cached_property
    def values(self) -> list[Any]:
        """Numbers, arrays, and texts up to the class name that may follow them."""
        data, place, values = self._data, self._values, list[Any]()
        for _ in range(self._count):
            kind, place = chr(data[place]), place + 1
            if kind in _TYPES:
                values += struct.unpack_from("<" + _TYPES[kind], data, place)
                place += struct.calcsize("<" + _TYPES[kind])
            elif kind in "SR":
                (size,) = struct.unpack_from("<I", data, place)
                values.append(
                    data[place + 4 : place + 4 + size].partition(b"\0")[0].decode(errors="replace")
                )
                place += 4 + size
            else:
                _, packed, size = struct.unpack_from("<III", data, place)
                raw, place = data[place + 12 : place + 12 + size], place + 12 + size
                values.append(
                    np.frombuffer(
                        zlib.decompress(raw) if packed else raw, "<" + _TYPES[kind.upper()]
                    )
                )
        return values


def _records(data: bytes, start: int, end: int) -> Iterator[Record]:
    while start < end and (record := Record(data, start)).end > start:
        yield record
        start = record.end
