"""The geometry, UVs and colors of the generators."""

import time
from collections import Counter

import bpy
import numpy as np
import pytest
import shapely
from pytest import approx

from scenes import (
    add_image,
    corner_points,
    evaluated_mesh,
    imported,
    messages,
    own,
    shown,
    shown_bytes,
    values,
)
from texel_stack import api

pytestmark = pytest.mark.usefixtures("scene")


def made(name, **settings):
    assert getattr(bpy.ops.texel_stack, "add_" + name)(**settings) == {"FINISHED"}
    obj = bpy.context.object
    assert not messages(obj)
    assert not obj.data.validate()
    return obj


def assert_closed(triangles):
    """Every side has as many running back along it."""
    sides = Counter(
        (tuple(a), tuple(b))
        for each in triangles.round(4)
        for a, b in zip(each, np.roll(each, 1, 0), strict=True)
    )
    assert all(sides[b, a] == count for (a, b), count in list(sides.items()))


def volume(result):
    return (result.xyz[:, 0] * result.normal).sum() / 6


def uvs(obj, name=0):
    return values(evaluated_mesh(obj).uv_layers[name].uv, "vector", 2)


@pytest.mark.parametrize("name", ["voxel_terrain", "cloud", "blob", "gust"])
def test_each_is_seeded_has_a_material_and_exports_without_findings(tmp_path, name, recwarn):
    def facts(seed):
        bpy.ops.wm.read_homefile(use_empty=True)
        obj = made(name, seed=seed)
        return corner_points(obj).tobytes(), name == "gust" and shown_bytes(obj).tobytes()

    assert facts(1) == facts(1) != facts(2)
    api.export([bpy.context.object], tmp_path / "out.glb")
    assert not [each for each in recwarn if each.category is api.LayoutWarning]
    (found,) = imported(tmp_path / "out.glb")
    assert (len(found.data.materials), own(found).coverage > 0) == (1, True)


def test_one_block_is_a_cube_of_six_quads(scene):
    scene.unit_settings.scale_length = 0.01
    obj = made("voxel_terrain", size=(1, 1, 1), block=2)
    assert ([len(face.vertices) for face in obj.data.polygons], len(obj.data.vertices)) == (
        [4] * 6,
        8,
    )
    assert volume(shown(obj)) == approx(8)
    assert not any(face.use_smooth for face in obj.data.polygons)
    assert (shown_bytes(obj) == 255).all()


def test_a_heightmap_gives_its_blocks_their_tiles_and_occlusion():
    heights = np.array([[1, 1, 1], [1, 6, 2]])
    add_image("Heights", np.dstack([(heights - 1) / 5] * 3 + [np.ones((2, 3))]))
    obj = made("voxel_terrain", size=(3, 2, 6), heightmap="Heights")
    result, padded = shown(obj), np.pad(heights, 1)
    assert volume(result) == approx(heights.sum())
    assert len(result.uv) / 2 == 2 * 6 + sum(
        np.abs(np.diff(padded, axis=axis)).sum() for axis in (0, 1)
    )
    rise, middle = result.normal[:, 2], result.xyz.mean(axis=1)
    assert result[rise == 0].upness() == approx(1)
    column, row = (result.uv.mean(axis=1) * 2).astype(int).T
    cell = (1 - row) * 2 + column
    assert set(cell[rise > 0]) == {0}, "grass"
    tower = (np.abs(middle[:, 1]) < 1e-6) & (rise == 0) & (np.abs(middle[:, 0] - 0.5) < 0.5)
    assert dict(zip(middle[tower, 2].astype(int).tolist(), cell[tower].tolist(), strict=True)) == {
        1: 3,
        2: 2,
        3: 2,
        4: 2,
        5: 1,
    }
    shade = {
        tuple(point): red
        for point, red in zip(corner_points(obj).tolist(), shown_bytes(obj)[:, 0], strict=True)
    }
    assert shade[0, 0, 6] == 255 > shade[0, 0, 1]


@pytest.mark.parametrize("caves", [0, 1])
def test_chunks_together_are_the_closed_terrain(caves):
    settings = {"size": (20, 17, 16), "caves": caves, "hills": 9}
    whole = shown(made("voxel_terrain", **settings))
    assert_closed(whole.xyz)
    assert ((whole.normal[:, 2] < 0) & (whole.xyz[:, 0, 2] > 0)).any() == bool(caves), "ceilings"
    made("voxel_terrain", chunk=8, **settings)
    parts = [shown(obj) for obj in bpy.context.selected_objects]
    assert len(parts) == 9
    assert sorted(each.tobytes() for part in parts for each in part.xyz) == sorted(
        each.tobytes() for each in whole.xyz
    )


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("voxel_terrain", {"size": (2000, 2000, 2000)}, "8,000,000,000 blocks"),
        ("voxel_terrain", {"size": (100_000, 1, 1)}, "from 1 to 2048"),
        ("voxel_terrain", {"size": (2000, 2000, 1), "octaves": 1}, "faces"),
        ("voxel_terrain", {"size": (99, 99, 9), "chunk": 1}, "chunks"),
        ("voxel_terrain", {"heightmap": "None"}, 'no image "None"'),
        ("cloud", {"resolution": 9999}, "from 2 to 128"),
        ("blob", {"points": 2}, "from 3 to 256"),
        ("gust", {"segments": 10**8}, "from 2 to 4096"),
    ],
)
def test_a_request_past_a_limit_is_refused_at_once(name, settings, message):
    start = time.process_time()
    with pytest.raises(RuntimeError, match=message):
        made(name, **settings)
    assert time.process_time() - start < 2
    assert not bpy.data.meshes


