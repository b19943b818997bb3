"""The density, selection and seam tools, previews' data and the assets."""

from contextlib import contextmanager

import bpy
import numpy as np
import pytest
from pytest import approx

import shapes
from scenes import (
    DENSE,
    UNWRAP,
    add,
    add_nodes,
    evaluated_mesh,
    from_faces,
    messages,
    own,
    paint,
    select,
    shown,
    stacked,
    values,
)
from texel_stack import api

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.texel_stack
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
SIZE = {"texture_size": (1024, 1024)}


def quads(*maps):
    """Separate squares of 1 m, each with its own UVs."""
    points = [(x + 2 * n, y, 0) for n in range(len(maps)) for x, y in SQUARE]
    return from_faces(points, np.arange(len(points)).reshape(-1, 4).tolist(), maps)


def measured(**settings):
    assert ops.get_density(**(SIZE | settings)) == {"FINISHED"}
    return bpy.context.window_manager.texel_stack_measured


def selection(obj):
    obj.update_from_editmode()
    return [face.index for face in obj.data.polygons if face.select]


@contextmanager
def editing(obj, faces):
    bpy.context.tool_settings.mesh_select_mode = (False, False, True)
    for items in (obj.data.vertices, obj.data.edges, obj.data.polygons):
        items.foreach_set("select", np.zeros(len(items), bool))
    for face in faces:
        obj.data.polygons[face].select = True
    bpy.ops.object.mode_set(mode="EDIT")
    yield
    assert obj.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")


def flagged(mesh, name):
    found = mesh.attributes.get(name)
    return [] if found is None else np.flatnonzero(values(found.data, "value", 1, bool)).tolist()


def with_texture(obj, name, size, faces):
    paint(obj, name, faces)
    material = bpy.data.materials[name]
    material.use_nodes = True
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.new(name, *size)
    return node


def test_get_shows_the_whole_and_the_worst_island():
    obj = quads(SQUARE, SQUARE / 4 + 1)
    found = measured()
    assert (found.overall, found.lowest, found.highest, found.ratio, found.coverage) == approx(
        (746.4, 256, 1024, 1, 17 / 16), rel=1e-4
    )
    before = own(obj).uv
    ops.set_density(density=found.overall, **SIZE)
    assert np.array_equal(own(obj).uv, before)
    assert api.get_density([obj], (1024, 1024)).size_for(1400) == (2048, 2048)
    assert measured(texture_size=(2048, 512)).ratio == approx(4)


def test_get_counts_scale_units_and_concave_faces(scene):
    obj = add("plane", uvs=True, size=1)
    obj.scale = (2, 2, 2)
    assert measured().overall == approx(512)
    ops.set_density(density=100, **SIZE)
    assert measured().overall == approx(100)
    outline = np.array([(1, 0), (1, 0.3), (0.3, 0.3), (0.3, 1), (0, 1), (0, 0)])
    from_faces(np.c_[outline * 100, [0] * 6], [range(6)], outline)
    scene.unit_settings.scale_length = 0.01
    assert measured().overall == approx(1024)


def test_get_and_set_are_about_the_modifiers_result():
    obj = add("cube", uvs=True)
    plain = measured().overall
    obj.modifiers.new("Subdivision", "SUBSURF")
    assert measured().overall == approx(shown(obj).density((1024, 1024))) != approx(plain, rel=0.1)
    ops.set_density(density=100, **SIZE)
    assert measured().overall == approx(100, rel=1e-4)
    stacked(obj)
    assert measured(texture_size=(2048, 2048)).overall == approx(300, rel=1e-4)


def test_faulty_objects_are_named_and_the_others_measured(capfd):
    select(quads(SQUARE), quads(SQUARE * 0), add("cube"))
    assert measured().overall == approx(1024)
    said = capfd.readouterr().out
    assert '"Mesh.001": The UV map has no area' in said
    assert '"Cube": There is no UV map' in said


