"""The stack behaves as a modifier, whatever the user does."""

import bpy
import bmesh
import numpy as np
import pytest
from pytest import approx

from scenes import (
    DENSE,
    add,
    add_nodes,
    assert_fresh,
    carrier,
    from_faces,
    judged,
    messages,
    own,
    paint,
    select,
    shown,
    stacked,
    through_stock_fbx,
)
from texel_stack import api

pytestmark = pytest.mark.usefixtures("scene")


def test_the_source_mesh_is_untouched():
    obj = add("monkey", uvs=True)
    before = own(obj).uv
    assert not np.allclose(shown(stacked(obj)).uv, before)
    assert np.array_equal(own(obj).uv, before)


def test_a_boolean_cutter_is_followed():
    cutter, obj = (
        add("uv_sphere", segments=12, ring_count=6, location=(1, 0, 0), radius=0.7),
        add("cube"),
    )
    obj.modifiers.new("Boolean", "BOOLEAN").object = cutter
    stacked(obj)
    cutter.location = (1, 0.9, 0.8)
    assert_fresh(obj)


def test_edit_mode_is_followed():
    obj = stacked(add("cube"))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    bpy.ops.transform.resize(value=(3, 1, 1))
    result = shown(obj)
    assert len(result.uv) == 48
    assert result.density() == approx(300, rel=1e-4)
    assert result.stretch < 1.03


def test_a_rotated_edge_is_noticed_though_counts_stay():
    source = from_faces([(0, 0, 0), (2, 0, 0), (2, 1, 1), (0, 1, 0)], [(0, 1, 2), (0, 2, 3)])
    obj = add("plane")
    add_nodes(obj, lambda node, _: node("ObjectInfo", {0: source})["Geometry"])
    stacked(obj)
    editable = bmesh.new()
    editable.from_mesh(source.data)
    bmesh.ops.rotate_edges(editable, edges=[edge for edge in editable.edges if edge.is_manifold])
    editable.to_mesh(source.data)
    source.data.update()
    assert_fresh(obj)
    assert shown(obj).stretch == approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "domain", "kind"),
    [("uv_seam", "EDGE", "BOOLEAN"), ("sharp_edge", "EDGE", "BOOLEAN"), ("cut", "EDGE", "FLOAT"),
     ("material_index", "FACE", "INT")],
)  # fmt: skip
def test_every_input_is_watched_when_it_comes_from_upstream(name, domain, kind):
    source = add("grid", x_subdivisions=2, y_subdivisions=1)
    paint(source, "A", [])
    paint(source, "B", [])
    source.data.attributes.new("cut", "FLOAT", "EDGE")
    obj = add("plane")
    add_nodes(obj, lambda node, _: node("ObjectInfo", {0: source})["Geometry"])
    stacked(
        obj, [{"type": "seams", "attribute": "cut", "every_material": True}, {"type": "unwrap"}]
    )
    assert shown(obj).islands == 1
    attribute = source.data.attributes.get(name) or source.data.attributes.new(name, kind, domain)
    for item in attribute.data[1:] if domain == "FACE" else attribute.data:
        item.value = 1
    source.data.update()
    assert shown(obj).islands == 2


def test_a_bevelled_curve_gets_uvs(tmp_path):
    bpy.ops.curve.primitive_bezier_curve_add()
    obj = stacked(bpy.context.object)
    obj.data.bevel_depth = 0.1
    assert_fresh(obj)
    densities = [own(each).density() for each in through_stock_fbx(tmp_path)]
    assert densities == approx([300], rel=1e-4)


def test_scale_and_unit_scale_are_followed(scene):
    obj = stacked(add("cube"))
    obj.scale = (3, 1, -0.5)
    assert_fresh(obj)
    scene.unit_settings.scale_length = 0.1
    assert_fresh(obj)


def test_moving_and_turning_compute_nothing(runs):
    obj = stacked(add("monkey"))
    before = shown(obj).uv
    runs.clear()
    obj.location, obj.rotation_euler = (1000, 3, 2), (0.3, 1, 2)
    assert np.array_equal(shown(obj).uv, before)
    assert not runs


