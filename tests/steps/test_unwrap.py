import bpy
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import approx

import shapes
from scenes import UNWRAP, add, cold, from_faces, messages, own, paint, shown, stacked, values
from texel_stack import api
from texel_stack.blender.upkeep import state_of

pytestmark = pytest.mark.usefixtures("scene")
GIVEN = [{"type": "seams", "auto": False}, {"type": "unwrap"}]
both_ways = pytest.mark.parametrize("steps", [GIVEN, UNWRAP], ids=["given", "auto"])


def unwrapped(mesh, steps=GIVEN, **recipe):
    result = shown(stacked(from_faces(*mesh), steps, **recipe))
    result.assert_valid()
    return result


@both_ways
@pytest.mark.parametrize(
    "primitive", ["cube", "uv_sphere", "ico_sphere", "torus", "cone", "monkey"]
)
def test_shells_without_seams_are_cut(primitive, steps):
    result = shown(stacked(add(primitive), steps))
    result.assert_valid()
    assert result.stretch < (1.5 if primitive == "monkey" and steps is GIVEN else 1.03)
    assert result.border() >= 0


@both_ways
@pytest.mark.parametrize("height", [0.2, 4, 100])
def test_an_open_tube_is_one_straight_strip(steps, height):
    result = unwrapped(shapes.tube(height=height), steps)
    assert result.islands == 1
    assert result.coverage == approx(np.prod(result.box), rel=1e-4)
    assert np.allclose(result.singular_values(), 1, atol=1e-3)


@both_ways
@pytest.mark.parametrize(
    "mesh", [shapes.spiral(), shapes.spiral(pitch=0), shapes.moebius(), shapes.saddle(depth=4)]
)
def test_surfaces_that_would_lie_on_themselves(mesh, steps):
    assert unwrapped(mesh, steps).islands < 12


def test_added_cuts_are_counted():
    obj = stacked(from_faces(*shapes.tube(rows=3)), GIVEN)
    assert "Added cuts: 3 edges" in state_of(obj).reports[1].notes


def test_sixty_loose_shells_get_one_scale():
    triangle = [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]
    parts = (
        shapes.moved(triangle if n % 3 else shapes.tube(), (5 * n, 0, 0), 1 + n / 20)
        for n in range(60)
    )
    result = unwrapped(shapes.joined(*parts))
    assert result.islands == 60
    assert result.island_densities() == approx([result.density()] * 60, rel=1e-4)


@both_ways
def test_a_flat_wall_with_windows_is_one_exact_island(steps):
    points, faces = shapes.sheet(lambda u, v: (7 * u, 0, 3 * v), 7, 3)
    result = unwrapped(
        (points, [face for n, face in enumerate(faces) if n not in (8, 10, 12)]), steps
    )
    assert len(np.unique(result.uv.reshape(-1, 2), axis=0)) == len(points)
    assert np.allclose(result.singular_values(), 1, atol=1e-5)


@both_ways
def test_split_vertices_count_as_joined(steps):
    whole, apart = unwrapped(shapes.torus(), steps), unwrapped(shapes.split(shapes.torus()), steps)
    assert np.allclose(whole.uv, apart.uv, atol=1e-6)


def test_lengths_are_those_in_the_world():
    obj = add("cube", rotation=(1, 2, 3))
    obj.scale = (100, -1, 0.05)
    result = shown(stacked(obj, UNWRAP))
    result.assert_valid()
    assert np.allclose(result.singular_values(), 1, atol=1e-3)


def test_keeping_angles_or_areas():
    angles, areas = (
        unwrapped(shapes.dome(), [{"type": "unwrap", "keep": keep}]).singular_values()
        for keep in ("angles", "areas")
    )
    assert np.mean(angles[:, 0] / angles[:, 1]) < min(1.03, np.mean(areas[:, 0] / areas[:, 1]))
    assert areas.prod(axis=1).std() < 0.7 * angles.prod(axis=1).std()


def test_a_deep_bowl_is_refined_not_cut():
    result = unwrapped(shapes.dome(20, 3))
    peer = from_faces(*shapes.dome(20, 3))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.unwrap(method="MINIMUM_STRETCH", iterations=50)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert result.islands == 1
    assert result.stretch < 1.02 * own(peer).stretch


