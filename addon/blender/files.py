"""Loading a file of any supported kind in place of the current one."""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import bpy

from ..errors import TexelStackError
from . import context
from .gltf_colors import shader_colors_kept

_IMPORTERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    ".fbx": ("import_scene", "fbx", {}),
    ".glb": ("import_scene", "gltf", {"disable_bone_shape": True}),
    ".gltf": ("import_scene", "gltf", {"disable_bone_shape": True}),
    ".obj": ("wm", "obj_import", {}),
    ".ply": ("wm", "ply_import", {}),
    ".stl": ("wm", "stl_import", {}),
}


def load(path: Path) -> None:
    """Open a .blend with scripts off, or import into an empty file."""
    suffix = path.suffix.lower()
    _check_whole(path)
    try:
        if suffix == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
            active = context.view_layer().objects.active
            if active and active.mode != "OBJECT":
                bpy.ops.object.mode_set(mode="OBJECT")
        else:
            group, name, options = _IMPORTERS[suffix]
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            with shader_colors_kept():
                getattr(getattr(bpy.ops, group), name)(filepath=str(path), **options)
    except RuntimeError as fault:
        raise TexelStackError(f"Blender could not read it: {cause_of(fault)}") from fault
    if missing := [each.filepath for each in bpy.data.libraries if each.is_missing]:
        raise TexelStackError(f"It links to {missing[0]}, which is missing")
    context.view_layer().update()


def dependencies(path: Path) -> list[str]:
    """The other files that the loaded one draws on."""
    beside: list[str] = []
    if path.suffix.lower() == ".gltf":
        document = json.loads(path.read_bytes())
        uris = (
            each.get("uri", "data:")
            for kind in ("buffers", "images")
            for each in document.get(kind, [])
        )
        beside = [unquote(uri) for uri in uris if not uri.startswith("data:")]
    elif path.suffix.lower() == ".obj":
        beside = [path.stem + ".mtl"]
        beside += map(
            os.fsdecode, re.findall(rb'^mtllib\s+"?([^"\r\n\0]+)', path.read_bytes(), re.MULTILINE)
        )
    return sorted(
        {
            *bpy.utils.blend_paths(absolute=True),
            *(str(path.parent / name.strip()) for name in beside),
        }
    )


def _check_whole(path: Path) -> None:
    """Blender's importers take what there is of a text file that was cut short."""
    if path.suffix.lower() not in (".obj", ".stl"):
        return
    with path.open("rb") as file:
        start = file.read(512)
        file.seek(max(path.stat().st_size - 512, 0))
        end = file.read()
    if path.suffix.lower() == ".stl":
        torn = b"facet normal" in start and b"endsolid" not in end
    else:  # A last line with too few numbers
        torn = bool(re.search(rb"\n((v|vn|f)( +\S+){0,2} *|f .*/)\Z", end))
    if torn:
        raise TexelStackError("The file is cut short")


def cause_of(fault: Exception) -> str:
    """The telling line of an operator's error, which may hold a whole traceback."""
    lines = [
        line for line in str(fault).splitlines() if line.strip() and not line.startswith("Location")
    ]
    return lines[-1].removeprefix("Error: ") if lines else type(fault).__name__
