"""Colors reach the engine exactly, and follow all that their scripts look at."""

import json

import bpy
import numpy as np
import pytest
from pytest import approx

import shapes
from scenes import (
    add,
    add_colors,
    add_image,
    add_nodes,
    color_step,
    colored,
    computed,
    corner_vertices,
    engine_bytes,
    evaluated_mesh,
    from_faces,
    mesh_bytes,
    messages,
    reopened,
    select,
    shown_bytes,
    stacked,
    values,
)
from texel_stack import api

pytestmark = pytest.mark.usefixtures("scene")
KINDS = [(kind, domain) for kind in ("BYTE_COLOR", "FLOAT_COLOR") for domain in ("POINT", "CORNER")]


def stock_bytes(folder):
    bpy.ops.export_scene.fbx(filepath=str(folder / "stock.fbx"), use_visible=True)
    return engine_bytes(folder / "stock.fbx")


def test_an_eighth_arrives_as_32(tmp_path):
    obj = stacked(add("cube"), [color_step("r = 0.125")])
    assert (stock_bytes(tmp_path) == [32, 255, 255, 255]).all()
    assert evaluated_mesh(obj).color_attributes.active_color_name == "Color"
    api.set_recipe(obj, None)
    assert not obj.data.color_attributes
    assert obj.data.color_attributes.active_color_name == ""


@pytest.mark.parametrize(("kind", "domain"), KINDS)
@pytest.mark.parametrize("way", ["stack", "applied", "operator", "shape keys"])
def test_all_256_values_arrive(tmp_path, kind, domain, way):
    obj = from_faces(*shapes.split(shapes.dome(8)))
    add_colors(obj, "Col", kind, domain, (0, 0, 0, 0))
    if way == "shape keys":
        obj.shape_key_add()
    if way == "operator":
        bpy.ops.texel_stack.color(script="rgba = vertex / 255")
    else:  # The second step reads what the first one wrote.
        stacked(obj, [color_step("r = vertex / 255"), color_step("g = b = a = r")])
    if way == "applied":
        api.apply(obj)
    assert np.array_equal(stock_bytes(tmp_path), np.repeat(np.arange(256)[:, None], 4, axis=1))
    colors = evaluated_mesh(obj).color_attributes["Col"]
    assert (colors.data_type, colors.domain) == (kind, domain)


@pytest.mark.parametrize(("kind", "domain"), KINDS)
@pytest.mark.parametrize(
    "script", ["g = bounds.z", "g = face / 9", "into = menu('g'); rgba[into] = normal.z"]
)
def test_other_channels_keep_every_bit(kind, domain, script):
    obj = add("cube")
    add_colors(
        obj,
        "Col",
        kind,
        domain,
        np.random.default_rng(0).random((24 if domain == "CORNER" else 8, 4)) * 1.5,
    )
    before = values(obj.data.color_attributes[0].data, "color", 4)
    colored(obj, script)
    colors = evaluated_mesh(obj).color_attributes["Col"]
    assert (colors.data_type, colors.domain) == (kind, domain if "bounds" in script else "CORNER")
    expected = before if colors.domain == domain else before[corner_vertices(obj.data)]
    assert np.array_equal(values(colors.data, "color", 4)[:, [0, 2, 3]], expected[:, [0, 2, 3]])


def test_smooth_normals_leave_a_point_attribute_on_points():
    obj = add("ico_sphere")
    obj.data.shade_smooth()
    add_colors(obj, "Col", "BYTE_COLOR", "POINT", (0, 0, 0, 1))
    colored(obj, "r = normal.z")
    assert evaluated_mesh(obj).color_attributes[0].domain == "POINT"


@pytest.mark.parametrize("way", ["stack", "operator"])
def test_three_color_attributes_keep_their_values(way):
    obj = add("cube")
    for number, name in enumerate("ABC", 1):
        add_colors(obj, name, "BYTE_COLOR", "POINT", number / 5)
    obj.data.color_attributes.active_color_name = "B"
    colored(obj, "r = face == 5") if way == "stack" else bpy.ops.texel_stack.color(
        script="r = face == 5"
    )
    assert [set(shown_bytes(obj, name)[:, 0]) for name in "ABC"] == [{51}, {0, 255}, {153}]
    colors = evaluated_mesh(obj).color_attributes
    assert (colors.active_color_name, colors.default_color_name) == ("B", "A")


