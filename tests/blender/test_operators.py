"""Editing stacks, Apply, and the one-shot operators."""

import bpy
import numpy as np
import pytest
from pytest import approx

from scenes import DENSE, UNWRAP, add, add_rig, own, paint, reopened, select, shown, stacked
from texel_stack import api
from texel_stack.stack.recipe import PRESETS, Recipe
from texel_stack.steps import STEPS

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.texel_stack


def types(obj):
    return [step["type"] for step in api.get_recipe(obj)["steps"]]


def test_steps_are_added_moved_duplicated_disabled_and_removed():
    obj = add("cube", uvs=True)
    ops.add_step(type="texel_density")
    ops.add_step(type="unwrap")
    ops.move_step(index=1, direction="UP")
    obj.texel_stack.steps[1].settings.density = 100
    ops.duplicate_step(index=1)
    assert types(obj) == ["unwrap", "texel_density", "texel_density"]
    assert shown(obj).density() == approx(100, rel=1e-4)
    obj.texel_stack.steps[2].settings.density = 200
    assert shown(obj).density() == approx(200, rel=1e-4)
    obj.texel_stack.steps[2].settings.enabled = False
    assert shown(obj).density() == approx(100, rel=1e-4)
    for _ in range(3):
        ops.remove_step(index=0)
    assert np.array_equal(shown(obj).uv, own(obj).uv)
    ops.remove_stack()
    assert not obj.modifiers


@pytest.mark.parametrize("preset", PRESETS)
def test_recipes_round_trip(tmp_path, preset):
    obj = add("cube")
    ops.use_preset(preset=preset)
    assert api.get_recipe(obj) == Recipe.load(preset).to_data()
    recipe = api.get_recipe(obj)
    recipe["steps"].append({"type": "seams"})
    recipe = Recipe.from_data(recipe).to_data()
    recipe["steps"][-1] |= {"angle": 33.3, "attribute": "Nähte"}
    recipe["steps"][1]["texture_size"] = [512, 128]
    api.set_recipe(obj, recipe)
    ops.save_recipe(filepath=str(tmp_path / "mine.json"))
    other = add("cone")
    ops.load_recipe(filepath=str(tmp_path / "mine.json"))
    assert api.get_recipe(other) == recipe


def test_a_bad_recipe_leaves_the_stack_as_it_was():
    obj = stacked(add("cube"))
    with pytest.raises(api.TexelStackError, match='"density"'):
        api.set_recipe(obj, {"steps": [{"type": "pack"}, {"type": "texel_density", "density": -1}]})
    assert types(obj) == ["seams", "unwrap", "texel_density"]


@pytest.mark.parametrize(
    ("unit", "meters"), [("M", 1), ("CM", 0.01), ("IN", 0.0254), ("FT", 0.3048)]
)
def test_density_is_typed_in_the_chosen_unit(scene, unit, meters):
    obj = stacked(add("cube"))
    scene.texel_stack_density_unit = unit
    obj.texel_stack.steps[2].settings.density_shown = 10
    assert shown(obj).density() == approx(10 / meters, rel=1e-4)


def test_copy_to_selected():
    other, obj = add("cone"), stacked(add("cube"))
    bpy.ops.object.light_add()
    select(obj, other, bpy.context.object)
    ops.copy_to_selected()
    assert shown(other).density() == approx(300, rel=1e-4)


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_apply_takes_the_modifiers_above_and_leaves_those_below(mode):
    obj = add("monkey")
    paint(obj, "Skin", [])
    obj.modifiers.new("Subdivision", "SUBSURF")
    add_rig(obj).scale = (2, 2, 2)
    before = shown(stacked(obj))
    bpy.ops.object.mode_set(mode=mode)
    ops.apply()
    assert obj.mode == mode
    bpy.ops.object.mode_set(mode="OBJECT")
    assert obj.modifiers.keys() == ["Armature"]
    assert (types(obj), obj.data.name, obj.data.materials[0].name) == ([], "Suzanne", "Skin")
    assert np.array_equal(shown(obj).uv, before.uv)
    assert np.allclose(shown(obj).xyz, before.xyz, atol=1e-5)


def test_apply_leaves_other_users_of_the_mesh_alone():
    other = add("cube")
    bpy.ops.object.duplicate(linked=True)
    api.apply(stacked(bpy.context.object))
    assert own(bpy.context.object).density() == approx(300, rel=1e-4)
    assert not other.data.uv_layers


