"""Reading a choice of edges out of any attribute."""

import numpy as np

from ..errors import TexelStackError, suggestion
from ..kernels.arrays import Mask
from ..kernels.cut.rules import border_edges, uv_border_edges
from ..kernels.mesh import Attribute, Mesh
from .reading import layout_of


def edges_of(mesh: Mesh, name: str, threshold: float) -> Mask:
    """(edges,) those above a threshold, or between such vertices; or the borders of faces or
    UVs."""
    found = mesh.attributes.get(name)
    if found is None:
        raise TexelStackError(
            f'There is no attribute or vertex group "{name}"{suggestion(name, mesh.names)}'
        )
    if found.domain == "CORNER" and found.kind in ("FLOAT2", "FLOAT_VECTOR"):
        return uv_border_edges(layout_of(mesh, name, (1, 1)))
    if found.values.ndim != 1 or found.domain == "CORNER":
        raise TexelStackError(
            f'"{name}" must be a UV map, or hold one number for each edge, vertex or face'
        )
    if found.domain == "FACE":
        return border_edges(
            mesh.geometry, _above(found, threshold) if found.kind == "FLOAT" else found.values
        )
    above = _above(found, threshold)
    return (
        above if found.domain == "EDGE" else np.logical_and(*above[mesh.topology.edge_vertices.T])
    )


def _above(found: Attribute, threshold: float) -> Mask:
    return found.values if found.kind == "BOOLEAN" else found.values > threshold
