"""What the inputs and functions give."""

import colorsys

import bpy
import numpy as np
import pytest
from pytest import approx

import shapes
from scenes import (
    UNWRAP,
    add,
    add_colors,
    add_image,
    add_nodes,
    color_step,
    colored,
    computed,
    corner_points,
    corner_vertices,
    from_faces,
    mesh_bytes,
    messages,
    paint,
    select,
    shown,
    shown_bytes,
    stacked,
    values,
)
from texel_stack import api
from texel_stack.script.library import ENTRIES
from texel_stack.script.parameters import KINDS
from texel_stack.steps.scripted import preset_scripts

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture
def furnished():
    """A mesh in a scene with all that the examples name."""
    terrain = add("grid", uvs=True, size=8, location=(0, 0, -2))
    terrain.name = "Terrain"
    add_colors(terrain, "Paint", "BYTE_COLOR", "POINT", (0.2, 0.6, 0, 1))
    bpy.ops.object.camera_add(location=(0, 0, 9))
    bpy.ops.object.light_add(location=(3, 0, 3))
    bpy.context.object.name = "Light"
    add_image("Grass", np.full((2, 2, 4), 0.4))
    obj = add("monkey", uvs=True)
    obj.vertex_groups.new(name="Group").add([0, 1], 1, "REPLACE")
    add_colors(
        obj,
        "Color",
        "BYTE_COLOR",
        "CORNER",
        np.random.default_rng(0).random((len(obj.data.loops), 4)),
    )
    return obj


@pytest.mark.parametrize("name", ENTRIES)
def test_the_example_in_the_reference_runs(furnished, name):
    example = ENTRIES[name].example
    assert name in example
    before = mesh_bytes(furnished.data)
    assert bpy.ops.texel_stack.color(script=example) == {"FINISHED"}
    once = mesh_bytes(furnished.data)
    assert (once != before).any()
    if name != "selected":
        furnished.data.color_attributes[0].data.foreach_set("color_srgb", (before / 255).ravel())
        assert np.array_equal(colored(furnished, example), once), "the stack and the operator agree"


def test_the_examples_of_parameters_run(furnished):
    stacked(
        furnished,
        [color_step("\n".join(example for _, _, example in KINDS.values()) + "\nr = reach")],
    )
    assert not messages(furnished)
    assert api.get_recipe(furnished)["steps"][0]["parameters"] == {
        "reach": 0.5,
        "seed": 0,
        "invert": True,
        "tint": [1, 0.5, 0],
        "into": "r",
        "mask": "Group",
        "terrain": "",
        "texture": "",
    }


@pytest.mark.parametrize("kind", ["color", "uv_script"])
def test_every_choice_of_every_preset_runs(furnished, kind):
    from texel_stack.steps import STEPS

    for name in preset_scripts(kind):
        declared = STEPS[kind](preset=name).program.parameters
        needed = {"terrain": "Terrain"} if name == "grass_tint" else {}
        choices = [{key: choice} for key, each in declared.items() for choice in each.choices[1:]]
        for chosen in ({}, *choices):
            stacked(furnished, [{"type": kind, "preset": name, "parameters": needed | chosen}])
            assert not messages(furnished), name
        assert not STEPS[kind](preset=name).program.unused


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("mix(2, 4, 0.25)", 2.5),
        ("clamp(5, 1, 3)", 3),
        ("step(1, 1)", 1),
        ("smoothstep(0, 2, 0.5)", 0.15625),
        ("smoothstep(1, 1, 2)", 1),
        ("remap(3, 2, 4, 10, 20)", 15),
        ("remap(9, 2, 4)", 1),
        ("fract(-0.25)", 0.75),
        ("round(2.5)", 3),
        ("dot((1, 2), (3, 4))", 11),
        ("cross((1, 0, 0), (0, 1, 0)).z", 1),
        ("length((3, 4))", 5),
        ("normalize((0, 0, 0)).x", 0),
        ("degrees(atan2(1, -1))", 135),
        ("to_linear(0.5)", 0.21404),
        ("to_srgb(0.5)", 0.73536),
        ("ramp(0.75, 0, 0, 0.5, 10, 1, 30)", 20),
        ("ramp(-1, 0, (1, 2), 1, (3, 4)).y", 2),
        ("ease(0.25)", 0.0625),
        ("ease(0.5, 'quad', 'out')", 0.75),
        ("ease(1, 'expo')", 1),
        ("posterize(0.4, 4)", 1 / 3),
        ("luminance((1, 1, 1))", 1),
        ("pack_bits(5, 3, 1, 1, 9, 4) * 255", 5 + 8 + 9 * 16),
        ("unpack_bits(157 / 255, 4, 4)", 9),
        ("bayer((0, 0)) * 17", 1),
        ("bayer((4, 3)) * 17", 16),
    ],
)
def test_numbers(expression, expected):
    assert computed(add("plane"), expression) == approx(expected, abs=1e-4)


