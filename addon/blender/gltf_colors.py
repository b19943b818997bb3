"""Importing glTF so that colors stay the numbers that a shader got from the file.

Blender takes them for linear light and stores them as sRGB bytes, which would merge the bright
ones. So they are decoded beforehand, through the importer's hooks.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..kernels.color import ALPHA, to_linear


@contextmanager
def shader_colors_kept() -> Iterator[None]:
    """The importer looks for hooks in the modules of enabled add-ons."""
    addons: Any = bpy.context.preferences.addons  # type: ignore[union-attr]
    entry = addons.new()
    entry.module = __name__
    try:
        yield
    finally:
        addons.remove(entry)


class glTF2ImportUserExtension:
    """Named as the importer wants it."""

    is_critical = True  # A fault in a hook fails the import.

    def __init__(self) -> None:
        self._colors: set[int] = set()  # the ids of their accessors

    def gather_import_mesh_before_hook(self, mesh: Any, gltf: Any) -> None:
        """Note which arrays of the next mesh are colors."""
        self._colors = {
            id(gltf.data.accessors[index])
            for primitive in mesh.primitives
            for name, index in primitive.attributes.items()
            if name.startswith("COLOR_")
        }

    def decode_accessor_after_hook(self, accessor: Any, array: Any, gltf: Any) -> None:
        """Decode those."""
        if id(accessor) in self._colors:
            array.value = np.c_[to_linear(array.value[:, :ALPHA]), array.value[:, ALPHA:]]
