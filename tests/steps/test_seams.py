import bpy
import numpy as np
import pytest

import shapes
from scenes import UNWRAP, add, from_faces, messages, paint, shown, stacked, values

pytestmark = pytest.mark.usefixtures("scene")
NONE = {"type": "seams", "marked": False, "sharp": False, "auto": False}


def islands(obj, **seams):
    return shown(stacked(obj, [NONE | seams, {"type": "unwrap"}])).islands


def strip():
    """Four quads in a row, folded by 30, 0 and 80 degrees."""
    heading = np.radians([0, 30, 30, 110])
    x, z = np.r_[0, np.cos(heading).cumsum()], np.r_[0, np.sin(heading).cumsum()]
    return from_faces(*shapes.sheet(lambda u, v: (x[round(4 * u)], v, z[round(4 * u)]), 4, 1))


def rung(obj, index):
    return next(edge for edge in obj.data.edges if set(edge.vertices) == {index, index + 5})


def seam_edges(obj):
    """The (n, 2, 3) sides of all island borders."""
    result = shown(obj)
    rows = np.concatenate([result.xyz, result.uv], axis=2)
    sides = np.stack([rows, np.roll(rows, -1, axis=1)], axis=2).reshape(-1, 2, 5)
    present = {side.tobytes() for side in sides}
    return np.array([side[:, :3] for side in sides if side[::-1].tobytes() not in present])


def test_each_source_cuts_alone_and_with_the_others():
    obj = strip()
    rung(obj, 1).use_seam = rung(obj, 2).use_edge_sharp = True
    obj.data.attributes.new("Cut", "FLOAT", "EDGE").data[rung(obj, 3).index].value = 1
    assert islands(obj) == 1
    for source in ({"marked": True}, {"sharp": True}, {"attribute": "Cut"}):
        assert islands(obj, **source) == 2
    assert islands(obj, marked=True, sharp=True, attribute="Cut") == 4


@pytest.mark.parametrize(("angle", "expected"), [(20, 3), (30, 2), (79, 2), (81, 1)])
def test_by_angle(angle, expected):
    assert islands(strip(), by_angle=True, angle=angle) == expected


def test_material_borders():
    obj = strip()
    for name, faces in (("A", [0]), ("B", [1]), ("C", [2]), ("C", [3])):
        paint(obj, name, faces)
    assert islands(obj, material_border="A") == 2
    assert islands(obj, material_border="B") == 3
    assert islands(obj, every_material=True) == 3


def test_clear_sharp_cuts_but_does_not_shade():
    obj = strip()
    rung(obj, 2).use_edge_sharp = True
    assert islands(obj, sharp=True, clear_sharp=True) == 2
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert not any(edge.use_edge_sharp for edge in mesh.edges)
    assert rung(obj, 2).use_edge_sharp


@pytest.mark.parametrize("key", ["material_border", "attribute", "material", "avoid"])
def test_a_missing_name_is_an_error_that_names_it(key):
    assert '"Nowhere"' in messages(stacked(strip(), [{"type": "seams", key: "Nowhere"}]))


def test_an_attribute_on_corners_is_an_error():
    obj = strip()
    obj.data.attributes.new("Cut", "FLOAT", "CORNER")
    assert "for each edge, vertex or face" in messages(
        stacked(obj, [{"type": "seams", "attribute": "Cut"}])
    )


def test_two_seams_steps_add_up():
    steps = [NONE | {"by_angle": True, "angle": 70}, NONE | {"marked": True}, {"type": "unwrap"}]
    obj = strip()
    rung(obj, 1).use_seam = True
    assert shown(stacked(obj, steps)).islands == 3


def test_automatic_seams_keep_the_marked_ones():
    obj = strip()
    assert islands(obj, auto=True) == 1
    rung(obj, 2).use_seam = True
    assert islands(obj, auto=True, marked=True) == 2


def test_the_slider_trades_islands_against_stretch():
    obj = add("monkey")
    obj.modifiers.new("Subdivision", "SUBSURF").levels = 2
    results = [
        shown(stacked(obj, [{"type": "seams", "stretch": s}, {"type": "unwrap"}]))
        for s in (0, 0.5, 1)
    ]
    assert results[0].islands > results[1].islands > results[2].islands
    assert results[0].stretch < results[1].stretch < results[2].stretch


def test_seams_on_a_box_keep_to_its_creases():
    obj = add("cube")
    subdivision = obj.modifiers.new("Subdivision", "SUBSURF")
    subdivision.subdivision_type, subdivision.levels = "SIMPLE", 3
    middles = seam_edges(stacked(obj, UNWRAP)).mean(axis=1)
    assert (np.isclose(np.abs(middles), 1).sum(axis=1) == 2).all()
    assert shown(obj).stretch == pytest.approx(1, abs=1e-6)


def test_a_seam_takes_the_valley():
    def point(u, v):
        return *shapes.turn(u, 0.7 if round(u * 24) == 7 else 1), 3 * v

    obj = stacked(from_faces(*shapes.sheet(point, 24, 6, close_u=True)), UNWRAP)
    upright = [side for side in seam_edges(obj) if side[0, 2] != side[1, 2]]
    assert np.allclose(np.linalg.norm(np.array(upright)[..., :2], axis=2), 0.7)


@pytest.mark.parametrize("side", [1, -1])
def test_marked_edges_are_avoided(side):
    obj = from_faces(*shapes.tube(16, 4))
    avoid = obj.data.attributes.new("Front", "BOOLEAN", "EDGE")
    for edge in obj.data.edges:
        avoid.data[edge.index].value = side * obj.data.vertices[edge.vertices[0]].co.x > -0.5
    stacked(obj, [{"type": "seams", "avoid": "Front"}, {"type": "unwrap"}])
    upright = np.array([edge for edge in seam_edges(obj) if edge[0, 2] != edge[1, 2]])
    assert (side * upright[..., 0] < -0.5).all()


def test_identical_parts_get_identical_cuts():
    obj = add("ico_sphere", subdivisions=3)
    array = obj.modifiers.new("Array", "ARRAY")
    array.count, array.relative_offset_displace = 5, (13.37, 7.1, 3.3)
    bpy.ops.object.modifier_apply(modifier="Array")
    bpy.ops.texel_stack.seams()
    seams = values(obj.data.edges, "use_seam", dtype=bool).reshape(5, -1)
    assert seams.any()
    assert (seams == seams[0]).all()


def test_rough_terrain_that_lies_flat_is_not_cut():
    def point(u, v):
        return u, v, 0.02 * np.sin(25 * u) * np.cos(21 * v)

    assert islands(from_faces(*shapes.sheet(point, 60, 60)), auto=True) == 1


def test_a_bent_pipe_is_cut_across_and_not_into_ribbons():
    bpy.ops.curve.primitive_bezier_circle_add(radius=5)
    obj = bpy.context.object
    obj.data.resolution_u, obj.data.bevel_depth, obj.data.bevel_resolution = 64, 0.1, 8
    result = shown(stacked(obj, UNWRAP))
    result.assert_valid()
    assert np.linalg.norm(np.diff(seam_edges(obj), axis=1), axis=2).sum() < 4 * 2 * np.pi * 5
