"""Scenarios that run inside a real Blender window: drive.py SCENARIO FOLDER"""

import os
import sys
from pathlib import Path

import bpy
import numpy as np

ROOT = Path(__file__).parents[2]
sys.path[:0] = [str(ROOT / each) for each in ("tests", "tests/window", "scripts", "build/site")]
import scenes  # noqa: E402
import shapes  # noqa: E402
import texel_stack  # noqa: E402
from controls import (  # noqa: E402
    FOLDER,
    SCENARIO,
    click,
    key,
    only_open,
    open_tab,
    press,
    region,
    run,
    screenshot,
    type_text,
    viewport,
    window,
)
from texel_stack import api  # noqa: E402
from texel_stack.blender.upkeep import state_of  # noqa: E402


def steps():
    return [step["type"] for step in api.get_recipe(bpy.context.object)["steps"]]


def panel():
    yield from open_tab()
    yield from screenshot("empty")
    yield from click(130, 92)
    assert steps() == ["seams", "unwrap", "pack"], "the Atlas button"
    atlas = scenes.shown(bpy.context.object)
    atlas.assert_valid()
    yield from screenshot("atlas")
    for slot in bpy.context.object.texel_stack.steps:
        slot.expanded = False
    bpy.ops.ed.undo_push()
    region("UI").tag_redraw()
    yield from screenshot("collapsed")
    yield from click(219, 227)
    assert not bpy.context.object.texel_stack.steps[2].settings.enabled, "Pack's check box"
    assert scenes.shown(bpy.context.object).coverage != atlas.coverage
    yield from click(243, 227)
    assert steps() == ["seams", "unwrap"], "Pack's X"
    for _ in range(2):
        yield from key("Z", ctrl=True)
    assert np.array_equal(scenes.shown(bpy.context.object).uv, atlas.uv), "undo"
    yield from click(234, 110)
    yield from screenshot("stack_menu")
    yield from key("ESC")
    yield from click(100, 110)
    yield from screenshot("add_step")
    window().event_simulate("U", "PRESS", unicode="u", x=region("UI").x + 100, y=640)
    yield
    yield
    assert steps()[-1] == "unwrap", "the Add Step menu"
    bpy.context.object.texel_stack.steps[3].settings.material = "Brick"
    yield from screenshot("error")


def editing():
    api.set_recipe(bpy.context.object, {"steps": scenes.DENSE})
    bpy.ops.ed.undo_push()
    yield from key("TAB")
    yield from key("I")
    yield from type_text(".4i\n")
    yield from key("G")
    yield from type_text("z2\n")
    result = scenes.shown(bpy.context.object)
    assert len(result.uv) > 12
    assert result.xyz[..., 2].max() > 2.9
    assert abs(result.density() - 300) < 0.1
    yield from key("TAB")
    for _ in range(4):
        yield from key("Z", ctrl=True)
        assert abs(scenes.shown(bpy.context.object).density() - 300) < 0.1
    assert len(scenes.shown(bpy.context.object).uv) == 12


def search():
    yield from key("F3")
    yield from type_text("set texel density")
    yield from screenshot("search")
    yield from key("RET")
    assert abs(scenes.own(bpy.context.object).density() - 512) < 0.1
    yield from key("F9")
    yield from screenshot("redo")


def idle():
    api.set_recipe(bpy.context.object, "atlas")
    # Blender redraws by itself until its shaders are compiled. Endless redraws time out.
    redraws = [None]
    bpy.types.SpaceView3D.draw_handler_add(redraws.append, (None,), "WINDOW", "POST_VIEW")
    while redraws:
        redraws.clear()
        for _ in range(10):
            yield
    calls = []
    sys.setprofile(lambda frame, *_: calls.append(frame.f_code.co_filename))
    for _ in range(5):
        yield
    sys.setprofile(None)
    assert __file__ in calls
    ours = [name for name in dict.fromkeys(calls) if "texel_stack" in name]
    assert not ours, ours