def test_selected_faces_and_their_islands():
    obj = add("grid", uvs=True, x_subdivisions=2, y_subdivisions=1)
    with editing(obj, [0]):
        assert (measured().coverage, measured(whole_islands=True).coverage) == approx((0.5, 1))
        ops.set_density(density=256, whole_islands=True, **SIZE)
        ops.set_density(density=128, **SIZE)
    assert [own(obj)[part].density((1024, 1024)) for part in (slice(2), slice(2, 4))] == approx(
        [128, 256]
    )
    with editing(obj, []), pytest.raises(RuntimeError, match="Select the faces"):
        measured()


@pytest.mark.parametrize(
    ("anchor", "low"),
    [
        ("origin", (0.1, 0.1)),
        ("top_left", (0.1, 0.6)),
        ("center", (0.35, 0.35)),
        ("bounds", (0.3, 0.3)),
        ("point", (0.2, 0.1)),
    ],
)
def test_anchors(anchor, low):
    obj = quads(SQUARE * 0.4 + 0.2)
    ops.set_density(density=0.2 * 1024, anchor=anchor, pivot=(0.2, 0), **SIZE)
    assert own(obj).uv.min(axis=(0, 1)) == approx(low)


def test_pick_paste_half_and_double(scene):
    scene.texel_stack_density.texture_size = (1024, 1024)
    model, other = quads(SQUARE / 2), quads(SQUARE)
    select(model, other)
    ops.pick_density(**SIZE)
    assert scene.texel_stack_density.density == approx(512)
    ops.set_density(density=scene.texel_stack_density.density, **SIZE)
    ops.scale_density(factor=0.5)
    assert [own(each).density((1024, 1024)) for each in (model, other)] == approx([256, 256])


def test_sizes_from_each_materials_image():
    obj = quads(SQUARE, SQUARE + 1, SQUARE + 2)
    node = with_texture(obj, "A", (256, 256), [0])
    with_texture(obj, "B", (512, 128), [1])
    paint(obj, "Plain", [2])
    found = measured(from_image=True)
    assert (found.lowest, found.highest) == approx((256, 1024))
    stacked(obj, [{"type": "texel_density", "density": 64, "from_image": True}])
    assert [shown(obj)[2 * n : 2 * n + 2].box[0] for n in range(3)] == approx(
        [1 / 4, 1 / 4, 1 / 32]
    )
    node.image = bpy.data.images.new("Larger", 1024, 1024)
    assert shown(obj)[:2].box[0] == approx(1 / 16)


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
@pytest.mark.parametrize("modifier", [None, "TRIANGULATE"])
def test_selecting(mode, modifier):
    sheared = SQUARE @ [[0.25, 0], [0.5, 0.25]] + 3
    obj = quads(SQUARE / 2, SQUARE / 4 + 0.1, SQUARE + 1, SQUARE * 0, sheared)
    if modifier:
        obj.modifiers.new("Modifier", modifier)
    bpy.ops.object.mode_set(mode=mode)
    for operator, settings, expected in (
        (ops.select_by_density, {"compare": "below", **SIZE}, [1, 3, 4]),
        (ops.select_by_density, {"compare": "near", **SIZE}, [0]),
        (ops.select_by_density, {"compare": "above", "extend": True, **SIZE}, [0, 2]),
        (ops.select_by_size, {"compare": "above", "size": 20}, [0, 2]),
        (ops.select_by_size, {"compare": "below", "size": 1}, [3]),
        (ops.select_by_fault, {"fault": "overlap"}, [0, 1]),
        (ops.select_by_fault, {"fault": "collapsed"}, [3]),
        (ops.select_by_fault, {"fault": "stretch"}, [4]),
        (ops.select_by_fault, {"fault": "flipped"}, []),
    ):
        operator(**settings)
        assert (obj.mode, selection(obj)) == (mode, expected), settings
    assert not [name for name in obj.data.attributes.keys() if "texel" in name]


def test_selecting_in_a_stacks_result_finds_the_source_faces():
    obj = add("cube")
    paint(obj, "A", []), paint(obj, "B", [4])
    obj.modifiers.new("Subdivision", "SUBSURF")
    stacked(obj, [*UNWRAP, {"type": "uv_script", "material": "B", "script": "uv = u * 0"}])
    ops.select_by_fault(fault="collapsed")
    assert selection(obj) == [4]
    add_nodes(obj, lambda node, _: node("MeshCube")[0])
    stacked(obj)
    with pytest.raises(RuntimeError, match="made by modifiers"):
        ops.select_by_fault(fault="collapsed")


