"""What scripts call. `docs/scripting.md` has examples."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy

from .blender import apply as _apply
from .blender.export import export as _export
from .blender.modified import measured
from .blender.properties import is_registered, read_recipe
from .blender.result import is_ours
from .blender.upkeep import check_editable, remove_stack, set_stack
from .errors import LayoutWarning, TexelStackError
from .stack.checks import Thresholds
from .stack.measure import Density, density_of
from .stack.recipe import Recipe
from .steps.texel_density import TexelDensity

RecipeLike = dict[str, Any] | str | Path

__all__ = [
    "LayoutWarning",
    "TexelStackError",
    "apply",
    "export",
    "get_density",
    "get_recipe",
    "set_recipe",
]


def set_recipe(obj: bpy.types.Object, recipe: RecipeLike | None) -> None:
    """Replace an object's stack with a recipe, a preset's name or a recipe file.

    The next depsgraph update shows the result. None removes the stack.
    """
    _check_registered()
    if is_ours(obj):
        return
    check_editable(obj)
    if recipe is None:
        remove_stack(obj)
    else:
        set_stack(obj, _recipe(recipe))


def get_recipe(obj: bpy.types.Object) -> dict[str, Any]:
    """An object's stack as a recipe, with every setting spelled out."""
    _check_registered()
    return read_recipe(obj).to_data()


def get_density(
    objects: Iterable[bpy.types.Object],
    texture_size: tuple[int, int] | None = None,
    uv_map: str = "",
) -> Density:
    """The texel density of what the objects' modifiers make, all together.

    Without a texture size, that of each object's stack is taken, or else 2048 x 2048.
    """
    _check_registered()
    (how,) = Recipe.from_data(
        {"steps": [{"type": "texel_density", "texture_size": texture_size, "uv_map": uv_map}]}
    ).steps
    assert isinstance(how, TexelDensity)
    return density_of(measured(obj, how, from_stack=texture_size is None) for obj in objects)


def apply(obj: bpy.types.Object) -> None:
    """Write the result into the mesh, with the modifiers above the stack, and remove the stack."""
    _check_registered()
    _apply.apply(obj)


def export(
    objects: Iterable[bpy.types.Object],
    path: str | os.PathLike[str],
    engine: str = "unity",
    *,
    split: str = "none",
    recipe: RecipeLike | None = None,
    at_origin: bool = False,
    check: bool = True,
) -> list[Path]:
    """Write objects to an .fbx or .glb file for "unity", "unreal" or "godot", and give the files.

    `split` is "object" or "collection" for one file each, beside `path`. `recipe` runs on objects
    that have no stack. With `check`, each finding about a layout is a LayoutWarning.
    """
    _check_registered()
    options = _export.Options(
        engine,
        split,
        None if recipe is None else _recipe(recipe),
        at_origin,
        Thresholds() if check else None,
    )
    files, reviews = _export.export(
        objects, Path(bpy.path.abspath(os.fspath(path))).absolute(), options
    )
    for message in (message for each in reviews for message in each.messages()):
        warnings.warn(message, LayoutWarning, stacklevel=2)
    return files


def _recipe(recipe: RecipeLike) -> Recipe:
    return Recipe.load(recipe) if isinstance(recipe, str | Path) else Recipe.from_data(recipe)


def _check_registered() -> None:
    if not is_registered():
        raise TexelStackError("Texel Stack is not enabled. Call texel_stack.register() first")
