"""What each preview draws, as arrays."""

from typing import NamedTuple

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Floats, Indices
from ..kernels.audit import Audit
from ..kernels.color import COLOR_KINDS, shader_values
from ..kernels.cut.rules import uv_border_edges
from ..kernels.mesh import Mesh
from ..kernels.picture import island_colors
from ..steps.reading import by_texture
from ..steps.texel_density import TexelDensity
from .measure import Measured

MODES = {
    "none": "No preview",
    "checker": "A checker with arrows that point up, drawn in the texture's real pixels",
    "density": "Blue below the target density, green at it and red above",
    "stretch": "How far texels are from square, and from their island's size",
    "islands": "A color for each island",
    "seams": "The borders of the islands",
    "channel": "One channel of the vertex colors, as the shader gets it",
}
HEAT = np.array(
    [(0.15, 0.25, 0.9), (0.1, 0.7, 0.85), (0.25, 0.75, 0.25), (0.95, 0.8, 0.15), (0.9, 0.15, 0.12)]
)
DENSITY_STOPS: tuple[float, ...] = (0.25, 0.5, 1, 2, 4)  # times the target
STRETCH_STOPS = (1, 1.05, 1.2, 1.5, 2)


class Look(NamedTuple):
    """Triangles or lines, with three numbers at each of their points."""

    points: Floats  # (n, 3)
    values: Floats  # (n, 3) a color or, for the checker, a place in pixels
    elements: Indices  # (triangles, 3) or (lines, 2)


def look(mesh: Mesh, mode: str, how: TexelDensity, channel: str) -> Look:
    """A preview in the object's space. `how` gives the map, its size and the target density."""
    topology = mesh.topology
    if mode == "seams":
        edges = topology.edge_vertices[uv_border_edges(how.layout(mesh))]
        return Look(
            mesh.geometry.position,
            np.broadcast_to((1, 0.15, 0.1), mesh.geometry.position.shape),
            edges,
        )
    if mode == "channel":
        values = _channel(mesh, channel)
    elif mode == "checker":
        layout, sizes = how.layout(mesh), np.zeros((topology.face_count, 2))
        for size, faces in by_texture(mesh, layout, how.from_image):
            sizes[faces] = size
        values = np.pad(layout.uv() * sizes[topology.corner_face], ((0, 0), (0, 1)))
    else:
        values = _face_colors(mesh, mode, how)[topology.corner_face]
    return Look(mesh.geometry.position[topology.corner_vertex], values, topology.triangle_corners)


def flat_look(mesh: Mesh, how: TexelDensity) -> Look:
    """The edges of a layout in UV space, its borders brighter."""
    layout, topology = how.layout(mesh), mesh.topology
    uv = np.pad(layout.uv(), ((0, 0), (0, 1)))
    lines = np.stack([np.arange(len(uv)), topology.next_corner], axis=1)
    border = uv_border_edges(layout, rims=True)[topology.corner_edge]
    colors = np.where(border[:, None], (1, 0.65, 0.2), (0.45, 0.62, 0.72)).repeat(2, axis=0)
    order = np.argsort(border, kind="stable")
    return Look(uv[lines.ravel()], colors, np.arange(2 * len(uv)).reshape(-1, 2)[order])


def _face_colors(mesh: Mesh, mode: str, how: TexelDensity) -> Floats:
    if mode == "islands":
        return island_colors(Audit(how.layout(mesh)).face_island).T
    measured = Measured.of(mesh, how)
    if mode == "density":
        values, stops = measured.face_density(islands=False) / how.density, DENSITY_STOPS
    else:
        values, stops = (
            np.max(
                [np.where(each.collapsed, 9, each.face_stretch) for each in measured.audits], axis=0
            ),
            STRETCH_STOPS,
        )
    return np.stack(
        [np.interp(np.log(values + 1e-9), np.log(stops), each) for each in HEAT.T], axis=1
    )


def _channel(mesh: Mesh, channel: str) -> Floats:
    found = mesh.attributes.get(mesh.active.color)
    if found is None or found.kind not in COLOR_KINDS:
        raise TexelStackError("It has no vertex colors")
    values = np.stack(
        [shader_values(found, "rgba".index(each)) for each in (channel * 3)[:3]], axis=1
    )
    return values[mesh.topology.corner_vertex] if found.domain == "POINT" else values
