"""What scripts call. `docs/scripting.md` has examples."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy

from .blender import apply as _apply
from .blender import export as _export
from .blender.properties import is_registered, read_recipe
from .blender.result import is_ours
from .blender.upkeep import check_editable, remove_stack, set_stack
from .errors import TexelStackError
from .stack.recipe import Recipe

__all__ = ["TexelStackError", "apply", "export", "get_recipe", "set_recipe"]


def set_recipe(obj: bpy.types.Object, recipe: dict[str, Any] | str | Path | None) -> None:
    """Replace an object's stack with a recipe, a preset's name or a recipe file.

    The next depsgraph update shows the result. None removes the stack.
    """
    _check_registered()
    if is_ours(obj):
        return
    check_editable(obj)
    if recipe is None:
        remove_stack(obj)
    elif isinstance(recipe, str | Path):
        set_stack(obj, Recipe.load(recipe))
    else:
        set_stack(obj, Recipe.from_data(recipe))


def get_recipe(obj: bpy.types.Object) -> dict[str, Any]:
    """An object's stack as a recipe, with every setting spelled out."""
    _check_registered()
    return read_recipe(obj).to_data()


def apply(obj: bpy.types.Object) -> None:
    """Write the result into the mesh, with the modifiers above the stack, and remove the stack."""
    _check_registered()
    _apply.apply(obj)


def export(
    objects: Iterable[bpy.types.Object], path: str | os.PathLike[str], engine: str = "unity"
) -> None:
    """Write objects to an FBX file for "unity", "unreal" or "godot"."""
    _check_registered()
    _export.export(objects, Path(bpy.path.abspath(os.fspath(path))).absolute(), engine)


def _check_registered() -> None:
    if not is_registered():
        raise TexelStackError("Texel Stack is not enabled. Call texel_stack.register() first")