def render():
    obj, scene = bpy.context.object, bpy.context.scene
    subdivision = obj.modifiers.new("Subdivision", "SUBSURF")
    subdivision.levels, subdivision.render_levels = 1, 2
    api.set_recipe(obj, {"steps": scenes.DENSE})
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_percentage = 5
    bpy.context.preferences.view.render_display_type = "NONE"
    sizes = []

    def measure(_):
        sizes.append(max(len(mesh.polygons) for mesh in bpy.data.meshes))

    bpy.app.handlers.render_post.append(measure)
    yield from key("F12")
    while not sizes or bpy.app.is_job_running("RENDER"):
        yield
    yield
    assert sizes == [96], "the render got a result for its own level"
    assert abs(scenes.shown(obj).density() - 300) < 0.1


def heavy_stack(effort):
    obj = scenes.from_faces(*shapes.stars(150, 0))
    api.set_recipe(obj, {"steps": [{"type": "unwrap"}, {"type": "pack", "effort": effort}]})
    return obj


def coverage(obj):
    """Of what the viewport shows now. Asking Blender for an update would be a script's doing."""
    evaluated = obj.evaluated_get(bpy.context.view_layer.depsgraph)
    return scenes.judged(evaluated.data, evaluated.matrix_world).coverage


def dragging():
    obj = heavy_stack("good")
    yield
    final = coverage(obj)
    yield from key("S")
    yield from type_text("x2")
    assert state_of(obj).draft
    assert coverage(obj) < 0.9 * final
    yield from key("RET")
    for _ in range(4):
        yield
    assert not state_of(obj).draft
    assert coverage(obj) == scenes.cold(obj).coverage


def best():
    obj = heavy_stack("best")
    yield from open_tab()
    assert state_of(obj).draft
    assert window().modal_operators.keys() == ["TEXEL_STACK_OT_finish"]
    yield from screenshot("progress")
    yield from key("ESC")
    assert api.get_recipe(obj)["steps"][1]["effort"] == "good"
    assert not state_of(obj).draft
    good = coverage(obj)
    assert good == scenes.cold(obj).coverage
    obj.texel_stack.steps[1].settings.effort = "best"
    yield
    while state_of(obj).draft:
        yield
    assert coverage(obj) > good


def scripts():
    obj = bpy.context.object
    api.set_recipe(
        obj,
        {
            "steps": [
                {"type": "color", "preset": "fog"},
                {"type": "color", "preset": "hidden_offset"},
            ]
        },
    )
    viewport().spaces.active.shading.color_type = "VERTEX"
    yield from open_tab()
    yield from screenshot("presets")
    bpy.ops.texel_stack.copy_decoder(language="glsl")
    assert_decodes(bpy.context.window_manager.clipboard)
    api.set_recipe(obj, {"steps": [scenes.color_step("k = slider(0.2); r = k")]})
    bpy.ops.ed.undo_push()
    yield from screenshot("line")
    yield from click(130, 372)
    yield from type_text(".4\n")
    assert scenes.shown_bytes(obj)[0, 0] == 102, "the slider"
    yield from click(243, 307)
    yield
    editor = next(area for area in window().screen.areas if area.type == "TEXT_EDITOR")
    x, y = editor.x + 200, editor.y + 200
    yield from press("END", x, y)
    yield from type_text("2", x, y)
    yield from screenshot("text")
    assert "Did you mean `k`" in state_of(obj).error, "typing in the Text block"


