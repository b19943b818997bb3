"""Project, Radial, Tile and Transform."""

import bpy
import numpy as np
import pytest
from pytest import approx

import shapes
from scenes import (
    UNWRAP,
    add,
    corner_points,
    evaluated_mesh,
    from_faces,
    messages,
    own,
    paint,
    shown,
    stacked,
    values,
)

pytestmark = pytest.mark.usefixtures("scene")


def uvs(obj):
    assert not messages(obj)
    return values(evaluated_mesh(obj).uv_layers[0].uv, "vector", 2)


def projected(obj, **settings):
    return stacked(obj, [{"type": "project", **settings}], texture_size=[1024, 512])


@pytest.mark.parametrize("space", ["world", "local"])
def test_box_is_upright_unmirrored_and_at_the_density(space):
    obj = add("cube", location=(64, 3, 1))
    obj.scale = (1, 2, 0.5)
    result = shown(projected(obj, density=300, space=space))
    assert (result.uv_area > 0).all()
    assert result.singular_values((1024, 512)) == approx(1, abs=1e-4)
    assert result.density((1024, 512)) == approx(300, rel=1e-4)
    assert result[np.abs(result.normal[:, 2]) < 1e-6].upness() == approx(1)
    assert np.abs(result.uv).max() < 3, "near the origin, though the object is not"


def test_a_world_box_continues_across_objects_and_follows_them():
    left, right = (
        projected(add("plane", location=(x, 0, 0), rotation=(np.pi / 2, 0, 0)), density=300)
        for x in (50, 0)
    )
    right.location.x = 52
    for obj in (left, right):
        tiles = uvs(obj) - corner_points(obj)[:, [0, 2]] * 300 / [1024, 512]
        assert tiles == approx(np.round(tiles), abs=1e-4)


@pytest.mark.parametrize("fit", [False, True])
@pytest.mark.parametrize(
    ("axis", "turn"), [("z", (0, 0, 0.2)), ("x", (0, np.pi / 2, 0)), ("y", (np.pi / 2, 0, 0))]
)
@pytest.mark.parametrize("ends", ["NGON", "TRIFAN", "sphere"])
def test_no_face_is_smeared_at_the_wrap_or_the_poles(ends, axis, turn, fit):
    obj = (
        add("uv_sphere", rotation=turn)
        if ends == "sphere"
        else add("cylinder", end_fill_type=ends, rotation=turn)
    )
    result = shown(
        projected(
            obj,
            shape="spherical" if ends == "sphere" else "cylindrical",
            axis=axis,
            fit=fit,
            density=100,
        )
    )
    assert (result.uv_area > 0).all()
    side = (
        result if ends == "sphere" else result[np.abs(result.normal[:, "xyz".index(axis)]) < 1e-5]
    )
    assert np.ptp(side.uv[..., 0], axis=1).max() == approx(
        (1 if fit else 2 * np.pi * 100 / 1024) / 32, rel=1e-3
    )
    if ends != "sphere" and not fit:
        assert result.singular_values((1024, 512)) == approx(1, abs=0.01)
    if fit:
        assert np.ptp(side.uv[..., 1]) == approx(1, abs=1e-4)


def test_the_inside_of_a_tube_is_not_mirrored():
    obj = from_faces(*shapes.tube())
    obj.data.flip_normals()
    assert (shown(projected(obj, shape="cylindrical")).uv_area > 0).all()


def test_planar_fit():
    obj = add("grid", rotation=(np.pi / 2, 0, 0))
    assert uvs(projected(obj, shape="planar", axis="y", fit=True)) == approx(
        corner_points(obj)[:, [0, 2]] / 2 + 0.5, abs=1e-5
    )


def blob(angles, radii, rings=(1,)):
    """Facing -Y, with angles clockwise from the left."""
    rim = np.c_[-np.cos(angles), 0 * angles, np.sin(angles)] * np.c_[radii]
    count = len(rim)
    faces = [(0, 1 + (k + 1) % count, 1 + k) for k in range(count)]
    for ring in range(len(rings) - 1):
        inner = 1 + ring * count
        faces += [
            (inner + k, inner + (k + 1) % count, inner + count + (k + 1) % count, inner + count + k)
            for k in range(count)
        ]
    return [(0, 0, 0), *np.concatenate([rim * share for share in rings])], faces