@pytest.mark.parametrize("mesh", [shapes.saddle(20, 1), shapes.dome(20)], ids=["saddle", "dome"])
@pytest.mark.parametrize("columns", [range(11), range(4, 17)], ids=["from the border", "inside"])
def test_a_slit_stays_open_and_costs_no_island(mesh, columns):
    obj = from_faces(*mesh)
    line = {10 * 21 + column for column in columns}
    for edge in obj.data.edges:
        edge.use_seam = set(edge.vertices) <= line
    result = shown(stacked(obj, GIVEN))
    result.assert_valid()
    assert result.islands == 1
    parted = len(line) - (1 if columns[0] == 0 else 2)
    assert len(np.unique(result.uv.reshape(-1, 2), axis=0)) == 21 * 21 + parted


def test_straighten_makes_a_rectangle_of_a_road():
    road = shapes.sheet(lambda u, v: (*shapes.turn(u / 3, 5 - v), np.sin(6 * u) / 4), 20, 3)
    bent, straight = (
        unwrapped(road, [{"type": "unwrap", "straighten": on}]) for on in (False, True)
    )
    assert bent.coverage < 0.6 * np.prod(bent.box)
    assert straight.coverage == approx(np.prod(straight.box), rel=1e-5)


def test_straighten_leaves_other_islands_alone():
    obj = add("ico_sphere")
    plain = shown(stacked(obj, GIVEN))
    result = shown(stacked(obj, [GIVEN[0], {"type": "unwrap", "straighten": True}]))
    assert np.array_equal(plain.uv, result.uv)


def pin(obj, targets):
    """Through attributes, since `pin_uv` makes a layer of garbage in Blender 4.5."""
    vertices = values(obj.data.loops, "vertex_index", dtype="i").ravel()
    uv = [targets.get(vertex, (0, 0)) for vertex in vertices]
    obj.data.uv_layers.new().uv.foreach_set("vector", np.ravel(uv).astype("f"))
    pins = obj.data.attributes.new(".pn.UVMap", "BOOLEAN", "CORNER")
    pins.data.foreach_set("value", np.isin(vertices, list(targets)))
    obj.data.update()


@pytest.mark.parametrize(
    "targets",
    [
        {0: (0.3, 0.3)},
        {0: (0.5, 0.1), 168: (0.5, 0.9)},
        {0: (0.1, 0.1), 12: (0.9, 0.1), 168: (0.8, 0.6), 156: (0.1, 0.9), 84: (0.4, 0.4)},
    ],
)
def test_pins_are_honored(targets):
    obj = stacked(
        from_faces(*shapes.joined(shapes.dome(), shapes.moved(shapes.tube(), (9, 0, 0)))), GIVEN
    )
    pin(obj, targets)
    result = shown(obj)
    result.assert_valid()
    for vertex, uv in targets.items():
        at = np.isclose(result.xyz, obj.data.vertices[vertex].co).all(axis=2)
        assert (result.uv[at] == np.float32(uv)).all()
    assert np.ptp(result.island_densities()) < 0.1 * result.density()


def test_pins_that_would_fold_an_island_give_way_and_say_so():
    obj = stacked(from_faces(*shapes.dome(2, 0)), GIVEN)
    pin(obj, {0: (0, 0), 1: (0, 0.5), 3: (0.5, 0), 4: (0.5, 0.5), 8: (1, 0.9)})
    shown(obj).assert_valid()
    assert "Pins" in state_of(obj).reports[1].notes[-1]


@pytest.mark.parametrize("kind", ["ARRAY", "MIRROR"])
def test_copies_of_a_pinned_island_lie_beside_it(kind):
    obj = from_faces(*shapes.moved(shapes.dome(), (3, 0, 0)))
    obj.modifiers.new("Copies", kind)
    pin(stacked(obj, GIVEN), {0: (0.5, 0.1), 168: (0.5, 0.9)})
    if kind == "ARRAY":
        obj.modifiers[0].relative_offset_displace.x = 2
    result = shown(obj)
    result.assert_valid()
    at = np.isclose(result.xyz, obj.data.vertices[0].co).all(axis=2)
    assert (result.uv[at] == np.float32((0.5, 0.1))).all()
    assert result.island_densities() == approx([result.density()] * 2, rel=0.01)
    assert "copies" in state_of(obj).reports[1].notes[-1]


