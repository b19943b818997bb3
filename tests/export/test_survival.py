"""What Texel Stack's export keeps, and that it leaves the scene alone."""

import os

import bpy
import assimp_py
import numpy as np
import pytest
from pytest import approx

import shapes
from scenes import (
    DENSE,
    add,
    add_colors,
    add_image,
    add_nodes,
    add_rig,
    color_step,
    corner_points,
    engine_bytes,
    from_faces,
    imported,
    own,
    paint,
    reopened,
    select,
    stacked,
    values,
)
from texel_stack import api
from texel_stack.blender.export import export as exporting
from texel_stack.blender.export import writers
from texel_stack.blender.materials import new_material

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture(params=["fbx", "glb"])
def path(request, tmp_path):
    return tmp_path / f"out.{request.param}"


def snapshot():
    """All of the file that an export could disturb."""
    bpy.context.view_layer.update()
    kinds = (
        "objects",
        "meshes",
        "scenes",
        "shape_keys",
        "armatures",
        "actions",
        "collections",
        "materials",
    )
    names = {kind: [(each.name, each.users) for each in getattr(bpy.data, kind)] for kind in kinds}
    states = [
        (
            obj.mode,
            obj.visible_get(),
            obj.select_get(),
            obj.data,
            obj.matrix_world.copy(),
            obj.show_only_shape_key,
            obj.active_shape_key_index,
            [each.show_viewport for each in obj.modifiers],
            api.get_recipe(obj),
        )
        for obj in bpy.context.scene.objects
    ]
    return (
        names,
        states,
        bpy.context.scene,
        bpy.context.scene.frame_current,
        bpy.context.view_layer,
        bpy.context.object,
    )


def box(obj):
    points = corner_points(obj)
    return np.r_[points.min(axis=0), points.max(axis=0)]


def with_key(obj):
    obj.shape_key_add(name="Basis")
    key = obj.shape_key_add(name="Tall")
    key.value = 0
    for point in key.data:
        point.co.z *= 2
    return key


@pytest.mark.parametrize("modifier", [None, "SUBSURF", "MIRROR", "shared"])
def test_shape_keys_survive_beside_a_stack_and_modifiers(path, modifier):
    obj = add("monkey")
    key = with_key(obj)
    if modifier == "shared":
        bpy.ops.object.duplicate(linked=True)
    elif modifier:
        obj.modifiers.new("Modifier", modifier)
    rest = box(stacked(obj))
    key.value, obj.active_shape_key_index = 0.5, 1
    before = snapshot()
    api.export([obj], path)
    assert snapshot() == before
    assert obj.data.shape_keys.key_blocks.keys() == ["Basis", "Tall"]
    (found,) = imported(path)
    assert found.name == "Suzanne"
    assert own(found).density() == approx(300, rel=1e-3), "UVs are those of the basis"
    found.data.shape_keys.key_blocks["Tall"].value = 1
    assert box(found) == approx(rest * [1, 1, 2, 1, 1, 2], abs=1e-4)


def test_a_modifier_that_changes_faces_with_a_key_stops_the_export(path):
    obj = add("cube")
    for point in with_key(obj).data:
        point.co.x *= 0.01
    obj.modifiers.new("Weld", "WELD").merge_threshold = 0.1
    before = snapshot()
    with pytest.raises(api.TexelStackError, match=r'lose its shape keys: with "Tall".*Weld'):
        api.export([obj], path)
    assert snapshot() == before
    assert not list(path.parent.iterdir())


def test_a_rig_with_skin_and_animation(scene, path):
    obj = add("cylinder", vertices=8)
    bone = add_rig(obj)
    rig = obj.parent = bone.id_data
    obj.modifiers.new("Subdivision", "SUBSURF").subdivision_type = "SIMPLE"
    key = with_key(obj)
    for frame, shift in ((1, 0), (9, 3)):
        bone.location.x, key.value = shift, shift / 3
        bone.keyframe_insert("location", frame=frame)
        key.keyframe_insert("value", frame=frame)
    stacked(obj)
    scene.frame_set(9)
    posed, bone.location.x = box(obj), 7  # not keyed
    before = snapshot()
    api.export([obj], path)
    assert (snapshot(), bone.location.x, rig.data.pose_position) == (before, 7, "POSE")
    (found,) = imported(path)
    assert (found.parent.name, found.find_armature().name) == ("Armature", "Armature")
    bpy.context.scene.frame_set(9)
    assert box(found) == approx(posed, abs=0.02)
    assert posed[3] == approx(4)