def test_the_operator_paints_the_selected_faces():
    obj = add("cube")
    add_colors(obj, "Col", "BYTE_COLOR", "POINT", (0, 0, 0, 1))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    bpy.ops.object.mode_set(mode="OBJECT")
    for index in obj.data.polygons[5].vertices:
        obj.data.vertices[index].select = True
    bpy.ops.texel_stack.color(script="g = selected")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_mode(type="VERT")
    bpy.ops.texel_stack.color(script="r = 1 if z > 0 else 0 / 0")
    bpy.ops.object.mode_set(mode="OBJECT")
    assert mesh_bytes(obj.data)[:, :2].sum(axis=0).tolist() == [4 * 255, 12 * 255]


def test_an_attribute_that_is_no_color_is_refused():
    obj = stacked(add("cube", uvs=True), [color_step("r = 1", attribute="UVMap")])
    assert '"UVMap" is no color attribute' in messages(obj)


def test_it_follows_its_own_object():
    obj = add("cube")
    group = obj.vertex_groups.new(name="Group")
    add_colors(obj, "Color", "BYTE_COLOR", "CORNER", (1, 1, 1, 1))
    first = colored(obj, "r = z / 10; g = attribute('Group'); b = normal.z").max(axis=0)
    assert first.tolist() == [26, 0, 255, 255]
    obj.location.z = 3
    assert shown_bytes(obj)[:, 0].max() == 102
    group.add([0], 0.2, "REPLACE")
    assert shown_bytes(obj)[:, 1].max() == 51
    obj.data.shade_smooth()
    assert shown_bytes(obj)[:, 2].max() == 147
    before = colored(obj, "r = random(object)")
    obj.name = "Other"
    assert (shown_bytes(obj) != before).any()


@pytest.mark.parametrize("changed", ["alpha", "number", "shading", "weights"])
def test_it_follows_what_animated_nodes_make(scene, changed):
    obj = add("cube")
    obj.vertex_groups.new(name="Made").add(range(8), 0, "REPLACE") if changed == "weights" else None

    def build(node, mesh):
        frame = node("InputSceneTime")["Frame"]
        late = node("ShaderNodeMath", {0: frame, 1: 1.5}, operation="GREATER_THAN")[0]
        if changed == "shading":
            return node("SetShadeSmooth", {0: mesh, 2: late})[0]
        if changed == "alpha":
            color = node("FunctionNodeCombineColor", {"Alpha": late})[0]
            return node(
                "StoreNamedAttribute",
                {0: mesh, "Name": "Made", "Value": color},
                data_type="FLOAT_COLOR",
            )[0]
        return node("StoreNamedAttribute", {0: mesh, "Name": "Made", "Value": late})[0]

    add_nodes(obj, build)
    source = {"alpha": "attribute('Made').a", "shading": "maximum(normal.z) < 0.9"}.get(
        changed, "attribute('Made')"
    )
    assert colored(obj, f"r = {source}", attribute="Out")[:, 0].max() == 0
    scene.frame_set(2)
    assert shown_bytes(obj, "Out")[:, 0].min() == 255


def test_it_follows_other_objects_in_one_update(tmp_path):
    obj = add("plane", location=(0, 0, 1))
    stacked(obj, [color_step("r = color_below('Grid').r; g = location('Grid').x")])
    assert 'no object "Grid"' in messages(obj)
    ground = stacked(add("grid", size=9), [color_step("r = 0.2 + z")])
    ground.hide_viewport = True
    assert shown_bytes(obj)[0, :2].tolist() == [51, 0]
    ground.location = (0.4, 0, 0.2)
    assert stock_bytes(tmp_path)[0, :2].tolist() == [102, 102]
    reopened(tmp_path)
    assert shown_bytes(bpy.data.objects["Plane"])[0, :2].tolist() == [102, 102]


def test_it_follows_an_image(tmp_path):
    image = add_image("Paint", np.full((1, 1, 4), 0.2))
    obj = add("plane", uvs=True)
    assert colored(obj, "p = image_field('Paint'); r = sample(p).r")[0, 0] == 51
    image.pixels[:] = [0.4] * 4
    image.update_tag()
    assert shown_bytes(obj)[0, 0] == 102
    image.name, image.filepath_raw = "Renamed", str(tmp_path / "paint.png")
    image.save()
    other = add_image("Other", np.full((1, 1, 4), 0.6))
    other.filepath_raw = image.filepath
    assert shown_bytes(obj)[0, 0] == 102
    other.save()
    image.reload()
    image.update_tag()
    assert shown_bytes(obj)[0, 0] == 153


