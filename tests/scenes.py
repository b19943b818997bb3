"""Small Blender scenes, and reading back what Blender makes of them."""

import bpy
import numpy as np
from pytest import approx

from judge import Judged
from texel_stack import api

UNWRAP = [{"type": "seams"}, {"type": "unwrap"}]
DENSE = [*UNWRAP, {"type": "texel_density", "density": 300}]


def add(primitive, uvs=False, **options):
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(**options)
    obj = bpy.context.object
    if not uvs:
        obj.data.uv_layers.remove(obj.data.uv_layers[0])
    return obj


def from_faces(points, faces, uv=None):
    mesh = bpy.data.meshes.new("Mesh")
    mesh.from_pydata(points, [], faces)
    if uv is not None:
        mesh.uv_layers.new().uv.foreach_set("vector", np.ravel(uv).astype("f"))
    obj = bpy.data.objects.new("Mesh", mesh)
    bpy.context.collection.objects.link(obj)
    select(obj)
    return obj


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def stacked(obj, steps=DENSE, **recipe):
    api.set_recipe(obj, {"steps": steps, **recipe})
    bpy.context.view_layer.update()
    return obj


def paint(obj, name, faces):
    obj.data.materials.append(bpy.data.materials.get(name) or bpy.data.materials.new(name))
    for face in faces:
        obj.data.polygons[face].material_index = len(obj.data.materials) - 1


def add_nodes(obj, build):
    """`build(node, geometry)` gives the output; `node(kind, inputs, **properties)` adds one."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def node(kind, inputs=(), **properties):
        made = tree.nodes.new(kind if "Node" in kind else "GeometryNode" + kind)
        for name, value in properties.items():
            setattr(made, name, value)
        for key, value in dict(inputs).items():
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, bpy.types.NodeSocket):
                    tree.links.new(each, made.inputs[key])
                else:
                    made.inputs[key].default_value = each
        return made.outputs

    node("NodeGroupOutput", {0: build(node, node("NodeGroupInput")[0])})
    modifier = obj.modifiers.new("Nodes", "NODES")
    modifier.node_group = tree
    return modifier


def add_rig(obj):
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    top = [vertex.index for vertex in obj.data.vertices if vertex.co.z > 0]
    obj.vertex_groups.new(name="Bone").add(top, 1, "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    select(obj)
    return rig.pose.bones[0]


def values(items, name, width=1, dtype="f"):
    flat = np.empty(len(items) * width, dtype)
    items.foreach_get(name, flat)
    return flat.reshape(-1, width)


def judged(mesh, matrix, name=None):
    corners = values(mesh.loop_triangles, "loops", 3, "i")
    vertices = values(mesh.loop_triangles, "vertices", 3, "i")
    matrix = np.array(matrix)[:3] * bpy.context.scene.unit_settings.scale_length
    xyz = values(mesh.vertices, "co", 3) @ matrix[:, :3].T + matrix[:, 3]
    return Judged(xyz[vertices], values(mesh.uv_layers[name or 0].uv, "vector", 2)[corners])


def own(obj, name=None):
    """The UVs of the object's own mesh."""
    return judged(obj.data, obj.matrix_world, name)


def shown(obj, name=None):
    """The UVs after all modifiers. No tap may be left in them."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    geometry = evaluated.evaluated_geometry()
    assert not geometry.instance_references()
    mesh = evaluated.to_mesh() if obj.mode == "EDIT" else geometry.mesh
    return judged(mesh, evaluated.matrix_world, name)


def cold(obj, name=None):
    """What a new object with the same mesh, modifiers and recipe shows."""
    copy = obj.copy()
    copy.data = obj.data.copy()
    bpy.context.collection.objects.link(copy)
    api.set_recipe(copy, None)
    api.set_recipe(copy, api.get_recipe(obj))
    result = shown(copy, name)
    bpy.data.objects.remove(copy)
    return result


def assert_fresh(obj):
    """For an object with the DENSE steps."""
    result = shown(obj)
    result.assert_valid()
    assert result.density() == approx(300, rel=1e-4)
    assert np.array_equal(result.uv, cold(obj).uv)


def carrier(obj):
    return obj.modifiers["Texel Stack"]


def messages(obj):
    bpy.context.view_layer.update()
    return " ".join(warning.message for warning in carrier(obj).node_warnings)


def imported(path):
    """The mesh objects of an FBX or glTF file, in place of the scene."""
    bpy.ops.wm.read_homefile(use_empty=True)
    if path.suffix == ".glb":
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True, merge_vertices=True)
    else:
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    bpy.context.view_layer.update()
    return sorted((obj for obj in bpy.data.objects if obj.type == "MESH"), key=lambda obj: obj.name)


def through_stock_fbx(folder):
    bpy.ops.export_scene.fbx(filepath=str(folder / "stock.fbx"))
    return imported(folder / "stock.fbx")


def reopened(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "saved.blend"))


def evaluated_mesh(obj):
    """No tap may be left beside it."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    assert not evaluated.evaluated_geometry().instance_references()
    return evaluated.to_mesh()


def corner_vertices(mesh):
    return values(mesh.loops, "vertex_index", 1, "i")[:, 0]


def corner_points(obj):
    mesh, matrix = evaluated_mesh(obj), np.array(obj.matrix_world)
    return (values(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3])[
        corner_vertices(mesh)
    ]


def mesh_bytes(mesh, name=None):
    """(corners, 4) the colors as bytes."""
    colors = mesh.color_attributes[name or 0]
    found = np.round(values(colors.data, "color_srgb", 4) * 255).astype(int)
    return found[corner_vertices(mesh)] if colors.domain == "POINT" else found


def shown_bytes(obj, name=None):
    return mesh_bytes(evaluated_mesh(obj), name)


def color_step(script="", **settings):
    return {"type": "color", "script": script, **settings}


def colored(obj, script="", **settings):
    """The bytes that a stack of one Color step shows."""
    stacked(obj, [color_step(script, **settings)])
    assert not messages(obj)
    return shown_bytes(obj, settings.get("attribute"))


def computed(obj, expression, before=""):
    """(corners,) the exact value of an expression."""
    stacked(obj, [{"type": "uv_script", "script": f"{before}\nu = {expression}"}])
    assert not messages(obj)
    return values(evaluated_mesh(obj).uv_layers[0].uv, "vector", 2)[:, 0]


def add_colors(obj, name, kind, domain, rows):
    colors = obj.data.color_attributes.new(name, kind, domain)
    rows = np.broadcast_to(rows, (len(colors.data), 4))
    colors.data.foreach_set("color_srgb", np.ravel(rows).astype("f"))


def add_image(name, pixels):
    height, width, _ = np.shape(pixels)
    image = bpy.data.images.new(name, width, height, alpha=True)
    image.pixels.foreach_set(np.ravel(pixels).astype("f"))
    return image


def engine_bytes(path):
    """(n, 4) the first mesh's colors in an FBX file, cut to bytes as Godot and Unreal do."""
    from io_scene_fbx import parse_fbx

    def child(element, name):
        return next(each for each in element.elems if each.id == name)

    layer = child(
        child(child(parse_fbx.parse(str(path))[0], b"Objects"), b"Geometry"), b"LayerElementColor"
    )
    colors = np.reshape(child(layer, b"Colors").props[0], (-1, 4))
    index = [each.props[0] for each in layer.elems if each.id == b"ColorIndex"]
    return (
        ((colors[index[0]] if index else colors).astype("f") * np.float32(255))
        .clip(0, 255)
        .astype(int)
    )