@pytest.mark.parametrize("offset", [3, 1], ids=["apart", "merged"])
def test_a_mirrored_half_is_not_crushed_by_its_pins(offset):
    obj = from_faces(*shapes.moved(shapes.dome(2, 0), (offset, 0, 0)))
    obj.modifiers.new("Mirror", "MIRROR")
    pin(stacked(obj, GIVEN), {0: (0.1, 0.1), 2: (0.1, 0.5), 6: (0.5, 0.1), 8: (0.5, 0.5)})
    result = shown(obj)
    result.assert_valid()
    assert result.coverage >= 0.3199
    assert np.ptp(result.island_densities()) < 1e-3 * result.density()


def test_the_operator_leaves_islands_that_are_stacked_on_purpose():
    obj = from_faces(*shapes.joined(shapes.dome(1, 0), shapes.moved(shapes.dome(1, 0), (5, 0, 0))))
    pin(obj, {0: (0.1, 0.1), 3: (0.3, 0.3), 4: (0.1, 0.1), 7: (0.3, 0.3)})
    bpy.ops.texel_stack.unwrap()
    assert own(obj).uv[:2] == approx(own(obj).uv[2:], abs=1e-6)


def test_islands_that_are_pinned_edge_to_edge_stay():
    obj = from_faces(*shapes.dome(2, 0))
    for edge in obj.data.edges:
        edge.use_seam = set(edge.vertices) <= {1, 4, 7}
    targets = {
        vertex.index: (vertex.co.x / 4 + 0.5, vertex.co.y / 4 + 0.5) for vertex in obj.data.vertices
    }
    pin(stacked(obj, GIVEN), targets)
    result = shown(obj)
    assert result.uv == approx(result.xyz[..., :2] / 4 + 0.5)
    assert state_of(obj).reports[1].notes == ("Islands: 2",)


def test_limit_to_material_leaves_other_faces():
    obj = add("cube", uvs=True)
    paint(obj, "Rest", [])
    paint(obj, "Brick", [0, 1])
    steps = [
        {"type": kind, "material": "Brick"} for kind in ("unwrap", "align", "pack", "texel_density")
    ]
    result = shown(stacked(obj, steps))
    assert np.array_equal(result.uv[4:], own(obj).uv[4:])
    assert result[:4].density() == approx(512, rel=1e-4)


def test_a_ninth_uv_map_is_refused():
    obj = add("cube")
    for _ in range(8):
        obj.data.uv_layers.new()
    assert "8 UV maps" in messages(stacked(obj, [{"type": "unwrap", "uv_map": "Ninth"}]))


@both_ways
def test_cached_and_cold_results_are_identical(steps):
    random = np.random.default_rng(1)
    parts = [
        shapes.torus(),
        shapes.dome(40),
        shapes.saddle(),
        shapes.spiral(),
        shapes.tube(),
        shapes.torus(),
    ]
    obj = from_faces(
        *shapes.joined(*(shapes.moved(part, (7 * n, 0, 0)) for n, part in enumerate(parts)))
    )
    for edge in obj.data.edges:
        edge.use_seam = random.random() < 0.1
    stacked(obj, [*steps, {"type": "pack", "effort": "fast"}])
    for edit in range(10):
        if edit % 3:
            obj.data.vertices[random.integers(len(obj.data.vertices))].co.z += 0.05
        else:
            obj.data.edges[random.integers(len(obj.data.edges))].use_seam ^= True
        assert np.array_equal(shown(obj).uv, cold(obj).uv)


def test_an_edit_flattens_only_its_own_island(monkeypatch):
    from texel_stack.kernels import unwrap

    obj = stacked(
        from_faces(*shapes.joined(shapes.dome(4), shapes.moved(shapes.dome(9), (5, 0, 0)))), UNWRAP
    )
    sizes, original = [], unwrap.flatten
    monkeypatch.setattr(
        unwrap, "flatten", lambda part, how: sizes.append(part.size) or original(part, how)
    )
    obj.data.vertices[7].co.z += 0.01
    bpy.context.view_layer.update()
    assert sizes == [32]


