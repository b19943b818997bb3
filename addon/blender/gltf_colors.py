"""Importing glTF so that colors stay the numbers that a shader got from the file.

Blender takes them for linear light and stores them as sRGB bytes, which would merge the bright
ones. So they are decoded beforehand, through the importer's hooks.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..kernels.arrays import Floats
from ..kernels.color import ALPHA, to_linear
from .buffers import read_attribute, write_attribute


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

    def gather_import_mesh_before_hook(self, found: Any, gltf: Any) -> None:
        """Put the colors into the importer's caches, since Blender 4.5 has no hook for arrays."""
        from io_scene_gltf2.io.imp.gltf2_io_binary import BinaryData

        if _is_compressed(found):
            return
        sets = (pair for each in found.primitives for pair in each.attributes.items())
        for index in {index for name, index in sets if name.startswith("COLOR_")}:
            colors = _linear(BinaryData.decode_accessor(gltf, index))
            gltf.decode_accessor_cache[index] = gltf.accessor_cache[index] = colors

    def gather_import_mesh_after_hook(self, found: Any, mesh: Any, gltf: Any) -> None:
        """Draco's colors cannot be read beforehand, and are not exact in any case."""
        for name in mesh.color_attributes.keys() if _is_compressed(found) else ():
            if colors := read_attribute(mesh, name):
                write_attribute(mesh, name, colors._replace(values=_linear(colors.values)))


def _is_compressed(found: Any) -> bool:
    return any("KHR_draco_mesh_compression" in (each.extensions or ()) for each in found.primitives)


def _linear(colors: Floats) -> Floats:
    return np.c_[to_linear(colors[:, :ALPHA]), colors[:, ALPHA:]]
