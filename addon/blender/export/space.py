"""Moving a staged scene into an engine's axes and units, so that no object arrives turned or
scaled.

The FBX exporter's own option for this misplaces children of children.
"""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .animation import moves

_SPACE = "space"  # on a staged mesh, which may go into several files


def is_static(scene: Any) -> bool:
    """Keyframes and bones would have to be converted too, so scenes with them are not."""
    return not any(obj.type == "ARMATURE" or moves(obj) for obj in scene.objects)


def bake_space(scene: Any, turn: Any, scale: float) -> bool:
    """Turn and scale a static scene's meshes and places, and say whether it was static."""
    static = is_static(scene)
    space: Any = turn.to_4x4() @ Matrix.Scale(scale, 4) if static else Matrix()
    for mesh in {obj.data for obj in scene.objects if obj.type == "MESH"}:
        before = Matrix(np.reshape(mesh.get(_SPACE, np.eye(4)), (4, 4)).tolist())
        if before != space:
            mesh.transform(space @ before.inverted(), shape_keys=True)
            mesh[_SPACE] = np.ravel(space).tolist()
    if not static or space == Matrix():
        return static
    bpy.context.evaluated_depsgraph_get()
    # Cameras and lights have no vertices to take the turn.
    undo = {False: space.inverted(), True: Matrix.Scale(1 / scale, 4)}
    world = {
        obj: space @ obj.matrix_world @ undo[obj.type in ("CAMERA", "LIGHT")]
        for obj in scene.objects
    }
    for obj, matrix in world.items():
        obj.constraints.clear()
        obj.matrix_parent_inverse = Matrix()
        obj.matrix_basis = world[obj.parent].inverted_safe() @ matrix if obj.parent else matrix
    return True