BASES = [shapes.dome(5), shapes.dome(4, 0), shapes.saddle(5, 2), shapes.torus(6, 4), shapes.tube(5),
         shapes.spiral(2, 0, 16), shapes.moebius(8), shapes.stars(4, 0)]  # fmt: skip
DAMAGE = ["flip", "double", "fin", "hole", "collapse", "sliver", "bowtie", "ngon", "spike", "loose"]


def damaged(mesh, kinds, random):
    points, faces = [np.array(point, float) for point in mesh[0]], [list(face) for face in mesh[1]]
    for kind in kinds:
        index = random.integers(len(faces))
        face, new = faces[index], len(points)
        a, b = face[:2]
        if kind == "flip":
            face.reverse()
        elif kind == "double":
            faces.append(face[:: random.choice([-1, 1])])
        elif kind == "hole" and len(faces) > 2:
            del faces[index]
        elif kind == "collapse":
            points[a] = points[b]
        elif kind == "spike":
            points[a] = points[a] + random.normal(size=3) * random.choice([0.3, 10])
        elif kind == "sliver":
            points.append(
                (points[a] + points[b]) / 2 + random.normal(size=3) * random.choice([0, 1e-6, 1e-3])
            )
            faces.append([a, b, new])
            face.insert(1, new)
        else:
            points.extend(points[a] + random.normal(size=(6, 3)))
            more = {
                "fin": [b, a, new],
                "bowtie": [a, new, new + 1],
                "ngon": [b, a, *range(new, new + 6)],
            }
            faces += [more[kind]] if kind in more else []
    return points, faces


@settings(
    max_examples=150,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    base=st.sampled_from(range(len(BASES))),
    kinds=st.lists(st.sampled_from(DAMAGE), max_size=14),
    seed=st.integers(0, 999),
    size=st.sampled_from([1e-3, 1, 1e3]),
    far=st.sampled_from([0, 1000]),
    scale=st.sampled_from([(1, 1, 1), (-1, 1, 1), (30, 1, 0.1)]),
    seams=st.sampled_from([0, 0.2]),
    options=st.fixed_dictionaries(
        {"keep": st.sampled_from(["areas", "angles"]), "straighten": st.booleans()}
    ),
    auto=st.booleans(),
    apart=st.booleans(),
)
def test_dirty_meshes_come_out_valid(
    base, kinds, seed, size, far, scale, seams, options, auto, apart
):
    random = np.random.default_rng(seed)
    mesh = shapes.moved(damaged(BASES[base], kinds, random), far * size, size)
    obj = from_faces(*(shapes.split(mesh) if apart else mesh))
    try:
        obj.scale = scale
        for edge in obj.data.edges:
            edge.use_seam = random.random() < seams
        steps = [{"type": "seams", "auto": auto}, {"type": "unwrap", **options}]
        shown(stacked(obj, steps)).assert_valid()
        packed = shown(stacked(obj, [*steps, {"type": "pack", "effort": "fast"}]))
        packed.assert_valid()
        assert packed.border() >= 2
    finally:
        bpy.data.objects.remove(obj)


def test_objects_that_are_computed_together_come_out_as_they_do_alone():
    objects = [add(each) for each in ("monkey", "torus", "cone", "ico_sphere", "cube")]
    for obj in objects[1:]:
        obj.data.attributes.new("keep", "FLOAT", "EDGE").data[3].value = 1
    for obj in objects:
        api.set_recipe(obj, {"steps": [{"type": "seams", "avoid": "keep"}, {"type": "unwrap"}]})
    assert 'no edge attribute "keep"' in messages(objects[0])
    objects[0].data.attributes.new("keep", "FLOAT", "EDGE")
    for turn in range(2):
        for obj in objects:
            obj.scale.x += turn
            obj.update_tag()
        for obj in objects:
            assert not messages(obj)
            assert np.array_equal(shown(obj).uv, cold(obj).uv)