def test_a_cloud_is_closed_shells_whose_alpha_falls_outwards():
    obj = made("cloud", resolution=6, shells=3)
    result, alpha = shown(obj), shown_bytes(obj)[:, 3].reshape(4, -1)
    shells = [result[part] for part in np.split(np.arange(len(result.uv)), 4)]
    assert len(obj.data.polygons) == 4 * 6 * 36
    for shell in shells:
        assert_closed(shell.xyz)
        assert ((shell.xyz[:, 0] * shell.normal).sum(axis=1) > 0).all(), "outward"
    assert (np.diff([volume(each) for each in shells]) > 0).all()
    assert (alpha == [[255], [143], [64], [16]]).all()


def outline(obj):
    return shapely.union_all(shapely.polygons(shown(obj).xyz[..., ::2]))


def test_a_subdivided_blob_has_radial_uvs():
    obj = made("blob", points=7, segments=5, wobble=0.6)
    result = shown(obj)
    assert len(result.uv) == 35
    assert (result.normal[:, 1] < 0).all()
    rim = result.xyz[:, 1:, ::2]
    assert result.uv[:, 0] == approx(0.5)
    assert result.uv[:, 1:] == approx(
        0.5 + rim / np.linalg.norm(rim, axis=2, keepdims=True) / 2, abs=1e-5
    )


def test_what_the_shader_keeps_of_curve_triangles_is_the_smooth_outline():
    smooth = outline(made("blob", wobble=0.7, seed=3, segments=64))
    obj = made("blob", wobble=0.7, seed=3, outline="curve_triangles")
    assert evaluated_mesh(obj).uv_layers.keys() == ["UVMap", "Curve"]
    assert {tuple(each) for each in uvs(obj, "Curve").tolist()} == {
        (0, 0),
        (0, 0.5),
        (1, 1),
        (1, 0),
    }
    result, concave = shown(obj, "Curve"), shown_bytes(obj)[::3, 0] == 255
    assert 0 < concave.sum() < 10
    assert (result.normal[:, 1] < 0).all()
    assert outline(obj).area == approx(result.area.sum()), "no overlap"
    shares = np.random.default_rng(0).dirichlet((1, 1, 1), 200)
    u, v = (shares @ result.uv).T
    x, _, z = (shares @ result.xyz).T
    kept = (v * v - u > 0) == concave
    assert (kept != shapely.contains_xy(smooth, x, z)).mean() < 0.001
    for seed in range(20):
        shown(made("blob", wobble=0.04 * seed, seed=seed, outline="curve_triangles")).assert_valid()


def test_a_gust_has_the_corridor_on_its_front_and_back():
    obj = made("gust", length=6, width=2, tile=3, segments=10, rows=4)
    x, y, z = corner_points(obj).T
    v, side = z / 2 + 0.5, -np.sign(y)
    assert len(obj.data.polygons) == 80
    assert uvs(obj) == approx(np.c_[(x + 3) / 3 + side * np.sin(np.pi * v) / 4, v], abs=1e-5)
    assert (np.sign(shown(obj).normal[:, 1]) == np.sign(shown(obj).xyz[:, 0, 1])).all(), "outward"
    alpha = shown_bytes(obj)[:, 3]
    assert alpha[np.abs(x) < 1.5] == approx(255 * np.sin(np.pi * v[np.abs(x) < 1.5]), abs=0.51)
    assert not alpha[np.abs(x) > 2.99].any()


def test_a_dozen_gusts_along_a_curve_never_scroll_in_step():
    bpy.ops.curve.primitive_bezier_circle_add(
        radius=2, location=(5, 0, 1), rotation=(np.pi / 2, 0, 0)
    )
    curve = bpy.context.object
    curve.data.bevel_depth = 0.5
    gusts = [made("gust", curve=curve.name, width=1) for _ in range(12)]
    x, y, z = (corner_points(gusts[0]) - (5, 0, 1)).T
    assert (np.hypot(x, z), np.ptp(y)) == (approx(2, abs=0.02), approx(1))
    colors = {tuple(shown_bytes(obj)[0, :3]) for obj in gusts}
    assert (len(colors), min(map(min, colors)) >= 247, len(bpy.data.materials)) == (12, True, 1)
