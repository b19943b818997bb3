"""Densities are in pixels per meter on a 1024 texture. A layout that is already at the density
asked for must not move, which shows what the step measures."""

import numpy as np
import pytest
from pytest import approx

from scenes import add, from_faces, messages, own, shown, stacked

pytestmark = pytest.mark.usefixtures("scene")
SIZE = (1024, 1024)


def at_density(obj, density, **more):
    return shown(
        stacked(obj, [{"type": "texel_density", "density": density, **more}], texture_size=SIZE)
    )


def assert_reads(obj, density):
    assert np.allclose(at_density(obj, density).uv, own(obj).uv, atol=1e-6)
    assert np.allclose(at_density(obj, density / 2).uv, own(obj).uv / 2, atol=1e-6)


def two_quads():
    points = [(x + shift, y, 0) for shift in (0, 2) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
    uv = [point[:2] for point in points[:4]] + [(1 + x / 4, y / 4) for x, y, _ in points[4:]]
    return from_faces(points, [range(4), range(4, 8)], uv)


def test_object_scale():
    obj = add("plane", uvs=True, size=1)
    obj.scale = (2, 2, 2)
    assert_reads(obj, 512)
    assert at_density(obj, 100).density(SIZE) == approx(100, rel=1e-5)


def test_unit_scale(scene):
    obj = add("plane", uvs=True, size=100)
    scene.unit_settings.scale_length = 0.01
    assert np.allclose(at_density(obj, 1024).uv, own(obj).uv, atol=1e-5)


def test_shear_from_a_parent():
    parent, obj = add("cube"), add("monkey", uvs=True, rotation=(0.5, 0.6, 0.7))
    parent.scale, obj.parent = (5, 1, 0.3), parent
    assert at_density(obj, 100).density(SIZE) == approx(100, rel=1e-4)


def test_texels_are_square_on_an_oblong_texture():
    steps = [{"type": "unwrap"}, {"type": "texel_density", "density": 256}]
    assert shown(stacked(add("plane", size=1), steps, texture_size=[2048, 512])).box == approx(
        [0.125, 0.5]
    )


def test_a_concave_ngon():
    outline = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]
    assert_reads(from_faces([(x, y, 0) for x, y in outline], [range(6)], outline), 1024)


def test_as_a_whole():
    assert_reads(two_quads(), np.sqrt((1024**2 + 256**2) / 2))


def test_per_island():
    result = at_density(two_quads(), 100, per_island=True)
    assert result.island_densities(SIZE) == approx([100, 100], rel=1e-5)


def test_a_step_may_have_its_own_texture_size():
    assert at_density(two_quads(), 100, texture_size=[64, 64]).density((64, 64)) == approx(100)


def test_missing_collapsed_and_broken_maps_are_errors():
    steps = [{"type": "texel_density"}]
    obj = add("cube")
    assert 'no UV map "UVMap"' in messages(stacked(obj, steps))
    obj.data.uv_layers.new(do_init=False)
    assert "no area" in messages(obj)
    obj.data.uv_layers[0].data[0].uv.x = float("nan")
    obj.data.update()
    assert "NaN" in messages(obj)
