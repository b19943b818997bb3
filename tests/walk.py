"""A seeded run of random actions. After each, every result must equal a cold evaluation."""

import random
from contextlib import nullcontext

import bpy

import texel_stack
from scenes import UNWRAP, add, color_step, evaluated_mesh, mesh_bytes, select, values
from texel_stack import api
from texel_stack.blender.in_place import original_source
from texel_stack.blender.upkeep import state_of
from texel_stack.stack.recipe import Recipe

RECIPES = [
    [
        *UNWRAP,
        {"type": "pack", "effort": "fast"},
        color_step("r = random(island) >= 0; g = z / 4; b = normal.x"),
    ],
    [{"type": "project"}, color_step("rgb = 1 - rgb * fract(u)"), {"type": "mark_edges"}],
    [
        *UNWRAP,
        {"type": "align"},
        {"type": "texel_density"},
        color_step("r = distance(position, location('Mark')) / 9"),
    ],
]
EVERYTHING = Recipe.from_data({"steps": [{"type": "unwrap"}, color_step()]})


def meshes():
    return sorted(
        (obj for obj in bpy.context.scene.objects if obj.type == "MESH"), key=lambda obj: obj.name
    )


def result(obj):
    mesh = evaluated_mesh(obj)
    found = [values(each.uv, "vector", 2) for each in mesh.uv_layers] + [
        mesh_bytes(mesh, name) for name in mesh.color_attributes.keys()
    ]
    return [
        *(each.tobytes() for each in found),
        values(mesh.edges, "use_seam", 1, bool).tobytes(),
        state_of(obj).error,
    ]


def check(sources):
    for obj in meshes():
        shown = result(obj)
        source = original_source(obj, EVERYTHING)
        assert not {*source.uv_maps, *source.attributes} & {"UVMap", "Color"}, "the source has none"
        assert not ("uv_seam" in source.attributes and source.attributes["uv_seam"].values.any())
        assert sources.get(obj.name, source.position.tobytes()) == source.position.tobytes()
        if "Texel Stack" not in obj.modifiers:
            continue
        # In place or not must be the same for the copy, which needs a second user for that.
        copy, place = obj.copy(), obj.modifiers.find("Texel Stack")
        copy.data = mesh = obj.data.copy()
        spare = bpy.data.objects.new("Spare", mesh if obj.data.users > 1 else None)
        bpy.context.scene.collection.objects.link(copy)
        api.set_recipe(copy, None)
        api.set_recipe(copy, api.get_recipe(obj))
        for each in copy.modifiers:
            each.use_pin_to_last = False
        copy.modifiers.move(copy.modifiers.find("Texel Stack"), place)
        assert result(copy) == shown, obj.name
        api.set_recipe(copy, None)
        bpy.data.batch_remove([copy, spare, *filter(None, [mesh, mesh.shape_keys])])


def walk(seed, count, folder):
    """Yields after each action, so that a window can redraw."""
    luck, ops = random.Random(seed), bpy.ops

    def create():
        obj = add(
            luck.choice(["cube", "cone", "ico_sphere"]),
            location=[luck.uniform(-3, 3) for _ in range(3)],
        )
        api.set_recipe(obj, {"steps": luck.choice(RECIPES)})

    def edit():
        ops.object.mode_set(mode="EDIT")
        ops.mesh.select_all(action="DESELECT")
        ops.mesh.select_random(ratio=0.4, seed=luck.randrange(99))
        if len(obj.data.polygons) < 200 and luck.random() < 0.5:
            ops.mesh.subdivide()
        else:
            ops.transform.translate(value=(0.1, luck.random() / 4, 0))
        ops.object.mode_set(mode="OBJECT")

    def transform():
        vectors = [obj.location, obj.rotation_euler, obj.scale, bpy.data.objects["Mark"].location]
        luck.choice(vectors)[luck.randrange(3)] += 0.3

    def modify():
        if len(obj.modifiers) > 2:
            obj.modifiers.remove(luck.choice(obj.modifiers[:]))
        else:
            obj.modifiers.new(
                "Modifier", luck.choice(["DISPLACE", "ARRAY", "TRIANGULATE", "SOLIDIFY"])
            )

    def reorder():
        if api.get_recipe(obj)["steps"]:
            ops.texel_stack.move_step(index=luck.randrange(3), direction="UP")
            ops.texel_stack.move_stack(direction=luck.choice(["UP", "DOWN"]))

    def restack():
        api.set_recipe(obj, {"steps": luck.choice(RECIPES)} if luck.random() < 0.8 else None)

    def key():
        clear = obj.data.shape_keys and luck.random() < 0.3
        obj.shape_key_clear() if clear else obj.shape_key_add()

    def duplicate():
        if len(meshes()) < 5:
            ops.object.duplicate(linked=luck.random() < 0.5)

    def join():
        if (other := luck.choice(meshes())) != obj and len(other.data.polygons) < 200:
            select(obj, other)
            ops.object.join()

    def delete():
        ops.object.delete()

    def undo():
        for operator in (ops.ed.undo, ops.ed.undo, ops.ed.redo)[: luck.randint(1, 3)]:
            if operator.poll():
                operator()

    def reload():
        ops.wm.save_as_mainfile(filepath=str(folder / "walk.blend"))
        ops.wm.open_mainfile(filepath=str(folder / "walk.blend"), load_ui=False)

    def restart():
        texel_stack.unregister()
        obj.scale.x += 0.2
        bpy.context.view_layer.update()
        texel_stack.register()

    def export():
        try:
            api.export(meshes(), folder / luck.choice(["walk.fbx", "walk.glb"]), check=False)
        except api.TexelStackError:
            if not any(state_of(each).error or each.data.shape_keys for each in meshes()):
                raise

    bpy.data.batch_remove(list(bpy.context.scene.objects))
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Mark", None))
    ops.wm.save_as_mainfile(filepath=str(folder / "walk.blend"))
    actions = [
        edit,
        transform,
        modify,
        reorder,
        restack,
        key,
        duplicate,
        join,
        delete,
        undo,
        undo,
        reload,
        restart,
        export,
        create,
    ]
    action, done = reload, []
    for _ in range(count):
        if meshes():
            select(obj := luck.choice(meshes()))
        sources = {
            each.name: original_source(each, EVERYTHING).position.tobytes() for each in meshes()
        }
        done.append(action.__name__)
        window = bpy.context.window_manager.windows[0]
        with bpy.context.temp_override(window=window) if action is not reload else nullcontext():
            action()
        yield
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            if action is not undo:
                bpy.context.view_layer.update()
                ops.ed.undo_push()
            try:
                check({} if action in (edit, join, undo) else sources)
            except AssertionError as fault:
                raise AssertionError(f"seed {seed}, after {len(done)}: {done[-8:]}") from fault
        action = (
            luck.choice(actions)
            if meshes() and (len(meshes()) > 1 or luck.random() < 0.7)
            else create
        )
        action = delete if action is create and len(meshes()) > 4 else action