def test_a_text_block_is_followed_and_travels_in_the_recipe(tmp_path):
    obj = stacked(add("plane"), [{"type": "color", "preset": "fill", "parameters": {"alpha": 0.2}}])
    bpy.ops.texel_stack.edit_script(index=0)
    (text,) = bpy.data.texts
    text.from_string(text.as_string() + "r = 0\n")
    obj.update_tag()
    assert shown_bytes(obj)[0].tolist() == [0, 255, 255, 51]
    recipe = json.loads(json.dumps(api.get_recipe(obj)))
    api.set_recipe(obj, recipe)
    assert api.get_recipe(obj) == recipe
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.data.texts.new("fill").write("g = 0")
    assert shown_bytes(stacked(add("plane"), recipe["steps"]))[0].tolist() == [0, 255, 255, 51]


def test_parameters_keep_their_values_through_edits_of_the_script(tmp_path):
    script = "k = slider(0.2); j = slider(0.2); m = menu('b', 'a'); r = k; g = j; rgba[m] = 0"
    obj = add("plane")
    assert colored(obj, script, parameters={"k": 0.4, "m": "a"})[0].tolist() == [102, 51, 255, 0]
    settings = obj.texel_stack.steps[0].settings
    assert settings.parameters.id_properties_ui("k").as_dict()["max"] == 1
    settings.script = script + " ("
    api.set_recipe(obj, api.get_recipe(obj))
    obj.texel_stack.steps[0].settings.script = script.replace("0.2", "0.6").replace(
        "'b', 'a'", "'a', 'b'"
    )
    assert shown_bytes(obj)[0, [0, 3]].tolist() == [102, 0]
    obj.texel_stack.steps[0].settings.script = "n = slider(0.2); r = n"
    obj.texel_stack.steps[0].settings.script = "n = slider(0.8); r = n"
    reopened(tmp_path)
    assert api.get_recipe(bpy.context.object)["steps"][0]["parameters"] == {"n": 0.8}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"parameters": {"raech": 1}}, 'Did you mean "reach"'),
        ({"parameters": {"strength": 9}}, "from 0 to 2"),
        ({"parameters": {"into": "x"}}, "one of"),
        ({"parameters": [1]}, "an object"),
        ({"parameters": {"reach": None}}, "a number"),
        ({"script": "r = 1"}, "either"),
        ({"preset": "oclusion"}, 'Did you mean "occlusion"'),
    ],
)
def test_wrong_parameters_in_a_recipe_are_refused(settings, message):
    with pytest.raises(api.TexelStackError, match=f"Step 1 \\(color\\).*{message}"):
        api.set_recipe(
            add("cube"), {"steps": [{"type": "color", "preset": "occlusion", **settings}]}
        )


@pytest.mark.parametrize(("kind", "domain"), [*KINDS, (None, None)])
def test_a_mesh_with_shape_keys_gets_its_own_colors_back(kind, domain):
    obj = add("cube")
    obj.shape_key_add()
    if kind:
        add_colors(obj, "Color", kind, domain, (0.2, 0.4, 0.6, 0.8))
    script = "rgba = 1 - rgba; r = face / 255"
    expected = colored(obj, script)
    assert obj.data.color_attributes.keys() == ["Color"]
    for mode in ("EDIT", "OBJECT", "EDIT", "OBJECT"):
        bpy.ops.object.mode_set(mode=mode)
        assert np.array_equal(shown_bytes(obj), expected)
    api.set_recipe(obj, None)
    assert [(each.data_type, each.domain) for each in obj.data.color_attributes] == [
        (kind, domain)
    ] * bool(kind)
    assert not kind or (mesh_bytes(obj.data) == [51, 102, 153, 204]).all()
    assert not [name for name in obj.data.attributes.keys() if "texel" in name]


