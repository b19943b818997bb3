"""Saving, appending, linking, and life without the add-on."""

import bpy
import numpy as np
import pytest
from pytest import approx

from scenes import (
    add,
    color_step,
    imported,
    mesh_bytes,
    messages,
    own,
    reopened,
    shown,
    stacked,
    through_stock_fbx,
)
from texel_stack import api
from texel_stack.blender.files import load

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture
def library(scene, tmp_path):
    obj = add("monkey")
    obj.modifiers.new("Subdivision", "SUBSURF")
    uv = shown(stacked(obj)).uv
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    return tmp_path / "library.blend", uv


def test_opening_recomputes_nothing_and_stays_live(library, runs):
    path, uv = library
    runs.clear()
    bpy.ops.wm.open_mainfile(filepath=str(path))
    obj = bpy.data.objects["Suzanne"]
    assert np.array_equal(shown(obj).uv, uv)
    obj.data.update()
    assert np.array_equal(shown(obj).uv, uv)
    assert not runs
    obj.modifiers["Subdivision"].levels = 0
    assert shown(obj).density() == approx(300, rel=1e-4)


def test_a_save_straight_after_an_edit_is_fresh(add_on, tmp_path):
    obj = stacked(add("cube"))
    obj.modifiers.new("Bevel", "BEVEL")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    add_on.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert shown(bpy.data.objects["Cube"]).density() == approx(300, rel=1e-4)


@pytest.mark.parametrize("reopen", [False, True])
def test_without_the_add_on_results_stay_until_the_faces_change(add_on, library, reopen):
    path, uv = library
    bpy.ops.wm.open_mainfile(filepath=str(path))
    add_on.unregister()
    if reopen:
        bpy.ops.wm.open_mainfile(filepath=str(path))
    obj = bpy.data.objects["Suzanne"]
    obj.data.vertices[0].co.x += 0.01
    assert np.array_equal(shown(obj).uv, uv)
    obj.modifiers["Subdivision"].levels = 0
    assert "Enable the Texel Stack add-on" in messages(obj)
    assert not any(
        each.is_instance for each in bpy.context.evaluated_depsgraph_get().object_instances
    )
    add_on.register()
    assert shown(obj).density() == approx(300, rel=1e-4)


def test_an_appended_object_is_live_and_comes_alone(library, tmp_path):
    path, uv = library
    bpy.ops.wm.append(directory=str(path / "Object"), filename="Suzanne")
    obj = bpy.data.objects["Suzanne"]
    assert np.array_equal(shown(obj).uv, uv)
    obj.modifiers["Subdivision"].levels = 0
    (exported,) = through_stock_fbx(tmp_path)
    assert own(exported).density() == approx(300, rel=1e-4)


def test_a_linked_object_exports_and_its_library_is_unchanged(library, tmp_path):
    path, uv = library
    before = path.read_bytes()
    bpy.ops.wm.link(directory=str(path / "Object"), filename="Suzanne")
    obj = bpy.data.objects["Suzanne"]
    assert obj.library
    with pytest.raises(api.TexelStackError, match="linked"):
        api.set_recipe(obj, "atlas")
    api.export([obj], tmp_path / "own.fbx")
    (stock,) = through_stock_fbx(tmp_path)
    assert np.array_equal(own(stock).uv, uv)
    assert np.array_equal(own(*imported(tmp_path / "own.fbx")).uv, uv)
    assert path.read_bytes() == before


def test_a_deleted_object_leaves_no_result_in_the_file(tmp_path):
    bpy.data.objects.remove(stacked(add("cube")))
    reopened(tmp_path)
    assert not [mesh for mesh in bpy.data.meshes if "Texel" in mesh.name]


def test_an_error_is_still_reported_after_opening(tmp_path):
    stacked(add("cube"), [{"type": "unwrap", "material": "Brick"}])
    reopened(tmp_path)
    assert '"Brick"' in messages(bpy.data.objects["Cube"])


def test_every_color_byte_of_a_gltf_file_is_loaded_as_it_is(tmp_path):
    obj = add("grid", x_subdivisions=16, y_subdivisions=16, uvs=True)
    api.export([stacked(obj, [color_step("rgba = face / 255")])], tmp_path / "a.glb")
    load(tmp_path / "a.glb")
    found = np.unique(mesh_bytes(bpy.context.scene.objects[0].data), axis=0)
    assert found.tolist() == [[byte] * 4 for byte in range(256)]