@pytest.mark.parametrize("what", ["object", "key", "orphan"])
def test_animation_of_props(scene, path, what):
    obj, still = stacked(add("cube")), add("cone")
    owner, name, end = (
        (with_key(obj), "value", 1) if what == "key" else (obj, "location", (0, 4, 0))
    )
    if what == "orphan":
        obj.parent = add("plane", location=(5, 0, 0), rotation=(0, 0, 1))
    owner.keyframe_insert(name, frame=1)
    setattr(owner, name, end)
    owner.keyframe_insert(name, frame=9)
    scene.frame_end = 9
    scene.frame_set(9)
    expected = [box(still), box(obj)]
    scene.frame_set(1)
    api.export([obj, still], path)
    found = imported(path)
    bpy.context.scene.frame_set(9)
    assert np.array([box(each) for each in found]) == approx(np.array(expected), abs=1e-3)


@pytest.mark.parametrize("engine", ["unity", "unreal", "godot"])
@pytest.mark.parametrize("unit", [1, 0.01])
def test_hierarchy_and_size(scene, path, engine, unit):
    scene.unit_settings.scale_length = unit
    bpy.ops.object.empty_add(location=(1, 0, 0), rotation=(0, 0, 0.5))
    chain = [bpy.context.object]
    for step in range(3):
        chain.append(stacked(add("cone", location=(0, 2, step), rotation=(0.3, 0, step))))
        chain[-1].parent, chain[-1].scale = chain[-2], (1.5,) * 3
    expected = [box(each) * unit for each in chain[1:]]
    api.export(chain, path, engine)
    found = imported(path)
    assert [each.parent.name for each in found] == ["Empty", "Cone", "Cone.001"]
    assert np.array([box(each) for each in found]) == approx(np.array(expected), abs=1e-3 * unit)


@pytest.mark.parametrize("engine", ["unity", "unreal", "godot"])
def test_an_empty_with_a_cube_has_no_scale_of_100_and_no_turn(tmp_path, engine):
    from io_scene_fbx import parse_fbx

    bpy.ops.object.empty_add()
    empty, cube = bpy.context.object, stacked(add("cube"))
    cube.parent = empty
    api.export([empty, cube], tmp_path / "out.fbx", engine)
    objects = next(
        each
        for each in parse_fbx.parse(str(tmp_path / "out.fbx"))[0].elems
        if each.id == b"Objects"
    )
    models = [each for each in objects.elems if each.id == b"Model"]
    assert len(models) == 2
    for model in models:
        found = {
            each.props[0]: each.props[4:]
            for each in next(e for e in model.elems if e.id == b"Properties70").elems
        }
        assert found.get(b"Lcl Rotation", [0] * 3) == approx([0] * 3, abs=1e-4)
        assert found.get(b"Lcl Scaling", [1] * 3) == approx([1] * 3)


def test_linked_duplicates_with_equal_results_are_one_geometry(path):
    first = stacked(add("cube"))
    for _ in range(3):
        bpy.ops.object.duplicate(linked=True)
        bpy.context.object.location.x += 3
    bpy.context.object.scale = (2, 2, 2)
    api.export(bpy.context.scene.objects, path)
    assert first.data.users == 4
    found = imported(path)
    assert [each.data.users for each in found] == [3, 3, 3, 1]
    assert [own(each).density() for each in found] == approx([300] * 4, rel=1e-4)


def test_materials_textures_and_custom_normals(path):
    obj = add("cube")
    paint(obj, "A", []), paint(obj, "B", [0, 1])
    obj.material_slots[1].link, obj.material_slots[1].material = (
        "OBJECT",
        bpy.data.materials.new("Own"),
    )
    material = obj.material_slots[0].material
    material.use_nodes = True
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = add_image("Packed", np.full((4, 4, 4), 0.2))
    texture.image.filepath_raw = "//packed.png"
    texture.image.pack()
    material.node_tree.links.new(
        texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0]
    )
    obj.data.shade_smooth()
    bent = values(obj.data.vertices, "co", 3) + np.array([0, 0, 0.7])
    obj.data.normals_split_custom_set_from_vertices(
        (bent / np.linalg.norm(bent, axis=1)[:, None]).tolist()
    )
    api.export([stacked(obj)], path)
    (found,) = imported(path)
    assert found.data.materials.keys() == ["A", "Own"]
    assert sum(face.area for face in found.data.polygons if face.material_index) == approx(8)
    assert bpy.data.images[0].pixels[0] == approx(0.2, abs=0.01)
    normal = (
        values(found.data.corner_normals, "vector", 3)
        @ np.array(found.matrix_world.to_3x3().normalized()).T
    )
    bent = corner_points(found) + np.array([0, 0, 0.7])
    assert normal == approx(bent / np.linalg.norm(bent, axis=1)[:, None], abs=0.01)


