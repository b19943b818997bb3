"""Procedural meshes reach FBX files with their UVs."""

import bpy
import numpy as np
import pytest
from pytest import approx

from scenes import add, add_nodes, from_faces, imported, own, shown, stacked, through_stock_fbx
from texel_stack import api

pytestmark = pytest.mark.usefixtures("scene")


@pytest.mark.parametrize("level", [0, 2, 3])
def test_suzanne_under_subdivision_through_the_stock_exporter(tmp_path, level):
    obj = add("monkey")
    subdivision = obj.modifiers.new("Subdivision", "SUBSURF")
    stacked(obj)
    subdivision.levels = level
    result = own(*through_stock_fbx(tmp_path))
    assert len(result.uv) == (968 if level == 0 else 984 * 4**level)
    result.assert_valid()
    assert result.density() == approx(300, rel=1e-4)
    assert result.stretch < 1.03


def test_a_cube_made_by_nodes(tmp_path):
    obj = add("plane")
    add_nodes(obj, lambda node, _: node("MeshCube")[0])
    stacked(obj)
    (cube,) = through_stock_fbx(tmp_path)
    assert cube.data.uv_layers.keys() == ["UVMap"]
    assert own(cube).density() == approx(300, rel=1e-4)


def test_unrealized_instances(tmp_path):
    obj = add("cube", size=10)
    add_nodes(
        obj, lambda node, mesh: node("InstanceOnPoints", {0: mesh, 2: node("MeshIcoSphere")[0]})[0]
    )
    stacked(obj)
    result = own(*through_stock_fbx(tmp_path))
    assert len(result.uv) == 8 * 20
    result.assert_valid()


@pytest.mark.parametrize("name", ["Other", "Z"])
def test_channel_0_covers_joined_meshes_whose_maps_differ(tmp_path, name):
    other, obj = add("cone", uvs=True, location=(4, 0, 0)), add("cube", uvs=True)
    other.data.uv_layers[0].name = name
    other.hide_set(True)

    def join(node, mesh):
        return node(
            "JoinGeometry",
            {0: [mesh, node("ObjectInfo", {0: other}, transform_space="RELATIVE")[4]]},
        )[0]

    add_nodes(obj, join)
    stacked(obj)
    joined = through_stock_fbx(tmp_path)[1]
    own(joined).assert_valid()
    assert own(joined).density() == approx(300, rel=1e-4)


@pytest.mark.parametrize("names", [["UVMap", "UV2"], ["UV2", "UVMap"], ["B", "A", "C"]])
def test_channel_order_survives_join_geometry(tmp_path, names):
    obj = add("cube")
    for name in names:
        obj.data.uv_layers.new(name=name)
    add_nodes(obj, lambda node, mesh: node("JoinGeometry", {0: [mesh, node("MeshCube")[0]]})[0])
    api.export([stacked(obj)], tmp_path / "out.fbx")
    assert imported(tmp_path / "out.fbx")[0].data.uv_layers.keys() == names


@pytest.mark.parametrize("domain", ["CORNER", "POINT"])
def test_uvs_stored_as_3d_vectors_become_a_real_map(tmp_path, domain):
    obj = add("plane")

    def grid(node, _):
        mesh, uv = node("MeshGrid")
        inputs = {0: mesh, "Name": "Coords", "Value": uv}
        return node("StoreNamedAttribute", inputs, data_type="FLOAT_VECTOR", domain=domain)[0]

    add_nodes(obj, grid)
    stacked(obj, [{"type": "texel_density", "density": 100, "uv_map": "Coords"}])
    assert own(*through_stock_fbx(tmp_path), "Coords").density() == approx(100, rel=1e-4)


@pytest.mark.parametrize("engine", ["unity", "unreal", "godot"])
@pytest.mark.parametrize("state", ["plain", "edit", "hidden", "disabled", "excluded"])
def test_export_is_fresh_and_leaves_the_scene_alone(scene, tmp_path, engine, state):
    add("cone")
    obj = stacked(add("cube"))
    collection = bpy.data.collections.new("Props")
    scene.collection.children.link(collection)
    collection.objects.link(obj)
    scene.collection.objects.unlink(obj)
    {
        "plain": lambda: None,
        "edit": lambda: bpy.ops.object.mode_set(mode="EDIT"),
        "hidden": lambda: obj.hide_set(True),
        "disabled": lambda: setattr(obj, "hide_viewport", True),
        "excluded": lambda: setattr(
            bpy.context.view_layer.layer_collection.children[0], "exclude", True
        ),
    }[state]()
    obj.modifiers.new("Array", "ARRAY")

    def snapshot():
        bpy.context.view_layer.update()
        return obj.mode, obj.visible_get(), obj.users_collection, bpy.context.selected_objects

    before = snapshot()
    api.export([obj], tmp_path / "new folder" / "out.fbx", engine)
    assert snapshot() == before
    assert [path.name for path in (tmp_path / "new folder").iterdir()] == ["out.fbx"]
    result = own(*imported(tmp_path / "new folder" / "out.fbx"))
    assert len(result.uv) == 24
    assert result.density() == approx(300, rel=1e-4)


def test_objects_that_share_a_mesh_each_get_their_density(tmp_path):
    obj = stacked(add("cube"))
    bpy.ops.object.duplicate(linked=True)
    bpy.context.object.scale = (5, 5, 5)
    api.export([obj, bpy.context.object], tmp_path / "out.fbx")
    assert [mesh.name for mesh in bpy.data.meshes if mesh.name[0] != "."] == ["Cube"]
    assert [own(each).density() for each in imported(tmp_path / "out.fbx")] == approx(
        [300] * 2, rel=1e-4
    )


def test_a_script_may_walk_all_objects_of_the_file(tmp_path):
    stacked(add("cube"))
    for obj in list(bpy.data.objects):
        api.set_recipe(obj, "tiling")
    api.export(bpy.data.objects, tmp_path / "out.fbx")
    assert own(*imported(tmp_path / "out.fbx")).density() == approx(512, rel=1e-4)
    assert bpy.data.objects.keys() == ["Cube"]


def test_a_failed_step_stops_the_export_and_keeps_the_old_file(tmp_path):
    obj = stacked(add("cube"), [{"type": "unwrap", "material": "Brick"}])
    path = tmp_path / "out.fbx"
    path.write_bytes(b"old")
    with pytest.raises(api.TexelStackError, match=r'"Cube": Unwrap: .*"Brick"'):
        api.export([obj], path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_wrong_arguments_and_empty_exports_are_errors(tmp_path):
    obj = add("cube")
    (tmp_path / "file").touch()
    for objects, path, engine, cause in (
        ([], "a.fbx", "unity", "nothing to export"),
        ([from_faces([], [])], "a.fbx", "unity", "nothing to export"),
        ([obj], "a.fbx", "source", "no engine"),
        ([obj], "a.blend", "unity", "must end in"),
        ([obj], "file/a.fbx", "unity", "Could not write"),
    ):
        with pytest.raises(api.TexelStackError, match=cause):
            api.export(objects, tmp_path / path, engine)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_the_obj_exporter_is_fresh_too(tmp_path):
    obj = stacked(add("cube"))
    obj.modifiers.new("Bevel", "BEVEL")
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "out.obj"))
    expected = np.sort(shown(obj).uv.ravel())
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.obj_import(filepath=str(tmp_path / "out.obj"))
    assert np.allclose(np.sort(own(bpy.data.objects["Cube"]).uv.ravel()), expected, atol=1e-5)