def test_hsv_agrees_with_the_standard_library():
    obj = add("ico_sphere")
    rgb = np.abs(corner_points(obj))
    hsv = np.transpose([computed(obj, f"to_hsv(abs(position))[{n}]") for n in range(3)])
    assert hsv == approx(np.array([colorsys.rgb_to_hsv(*each) for each in rgb]), abs=1e-5)
    assert computed(obj, "distance(from_hsv(to_hsv(abs(position))), abs(position))") == approx(
        0, abs=1e-6
    )


def test_dither_keeps_the_mean_with_sixteen_thresholds():
    obj = from_faces(*shapes.split(shapes.dome(2)))
    assert sorted(computed(obj, "bayer") * 17) == approx(range(1, 17))
    assert [computed(obj, f"dither({(k + 0.5) / 17}, 2)").sum() for k in range(17)] == list(
        range(17)
    )
    assert (
        len(
            set(colored(add("monkey"), preset="retro")[:, :3].ravel())
            - {round(k * 255 / 31) for k in range(32)}
        )
        == 0
    )


def test_positions_and_normals_are_in_the_world_in_meters(scene):
    obj = add("cone", location=(1, 2, 3), rotation=(0.3, 0.5, 0))
    obj.scale, scene.unit_settings.scale_length = (1, -2, 3), 0.5
    bpy.context.view_layer.update()
    z = corner_points(obj)[:, 2] * 0.5
    assert computed(obj, "z") == approx(z, abs=1e-5)
    assert computed(obj, "bounds.z") == approx((z - z.min()) / np.ptp(z), abs=1e-5)
    assert computed(obj, "local.z") == approx(
        values(obj.data.vertices, "co", 3)[corner_vertices(obj.data), 2]
    )
    assert computed(obj, "dot(normal, face_normal)") == approx(1, abs=1e-4)
    assert computed(obj, "dot(normal, center(face) - position)") == approx(0, abs=1e-4)
    assert computed(obj, "dot(normal, position - center)").min() > 0


def test_groups_and_their_centers():
    cube = shapes.tube(4, 1, height=2)
    obj = from_faces(*shapes.joined(shapes.split(cube), shapes.moved(cube, (5, 0, 1), 2)))
    second = np.arange(32) >= 16
    assert computed(obj, "part") == approx(second * 1), "split vertices are one part"
    assert computed(obj, "center(part).z") == approx(np.where(second, 3, 1))
    assert computed(obj, "base('part').x + base(part).z") == approx(
        np.where(second, 6, 0), abs=1e-6
    )
    assert computed(obj, "maximum(z, part) - minimum(z, part)") == approx(np.where(second, 4, 2))
    assert computed(obj, "mean(face, x > 2)") == approx(np.where(second, 5.5, 1.5))
    assert computed(obj, "bounds(part).z") == approx(np.tile([0, 0, 1, 1], 8))


