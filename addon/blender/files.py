"""Loading a file of any supported kind in place of the current one."""

from pathlib import Path
from typing import Any

import bpy

from ..errors import TexelStackError
from . import context

_IMPORTERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    ".fbx": ("import_scene", "fbx", {}),
    ".glb": ("import_scene", "gltf", {"disable_bone_shape": True}),
    ".gltf": ("import_scene", "gltf", {"disable_bone_shape": True}),
    ".obj": ("wm", "obj_import", {}),
    ".ply": ("wm", "ply_import", {}),
    ".stl": ("wm", "stl_import", {}),
}


def load(path: Path) -> list[bpy.types.Object]:
    """Open a .blend with scripts off, or import into an empty file. Gives the visible objects."""
    try:
        if path.suffix.lower() == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
            active = context.view_layer().objects.active
            if active and active.mode != "OBJECT":
                bpy.ops.object.mode_set(mode="OBJECT")
        else:
            group, name, options = _IMPORTERS[path.suffix.lower()]
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            getattr(getattr(bpy.ops, group), name)(filepath=str(path), **options)
    except RuntimeError as fault:
        raise TexelStackError(f"Blender could not read it: {cause_of(fault)}") from fault
    context.view_layer().update()
    return [obj for obj in context.view_layer().objects if obj.visible_get()]


def cause_of(fault: Exception) -> str:
    """The telling line of an operator's error, which may hold a whole traceback."""
    lines = [
        line for line in str(fault).splitlines() if line.strip() and not line.startswith("Location")
    ]
    return lines[-1].removeprefix("Error: ") if lines else type(fault).__name__
