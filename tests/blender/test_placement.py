"""The stack's place among the modifiers, and those below it."""

import bpy
import numpy as np
import pytest
from pytest import approx

from scenes import (
    add,
    add_nodes,
    add_rig,
    assert_fresh,
    messages,
    select,
    shown,
    stacked,
)
from texel_stack import api

pytestmark = pytest.mark.usefixtures("scene")


@pytest.mark.parametrize(
    "kind", ["SUBSURF", "ARRAY", "BEVEL", "SOLIDIFY", "TRIANGULATE", "DISPLACE"]
)
def test_a_new_modifier_goes_above_and_is_followed(kind):
    obj = stacked(add("cylinder"))
    obj.modifiers.new("New", kind)
    assert_fresh(obj)
    assert obj.modifiers.keys() == ["New", "Texel Stack"]


def test_posing_does_not_move_uvs(runs):
    obj = add("cylinder")
    bone = add_rig(obj)
    before = shown(stacked(obj))
    assert obj.modifiers.keys() == ["Texel Stack", "Armature"]
    runs.clear()
    bone.scale = (3, 2, 1)
    after = shown(obj)
    assert not np.allclose(after.xyz, before.xyz)
    assert np.array_equal(after.uv, before.uv)
    assert not runs


def test_a_later_armature_goes_below_and_later_modifiers_above():
    obj = stacked(add("cylinder"))
    add_rig(obj)
    assert_fresh(obj)
    obj.modifiers.new("Bevel", "BEVEL")
    assert_fresh(obj)
    assert obj.modifiers.keys() == ["Bevel", "Texel Stack", "Armature"]


@pytest.mark.parametrize("kind", ["MIRROR", "SUBSURF", "TRIANGULATE", "ARRAY"])
def test_the_stack_can_go_above_a_modifier(kind):
    obj, plain = add("cube", location=(5, 0, 0)), add("cube")
    obj.modifiers.new("Later", kind)
    select(stacked(obj))
    bpy.ops.texel_stack.move_stack(direction="UP")
    for each in (obj, plain):
        each.data.vertices[0].co.x -= 1
    api.apply(stacked(plain))
    plain.modifiers.new("Later", kind)
    assert obj.modifiers.keys() == ["Texel Stack", "Later"]
    assert np.array_equal(shown(obj).uv, shown(plain).uv)


def test_nodes_below_the_stack_may_change_shading():
    obj = add("cube")
    add_nodes(obj, lambda node, mesh: node("SetShadeSmooth", {0: mesh, 2: False}, domain="EDGE")[0])
    stacked(obj)
    bpy.ops.texel_stack.move_stack(direction="UP")
    obj.data.vertices[0].co.x -= 1
    assert shown(obj).islands < 6
    assert shown(obj).density() == approx(300, rel=1e-4)


@pytest.mark.parametrize("kind", ["RealizeInstances", "SubdivideMesh"])
def test_nodes_that_swallow_the_tap_are_named(kind):
    obj = add("cube", uvs=True)
    add_nodes(obj, lambda node, mesh: node(kind, {0: mesh})[0])
    faces = len(shown(obj).uv)
    stacked(obj)
    bpy.ops.texel_stack.move_stack(direction="UP")
    assert 'Move it below "Nodes"' in messages(obj)
    assert len(shown(obj).uv) == faces
    bpy.ops.texel_stack.move_stack(direction="DOWN")
    assert not messages(obj)
    assert_fresh(obj)


def test_an_armature_added_by_parenting_goes_below():
    obj = stacked(add("cube"))
    bpy.ops.object.armature_add()
    select(bpy.context.object, obj)
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    assert_fresh(obj)
    obj.modifiers.new("Bevel", "BEVEL")
    assert obj.modifiers.keys() == ["Bevel", "Texel Stack", "Armature"]


def test_posing_moves_no_uvs_when_modifiers_follow_the_armature():
    obj = add("cube")
    bone = add_rig(obj)
    obj.modifiers.new("Subdivision", "SUBSURF")
    before = shown(stacked(obj)).uv
    bone.scale = (3, 3, 3)
    assert obj.modifiers.keys() == ["Texel Stack", "Armature", "Subdivision"]
    assert np.array_equal(np.sort(shown(obj).uv, axis=None), np.sort(before, axis=None))
