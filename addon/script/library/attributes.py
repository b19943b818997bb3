"""Attributes"""

import numpy as np

from ...errors import TexelStackError, suggestion
from ...kernels.arrays import (
    group_max,
)
from ...kernels.color import COLOR_KINDS, shader_values
from ...kernels.mesh import ANY, SELECTED, Attribute, Read
from ..scope import Scope
from ..table import AttributeName, entry
from ..values import (
    FACE,
    POINT,
    WIDEST,
    Vector,
    vector,
)


@entry(cost=10)
def attribute(scope: Scope, name: AttributeName) -> Vector:
    """An attribute, a UV map or a vertex group. Colors are read as the shader gets them.

    r = attribute("Group")
    """
    found = scope.mesh.attributes.get(name)
    if found is None:
        hint = suggestion(name, scope.mesh.names)
        raise TexelStackError(f'There is no attribute or vertex group "{name}"{hint}')
    return _fields(scope, found)


@entry()
def material(scope: Scope, name: str = "") -> Vector:
    """The number of the material slot or, given a name, whether the face has that material.

    r = material / 255
    """
    return vector(FACE, scope.mesh.material_faces(name) if name else scope.mesh.material_index())


@entry(Read(SELECTED, ANY))
def selected(scope: Scope) -> Vector:
    """Whether the vertex is selected. Only for the one-shot operators: no stack depends on it.

    a = selected
    """
    if SELECTED not in scope.mesh.attributes:
        raise TexelStackError(
            'A stack never depends on the selection. Use a vertex group, as in `attribute("Group")`'
        )
    return vector(POINT, scope.mesh.attributes[SELECTED].values)


def _fields(scope: Scope, found: Attribute) -> Vector:
    """One on edges comes to the vertices as its greatest there."""
    if found.kind in COLOR_KINDS:
        rows = np.stack([shader_values(found, channel) for channel in range(4)])
    else:
        rows = np.ascontiguousarray(np.atleast_2d(found.values.T)[:WIDEST], float)
    if found.domain != "EDGE":
        return vector(found.domain, rows)
    ends = scope.mesh.topology.edge_vertices.T.ravel()
    rows = np.stack([group_max(ends, np.tile(row, 2), scope.size(POINT)) for row in rows])
    return vector(POINT, np.where(rows == -np.inf, 0, rows))