def assert_decodes(source):
    """The GLSL decoders, run on the GPU for all 729 colors."""
    import gpu
    from gpu_extras.batch import batch_for_shader

    info = gpu.types.GPUShaderCreateInfo()
    info.vertex_in(0, "VEC2", "corner")
    info.fragment_out(0, "VEC4", "found")
    info.vertex_source("void main() { gl_Position = vec4(corner, 0.0, 1.0); }")
    info.fragment_source(
        source + "void main() { int n = int(gl_FragCoord.x);"
        "vec3 color = (247.0 + vec3(n / 81, n / 9 % 9, n % 9)) / 255.0;"
        "found = vec4(hidden_offset(color), hidden_offset_classic(color)); }"
    )
    shader = gpu.shader.create_from_info(info)
    with gpu.types.GPUOffScreen(729, 1, format="RGBA32F").bind():
        batch_for_shader(shader, "TRIS", {"corner": [(-1, -1), (3, -1), (-1, 3)]}).draw(shader)
        found = gpu.state.active_framebuffer_get().read_color(0, 0, 729, 1, 4, 0, "FLOAT").to_list()
    n = np.arange(729)
    r, g, b = n // 81, n // 9 % 9, n % 9
    assert np.allclose(
        found[0], np.c_[n % 27 / 27, n // 27 / 27, (2 * r + g) / 9, (g + 2 * b) / 9], atol=1e-4
    )


def pixels(name):
    """(height, width, 3) of the viewport's middle in a screenshot."""
    image = bpy.data.images.load(str(Path(FOLDER, name + ".png")))
    return np.reshape(image.pixels, (900, 1400, 4))[300:650, 380:800, :3]


def previews():
    from texel_stack.blender.preview import overlays

    bpy.data.objects.remove(bpy.context.object)
    obj = scenes.add("monkey", size=4)
    obj.modifiers.new("Subdivision", "SUBSURF").levels = 2
    steps = [
        {"type": "project", "density": 200},
        {"type": "color", "preset": "occlusion", "parameters": {"into": "r"}},
    ]
    api.set_recipe(obj, {"steps": steps})
    view = viewport().spaces.active.region_3d
    view.view_distance, view.view_rotation = 11, (0.76, 0.62, 0.12, 0.15)
    yield from open_tab()
    made, real = [], overlays.look
    overlays.look = lambda *arguments: made.append(arguments[1]) or real(*arguments)
    before = obj.data.attributes.keys(), len(obj.material_slots), len(bpy.data.materials)
    modes = ["none", "checker", "density", "stretch", "islands", "seams", "channel"]
    for mode in modes:
        bpy.context.window_manager.texel_stack_preview.mode = mode
        yield from screenshot(mode)
        assert (
            mode == "none"
            or (np.abs(pixels(mode) - pixels("none")).max(axis=2) > 0.1).mean() > 0.02
        ), mode
    for _ in range(4):
        yield from key("NUMPAD_4")
    obj.location.z += 0.1
    yield
    obj.scale.x = 1.5
    yield
    assert made[:6] == modes[1:], "nothing is made again while the view orbits"
    assert made[6:] == ["channel"] * 2, "a world projection follows the object"
    assert (obj.data.attributes.keys(), len(obj.material_slots), len(bpy.data.materials)) == before


def previews_in_edit_mode():
    bpy.context.object.scale = (2, 2, 2)
    bpy.context.window_manager.texel_stack_preview.mode = "checker"
    yield from key("TAB")
    yield from screenshot("editing")
    yield from key("H")
    yield from screenshot("hidden")
    assert np.ptp(pixels("hidden"), axis=2).mean() < np.ptp(pixels("editing"), axis=2).mean() / 3


def failing_operator():
    bpy.context.window_manager.operator_properties_last("texel_stack.color").preset = "weights"
    yield from key("F3")
    yield from type_text("texel stack color")
    yield from key("RET")
    yield from screenshot("dialog")
    bpy.context.object.vertex_groups.new(name="Group")
    yield from key("RET")
    yield from key("RET")
    assert (scenes.mesh_bytes(bpy.context.object.data)[:, 0] == 0).all(), (
        "its settings were offered"
    )


def summary():
    obj = bpy.context.object
    scenes.stacked(obj, [{"type": "project", "shape": "planar"}])
    yield from open_tab()
    for _ in range(4):
        yield
    yield from screenshot("summary")
    yield from click(238, 115)
    yield
    assert obj.mode == "EDIT", "the finding's button"
    assert obj.data.total_face_sel == 4


def density():
    obj = bpy.context.object
    only_open("Texel Density", "Select", "Seams", "Export")
    yield from open_tab()
    bpy.context.scene.texel_stack_density.density = 100
    bpy.ops.ed.undo_push()
    yield
    yield from click(210, 168)
    assert abs(scenes.own(obj).density() - 100) < 0.01, "Set"
    yield from click(50, 168)
    yield from screenshot("density")
    assert abs(bpy.context.window_manager.texel_stack_measured.overall - 100) < 0.01, "Get"
    yield from key("Z", ctrl=True)
    assert abs(scenes.own(bpy.context.object).density() - 256) < 0.01, "undo"


def uv_editor():
    import bmesh

    obj, settings = bpy.context.object, bpy.context.scene.tool_settings
    settings.use_uv_select_sync = False
    yield from key("TAB")
    area = viewport()
    area.ui_type = "UV"
    area.spaces.active.show_region_ui = True
    yield
    yield
    next(each for each in area.regions if each.type == "UI").active_panel_category = "Texel Stack"
    with bpy.context.temp_override(area=area):
        bpy.ops.uv.select_all(action="SELECT")
        bpy.ops.texel_stack.get_density()
        assert bpy.context.window_manager.texel_stack_measured.coverage == 6 / 16
        bpy.ops.uv.select_all(action="DESELECT")
        mesh = bmesh.from_edit_mesh(obj.data)
        next(iter(mesh.faces)).material_index = 1
        for name in "AB":
            obj.data.materials.append(bpy.data.materials.new(name))
        bmesh.update_edit_mesh(obj.data)
        bpy.ops.texel_stack.select_by_material(material="A")
        assert obj.data.total_face_sel == 6, "the mesh's selection stays"
        bpy.ops.texel_stack.get_density()
        assert bpy.context.window_manager.texel_stack_measured.coverage == 1 / 16
        settings.use_uv_select_sync = True
        bpy.ops.texel_stack.select_by_material(material="A")
        assert obj.data.total_face_sel == 1
    yield from screenshot("tools")
    obj.modifiers.new("Subdivision", "SUBSURF").levels = 3
    api.set_recipe(obj, "atlas")
    yield from screenshot("layout")
    red, _, blue = pixels("layout").transpose(2, 0, 1)
    assert (blue > red + 0.1).mean() > 0.03, "the stack's edges, in Edit Mode"


def exporting():
    api.set_recipe(bpy.context.object, "tiling")
    yield
    with bpy.context.temp_override(window=window(), area=viewport()):
        bpy.ops.texel_stack.export_glb(filepath=str(Path(FOLDER, "cube.glb")))
        assert window().scene.name == "Scene"
        bpy.ops.texel_stack.export_fbx("INVOKE_DEFAULT")
    for _ in range(6):
        yield
    yield from screenshot("dialog")
    browser = bpy.context.window_manager.windows[-1]
    with bpy.context.temp_override(window=browser, area=browser.screen.areas[0]):
        bpy.ops.file.execute()
    for _ in range(4):
        yield
    assert Path(FOLDER, "cube.fbx").exists()


def every_step():
    from texel_stack.steps import STEPS

    only_open("Stack")
    yield from open_tab()
    keys = [key for key in STEPS if key not in ("color", "uv_script")]
    for first in range(0, len(keys), 2):
        api.set_recipe(
            bpy.context.object, {"steps": [{"type": key} for key in keys[first : first + 2]]}
        )
        yield
        yield from screenshot(keys[first])


def generators():
    bpy.data.objects.remove(bpy.context.object)
    viewport().spaces.active.shading.color_type = "TEXTURE"
    viewport().spaces.active.region_3d.view_distance = 90
    bpy.ops.ed.undo_push()
    yield from key("F3")
    yield from type_text("voxel terrain")
    yield from key("RET")
    yield from key("F9")
    yield from screenshot("terrain")
    yield from key("ESC")
    before = len(bpy.context.object.data.polygons)
    bpy.context.window_manager.operators[-1].properties.size = (4, 4, 1)
    with bpy.context.temp_override(window=window(), area=viewport(), region=region("WINDOW")):
        bpy.ops.ed.undo_redo()
    yield
    assert before > len(scenes.shown(bpy.context.object).uv) == 96, "Adjust Last Operation"


def random_actions():
    from walk import walk

    bpy.context.window_manager.texel_stack_preview.mode = "checker"
    yield from open_tab()
    for seed in range(int(os.environ.get("WALKS", "1"))):
        yield from walk(100 + seed, 100 if "WALKS" in os.environ else 40, Path(FOLDER))


def readme():
    import demo

    bpy.context.view_layer.objects.active = statue = demo.build_scene()[-1]
    statue.texel_stack.steps[1].expanded = False
    space = viewport().spaces.active
    space.shading.color_type, space.overlay.show_text = "TEXTURE", False
    space.region_3d.view_distance, space.region_3d.view_location = 9, (0.7, 0, 1)
    space.region_3d.view_rotation = (0.79, 0.58, 0.12, 0.16)
    yield from open_tab()
    yield from screenshot("readme")


bpy.context.preferences.view.show_splash = False
texel_stack.register()
scenario = globals()[SCENARIO]()
bpy.app.timers.register(lambda: run(scenario), first_interval=1, persistent=True)
