"""The size of each material's image."""

import os
from collections.abc import Iterable
from typing import Any

import bpy

from ..steps.settings import Size

_asked: dict[str, Size | None] = {}


def texture_sizes(materials: Iterable[str]) -> dict[str, Size]:
    """By name, for those that have an image."""
    sizes = {name: _size(bpy.data.materials.get(name)) for name in materials}
    _asked.update(sizes)
    return {name: size for name, size in sizes.items() if size}


def any_resized() -> bool:
    """Whether a size that was asked for has changed since. No other image is loaded to find out."""
    before = dict(_asked)
    texture_sizes(before)
    return before != _asked


def image_nodes(tree: Any) -> list[Any]:
    """The Image Texture nodes that have an image, those in groups too."""
    nodes = list(tree.nodes) if tree else []
    nested = (
        each for node in nodes if node.type == "GROUP" for each in image_nodes(node.node_tree)
    )
    return [*(node for node in nodes if node.type == "TEX_IMAGE" and node.image), *nested]


def missing_files(name: str) -> list[str]:
    """The paths of a material's images that are neither packed nor on disk."""
    material = bpy.data.materials.get(name)
    images = (node.image for node in image_nodes(material.node_tree if material else None))
    files = (each for each in images if each.source == "FILE" and not each.packed_file)
    return [
        each.filepath
        for each in files
        if not os.path.isfile(bpy.path.abspath(each.filepath, library=each.library))
    ]


def _size(material: Any) -> Size | None:
    """Of the image that is the base color, or else of the largest."""
    nodes = image_nodes(material.node_tree) if material else []
    colors = [
        node
        for node in nodes
        if any(link.to_socket.name == "Base Color" for link in node.outputs[0].links)
    ]
    sizes = [node.image.size[:] for node in colors or nodes]
    return max(filter(all, sizes), default=None, key=lambda size: size[0] * size[1])
