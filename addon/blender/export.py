"""Writing objects to an FBX file for an engine."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy

from ..engines import ENGINES
from ..errors import TexelStackError
from .carrier import OBJECT_TYPES
from .files import cause_of
from .modes import evaluated, object_mode
from .result import is_ours


def export(objects: Iterable[bpy.types.Object], path: Path, engine: str) -> None:
    """Write the objects and their armatures. On any fault, nothing is written."""
    if engine not in ENGINES:
        raise TexelStackError(f'There is no engine "{engine}". Use one of {", ".join(ENGINES)}')
    if path.suffix.lower() != ".fbx":
        raise TexelStackError(f"{path} must end in .fbx")
    chosen = [obj for obj in objects if not is_ours(obj)]
    chosen = list(dict.fromkeys(chosen + [rig for obj in chosen if (rig := obj.find_armature())]))
    with object_mode(), evaluated(chosen) as depsgraph:
        if not any(_has_faces(obj, depsgraph) for obj in chosen):
            raise TexelStackError("There is nothing to export: none of the objects has a face")
        for obj in chosen:
            _check_shape_keys(obj)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Beside the target, so that the rename is atomic.
            with tempfile.TemporaryDirectory(prefix=".texel-stack-", dir=path.parent) as folder:
                _write_fbx(chosen, Path(folder, path.name), engine)
                os.replace(Path(folder, path.name), path)
        except (OSError, RuntimeError) as fault:
            raise TexelStackError(f"Could not write {path}: {cause_of(fault)}") from fault


def _write_fbx(objects: list[bpy.types.Object], path: Path, engine: str) -> None:
    with bpy.context.temp_override(selected_objects=objects):
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            use_selection=True,
            add_leaf_bones=False,
            prioritize_active_color=True,
            path_mode="ABSOLUTE",  # not relative to the temporary folder
            **ENGINES[engine],
        )


def _has_faces(obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> bool:
    if obj.type not in OBJECT_TYPES:
        return obj.instance_collection is not None
    geometry: Any = obj.evaluated_get(depsgraph).evaluated_geometry()
    return bool(geometry.mesh_base and geometry.mesh_base.polygons)


def _check_shape_keys(obj: Any) -> None:
    if obj.type != "MESH" or not obj.data.shape_keys or len(obj.data.shape_keys.key_blocks) < 2:
        return
    for each in obj.modifiers:
        if each.type != "ARMATURE" and (each.show_viewport or each.show_render):
            raise TexelStackError(
                f'"{obj.name}" would lose its shape keys to the modifier "{each.name}". '
                "Only a mesh with one user and no modifier but its stack and an Armature keeps them"
            )
