"""Rigs as animators really leave them."""

import bpy
import numpy as np
import pytest
from pytest import approx

from scenes import add, add_rig, corner_points, imported
from texel_stack import api

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture(params=["fbx", "glb"])
def path(request, tmp_path):
    return tmp_path / f"out.{request.param}"


def keyed(owner, name, end):
    owner.keyframe_insert(name, frame=1)
    setattr(owner, name, end)
    owner.keyframe_insert(name, frame=9)
    bpy.context.scene.frame_end = 9
    return owner.id_data.animation_data.action


def extent_at(frame, obj):
    bpy.context.scene.frame_set(frame)
    points = corner_points(obj)
    return np.r_[points.min(axis=0), points.max(axis=0)]


def rigged():
    obj = add("cube")
    bone = add_rig(obj)
    obj.parent = bone.id_data
    return obj, bone


@pytest.mark.parametrize("left", ["unassigned", "on a track"])
def test_each_of_a_rigs_actions_arrives_once_and_no_other(path, left):
    obj, bone = rigged()
    for name in ("Run", "Walk"):
        action, data = keyed(bone, "location", (len(name), 0, 0)), bone.id_data.animation_data
        action.name, action.use_fake_user, data.action = name, True, None
        if left == "on a track":
            data.nla_tracks.new().strips.new(name, 1, action)
    keyed(add("cone"), "location", (50, 0, 0)).name = "Fly"
    api.export([obj], path)
    imported(path)
    assert sorted(name.rpartition("|")[2] for name in bpy.data.actions.keys()) == ["Run", "Walk"]


@pytest.mark.parametrize("with_target", [False, True])
def test_a_bone_that_follows_an_animated_empty(path, with_target):
    obj, bone = rigged()
    bpy.ops.object.empty_add(location=(0, 0, 3))
    target = bone.constraints.new("IK").target = bpy.context.object
    keyed(target, "location", (3, 0, 3))
    expected = extent_at(9, obj)
    assert expected != approx(extent_at(1, obj), abs=0.1)
    api.export([obj, *[target] * with_target], path)
    (found,) = imported(path)
    for track in found.parent.animation_data.nla_tracks:  # The importer plays only the first take.
        track.mute = False
    assert extent_at(9, found) == approx(expected, abs=0.02)


def test_a_key_that_a_custom_property_drives(path):
    obj = add("cube")
    obj.shape_key_add()
    key, obj["fat"] = obj.shape_key_add(name="Fat"), 0.8
    key.data[0].co.x = -3
    driver = key.driver_add("value").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = obj, '["fat"]'
    bpy.context.scene.frame_end = 2
    api.export([obj], path)
    assert extent_at(1, *imported(path))[0] == approx(-2.6, abs=1e-3)


def test_a_prop_on_a_bone_by_itself(path):
    _, bone = rigged()
    prop = add("cone", location=(4, 0, 0))
    prop.parent = bone.id_data
    prop.parent_type, prop.parent_bone = "BONE", bone.name
    expected = extent_at(1, prop)
    api.export([prop], path)
    assert extent_at(1, *imported(path)) == approx(expected, abs=1e-4)


def test_move_to_origin_with_constraints(path):
    leader, (obj, bone), prop = add("plane", location=(7, 0, 0)), rigged(), add("cube")
    prop.constraints.new("COPY_LOCATION").target = bone.constraints.new("IK").target = leader
    bone.id_data.location.x = 5
    with pytest.raises(api.TexelStackError, match="would stay behind"):
        api.export([obj], path, at_origin=True)
    api.export([prop], path, at_origin=True)
    assert extent_at(1, *imported(path)) == approx([-1] * 3 + [1] * 3, abs=1e-4)