def test_islands_materials_and_density():
    obj = add("cube")
    paint(obj, "A", []), paint(obj, "B", [2])
    stacked(
        obj,
        [
            *UNWRAP,
            {"type": "texel_density", "density": 300},
            color_step("rgba = island / 255, material / 255, material('B'), texel_density / 1000"),
        ],
    )
    found = shown_bytes(obj)
    assert len(set(found[:, 0])) == shown(obj).islands
    assert np.array_equal(found[:, 1:3], np.outer(np.arange(24) // 4 == 2, [1, 255]))
    assert set(found[:, 3]) <= {76, 77}


def test_instances_have_ids_and_origins():
    obj = add("cube", size=10)
    add_nodes(
        obj, lambda node, mesh: node("InstanceOnPoints", {0: mesh, 2: node("MeshCone")[0]})[0]
    )
    assert sorted(set(computed(obj, "instance"))) == list(range(1, 9))
    assert computed(obj, "origin.x") == approx(np.sign(corner_points(obj)[:, 0]) * 5)
    assert not [
        name
        for name in obj.evaluated_get(bpy.context.view_layer.depsgraph).data.attributes.keys()
        if "texel" in name
    ]


def test_random_is_even_fixed_and_differs_between_objects():
    obj = add("grid", x_subdivisions=60, y_subdivisions=60)
    first = computed(obj, "random(face)")
    assert np.histogram(first[::4], 6, (0, 1))[0] == approx([600] * 6, rel=0.15)
    assert (first.reshape(-1, 4).std(axis=1) == 0).all()
    assert abs(np.corrcoef(first, computed(obj, "random(face, 1)"))[0, 1]) < 0.06
    # Pinned, since files saved by users must keep their colors.
    assert first[[0, 4]] == approx([0.8324447, 0.6364384])
    obj.name = "Grid.001"
    assert abs(np.corrcoef(first, computed(obj, "random(face)"))[0, 1]) < 0.06


@pytest.mark.parametrize("noise", ["perlin", "simplex", "worley"])
def test_noise_is_continuous_and_fills_its_range(noise):
    obj = add("grid", x_subdivisions=80, y_subdivisions=80, size=30, rotation=(0.4, 0.3, 0))
    found = computed(obj, noise)
    assert 0 <= found.min() < 0.2
    assert 0.8 < found.max() <= 1
    assert found.mean() == approx(0.5, abs=0.05)
    assert computed(obj, f"abs({noise}(position + 0.001) - {noise})").max() < 0.01
    rough = computed(obj, f"abs({noise}(position + 0.02, 5, 0.8) - {noise}(position, 5, 0.8))")
    assert rough.mean() > 1.3 * computed(obj, f"abs({noise}(position + 0.02) - {noise})").mean()
    assert abs(np.corrcoef(found, computed(obj, f"{noise}(seed=1)"))[0, 1]) < 0.15


def test_curvature_thickness_and_distance_on_a_sphere():
    obj = add("ico_sphere", subdivisions=4)
    obj.scale = (2, 2, 2)
    obj.vertex_groups.new(name="Top").add(
        [v.index for v in obj.data.vertices if v.co.z > 0.9999], 1, "REPLACE"
    )
    assert computed(obj, "curvature") == approx(0.5, rel=0.01)
    assert computed(obj, "thickness(9)") == approx(3.7, abs=0.25)
    assert computed(obj, "thickness(1)") == approx(1)
    assert computed(obj, "occlusion") == approx(1, abs=0.01)
    arc = 2 * np.arccos((corner_points(obj)[:, 2] / 2).clip(-1, 1))
    assert computed(obj, "distance_from(attribute('Top'))") == approx(arc, rel=0.04, abs=0.01)
    obj.data.flip_normals()
    assert computed(obj, "curvature") == approx(-0.5, rel=0.01)
    assert computed(obj, "occlusion(9)") == approx(0, abs=0.01)


def test_blur_spreads_across_split_vertices():
    whole, split = from_faces(*shapes.dome()), from_faces(*shapes.split(shapes.dome()))
    blurred = computed(whole, "blur(x > 0, 8)")
    assert ((blurred > 0.1) & (blurred < 0.9)).mean() > 0.2
    assert computed(split, "blur(x > 0, 8)") == approx(blurred, abs=1e-6)
    assert computed(whole, "blur(3, 5)") == approx(3)


def test_occlusion_under_a_roof_is_its_form_factor():
    obj = add("plane", size=0.01)
    roof = add("circle", vertices=64, fill_type="TRIFAN", location=(0, 0, 1))
    roof.hide_viewport = True
    for quality, tolerance in (("good", 0.04), ("best", 0.01)):
        found = colored(
            obj, "r = occlusion(9, 'Circle'); g = occlusion(0.9, 'Circle')", quality=quality
        )
        assert found[:, :2] / 255 == approx(np.tile([0.5, 1], (4, 1)), abs=tolerance)


@pytest.mark.parametrize("smooth", [False, True])
def test_occlusion_matches_a_cycles_bake(scene, smooth):
    obj = add("monkey")
    obj.modifiers.new("Subdivision", "SUBSURF").levels = 1 + smooth
    bpy.ops.object.convert()
    (obj.data.shade_smooth if smooth else obj.data.shade_flat)()
    add_colors(obj, "Baked", "FLOAT_COLOR", "CORNER", (1, 1, 1, 1))
    scene.render.engine, scene.cycles.samples, scene.world = (
        "CYCLES",
        128,
        bpy.data.worlds.new("World"),
    )
    scene.world.light_settings.distance = 0.5
    bpy.ops.object.bake(type="AO", target="VERTEX_COLORS")
    baked = values(obj.data.color_attributes[0].data, "color", 4)[:, 0]
    assert np.abs(1 - baked).mean() > 0.1
    assert np.abs(computed(obj, "occlusion(0.5)") - baked).mean() < 0.04


def test_the_foot_of_a_wall_is_half_hidden():
    points = [
        (0, -9, 0),
        (0, 0, 0),
        (0, 9, 0),
        (9, -9, 0),
        (9, 0, 0),
        (9, 9, 0),
        (0, -9, 9),
        (0, 0, 9),
        (0, 9, 9),
    ]
    obj = from_faces(points, [(0, 3, 4, 1), (1, 4, 5, 2), (0, 1, 7, 6), (1, 2, 8, 7)])
    found = computed(obj, "occlusion(5)")
    assert found[corner_vertices(obj.data) == 1] == approx(0.5, abs=0.1)
    assert found[corner_vertices(obj.data) == 4] == approx(1)


def test_short_rays_through_many_layers_agree_with_blenders():
    from mathutils.bvhtree import BVHTree

    from texel_stack.kernels.rays import parallel_hits

    random = np.random.default_rng(1)
    point = (
        random.uniform(0, [1, 1, 20], (3000, 1, 3)) + random.normal(0, 0.1, (3000, 3, 3))
    ).reshape(-1, 3)
    start, triangles = random.uniform(0, [1, 1, 20], (3000, 3)), np.arange(9000).reshape(-1, 3)
    found = np.full(len(start), np.inf)
    for hits in parallel_hits(start.T, 0.5, point.T, triangles.T):
        np.minimum.at(found, hits.ray, hits.depth)
    tree = BVHTree.FromPolygons(point.tolist(), triangles.tolist())
    assert found == approx(
        [tree.ray_cast(each, (0, 0, 1), 0.5)[3] or np.inf for each in start], abs=1e-3
    )
    assert 0.2 < np.isfinite(found).mean() < 0.8


def test_sampling():
    add_image("Steps", [[[value / 255] * 4 for value in (0, 100, 200, 40)]])
    obj = add("plane")
    for arguments, expected in (
        ("(0.49, 0), 'nearest'", 100),
        ("(0.5, 0)", 150),
        ("(0.375, 0), 'bicubic'", 100),
        ("(0.5, 0), 'bicubic'", 166.25),
        ("(0, 0)", 20),
        ("(0, 0), wrap='clamp'", 0),
        ("(-0.375, 7)", 200),
    ):
        assert computed(obj, f"sample('Steps', {arguments}).g * 255") == approx(expected, abs=0.01)


def test_the_ground_below():
    ground = add("cube", uvs=True, size=4, rotation=(0, 0.2, 0))
    colored(ground, "r = x / 10 + 0.5")
    blade = shapes.tube(3, 1, height=1)
    obj = from_faces(
        *shapes.joined(
            *(shapes.moved(blade, place, 0.1) for place in ((-1, 0, 5), (1, 0, 1), (50, 0, 0)))
        )
    )
    x, top = corner_points(obj)[:24, 0], 2 / np.cos(0.2)
    height = computed(obj, "height_below('Cube')")
    assert height[:24] == approx(top - x * np.tan(0.2), abs=1e-4), "above it, and buried"
    assert np.abs(height[24:, None] - corner_points(ground)[:, 2]).min(axis=1).max() < 1e-5, (
        "beside it"
    )
    tinted = colored(obj, preset="grass_tint", parameters={"terrain": "Cube", "tips": 0})
    assert tinted[:24, 0] == approx(np.repeat([102, 153], 12), abs=1)


def test_lights_fog_and_the_frustum():
    bpy.ops.object.light_add(type="SUN", rotation=(0, np.pi / 2, 0))
    bpy.ops.object.camera_add(location=(0, 0, 5))
    bpy.context.object.data.type, bpy.context.object.data.ortho_scale = "ORTHO", 3
    obj = add("grid", x_subdivisions=10, y_subdivisions=10, size=10)
    assert computed(obj, "light_direction('Sun').x") == approx(1)
    assert computed(obj, "in_view('Camera')").sum() == 4 * (4 * 2)
    far = np.linalg.norm(corner_points(obj) - (0, 0, 5), axis=1) / 7
    for falloff, fog in (
        ("linear", far.clip(0, 1)),
        ("exponential", 1 - np.exp(-far)),
        ("exponential squared", 1 - np.exp(-(far**2))),
    ):
        found = colored(
            obj,
            preset="fog",
            parameters={"viewer": "Camera", "falloff": falloff, "depth": 7, "into": "a"},
        )
        assert found[:, 3] == approx(fog * 255, abs=0.51)


def test_the_wind_corridor():
    obj = add("grid", uvs=True)
    u, v = values(obj.data.uv_layers[0].uv, "vector", 2).T
    api.set_recipe(obj, "wind_corridor")
    assert shown_bytes(obj)[:, 3] == approx(np.sin(np.pi * v) * 255, abs=0.51)
    for side, sign in (("front", 1), ("back", -1)):
        stacked(
            obj, [{"type": "uv_script", "preset": "wind_corridor", "parameters": {"side": side}}]
        )
        api.apply(copy := duplicate(obj))
        assert values(copy.data.uv_layers[0].uv, "vector", 2) == approx(
            np.c_[u + sign * np.sin(np.pi * v) / 4, v], abs=1e-6
        )


def duplicate(obj):
    select(obj)
    bpy.ops.object.duplicate()
    return bpy.context.object