def test_faces_that_a_boolean_brings_in_are_not_taken_for_the_objects_own():
    obj, other = add("cube"), add("cube", location=(1, 1, 1))
    paint(obj, "A", [])
    paint(other, "B", [])
    other.modifiers.new("Weld", "WELD")
    boolean = obj.modifiers.new("Boolean", "BOOLEAN")
    boolean.object, boolean.operation, boolean.material_mode = other, "UNION", "TRANSFER"
    select(obj, other)
    ops.select_by_material(material="B")
    assert [sum(face.select for face in each.data.polygons) for each in (obj, other)] == [0, 6]


def test_a_shared_mesh_gets_the_faces_of_all_its_objects():
    obj = add("cube")
    paint(obj, "A", [])
    paint(obj, "B", [0])
    bpy.ops.object.duplicate(linked=True)
    other = bpy.context.object
    for slot, name in zip(other.material_slots, "BA", strict=True):
        slot.link, slot.material = "OBJECT", bpy.data.materials[name]
    select(obj, other)
    ops.select_by_material(material="B")
    assert all(face.select for face in obj.data.polygons)


def test_select_by_material_touches_only_the_chosen_objects():
    objects = [add("cube") for _ in range(3)]
    for obj, faces in zip(objects, ([1, 2], [], [3]), strict=True):
        paint(obj, "A", []), faces and paint(obj, "B", faces)
    select(*objects[:2])
    ops.select_by_material(material="B")
    assert [selection(obj) for obj in objects] == [[1, 2], [], list(range(6))]
    with pytest.raises(RuntimeError, match='no material "C"'):
        ops.select_by_material(material="C")


def test_seams_to_an_attribute_and_back():
    mesh = add("cube").data

    def seams(*edges):
        mesh.edges.foreach_set("use_seam", np.isin(range(12), edges))

    for mode, marked, expected in (
        ("replace", (1, 2), [1, 2]),
        ("add", (5,), [1, 2, 5]),
        ("subtract", (1, 7), [2, 5]),
    ):
        seams(*marked)
        ops.seams_to_attribute(mode=mode)
        assert flagged(mesh, "seams") == expected
    for mode, expected in (("replace", [2, 5]), ("add", [2, 3, 5]), ("subtract", [3])):
        seams(2, 3)
        ops.attribute_to_seams(mode=mode)
        assert flagged(mesh, "uv_seam") == expected


@pytest.mark.parametrize("way", ["operator", "stack", "shape keys"])
@pytest.mark.parametrize(
    "source",
    ["float", "sharp", "crease", "bevel_weight", "group", "faces", "face_sets", "uv_borders"],
)
def test_every_source_of_seams(source, way):
    obj = from_faces(*shapes.dome(2), uv=np.zeros((16, 2)))
    mesh = obj.data
    middle = [edge.index for edge in mesh.edges if set(edge.vertices) <= {1, 4, 7}]
    on_edges, on_faces = np.isin(range(12), middle), np.array([0, 7, 0, 7])
    name, kind, domain, numbers = {
        "float": ("Made", "FLOAT", "EDGE", on_edges * 0.2 + 0.2),
        "sharp": ("sharp_edge", "BOOLEAN", "EDGE", on_edges),
        "crease": ("crease_edge", "FLOAT", "EDGE", on_edges * 0.4),
        "bevel_weight": ("bevel_weight_edge", "FLOAT", "EDGE", on_edges * 0.4),
        "faces": ("Made", "INT", "FACE", on_faces),
        "face_sets": (".sculpt_face_set", "INT", "FACE", on_faces),
    }.get(source, (None,) * 4)
    if name:
        mesh.attributes.new(name, kind, domain).data.foreach_set("value", numbers.tolist())
    elif source == "group":
        obj.vertex_groups.new(name="Made").add([1, 4, 7], 0.4, "REPLACE")
    else:
        mesh.uv_layers[0].uv.foreach_set("vector", on_faces.repeat(8).astype("f"))
    settings = {
        "source": "attribute" if source in ("float", "group", "faces") else source,
        "attribute": "Made",
        "threshold": 0.3,
    }
    if way == "operator":
        ops.attribute_to_seams(**settings)
    else:
        way == "stack" or obj.shape_key_add()
        assert not messages(stacked(obj, [{"type": "mark_edges", **settings}]))
    assert flagged(evaluated_mesh(obj), "uv_seam") == middle
    if way != "operator":
        bpy.ops.object.mode_set(mode="EDIT")
        api.set_recipe(obj, None)
        bpy.ops.object.mode_set(mode="OBJECT")
        assert flagged(mesh, "uv_seam") == []


