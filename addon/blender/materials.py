"""The generators' preview materials."""

from collections.abc import Callable
from typing import Any

import bpy

from ..generators.blob import CURVE_MAP, Blob
from ..generators.cloud import Cloud
from ..generators.generator import Generator
from ..generators.gust import Gust
from ..generators.terrain import VoxelTerrain, atlas
from .nodes import Builder


def preview_material(generator: Generator) -> Any:
    """The file's one material for a kind of generator, built on first use."""
    cut = isinstance(generator, Blob) and generator.outline == "curve_triangles"
    name = generator.label + " Cut" * cut
    for material in bpy.data.materials:
        if material.get("texel_stack") == name:
            return material
    made = new_material(name, _cut_blob if cut else _BUILDERS[type(generator)])
    made["texel_stack"] = name
    return made


def new_material(name: str, build: Callable[[Builder], dict[str, Any]]) -> Any:
    """A matte material. `build` adds nodes, and gives the inputs of the Principled BSDF."""
    material: Any = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.node_tree.nodes.clear()
    nodes = Builder(material.node_tree)
    surface = nodes.node(
        "ShaderNodeBsdfPrincipled", {"Roughness": 1, "Specular IOR Level": 0} | build(nodes)
    )[0]
    nodes.node("ShaderNodeOutputMaterial", {0: surface})
    for number, node in enumerate(reversed(material.node_tree.nodes)):
        node.location = -280 * number, -180 * (number % 2)
    return material


def _math(nodes: Builder, operation: str, *inputs: Any) -> Any:
    return nodes.node("ShaderNodeMath", dict(enumerate(inputs)), operation=operation)[0]


def _vector(nodes: Builder, operation: str, *inputs: Any) -> Any:
    outputs = nodes.node("ShaderNodeVectorMath", dict(enumerate(inputs)), operation=operation)
    return outputs["Value" if operation in ("DISTANCE", "DOT_PRODUCT") else "Vector"]


def _terrain(nodes: Builder) -> dict[str, Any]:
    pixels = atlas()
    image: Any = bpy.data.images.new("Voxel Atlas", *pixels.shape[:2])
    image.pixels.foreach_set(pixels.astype("f").ravel())
    image.filepath_raw = "//voxel_atlas.png"
    image.pack()
    texture = nodes.node("ShaderNodeTexImage", image=image, interpolation="Closest")[0]
    # In this form the glTF exporter finds the texture behind the vertex colors.
    inputs = {0: 1, 6: texture, 7: nodes.node("ShaderNodeVertexColor")[0]}
    return {
        "Base Color": nodes.node("ShaderNodeMix", inputs, data_type="RGBA", blend_type="MULTIPLY")[
            2
        ]
    }


def _cloud(nodes: Builder) -> dict[str, Any]:
    color, alpha = nodes.node("ShaderNodeVertexColor")
    return {
        "Base Color": (0.25, 0.25, 0.25, 1),
        "Emission Color": color,
        "Emission Strength": 0.75,
        "Alpha": alpha,
    }


def _blob(nodes: Builder) -> dict[str, Any]:
    uv = nodes.node("ShaderNodeUVMap", uv_map="UVMap")[0]
    ramp = nodes.node("ShaderNodeValToRGB", {0: _vector(nodes, "DISTANCE", uv, (0.4, 0.63, 0))})[0]
    stops = ramp.node.color_ramp.elements
    stops[0].position, stops[0].color = 0.03, (0.85, 1, 0.75, 1)
    stops[1].position, stops[1].color = 0.66, (0.01, 0.2, 0.22, 1)
    stops.new(0.14).color = (0.25, 0.8, 0.25, 1)
    return {"Base Color": (0, 0, 0, 1), "Emission Color": ramp, "Emission Strength": 1}


def _cut_blob(nodes: Builder) -> dict[str, Any]:
    u, v, _ = nodes.node(
        "ShaderNodeSeparateXYZ", {0: nodes.node("ShaderNodeUVMap", uv_map=CURVE_MAP)[0]}
    )
    concave = nodes.node("ShaderNodeSeparateXYZ", {0: nodes.node("ShaderNodeVertexColor")[0]})[0]
    beyond = _math(nodes, "GREATER_THAN", _math(nodes, "MULTIPLY", v, v), u)
    return _blob(nodes) | {"Alpha": _math(nodes, "COMPARE", beyond, concave, 0.5)}


def _gust(nodes: Builder) -> dict[str, Any]:
    color, alpha = nodes.node("ShaderNodeVertexColor")
    # Blender gives the colors as linear light, so they pick another pattern rather than an offset.
    pattern = _vector(nodes, "DOT_PRODUCT", color, (900, 300, 100))
    place = _vector(
        nodes, "MULTIPLY", nodes.node("ShaderNodeUVMap", uv_map="UVMap")[0], (1.1, 7, 0)
    )
    streaks = nodes.node(
        "ShaderNodeTexNoise",
        {"Vector": place, "W": pattern, "Scale": 1, "Detail": 1},
        noise_dimensions="4D",
    )[0]
    visible = nodes.node("ShaderNodeMapRange", {0: streaks, 1: 0.5, 2: 0.68})[0]
    return {
        "Base Color": (0, 0, 0, 1),
        "Emission Color": color,
        "Emission Strength": 1,
        "Alpha": _math(nodes, "MULTIPLY", visible, alpha),
    }


_BUILDERS: dict[type, Callable[[Builder], dict[str, Any]]] = {
    VoxelTerrain: _terrain,
    Cloud: _cloud,
    Blob: _blob,
    Gust: _gust,
}