@pytest.mark.parametrize("kind", ["BYTE_COLOR", "FLOAT_COLOR"])
@pytest.mark.parametrize("materials", [0, 3])
def test_the_active_colors_come_first_with_the_same_bytes_in_both_formats(path, kind, materials):
    obj = from_faces(*shapes.split(shapes.dome(8)))
    for number in range(materials):
        paint(obj, f"M{number}", range(number * 20, 64))
    if materials:  # It shows other colors, and no alpha.
        obj.data.materials[1] = new_material(
            "Other",
            lambda nodes: {"Base Color": nodes.node("ShaderNodeVertexColor", layer_name="C")[0]},
        )
    for name in "ABC":
        add_colors(obj, name, kind, "CORNER", 0.9)
    obj.data.color_attributes.active_color_name = "B"
    api.export([stacked(obj, [color_step("rgba = vertex / 255")])], path)
    meshes = assimp_py.import_file(str(path), assimp_py.Process_Triangulate).meshes
    found = np.concatenate(
        [np.reshape(mesh.colors[0], (mesh.num_vertices, -1)) for mesh in meshes]
    ) * np.float32(255)
    assert (found.shape[1], np.ptp(found, axis=1).max() < 0.3) == (4, True)
    assert (
        sorted(set(found[:, 0].astype(int)))
        == sorted(set(np.round(found[:, 0])))
        == list(range(256))
    )
    if path.suffix == ".fbx":
        assert engine_bytes(path)[:, 3].tolist() == list(range(256))


@pytest.mark.parametrize("recipe", [None, {"steps": [*DENSE, color_step("r = instance / 255")]}])
def test_node_instances_are_realized_without_a_stack(path, recipe):
    obj = add("cube", size=10)
    add_nodes(
        obj, lambda node, mesh: node("InstanceOnPoints", {0: mesh, 2: node("MeshIcoSphere")[0]})[0]
    )
    before = snapshot()
    api.export([obj], path, recipe=recipe)
    assert snapshot() == before
    if recipe and path.suffix == ".fbx":
        assert set(engine_bytes(path)[:, 0]) == set(range(1, 9))
    (found,) = imported(path)
    assert len(found.data.polygons) == 160
    assert not recipe or own(found).density() == approx(300, rel=1e-4)


def test_a_recipe_for_this_export_leaves_stacks_alone(path):
    bpy.ops.curve.primitive_bezier_circle_add()
    curve, obj = bpy.context.object, stacked(add("cube"))
    curve.data.bevel_depth = 0.2
    api.export([curve, obj], path, recipe="tiling")
    assert not curve.modifiers
    assert [own(each).density() for each in imported(path)] == approx([512, 300], rel=1e-4)
    with pytest.raises(api.TexelStackError, match=r'"Cube": Unwrap: .*Brick'):
        api.export(
            [bpy.data.objects["Cube"]],
            path,
            recipe={"steps": [{"type": "unwrap", "material": "Brick"}]},
        )


def test_collection_and_vertex_instances(scene, path):
    kit, part = bpy.data.collections.new("Kit"), stacked(add("cube", location=(1, 0, 0)))
    kit.objects.link(part)
    scene.collection.objects.unlink(part)
    kit.children.link(cutters := bpy.data.collections.new("Cutters"))
    cutters.objects.link(bpy.data.objects.new("Cutter", part.data))
    cutters.hide_viewport = True
    kit.objects.link(bpy.data.objects.new("SOCKET_Top", None))
    bpy.ops.object.collection_instance_add(collection="Kit", location=(0, 9, 0))
    instancer, cone, plane = bpy.context.object, stacked(add("cone")), add("plane")
    cone.parent, plane.instance_type = plane, "VERTS"
    api.export([instancer, plane], path)
    found = imported(path)
    assert [each.parent and each.parent.name for each in found] == [*["Plane"] * 4, "Kit", None]
    assert box(found[4]) == approx([0, 8, -1, 2, 10, 1], abs=1e-4)
    assert own(found[4]).density() == approx(300, rel=1e-4)
    assert any(name.startswith("SOCKET_Top") for name in bpy.data.objects.keys())


@pytest.mark.parametrize("stack", [False, True])
def test_a_linked_object_exports_and_its_library_is_unchanged(tmp_path, path, stack):
    obj = add("cube")
    with_key(obj)
    obj.modifiers.new("Subdivision", "SUBSURF")
    if stack:
        stacked(obj)
    bpy.ops.wm.save_as_mainfile(filepath=str(library := tmp_path / "library.blend"))
    saved = library.read_bytes()
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.objects = ["Cube"]
    bpy.context.collection.objects.link(linked.objects[0])
    before = snapshot()
    api.export(linked.objects, path, recipe={"steps": DENSE})
    assert (snapshot(), library.read_bytes()) == (before, saved)
    (found,) = imported(path)
    assert (found.name, own(found).density()) == ("Cube", approx(300, rel=1e-3))
    assert "Tall" in found.data.shape_keys.key_blocks


