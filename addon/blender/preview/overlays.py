"""Drawing previews over the selected objects, and stacks' layouts in the UV Editor."""

from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
import gpu
import numpy as np
from bpy import props
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ...errors import TexelStackError
from ...kernels.mesh import Mesh
from ...stack.looks import MODES, Look, flat_look, look
from ...steps.texel_density import TexelDensity
from ..buffers import active_names
from ..carrier import OBJECT_TYPES
from ..modified import as_arrays, as_its_stack, modified_mesh
from ..properties import enum_items, has_stack, read_step
from ..selection import chosen_objects, flags
from . import cache, legend, shaders

_handles: list[tuple[Any, Any]] = []


def redraw(_self: Any = None, _context: Any = None) -> None:
    """Every viewport and UV Editor."""
    for window in bpy.context.window_manager.windows:  # type: ignore[union-attr]
        for area in window.screen.areas:
            if area.type in ("VIEW_3D", "IMAGE_EDITOR"):
                area.tag_redraw()


TexelStackPreview = type(
    "TexelStackPreview",
    (bpy.types.PropertyGroup,),
    {
        "__annotations__": {
            "mode": props.EnumProperty(
                name="Preview", items=enum_items(MODES), default="none", update=redraw
            ),
            "channel": props.EnumProperty(
                name="Channel",
                items=enum_items(dict.fromkeys(("r", "g", "b", "a", "rgb"), "")),
                default="r",
                update=redraw,
            ),
            "uv_map": props.StringProperty(
                name="UV Map",
                description="The map to show; empty for the active one",
                update=redraw,
            ),
            "show_layout": props.BoolProperty(
                name="Stack's Layout",
                description="Draw the UVs that the stack makes in the UV Editor",
                default=True,
                update=redraw,
            ),
        }
    },
)


def _drawn(obj: Any, context: Any, how: Any, make: Callable[[Mesh, Any], Look]) -> tuple[Any, Any]:
    """A batch and the settings that it was made with, or None and why there is none."""
    try:
        with modified_mesh(obj, context.view_layer.depsgraph) as data:
            active = active_names(data, obj)
            mesh = as_arrays(obj, data, [how.uv_map or active.uv, active.color], how.from_image)
            hidden = flags(data, ".hide_poly", len(data.polygons))
        how = as_its_stack(obj, mesh, how)
        points, values, elements = make(mesh, how)
        if elements.shape[1] == 3 and obj.mode == "EDIT":
            elements = elements[~hidden[mesh.topology.triangle_face]]
    except TexelStackError as fault:
        return None, f"{obj.name}: {fault}"
    if not len(elements):
        return None, how
    content: Any = {
        "point": np.ascontiguousarray(points, "f"),
        "given": np.ascontiguousarray(values, "f"),
    }
    indices: Any = np.ascontiguousarray(elements, np.int32)
    return batch_for_shader(
        shaders.shader(), "TRIS" if elements.shape[1] == 3 else "LINES", content, indices=indices
    ), how


def _batches(
    context: Any, use: str, objects: list[Any], settings: Any, make: Callable[[Mesh, Any], Look]
) -> dict[Any, Any]:
    cache.keep_only(use, objects)
    if not objects:
        return {}
    name = context.window_manager.texel_stack_preview.uv_map
    how = read_step(
        TexelDensity, context.scene.texel_stack_density, {"uv_map": name, "material": ""}
    )
    return {
        obj: cache.kept(obj, use, (settings, how), partial(_drawn, obj, context, how, make))
        for obj in objects
    }


def _previews(context: Any) -> dict[Any, Any]:
    chosen = context.window_manager.texel_stack_preview
    mode, channel = chosen.mode, chosen.channel
    objects = chosen_objects(context, OBJECT_TYPES) if mode != "none" else []
    batches = _batches(
        context,
        "preview",
        objects,
        (mode, channel),
        lambda mesh, how: look(mesh, mode, how, channel),
    )
    space = context.space_data
    return {
        obj: each
        for obj, each in batches.items()
        if space.overlay.show_overlays and obj.visible_get(viewport=space)
    }


def _draw(
    batch: Any, matrix: Any, style: int, lift: float = 0, light: Any = (0, 0, 1), opacity: float = 1
) -> None:
    shader = shaders.shader()
    shader.bind()
    for name, value in (("matrix", matrix), ("lift", lift), ("light", light), ("opacity", opacity)):
        shader.uniform_float(name, value)
    shader.uniform_int("style", style)
    batch.draw(shader)


def _in_viewport() -> None:
    context: Any = bpy.context
    view, mode = context.region_data, context.window_manager.texel_stack_preview.mode
    style = {"checker": shaders.CHECKER, "seams": shaders.FLAT, "channel": shaders.FLAT}.get(
        mode, shaders.SHADED
    )
    # It lies over Blender's own overlays, and the edges and the selection must show through.
    opacity = 0.5 if context.mode == "EDIT_MESH" or context.space_data.shading.show_xray else 1
    # Towards the eye, to win against the surface itself.
    lift = (-view.window_matrix[2][3] * 2e-4 if view.is_perspective else 1e-6) * (
        10 if mode == "seams" else 1
    )
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.depth_mask_set(True)
    gpu.state.blend_set("ALPHA")
    gpu.state.line_width_set(3)
    for obj, (batch, _) in _previews(context).items():
        if batch:
            light = (
                obj.matrix_world.to_3x3().inverted_safe()
                @ view.view_rotation.to_matrix()
                @ Vector((-0.3, 0.5, 0.8))
            ).normalized()
            _draw(batch, view.perspective_matrix @ obj.matrix_world, style, lift, light, opacity)
    gpu.state.line_width_set(1)
    gpu.state.blend_set("NONE")
    gpu.state.depth_mask_set(False)
    gpu.state.depth_test_set("NONE")


def _over_viewport() -> None:
    context: Any = bpy.context
    if made := [how for _, how in _previews(context).values()]:
        legend.draw(context, context.window_manager.texel_stack_preview.mode, made)


def _in_uv_editor() -> None:
    context: Any = bpy.context
    if context.space_data.mode != "UV":
        return
    wanted = (
        context.window_manager.texel_stack_preview.show_layout
        and context.space_data.overlay.show_overlays
    )
    objects = list(filter(has_stack, chosen_objects(context, OBJECT_TYPES))) if wanted else []
    for batch, _ in _batches(context, "layout", objects, None, flat_look).values():
        if batch:
            _draw(
                batch,
                gpu.matrix.get_projection_matrix() @ gpu.matrix.get_model_view_matrix(),
                shaders.FLAT,
            )


def register() -> None:
    """Start drawing."""
    cache.register()
    for space, draw, stage in (
        (bpy.types.SpaceView3D, _in_viewport, "POST_VIEW"),
        (bpy.types.SpaceView3D, _over_viewport, "POST_PIXEL"),
        (bpy.types.SpaceImageEditor, _in_uv_editor, "POST_VIEW"),
    ):
        _handles.append((space, space.draw_handler_add(draw, (), "WINDOW", stage)))


def unregister() -> None:
    """Stop drawing."""
    while _handles:
        space, handle = _handles.pop()
        space.draw_handler_remove(handle, "WINDOW")
    cache.unregister()
    shaders.shader.cache_clear()
