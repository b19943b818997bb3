import numpy as np
import pytest
from pytest import approx

import shapes
from scenes import UNWRAP, add, from_faces, messages, own, shown, stacked

pytestmark = pytest.mark.usefixtures("scene")
FACES = [{"type": "seams", "by_angle": True}, {"type": "unwrap"}]


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 1, -3)])
def test_walls_are_upright_and_floors_follow_y(scale):
    obj = add("cube", rotation=(np.pi / 2, 0, 0.4))
    obj.scale = scale
    result = shown(stacked(obj, [*FACES, {"type": "align"}]))
    floor = np.abs(result.normal[:, 2]) > 1e-3
    assert result[~floor].upness() == approx(1, abs=1e-6)
    assert result[floor].upness((0, 1, 0)) == approx(1, abs=1e-6)
    assert (result.uv_area > 0).all()


def test_turning_the_object_is_followed_and_moving_it_is_not():
    obj = stacked(from_faces(*shapes.tube()), [*UNWRAP, {"type": "align", "direction": [5, 0, 0]}])
    obj.rotation_euler = (0, np.pi / 2, 0)
    before = shown(obj)
    assert before.upness((1, 0, 0)) == approx(1, abs=1e-6)
    obj.location = (123.4, 5, 6)
    assert np.array_equal(shown(obj).uv, before.uv)


def test_a_turned_island_is_not_sheared_on_an_oblong_texture():
    obj = add("cube", rotation=(0.3, 0.5, 0.7))
    result = shown(stacked(obj, [*FACES, {"type": "align"}], texture_size=[2048, 256]))
    assert np.allclose(result.singular_values((2048, 256)), 1, atol=1e-4)


def test_a_zero_direction_is_an_error():
    assert "zero" in messages(
        stacked(add("cube", uvs=True), [{"type": "align", "direction": [0, 0, 0]}])
    )


def far_walls():
    wall = [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], [range(4)]
    square = np.array([(0, 0), (0.5, 0), (0.5, 0.5), (0, 0.5)])
    uv = np.r_[square + np.array([32.25, 7.25]), square + np.array([40.125, 9])]
    return from_faces(*shapes.joined(wall, shapes.moved(wall, (3, 0, 0))), uv)


def test_aligned_islands_come_to_the_origin_by_whole_tiles():
    obj = far_walls()
    assert np.allclose(shown(stacked(obj, [{"type": "align"}])).uv, own(obj).uv % 1)


def test_any_other_layout_comes_to_the_origin_as_one():
    obj = far_walls()
    result = shown(stacked(obj, [{"type": "texel_density", "density": 2048}]))
    assert np.allclose(result.uv, own(obj).uv * 2 - (64, 14))
