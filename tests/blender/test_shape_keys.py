"""A mesh with shape keys holds its results itself, and gets its originals back."""

import bpy
import bmesh
import numpy as np
import pytest
from pytest import approx

from scenes import (
    DENSE,
    add,
    add_rig,
    carrier,
    own,
    reopened,
    select,
    shown,
    stacked,
    through_stock_fbx,
)
from texel_stack import api


@pytest.fixture
def keyed(scene):
    obj = add("cylinder", uvs=True, vertices=8)
    obj.shape_key_add(name="Basis")
    key = obj.shape_key_add(name="Smile")
    key.data[0].co.x, key.value = 3, 0
    return obj


@pytest.mark.parametrize("rigged", [False, True])
def test_the_stock_exporter_keeps_the_keys(keyed, tmp_path, rigged):
    if rigged:
        add_rig(keyed)
    stacked(keyed).scale = (2, 2, 2)
    (exported,) = through_stock_fbx(tmp_path)
    assert exported.data.shape_keys.key_blocks.keys() == ["Basis", "Smile"]
    assert exported.data.uv_layers.keys() == ["UVMap"]
    assert own(exported).density() == approx(300, rel=1e-4)


@pytest.mark.parametrize("how", ["recipe", "modifier", "reopened", "renamed"])
def test_removing_the_stack_gives_the_originals_back(keyed, tmp_path, how):
    keyed.data.edges[0].use_edge_sharp = True
    uv, names = own(keyed).uv, set(keyed.data.attributes.keys())
    stacked(
        keyed,
        [{"type": "seams", "clear_sharp": True}, *DENSE[1:], {"type": "unwrap", "uv_map": "New"}],
    )
    assert not keyed.data.edges[0].use_edge_sharp
    if how == "reopened":
        reopened(tmp_path)
    obj = bpy.data.objects["Cylinder"]
    if how == "renamed":
        obj.data.uv_layers[0].name = "Other"
        bpy.context.view_layer.update()
        obj.data.uv_layers[0].name = "UVMap"
    if how == "modifier":
        obj.modifiers.remove(carrier(obj))
    else:
        api.set_recipe(obj, None)
    assert np.array_equal(shown(obj).uv, uv)
    assert set(obj.data.attributes.keys()) == names
    assert obj.data.edges[0].use_edge_sharp


def test_a_step_reads_the_originals_not_its_own_result(keyed):
    original = own(keyed)
    stacked(keyed, [{"type": "texel_density", "density": 5000, "per_island": True}])
    stacked(keyed, [{"type": "texel_density", "density": original.density()}])
    assert np.allclose(own(keyed).uv, original.uv, atol=1e-6)


def test_edit_mode_shows_the_originals_and_keeps_edits_to_them(keyed):
    uv = own(keyed).uv
    stacked(keyed)
    bpy.ops.object.mode_set(mode="EDIT")
    assert shown(keyed).density() == approx(300, rel=1e-4)
    editable = bmesh.from_edit_mesh(keyed.data)
    for face in editable.faces:
        for corner in face.loops:
            corner[editable.loops.layers.uv.active].uv.x += 1
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.update()
    assert own(keyed).density() == approx(300, rel=1e-4)
    api.set_recipe(keyed, None)
    assert np.allclose(own(keyed).uv, uv + np.array([1, 0]))


def test_another_modifier_brings_the_carrier_back(keyed):
    uv = own(keyed).uv
    stacked(keyed).modifiers.new("Bevel", "BEVEL")
    assert shown(keyed).density() == approx(300, rel=1e-4)
    assert np.array_equal(own(keyed).uv, uv)


def test_a_linked_duplicate_does_not_inherit_the_result(keyed):
    uv = own(keyed).uv
    stacked(keyed)
    bpy.ops.object.duplicate(linked=True)
    copy = bpy.context.object
    copy.scale = (3, 3, 3)
    assert [shown(each).density() for each in (keyed, copy)] == approx([300, 300], rel=1e-4)
    assert np.array_equal(own(keyed).uv, uv)


@pytest.mark.parametrize("deformed", [False, True])
def test_apply_keeps_the_keys(keyed, deformed):
    if deformed:
        keyed.modifiers.new("Displace", "DISPLACE")
    uv = shown(stacked(keyed)).uv
    api.apply(keyed)
    assert np.array_equal(shown(keyed).uv, uv)
    assert len(keyed.data.shape_keys.key_blocks) == 2
    assert not [name for name in keyed.data.attributes.keys() if "texel" in name]


def test_an_apply_that_would_lose_the_keys_is_refused(keyed):
    keyed.modifiers.new("Bevel", "BEVEL")
    stacked(keyed)
    with pytest.raises(api.TexelStackError, match="shape keys"):
        api.apply(keyed)
    assert keyed.modifiers.keys() == ["Bevel", "Texel Stack"]


def test_convert_to_mesh_keeps_the_result(keyed):
    uv = shown(stacked(keyed)).uv
    bpy.ops.object.convert(target="MESH")
    assert np.array_equal(shown(keyed).uv, uv)
    assert not [name for name in keyed.data.attributes.keys() if "texel" in name]


def test_joining_into_a_plain_mesh_brings_the_originals(keyed):
    uv = own(keyed).uv
    stacked(keyed)
    plain = add("cube", uvs=True)
    select(plain, keyed)
    bpy.ops.object.join()
    assert np.array_equal(shown(plain).uv[12:], uv)


def test_the_basis_is_what_is_measured(keyed):
    stacked(keyed)
    for point in keyed.data.shape_keys.reference_key.data:
        point.co *= 2
    keyed.data.update()
    assert shown(keyed).density() == approx(300, rel=1e-4)


def test_an_attribute_that_is_no_uv_map_is_not_overwritten(keyed, tmp_path):
    keyed.data.attributes.new("st", "FLOAT_VECTOR", "POINT").data[0].vector = (1, 2, 3)
    stacked(keyed, [{"type": "unwrap", "uv_map": "st"}])
    with pytest.raises(api.TexelStackError, match="must be a UV map"):
        api.export([keyed], tmp_path / "out.fbx")
    assert keyed.data.attributes["st"].data[0].vector[:] == (1, 2, 3)


def test_an_override_is_fresh_after_opening(keyed, tmp_path):
    stacked(keyed)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=str(tmp_path / "library.blend" / "Object"), filename="Cylinder")
    bpy.data.objects["Cylinder"].override_create(remap_local_usages=True).scale = (2, 2, 2)
    reopened(tmp_path)
    assert shown(*bpy.context.scene.objects).density() == approx(300, rel=1e-4)


@pytest.mark.parametrize("with_stack", [False, True])
def test_join_leaves_no_results_in_a_shared_mesh(with_stack):
    other, obj = add("cube"), add("cone")
    other.shape_key_add()
    stacked(other)
    if with_stack:
        stacked(obj)
    bpy.ops.object.duplicate(linked=True)
    select(obj, other)
    bpy.ops.object.join()
    bpy.context.view_layer.update()
    assert not obj.data.uv_layers
