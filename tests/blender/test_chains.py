"""Stacks whose modifiers read another stacked object."""

import bpy
import numpy as np
import pytest

from scenes import (
    add,
    add_nodes,
    assert_fresh,
    shown,
    stacked,
)
from texel_stack import api

pytestmark = pytest.mark.usefixtures("scene")


def scatter(source):
    obj = add("plane", size=9)
    add_nodes(
        obj,
        lambda node, mesh: node(
            "InstanceOnPoints", {0: mesh, 2: node("ObjectInfo", {0: source})[4]}
        )[0],
    )
    return obj


def test_a_stack_that_unwraps_another_stacked_object_is_fresh_at_once():
    source = stacked(add("cube"))
    obj = stacked(scatter(source))
    source.modifiers.new("Bevel", "BEVEL")
    assert len(shown(obj).uv) == 4 * len(shown(source).uv)
    assert_fresh(obj)


def test_a_stacked_boolean_cutter():
    cutter, obj = stacked(add("cube", location=(1, 1, 1))), add("cube")
    obj.modifiers.new("Boolean", "BOOLEAN").object = cutter
    stacked(obj)
    cutter.scale = (0.5, 0.7, 0.6)
    assert_fresh(obj)


@pytest.mark.parametrize("how", ["export", "save"])
def test_a_stack_that_reads_anothers_uvs_is_settled(tmp_path, how):
    source = stacked(add("cube"))
    obj = stacked(scatter(source), [{"type": "texel_density", "density": 50}])
    source.modifiers.new("Bevel", "BEVEL")
    if how == "export":
        api.export([obj], tmp_path / "out.fbx")
    else:
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert np.allclose(shown(obj).uv[: len(shown(source).uv)], shown(source).uv / 6, atol=1e-6)