def test_a_file_for_each_object_or_collection(scene, path):
    objects = [stacked(add("cube", location=(x, 0, 0))) for x in (3, 6, 9)]
    objects[0].name, objects[1].name, objects[2].parent = "../a:b", "CON", objects[1]
    scene.collection.children.link(props := bpy.data.collections.new("Prøps"))
    props.objects.link(objects[0])
    scene.collection.objects.unlink(objects[0])
    props.objects.link(objects[2])
    api.export(objects[2:], path, split="collection")
    assert len(list(path.parent.iterdir())) == 2, "it is in both"
    assert [each.stem for each in api.export(objects, path, split="collection")] == [
        "Prøps",
        "Scene Collection",
    ]
    files = api.export(objects, path, split="object", at_origin=True)
    assert files == [path.with_stem("_a_b"), path.with_stem("_CON")]
    objects[0].name = "con"
    with pytest.raises(api.TexelStackError, match="would both be written"):
        api.export(objects, path, split="object")
    assert [box(each)[0] for each in imported(files[1])] == approx([-1, 8], abs=1e-4)


def test_one_file_leaves_nothing_for_the_next(scene, path):
    scene.unit_settings.scale_length = 0.5
    objects = [stacked(add("cube", location=(x, 0, 0))) for x in (3, 6, 9)]
    before = snapshot()
    files = api.export(objects, path, split="object")
    assert snapshot() == before
    assert [[box(each)[0] for each in imported(file)] for file in files] == [
        [approx(x, abs=1e-4)] for x in (1, 2.5, 4)
    ]


def test_a_disabled_exporter_is_named(tmp_path):
    obj = stacked(add("cube"))
    bpy.ops.preferences.addon_disable(module="io_scene_fbx")
    try:
        with pytest.raises(api.TexelStackError, match="FBX add-on is disabled"):
            api.export([obj], tmp_path / "out.fbx")
    finally:
        bpy.ops.preferences.addon_enable(module="io_scene_fbx")
    assert api.export([obj], tmp_path / "out.fbx")


@pytest.mark.parametrize(
    "fault", [KeyboardInterrupt, ZeroDivisionError, "full disk", "torn", "other colors"]
)
def test_a_fault_in_the_middle_loses_nothing(monkeypatch, path, fault):
    objects = [stacked(add(kind), [*DENSE, color_step("r = 0.5")]) for kind in ("cone", "cube")]
    with_key(objects[0]), add_rig(objects[1])
    bpy.ops.object.mode_set(mode="EDIT")
    (old := path.with_stem("Cone")).write_bytes(b"old")
    real, calls = writers.WRITERS[path.suffix], []

    def failing(scene, draft, engine):
        real(scene, draft, engine)
        calls.append(draft)
        if len(calls) < 2:
            return
        if fault == "torn":
            os.truncate(draft, draft.stat().st_size // 2)
        elif fault == "other colors":
            next(obj for obj in scene.objects if obj.type == "MESH").data.color_attributes[0].data[
                0
            ].color[0] = 0
        else:
            raise OSError(28, "No space left on device") if fault == "full disk" else fault

    monkeypatch.setitem(exporting.WRITERS, path.suffix, failing)
    before = snapshot()
    causes = {
        "full disk": "No space left",
        "torn": "cannot be read back",
        "other colors": "colors of .* did not arrive",
    }
    with pytest.raises(api.TexelStackError if fault in causes else fault, match=causes.get(fault)):
        api.export(objects, path, split="object")
    assert snapshot() == before
    assert [(each, each.read_bytes()) for each in path.parent.iterdir()] == [(old, b"old")]


def test_the_operators_remember_their_settings_in_the_file(tmp_path):
    stacked(add("cone"))
    select(add("cube"))
    assert not bpy.ops.texel_stack.export_again.poll()
    bpy.ops.texel_stack.export_glb(filepath=str(tmp_path / "out"), recipe="tiling")
    reopened(tmp_path)
    (tmp_path / "out.glb").unlink()
    bpy.ops.texel_stack.export_again()
    assert [own(each).density() for each in imported(tmp_path / "out.glb")] == approx(
        [512], rel=1e-4
    )


def test_the_collection_exporter(scene, path):
    add("cone")
    scene.collection.children.link(props := bpy.data.collections.new("Props"))
    bpy.context.view_layer.active_layer_collection = (
        bpy.context.view_layer.layer_collection.children[0]
    )
    stacked(add("cube")).hide_set(True)
    bpy.ops.collection.exporter_add(name="TEXEL_STACK_FH_" + path.suffix[1:])
    props.exporters[0].export_properties.filepath = str(path)
    bpy.ops.collection.export_all()
    assert [own(each).density() for each in imported(path)] == approx([300], rel=1e-4)