def test_an_attribute_made_by_nodes_below_a_subdivision():
    obj = add("cube")

    def top(node, mesh):
        height = node("ShaderNodeSeparateXYZ", {0: node("InputPosition")[0]})[2]
        return node(
            "StoreNamedAttribute", {0: mesh, "Name": "Top", "Value": height}, domain="EDGE"
        )[0]

    add_nodes(obj, top)
    obj.modifiers.new("Subdivision", "SUBSURF")
    ops.attribute_to_seams(attribute="Top", threshold=0.9)
    expected = [
        edge.index
        for edge in obj.data.edges
        if all(obj.data.vertices[each].co.z > 0 for each in edge.vertices)
    ]
    assert flagged(obj.data, "uv_seam") == expected


def test_uv_borders_to_sharp():
    mesh = add("cube", uvs=True).data
    ops.uv_borders_to_sharp()
    assert len(flagged(mesh, "sharp_edge")) == 7


@pytest.mark.parametrize("keys", [False, True])
def test_a_stacks_cuts_reach_later_modifiers(keys):
    obj = add("monkey")
    if keys:
        obj.shape_key_add()
    steps = [
        *DENSE,
        {"type": "mark_edges", "target": "sharp"},
        {"type": "mark_edges", "target": "attribute", "output": "Cuts"},
    ]
    islands = shown(stacked(obj, steps)).islands
    assert flagged(evaluated_mesh(obj), "Cuts") == flagged(evaluated_mesh(obj), "sharp_edge") != []
    obj.modifiers.new("Split", "EDGE_SPLIT").use_edge_angle = False
    ops.move_stack(direction="UP")
    assert len(evaluated_mesh(obj).vertices) > 507 + islands
    api.set_recipe(obj, None)
    assert flagged(obj.data, "Cuts") == flagged(obj.data, "sharp_edge") == []


def test_a_dropped_asset_becomes_a_stack(tmp_path, monkeypatch):
    monkeypatch.setattr(bpy.utils, "user_resource", lambda _: str(tmp_path))
    for _ in range(2):
        ops.add_asset_library()
    libraries = bpy.context.preferences.filepaths.asset_libraries
    (library,) = (each for each in libraries if each.name.startswith("Texel Stack"))
    assert not bpy.data.node_groups
    with bpy.data.libraries.load(f"{library.path}/presets.blend", assets_only=True) as (
        found,
        loaded,
    ):
        assert {"Atlas", "Tiling", "Lightmap"} <= set(found.node_groups)
        loaded.node_groups = ["Tiling"]
    libraries.remove(library)
    obj = add("cube")
    obj.modifiers.new("Tiling", "NODES").node_group = loaded.node_groups[0]
    assert shown(obj).density() == approx(512, rel=1e-4)
    assert obj.modifiers.keys() == ["Texel Stack"]


def test_a_stack_says_how_large_its_texture_is():
    obj = stacked(add("cube"), texture_size=[512, 512])
    ops.get_density()
    assert (
        bpy.context.window_manager.texel_stack_measured.overall
        == approx(300)
        == api.get_density([obj]).overall
    )
    ops.select_by_density(compare="near", density=300)
    assert (len(selection(obj)), measured().overall) == (6, approx(600))


def test_half_takes_whole_islands():
    obj = add("cube", uvs=True)
    with editing(obj, [0]):
        ops.scale_density(factor=0.5, whole_islands=True)
    assert own(obj).coverage == approx(6 / 16 / 4)