def test_steps_above_a_changed_setting_do_not_run(runs):
    obj = stacked(add("monkey"))
    runs.clear()
    obj.texel_stack.steps[2].texel_density.density = 100
    assert shown(obj).density() == approx(100, rel=1e-4)
    assert runs == ["texel_density"]


def test_the_active_map_is_followed():
    obj = stacked(add("cube", uvs=True))
    original = own(obj).uv
    obj.data.uv_layers.new(name="Second")
    obj.data.uv_layers.active_index = 1
    assert shown(obj, "Second").density() == approx(300, rel=1e-4)
    assert np.array_equal(shown(obj, "UVMap").uv, original)


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_gets_a_result_of_its_own(linked):
    obj = stacked(add("cube"))
    bpy.ops.object.duplicate(linked=linked)
    copy = bpy.context.object
    copy.scale = (4, 1, 1)
    assert_fresh(copy)
    assert_fresh(obj)
    assert (copy.data == obj.data) == linked


def test_a_copied_modifier_brings_its_steps():
    other, obj = add("cone"), stacked(add("cube"))
    select(obj, other)
    bpy.ops.object.make_links_data(type="MODIFIERS")
    assert_fresh(other)
    assert_fresh(obj)


def test_removing_the_modifier_removes_the_stack():
    obj = stacked(add("cube"))
    obj.modifiers.remove(carrier(obj))
    bpy.context.view_layer.update()
    assert api.get_recipe(obj)["steps"] == []


def test_convert_to_mesh_keeps_the_result():
    obj = stacked(add("monkey"))
    before = shown(obj).uv
    bpy.ops.object.convert(target="MESH")
    assert np.array_equal(own(obj).uv, before)
    assert np.array_equal(shown(obj).uv, before)
    assert not obj.modifiers


def test_undo_and_redo():
    stacked(add("cube"))
    bpy.ops.ed.undo_push()
    history = [shown(bpy.context.object).uv]
    for edit in (
        lambda obj: obj.modifiers.new("Subdivision", "SUBSURF"),
        lambda obj: setattr(obj, "scale", (2, 1, 1)),
        lambda obj: setattr(obj.texel_stack.steps[2].texel_density, "density", 50),
        lambda obj: bpy.ops.texel_stack.use_preset(preset="tiling"),
    ):
        edit(bpy.context.object)
        bpy.ops.ed.undo_push()  # as in the window, before the update
        history.append(shown(bpy.context.object).uv)
    for expected in history[-2::-1]:
        bpy.ops.ed.undo()
        assert np.array_equal(shown(bpy.context.object).uv, expected)
    for expected in history[1:]:
        bpy.ops.ed.redo()
        assert np.array_equal(shown(bpy.context.object).uv, expected)


def test_animation_is_followed(scene):
    obj = add("cube")
    array = obj.modifiers.new("Array", "ARRAY")
    for frame in (1, 4):
        array.count = frame
        array.keyframe_insert("count", frame=frame)
    stacked(obj)
    for frame in (1, 4, 1):
        scene.frame_set(frame)
        assert len(shown(obj).uv) == 12 * frame
        assert_fresh(obj)


def test_a_failed_step_changes_nothing_and_says_why():
    obj = add("cube", uvs=True)
    stacked(obj, [{"type": "seams", "attribute": "Cuts"}, {"type": "unwrap"}])
    assert np.array_equal(shown(obj).uv, own(obj).uv)
    assert '"Cuts"' in messages(obj)
    obj.data.attributes.new("Cuts", "BOOLEAN", "EDGE")
    obj.data.update()
    assert not messages(obj)
    assert not np.array_equal(shown(obj).uv, own(obj).uv)


def test_renaming_a_material_is_noticed():
    obj = add("cube")
    paint(obj, "Stone", [])
    assert '"Brick"' in messages(stacked(obj, [{"type": "unwrap", "material": "Brick"}]))
    bpy.data.materials["Stone"].name = "Brick"
    assert not messages(obj)


def test_nan_positions_name_the_object_and_recover():
    obj = stacked(add("cube", uvs=True))
    obj.data.vertices[0].co.x = float("nan")
    assert "NaN" in messages(obj)
    assert '"Cube"' in messages(obj)
    assert np.array_equal(shown(obj).uv, own(obj).uv)
    obj.data.vertices[0].co.x = -1
    assert_fresh(obj)


