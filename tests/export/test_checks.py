"""Findings about layouts warn, and sound layouts get none."""

import warnings

import bpy
import numpy as np
import pytest

from scenes import DENSE, UNWRAP, add, add_colors, color_step, from_faces, paint, stacked
from texel_stack import api
from texel_stack.blender.materials import new_material

pytestmark = pytest.mark.usefixtures("scene")
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * 0.25


def findings(obj, folder):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        api.export([obj], folder / "out.fbx")
    assert (folder / "out.fbx").exists()
    return [str(each.message) for each in caught if each.category is api.LayoutWarning]


@pytest.mark.parametrize("preset", ["atlas", "tiling", "lightmap"])
@pytest.mark.parametrize("primitive", ["monkey", "torus", "uv_sphere", "cube"])
def test_presets_give_no_findings(tmp_path, preset, primitive):
    api.set_recipe(obj := add(primitive), preset)
    assert findings(obj, tmp_path) == []


def test_textures_of_their_own_and_data_in_maps_are_no_faults(tmp_path):
    obj = add("cube")
    paint(obj, "A", []), paint(obj, "B", [0, 1, 2])
    data = {"type": "uv_script", "uv_map": "Data", "script": "uv = 99"}
    assert (
        findings(stacked(obj, [*UNWRAP, {"type": "pack", "per_material": True}, data]), tmp_path)
        == []
    )


@pytest.mark.parametrize(
    ("second", "name", "expected"),
    [
        (SQUARE + 0.5, "Lightmap", None),
        (SQUARE + np.array([0.25, 0]), "Lightmap", None),
        (SQUARE, "UVMap", None),
        (SQUARE, "Lightmap", "2 faces are overlapping"),
        (SQUARE + 0.24, "Lightmap", "2 faces are overlapping"),
        (SQUARE * 0.1 + 0.01, "Lightmap", "2 faces are overlapping"),
        (SQUARE + 0.9, "Lightmap", "1 face is outside the texture"),
        (SQUARE * [1, 0] + 0.5, "UVMap", "1 face is collapsed"),
        (SQUARE + 30, "UVMap", "1 face is beyond UV 8"),
    ],
)
def test_two_quads(tmp_path, second, name, expected):
    points = [(x, y, z) for z in (0, 1) for x, y in SQUARE]
    obj = from_faces(points, [range(4), range(4, 8)], [SQUARE, second])
    obj.data.uv_layers[0].name = name
    assert [expected in each for each in findings(obj, tmp_path)] == [True] * bool(expected)


def test_a_folded_face(tmp_path):
    obj = add("grid", uvs=True, x_subdivisions=3, y_subdivisions=1)
    for corner in obj.data.uv_layers[0].uv:
        corner.vector.x = 0.5 if corner.vector.x > 0.9 else corner.vector.x
    assert findings(obj, tmp_path) == ['"Grid", UVMap: 1 face is flipped']


def test_what_later_modifiers_do_to_a_stacks_promises(tmp_path):
    def moved_above(obj, kind, **settings):
        modifier = obj.modifiers.new("Later", kind)
        for name, value in settings.items():
            setattr(modifier, name, value)
        bpy.ops.texel_stack.move_stack(direction="UP")
        return findings(obj, tmp_path)

    assert (
        "Density is 160.8 px/m, not 300"
        in moved_above(stacked(add("cube"), DENSE), "DISPLACE", strength=3)[0]
    )
    packed = [*UNWRAP, {"type": "pack", "margin": 16}]
    assert "overlapping" in moved_above(stacked(add("cube"), packed), "ARRAY")[0]
    assert (
        "under 16 px from another island"
        in moved_above(stacked(add("monkey"), packed), "UV_WARP", scale=(0.5, 0.5))[0]
    )


def test_missing_uvs_and_colors_that_engines_will_not_read(tmp_path):
    obj = add("cube")
    add_colors(obj, "Paint", "BYTE_COLOR", "POINT", 1)
    first, second = findings(stacked(obj, [color_step("r = 0", attribute="Wind")]), tmp_path)
    assert first == '"Cube": No UV map'
    assert 'paints "Wind", but engines read only the active' in second


def test_a_missing_texture_and_shear(tmp_path):
    parent, obj = add("plane"), stacked(add("cube", rotation=(0, 0, 0.7)))
    obj.parent, parent.scale.x = parent, 3
    image = bpy.data.images.new("Gone", 1, 1)
    image.source, image.filepath = "FILE", "//gone.png"
    obj.data.materials.append(
        new_material(
            "M", lambda nodes: {"Base Color": nodes.node("ShaderNodeTexImage", image=image)[0]}
        )
    )
    texture, shear = findings(obj, tmp_path)
    assert ('"//gone.png" is missing' in texture, "shears it" in shear) == (True, True)
