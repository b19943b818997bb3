"""Files saved by earlier versions open whole. Never write these files again; add new ones."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest

from scenes import evaluated_mesh, messages, shown_bytes, values
from texel_stack import api
from texel_stack.stack.recipe import Recipe

HERE = Path(__file__).parent
pytestmark = pytest.mark.usefixtures("scene")


def holds(recipe, stored):
    """Later versions may add keys."""
    pairs = zip(recipe["steps"], stored["steps"], strict=True)
    return recipe["texture_size"] == stored["texture_size"] and all(
        new | old == new for new, old in pairs
    )


def test_a_recipe_of_version_1():
    stored = json.loads((HERE / "recipe-1.json").read_bytes())
    assert holds(Recipe.load(HERE / "recipe-1.json").to_data(), stored)


def test_a_blend_of_version_1(runs):
    bpy.ops.wm.open_mainfile(filepath=str(HERE / "scene-1.blend"))
    objects, scene = bpy.data.objects, bpy.context.scene
    assert holds(
        api.get_recipe(objects["Everything"]), json.loads((HERE / "recipe-1.json").read_bytes())
    )
    assert (scene.texel_stack_export.engine, scene.texel_stack_density.density) == ("godot", 300)
    obj = objects["Painted"]
    saved = values(evaluated_mesh(obj).uv_layers[0].uv, "vector", 2), shown_bytes(obj)
    assert runs == [], "the results are in the file"

    api.set_recipe(obj, api.get_recipe(obj))
    obj.location.x += 4  # one whole tile
    assert not messages(obj)
    assert "color" in runs
    assert np.allclose(
        values(evaluated_mesh(obj).uv_layers[0].uv, "vector", 2), saved[0], atol=1e-5
    )
    assert np.array_equal(shown_bytes(obj), saved[1])
    assert obj.texel_stack.steps[1].settings.text.name == "paint"

    keyed = objects["Keyed"]
    assert (shown_bytes(keyed) == [204, 204, 204, 51]).all()
    api.set_recipe(keyed, None)
    assert (shown_bytes(keyed) == 51).all()
    assert keyed.data.shape_keys.key_blocks.keys() == ["Basis", "Key"]