def test_apply_makes_a_mesh_of_a_curve():
    bpy.ops.curve.primitive_bezier_circle_add()
    bpy.context.object.data.bevel_depth = 0.2
    obj = stacked(bpy.context.object)
    other = stacked(add("cube"))
    api.apply(obj)
    assert own(obj).density() == approx(300, rel=1e-4)
    assert bpy.context.selected_objects == [other]
    assert other.modifiers


def test_a_failed_stack_is_not_applied():
    obj = stacked(add("cube"), [{"type": "pack"}])
    with pytest.raises(api.TexelStackError, match="no UV map"):
        api.apply(obj)
    assert types(obj) == ["pack"]


@pytest.mark.parametrize("kind", STEPS.values())
def test_every_step_is_an_operator_with_redo(kind):
    assert getattr(ops, kind.operator).bl_options >= {"REGISTER", "UNDO"}


def test_one_shots_give_what_the_stack_gives():
    objects = [add("monkey"), add("cylinder", rotation=(0.4, 0, 0))]
    steps = [*UNWRAP, {"type": "align"}, DENSE[2]]
    expected = [shown(stacked(obj, steps)) for obj in objects]
    for obj in objects:
        api.set_recipe(obj, None)
    select(*objects)
    ops.seams(), ops.unwrap(), ops.align(), ops.set_density(density=300)
    assert np.allclose(own(objects[1]).uv, expected[1].uv, atol=1e-5)
    assert own(objects[0]).density() == approx(300, rel=1e-4)
    assert own(objects[0]).stretch < 1.03


def test_in_edit_mode_only_selected_faces_change():
    obj = add("cube", uvs=True)
    before = own(obj).uv
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    with pytest.raises(RuntimeError, match="Select the faces"):
        ops.unwrap()
    bpy.ops.object.mode_set(mode="OBJECT")
    obj.data.polygons[0].select = True
    bpy.ops.object.mode_set(mode="EDIT")
    ops.unwrap(), ops.set_density(density=77)
    assert obj.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")
    assert own(obj)[:2].density() == approx(77, rel=1e-4)
    assert np.array_equal(own(obj).uv[2:], before[2:])


def test_the_good_mesh_is_done_and_the_others_are_named(capfd):
    good, point, bare = add("cube", uvs=True), add("cone"), add("torus")
    point.data.uv_layers.new(do_init=False)
    select(good, point, bare)
    assert ops.set_density(density=100) == {"FINISHED"}
    assert own(good).density() == approx(100, rel=1e-4)
    said = "".join(capfd.readouterr())
    assert '"Cone": The UV map "UVMap" has no area' in said
    assert '"Torus": There is no UV map' in said


def test_apply_keeps_particles_and_refuses_to_lose_sculpted_levels():
    obj = stacked(add("cube"))
    obj.modifiers.new("Particles", "PARTICLE_SYSTEM")
    api.apply(obj)
    assert len(obj.particle_systems) == 1
    obj = add("cube")
    obj.modifiers.new("Multires", "MULTIRES")
    bpy.ops.object.multires_subdivide(modifier="Multires")
    with pytest.raises(api.TexelStackError, match='would lose the modifier "Multires"'):
        api.apply(stacked(obj))
    obj.modifiers["Multires"].levels = 0
    api.apply(obj)
    assert obj.modifiers["Multires"].total_levels == 1
    assert own(obj).density() == approx(300, rel=1e-4)


def test_presets_apply_and_remove_on_many_objects(tmp_path):
    own_stack, *bare, active = objects = [
        stacked(add("cube")),
        add("cone"),
        add("cube"),
        add("cube"),
    ]
    select(*reversed(objects))
    bpy.ops.texel_stack.use_preset(preset="atlas")
    bpy.ops.texel_stack.use_preset(preset="lightmap", append=True)
    assert [len(api.get_recipe(each)["steps"]) for each in objects] == [3, 3, 3, 6]
    assert api.get_recipe(own_stack)["steps"][-1]["type"] == "texel_density"
    assert api.get_recipe(active)["steps"][-1]["texture_size"] == [1024, 1024]
    select(*bare)
    bpy.ops.texel_stack.remove_selected()
    select(*objects)
    bpy.ops.texel_stack.apply_selected()
    maps = [each.data.uv_layers.keys() for each in objects]
    assert maps == [["UVMap"], [], [], ["UVMap", "Lightmap"]]
    reopened(tmp_path)
    assert (len(bpy.data.objects), len(bpy.data.node_groups)) == (4, 0)
