"""The presets as assets.

Dropping a node group on an object adds a modifier, so each preset is an empty group that holds a
recipe. The next update turns that modifier into a stack.
"""

import json
import uuid
from pathlib import Path
from typing import Any

import bpy

from ..saving import replacing, write_text
from ..stack.recipe import PRESETS, Recipe
from ..steps.settings import title
from .nodes import Builder
from .properties import is_editable

LIBRARY = "Texel Stack"
PACKAGE = (__package__ or "").rpartition(".")[0]
_RECIPE = "texel_stack_recipe"
_CATALOG = str(uuid.uuid5(uuid.NAMESPACE_OID, LIBRARY))


def add_library() -> Path:
    """Write the presets to the user's folder, and list that in the preferences."""
    if PACKAGE.startswith("bl_ext."):
        folder = Path(bpy.utils.extension_path_user(PACKAGE), "assets")
    else:
        folder = Path(bpy.utils.user_resource("DATAFILES"), "texel_stack", "assets")
    groups = list(map(_asset, PRESETS))
    try:
        with replacing([folder / "presets.blend"]) as (draft,):
            bpy.data.libraries.write(str(draft), set(groups), fake_user=True, compress=True)
    finally:
        bpy.data.batch_remove(groups)
    write_text(folder / "blender_assets.cats.txt", f"VERSION 1\n{_CATALOG}:{LIBRARY}:{LIBRARY}\n")
    libraries: Any = bpy.context.preferences.filepaths.asset_libraries  # type: ignore[union-attr]
    library = libraries.get(LIBRARY) or libraries.new(name=LIBRARY)
    library.path = str(folder)
    return folder


def take_dropped(obj: Any) -> Any:
    """The data of the recipe that was dropped on an object, if any. Its modifier is removed."""
    found = None
    for modifier in [each for each in obj.modifiers if each.type == "NODES" and each.node_group]:
        if _RECIPE in modifier.node_group and is_editable(obj):
            found = json.loads(modifier.node_group[_RECIPE])
            obj.modifiers.remove(modifier)
    return found


def _asset(preset: str) -> Any:
    recipe = Recipe.load(preset)
    tree: Any = bpy.data.node_groups.new(title(preset), "GeometryNodeTree")
    nodes = Builder(tree)
    nodes.output("Geometry", "Geometry", nodes.inputs(Geometry="Geometry")[0])
    tree.is_modifier, tree[_RECIPE] = True, json.dumps(recipe.to_data())
    tree.asset_mark()
    tree.asset_data.catalog_id = _CATALOG
    tree.asset_data.description = "A Texel Stack of " + ", ".join(
        step.label for step in recipe.steps
    )
    return tree
