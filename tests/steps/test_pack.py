import bpy
import numpy as np
import pytest
from pytest import approx

import shapes
from judge import Judged
from scenes import (
    UNWRAP,
    add,
    from_faces,
    imported,
    messages,
    own,
    paint,
    select,
    shown,
    stacked,
    through_stock_fbx,
)
from texel_stack import api
from texel_stack.blender.upkeep import state_of

pytestmark = pytest.mark.usefixtures("scene")
UNWRAP_ONLY = {"type": "unwrap"}


def packed(obj, *before, size=(2048, 2048), **options):
    steps = [*(before or [UNWRAP_ONLY]), {"type": "pack", **options}]
    return shown(stacked(obj, steps, texture_size=list(size)))


def assert_packed(result, margin=4, size=(2048, 2048)):
    result.assert_valid()
    assert result.border(size) >= margin / 2
    assert result.gap(size) >= margin


def headings(result):
    side = result.uv[:, 1] - result.uv[:, 0]
    return np.angle(side[:, 0] + 1j * side[:, 1], deg=True)


@pytest.mark.parametrize("effort", ["fast", "good"])
@pytest.mark.parametrize(
    ("size", "margin"),
    [((2048, 2048), 4), ((256, 1024), 3), ((1000, 300), 0.5), ((4096, 4096), 64), ((512, 512), 0)],
)
def test_the_margin_is_exact_and_islands_keep_their_shape(effort, size, margin):
    result = packed(from_faces(*shapes.stars(90, 1)), size=size, effort=effort, margin=margin)
    assert_packed(result, margin, size)
    assert result.gap(size) < margin + 0.5
    assert np.allclose(result.singular_values(size), 1, atol=5e-3)


def test_thousands_of_islands():
    result = packed(from_faces(*shapes.stars(2000, 2)))
    assert_packed(result)
    assert result.coverage > 0.55


def test_more_effort_covers_more():
    obj = from_faces(*shapes.stars(25, 3))
    fast, good, best = (packed(obj, effort=effort) for effort in ("fast", "good", "best"))
    assert_packed(best)
    assert 1.15 * fast.coverage < good.coverage < best.coverage