@pytest.mark.parametrize("points", [[], [(0, 0, 0), (1, 0, 0)]])
def test_a_mesh_without_faces_is_no_error(points):
    obj = stacked(from_faces(points, []), [*DENSE, {"type": "align"}, {"type": "pack"}])
    assert not messages(obj)
    assert not any(
        each.is_instance for each in bpy.context.evaluated_depsgraph_get().object_instances
    )


def test_a_hidden_object_catches_up():
    obj = stacked(add("cube"))
    obj.hide_viewport = True
    obj.modifiers.new("Bevel", "BEVEL")
    bpy.context.view_layer.update()
    obj.hide_viewport = False
    assert_fresh(obj)


def test_an_instanced_collection_is_live(scene):
    obj = stacked(add("cube"))
    collection = bpy.data.collections.new("Kit")
    collection.objects.link(obj)
    scene.collection.objects.unlink(obj)
    bpy.ops.object.collection_instance_add(collection="Kit")
    obj.modifiers.new("Array", "ARRAY")
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    found = [judged(each.object.data, each.matrix_world) for each in instances if each.is_instance]
    assert [each.density() for each in found] == approx([300], rel=1e-4)


def test_a_render_gets_uvs_for_its_own_subdivision_level(scene, tmp_path):
    obj = add("grid", size=8)
    subdivision = obj.modifiers.new("Subdivision", "SUBSURF")
    subdivision.levels, subdivision.render_levels = 1, 2
    material = bpy.data.materials.new("UV")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    tree = material.node_tree
    tree.links.new(
        tree.nodes.new("ShaderNodeUVMap").outputs[0], tree.nodes["Material Output"].inputs[0]
    )
    obj.data.materials.append(material)
    stacked(obj)
    bpy.ops.object.camera_add(location=(0, 0, 5), rotation=(0, 0, 0))
    scene.camera, scene.render.engine = bpy.context.object, "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    scene.render.resolution_x = scene.render.resolution_y = 8
    scene.render.filepath = str(tmp_path / "uv.png")
    bpy.ops.render.render(write_still=True)
    pixels = np.reshape(bpy.data.images.load(scene.render.filepath).pixels[:], (-1, 4))
    assert pixels[:, :2].min() > 0.2
    assert np.ptp(pixels[:, 0]) > 0.1
    assert_fresh(obj)


def test_edits_leave_no_data_blocks_behind():
    obj = add("cube")
    array = obj.modifiers.new("Array", "ARRAY")
    stacked(obj)
    before = len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.node_groups)
    for count in range(1, 12):
        array.count = count
        api.set_recipe(obj, None)
        stacked(obj)
    assert (len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.node_groups)) == before


def test_no_timer_is_left_running():
    from texel_stack.blender import deferred

    stacked(add("monkey"))
    assert not bpy.app.timers.is_registered(deferred.run_waiting)


@pytest.mark.parametrize("steps", [DENSE, DENSE[2:]], ids=["unwrapped", "own"])
def test_the_noise_in_bevels_uvs_leaves_no_tap(steps):
    obj = add("monkey", uvs=True)
    obj.modifiers.new("Bevel", "BEVEL").width = 0.02
    stacked(obj, steps)
    for _ in range(5):
        obj.data.vertices[0].co.z += 0.01
        assert shown(obj).density() == approx(300, rel=1e-4)


def test_a_vertex_group_named_as_an_attribute_leaves_no_tap():
    obj = add("cube", uvs=True)
    obj.vertex_groups.new(name="Group").add([0, 1], 1, "REPLACE")
    assert "edge attribute" in messages(stacked(obj, [{"type": "seams", "avoid": "Other"}]))
    assert "per edge" in messages(stacked(obj, [{"type": "seams", "avoid": "Group"}]))
    shown(
        stacked(obj, [{"type": "seams", "attribute": "Group"}, {"type": "unwrap"}])
    ).assert_valid()


@pytest.mark.parametrize("kind", ["CurvePrimitiveCircle", "Points"])
def test_curves_or_points_beside_the_mesh_leave_no_tap(kind):
    obj = add("cube")
    add_nodes(obj, lambda node, mesh: node("JoinGeometry", {0: [mesh, node(kind)[0]]})[0])
    assert shown(stacked(obj)).density() == approx(300, rel=1e-4)