def test_radial_follows_measured_angles_and_inner_vertices_go_in_proportion():
    angles, radii = np.array([0, 0.3, 1.2, 2, 3.3, 4, 5.5]), [1, 2, 1.2, 3, 1, 1.5, 0.7]
    one = blob(angles, radii, (0.4, 1))
    obj = stacked(
        from_faces(*shapes.joined(one, shapes.moved(one, (9, 0, 2), 3))), [{"type": "radial"}]
    )
    rim = np.c_[-np.cos(angles), np.sin(angles)] / 2
    expected = np.tile(0.5 + np.r_[[(0, 0)], 0.4 * rim, rim], (2, 1))
    assert uvs(obj) == approx(
        expected[values(obj.data.loops, "vertex_index", 1, "i")[:, 0]], abs=1e-5
    )
    assert (shown(obj).uv_area > 0).all()


def test_radial_without_a_hub_and_its_errors():
    result = shown(stacked(add("grid"), [{"type": "radial"}]))
    result.assert_valid()
    assert np.linalg.norm(result.uv - 0.5, axis=2).max() == approx(0.5)
    hooked = blob(np.array([0, 1.5, 1.2, 3, 4.5]), [1, 1, 3, 1, 1])
    assert "cannot see all of the rim: 1 of" in messages(
        stacked(from_faces(*hooked), [{"type": "radial"}])
    )
    assert "no rim" in messages(stacked(add("cube"), [{"type": "radial"}]))


@pytest.mark.parametrize("triangles", [False, True])
def test_tiles_by_direction_are_upright_and_inset(triangles):
    obj = add("cube", rotation=(np.pi / 2, 0, np.pi))
    if triangles:
        obj.modifiers.new("Triangulate", "TRIANGULATE")
    result = shown(
        stacked(
            obj, [{"type": "tile", "grid": [4, 2], "bottom": 7, "inset": 2}], texture_size=[64, 32]
        )
    )
    rise = np.round(result.normal[:, 2] / 4)
    for level, (left, bottom) in ((1, (0, 16)), (0, (16, 16)), (-1, (48, 0))):
        pixels = result.uv[rise == level].reshape(-1, 2) * [64, 32]
        assert np.r_[pixels.min(axis=0), pixels.max(axis=0)] == approx(
            [left + 2, bottom + 2, left + 14, bottom + 14], abs=1e-3
        )
    assert result[rise == 0].upness() == approx(1, abs=1e-5)
    assert result.uv_area == approx(12 * 12 / 2 / (64 * 32), rel=1e-4)


def test_tiles_by_material_and_attribute():
    obj = add("cube")
    paint(obj, "A", []), paint(obj, "B", [1])
    obj.data.attributes.new("tile", "INT", "FACE").data.foreach_set("value", [5, 4, 3, 2, 1, 0])
    for by, expected in (("material", [0, 1, 0, 0, 0, 0]), ("attribute", [5, 4, 3, 2, 1, 0])):
        found = uvs(stacked(obj, [{"type": "tile", "by": by, "grid": [6, 1]}]))
        assert (found[::4, 0] * 6).astype(int).tolist() == expected
    assert "has no cell 5" in messages(
        stacked(obj, [{"type": "tile", "by": "attribute", "grid": [2, 2]}])
    )


def test_transform_turns_square_texels_about_the_anchor():
    obj = add("plane", uvs=True)
    step = {"type": "transform", "turn": 90, "scale": [2, 1], "move": [1, 0], "anchor": "center"}
    u, v = (values(obj.data.uv_layers[0].uv, "vector", 2) - 0.5).T
    assert uvs(stacked(obj, [step], texture_size=[200, 100])) == approx(
        np.c_[1.5 - v / 2, 0.5 + 4 * u]
    )


def test_random_offsets_move_whole_islands_and_follow_the_seed():
    obj = from_faces(*shapes.stars(20, 1))
    before = uvs(stacked(obj, UNWRAP))
    first, again, other = (
        uvs(stacked(obj, [*UNWRAP, {"type": "transform", "scatter": [1, 0], "seed": seed}]))
        - before
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert len(np.unique(np.round(first[:, 0], 4))) == shown(obj).islands == 20
    assert first.min() >= 0 == first[:, 1].max()
    assert np.abs(first - other).mean() > 0.05


@pytest.mark.parametrize("operator", ["project", "radial", "tile", "transform"])
def test_other_faces_keep_their_uvs(operator):
    obj = add("cube", uvs=True)
    paint(obj, "A", []), paint(obj, "B", [5])
    before = own(obj).uv
    getattr(bpy.ops.texel_stack, operator)(
        material="B", **({"turn": 30} if operator == "transform" else {})
    )
    assert (own(obj).uv != before).any(axis=(1, 2)).tolist() == [False] * 10 + [True] * 2