def test_holes_are_filled():
    points, faces = shapes.sheet(lambda u, v: (10 * u, 10 * v, 0), 10, 10)
    frame = points, [face for n, face in enumerate(faces) if {n % 10, n // 10} & {0, 9}]
    panes = (shapes.moved(shapes.dome(1, 0), (0, 0, 1 + n), 1.9) for n in range(4))
    result = packed(from_faces(*shapes.joined(frame, *panes)))
    assert_packed(result)
    assert result.coverage > 0.92


@pytest.mark.parametrize("effort", ["fast", "good"])
@pytest.mark.parametrize(("rotate", "step"), [("none", 360), ("quarter", 90)])
def test_rotation_is_limited(effort, rotate, step):
    points, faces = shapes.stars(60, 4)
    obj = from_faces(points, faces, np.array(points)[:, :2])
    result = shown(stacked(obj, [{"type": "pack", "rotate": rotate, "effort": effort}]))
    assert_packed(result)
    turned = (headings(result) - headings(own(obj))) / step
    assert np.abs(turned - turned.round()).max() * step < 0.05


@pytest.mark.parametrize("effort", ["fast", "good"])
def test_nothing_turns_after_align(effort):
    result = packed(from_faces(*shapes.stars(50, 5)), UNWRAP_ONLY, {"type": "align"}, effort=effort)
    assert_packed(result)
    assert result.upness((0, 1, 0)) == approx(1, abs=1e-5)


def test_a_hand_made_map_keeps_its_mirrored_and_uneven_islands():
    points, faces = shapes.stars(30, 6)
    uv = np.array([(x * (-1) ** z * (1 + z % 3), y) for x, y, z in points])
    obj = from_faces(points, faces, uv)
    result = shown(stacked(obj, [{"type": "pack"}]))
    ratio = result.uv_area / own(obj).uv_area
    assert ratio == approx(ratio[0], rel=2e-2)
    assert result.gap() >= 4


def test_deliberate_overlaps_can_be_kept():
    obj = add("monkey", uvs=True)
    obj.modifiers.new("Array", "ARRAY").relative_offset_displace.x = 2
    apart, kept = (
        shown(stacked(obj, [{"type": "pack", "keep_overlaps": on}])) for on in (False, True)
    )
    assert apart.gap() >= 4
    assert np.array_equal(*np.split(kept.uv, 2))
    assert kept[:968].gap() >= 4
    assert kept.density() > 1.3 * apart.density()


def test_a_margin_that_cannot_fit_says_so():
    obj = stacked(from_faces(*shapes.stars(50, 7)), [UNWRAP_ONLY, {"type": "pack", "margin": 400}])
    assert "50 islands cannot be 400 px apart in a 2048 x 2048 texture" in messages(obj)


@pytest.mark.parametrize("effort", ["fast", "good"])
def test_keep_density(effort):
    obj = add("cube")
    steps = [
        {"type": "seams", "by_angle": True},
        UNWRAP_ONLY,
        {"type": "texel_density", "density": 500},
    ]
    pack = {"type": "pack", "keep_density": True, "effort": effort}
    assert "They fit in 4096 x 4096" in messages(
        stacked(obj, [*steps, pack], texture_size=[1024, 1024])
    )
    result = shown(stacked(obj, [*steps, pack], texture_size=[4096, 4096]))
    assert_packed(result, 4, (4096, 4096))
    assert result.density((4096, 4096)) == approx(500, rel=1e-5)


@pytest.mark.parametrize("effort", ["fast", "good"])
def test_keep_density_spills_into_udim_tiles(effort):
    obj = from_faces(
        *shapes.joined(*(shapes.moved(shapes.dome(1, 0), (0, 0, n)) for n in range(47)))
    )
    density = {"type": "texel_density", "density": 500}
    result = packed(obj, UNWRAP_ONLY, density, keep_density=True, udim=True, effort=effort)
    tiles = result.uv.mean(axis=1, keepdims=True) // 1
    assert set((1001 + tiles[:, 0] @ (1, 10)).tolist()) == set(range(1001, 1013))
    assert Judged(result.xyz, result.uv - tiles).border() >= 2
    assert result.gap() >= 4
    assert result.density() == approx(500, rel=1e-5)


def test_each_material_can_have_a_texture_of_its_own():
    obj = from_faces(*shapes.dome(8, 0))
    paint(obj, "A", [])
    paint(obj, "B", range(24))
    result = packed(obj, per_material=True)
    for part in (result[:48], result[48:]):
        assert_packed(part)
        assert part.box.max() > 0.95


def test_a_material_of_one_flat_color_stays_and_is_named():
    obj = add("cube")
    paint(obj, "A", [])
    paint(obj, "B", [0])
    stacked(obj, [{"type": "unwrap", "material": "A"}, {"type": "pack", "per_material": True}])
    assert (shown(obj).uv[:2] == 0).all()
    assert "B has no area in the map, and stays as it is" in state_of(obj).reports[1].notes


def test_islands_with_the_same_bounds_are_no_stack():
    corners = [(0, 0), (1, 0), (1, 1), (0.99, 1), (0, 1), (0, 0.01)]
    uv = [(0, 0), (1, 0), (1, 1), (1, 1), (0, 1), (0, 0)]
    obj = from_faces([(*each, 0) for each in corners], [(0, 1, 2), (3, 4, 5)], uv)
    assert_packed(shown(stacked(obj, [{"type": "pack", "keep_overlaps": True}])))


def test_weights_give_more_texels():
    obj = from_faces(*shapes.stars(12, 8))
    weight = obj.data.attributes.new("Detail", "FLOAT", "FACE")
    weight.data[0].value, weight.data[1].value = 3, 0.5
    result = packed(obj, weight="Detail")
    assert_packed(result)
    densities = np.sort(result.island_densities())
    assert densities / densities[5] == approx([0.5, *[1] * 10, 3], rel=1e-3)


@pytest.mark.parametrize("effort", ["fast", "good"])
def test_long_islands_are_cut_only_where_seams_are_automatic(effort):
    obj = from_faces(*shapes.tube(8, 60, 120))
    cut = packed(obj, *UNWRAP, effort=effort)
    assert_packed(cut)
    assert cut.coverage > 0.6
    assert packed(obj, *UNWRAP, effort=effort, cut=False).islands == 1
    assert packed(obj, effort=effort).islands == 1


def test_a_lightmap_is_unique_and_leaves_the_first_channel(tmp_path):
    wall = [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], [range(4)]
    obj = from_faces(
        *shapes.joined(wall, shapes.moved(wall, (0, 2, 0))), [(0, 0), (3, 0), (3, 3), (0, 3)] * 2
    )
    before = own(obj).uv
    api.set_recipe(obj, "lightmap")
    (exported,) = through_stock_fbx(tmp_path)
    assert np.array_equal(own(exported, 0).uv, before)
    assert_packed(own(exported, 1), 4, (1024, 1024))


def test_a_lightmap_is_the_second_channel_even_without_a_first(tmp_path):
    api.set_recipe(add("cube"), "lightmap")
    assert through_stock_fbx(tmp_path)[0].data.uv_layers.keys() == ["UVMap", "Lightmap"]


def together(*objects):
    results = [shown(obj) for obj in objects]
    return Judged(
        np.concatenate([each.xyz for each in results]),
        np.concatenate([each.uv for each in results]),
    )


@pytest.fixture
def props(scene):
    objects = [add("cube"), add("cone", location=(5, 0, 0)), add("torus", location=(9, 0, 0))]
    objects[1].scale = (3, 3, 3)
    select(*objects)
    api.set_recipe(objects[0], {"steps": [*UNWRAP, {"type": "pack", "effort": "fast"}]})
    bpy.ops.texel_stack.share_atlas()
    return objects


def assert_one_atlas(*objects):
    result = together(*objects)
    assert_packed(result)
    if objects[0].modifiers:
        recipes = [api.get_recipe(obj) for obj in objects]
        for obj, recipe in zip(objects, recipes, strict=True):
            recipe["steps"][-1]["atlas"] += " anew"
            api.set_recipe(obj, recipe)
        assert np.array_equal(together(*objects).uv, result.uv), "another object still has a share"
    assert [shown(obj).density() for obj in objects] == approx(
        [result.density()] * len(objects), rel=1e-3
    )


def test_objects_share_an_atlas_through_every_change(props, tmp_path, runs):
    cube, cone, torus = props
    assert_one_atlas(*props)
    runs.clear()
    cone.location.x, cone.name = 20, "A cone"
    bpy.context.view_layer.update()
    assert not runs
    torus.modifiers.new("Array", "ARRAY").relative_offset_displace.x = 2
    assert_one_atlas(*props)
    api.set_recipe(torus, "tiling")
    assert_one_atlas(cube, cone)
    bpy.data.objects.remove(cone)
    assert_one_atlas(cube)
    select(cube)
    bpy.ops.object.duplicate_move(TRANSFORM_OT_translate={"value": (0, 9, 0)})
    assert_one_atlas(cube, bpy.context.object)


def test_removing_a_stack_frees_its_share(props):
    together(*props)
    api.set_recipe(props[1], None)
    assert_one_atlas(props[0], props[2])


def test_exporting_one_member_keeps_its_place(props, tmp_path):
    before = shown(props[0]).uv
    props[1].hide_viewport = True
    api.export(props[:1], tmp_path / "one.fbx")
    assert np.array_equal(own(*imported(tmp_path / "one.fbx")).uv, before)


def test_a_collection_can_share_an_atlas(scene):
    kit = bpy.data.collections.new("Kit")
    scene.collection.children.link(kit)
    outsider = add("cone")
    bpy.context.view_layer.active_layer_collection = (
        bpy.context.view_layer.layer_collection.children[0]
    )
    objects = [add("cylinder", location=(5, 0, 0)), add("cube")]
    bpy.ops.texel_stack.use_preset(preset="atlas")
    bpy.ops.texel_stack.share_atlas(source="COLLECTION")
    assert_one_atlas(*objects)
    assert not outsider.modifiers


def test_members_must_agree_and_must_all_work(props):
    cube, cone, _ = props
    cone.texel_stack.steps[2].settings.margin = 9
    assert "differ in Margin" in messages(cube)
    cone.texel_stack.steps[2].settings.margin = 4
    cone.texel_stack.steps[0].settings.attribute = "Missing"
    assert 'waits for "Cone"' in messages(cube)


def test_the_one_shot_can_pack_objects_together():
    objects = [add("cube"), add("cylinder", location=(5, 0, 0))]
    select(*objects)
    bpy.ops.texel_stack.unwrap()
    bpy.ops.texel_stack.pack(atlas="Both")
    assert_one_atlas(*objects)


def test_applying_one_member_applies_the_whole_atlas(props):
    before = together(*props).uv
    api.apply(props[1])
    assert not any(obj.modifiers for obj in props)
    assert np.array_equal(together(*props).uv, before)


def test_deleting_a_members_modifier_frees_its_share(props):
    together(*props)
    props[1].modifiers.clear()
    assert_one_atlas(props[0], props[2])


@pytest.mark.parametrize(
    "steps",
    [
        [{"type": "align", "material": "Wall"}, {"type": "pack"}],
        [{"type": "align"}, {"type": "pack", "material": "Wall"}],
        [{"type": "align"}, {"type": "texel_density", "material": "Cap"}, {"type": "pack"}],
        [{"type": "align"}, {"type": "pack", "per_material": True}],
        [{"type": "align"}, {"type": "pack", "keep_overlaps": True}],
    ],
)
def test_align_is_remembered_whatever_faces_each_step_takes(steps):
    obj = add("cube")
    obj.scale = (1, 1, 3)
    paint(obj, "Wall", [])
    paint(obj, "Cap", [4, 5])
    walls = shown(stacked(obj, [{"type": "seams", "by_angle": True}, UNWRAP_ONLY, *steps]))[:8]
    assert walls.upness() == approx(1, abs=1e-6)
    assert_packed(walls)