@pytest.mark.parametrize(("decoder", "distinct"), [("grid", 729), ("classic", 81)])
def test_hidden_offsets_after_an_fbx_round_trip(tmp_path, decoder, distinct):
    triangle = [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]
    obj = from_faces(*shapes.joined(*(shapes.moved(triangle, (0, 0, n)) for n in range(729))))
    decoded = [
        computed(obj, f"decode_offset(hidden_offset(part, '{decoder}'), '{decoder}')[{n}]")
        for n in (0, 1)
    ]
    colored(obj, preset="hidden_offset", parameters={"per": "part", "decoder": decoder})
    digit = stock_bytes(tmp_path)[:, :3] - 247
    assert (digit.min(), digit.max()) == (0, 8)
    if decoder == "grid":
        number = digit @ [81, 9, 1]
        offset = np.c_[number % 27, number // 27] / 27
    else:
        c1 = digit / 9
        (r1, g1, b1), (r2, g2, b2) = c1.T, (10 * c1 % 1).T
        offset = np.c_[r1 + r2 + g1, g2 + b1 + b2]
    steps = np.round(offset * 27).astype(int) % 27
    assert steps == approx(np.transpose(decoded) * 27, abs=1e-4)
    assert len(np.unique(steps[: 3 * distinct], axis=0)) == distinct


def test_copies_of_an_object_all_get_their_own_offset():
    select(stacked(add("plane"), [{"type": "color", "preset": "hidden_offset"}]))
    for _ in range(40):
        bpy.ops.object.duplicate(linked=True)
    assert len({tuple(shown_bytes(obj)[0]) for obj in bpy.context.scene.objects}) == 41


def test_painting_one_corner_of_a_mesh_with_shape_keys_changes_no_other():
    obj = add("cube")
    obj.shape_key_add()
    colored(obj, "rgb *= 0.4")
    obj.data.color_attributes[0].data[0].color_srgb = (0, 0, 0, 1)
    obj.data.update_tag()
    assert shown_bytes(obj)[:, 0].tolist() == [0] + [102] * 23


@pytest.mark.parametrize(("kind", "domain"), KINDS[1:])
def test_converting_the_colors_of_a_mesh_with_shape_keys_keeps_the_originals(kind, domain):
    obj = add("cube")
    obj.shape_key_add()
    add_colors(obj, "Color", *KINDS[0], 0.8)
    colored(obj, "rgba *= 0.5")
    bpy.ops.geometry.color_attribute_convert(domain=domain, data_type=kind)
    assert (shown_bytes(obj) == 102).all()
    api.set_recipe(obj, None)
    assert (shown_bytes(obj) == 204).all()


def test_it_follows_a_lights_color():
    bpy.ops.object.light_add()
    light, obj = bpy.context.object.data, add("plane")
    colored(obj, "rgb = light_color('Point')")
    light.color = (1, 0, 0)
    assert shown_bytes(obj)[0].tolist() == [255, 0, 0, 255]


def test_a_name_follows_whichever_object_has_it():
    old, new, obj = add("plane"), add("plane", location=(0, 0, 0.4)), add("cube")
    colored(obj, "r = height_below('Plane')")
    old.name, new.name = "Old", "Plane"
    assert shown_bytes(obj)[0, 0] == 102
    new.location.z = 0.8
    assert shown_bytes(obj)[0, 0] == 204


def test_an_image_that_is_packed_anew():
    image, obj = add_image("Paint", np.full((2, 2, 4), 0.2)), add("plane", uvs=True)
    image.pack()
    colored(obj, "r = sample('Paint').r")
    image.pixels[:] = [0.6] * 16
    image.pack()
    obj.update_tag()
    assert shown_bytes(obj)[0, 0] == 153


def test_one_presets_default_is_not_anothers():
    obj = stacked(add("cube"), [{"type": "color", "preset": "fill"}])
    for preset in ("invert", "fog"):
        obj.texel_stack.steps[0].settings.preset = preset
    assert api.get_recipe(obj)["steps"][0]["parameters"]["color"] == [0.7, 0.75, 0.8]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("rgba = 1", [255] * 4),
        ("rgb = 1", [255, 255, 255, 51]),
        ("rgba = 1 - rgba", [204] * 4),
        ("rgba += 0.2", [102] * 4),
        ("rgba.x = 1", [255, 51, 51, 51]),
        ("rgba = luminance()", [51] * 4),
        ("rgba = attribute('Color') * 2", [102] * 4),
    ],
)
def test_the_operator_reads_the_old_colors_whenever_they_matter(script, expected):
    obj = add("cube")
    add_colors(obj, "Color", "BYTE_COLOR", "CORNER", 0.2)
    bpy.ops.texel_stack.color(script=script)
    assert (shown_bytes(obj) == expected).all()
