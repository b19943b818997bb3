"""Running the layout checks on a finished mesh."""

from typing import Any, NamedTuple

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import unit3
from ..stack.checks import Finding, Judged, Thresholds, judge
from ..stack.recipe import Recipe
from ..steps.color import Color
from .modified import as_arrays
from .textures import missing_files


class Review(NamedTuple):
    """What the checks found on one object. It holds no Blender reference."""

    name: str
    triangles: int
    maps: list[Judged]
    findings: list[Finding]

    def messages(self) -> list[str]:
        """One line for each finding."""
        return [
            f'"{self.name}"{f", {each.uv_map}" * bool(each.uv_map)}: {each.message}'
            for each in self.findings
        ]


def review(obj: Any, data: Any, recipe: Recipe, checks: Thresholds) -> Review:
    """Check the mesh that an object's recipe has made."""
    triangles = len(data.loops) - 2 * len(data.polygons)
    try:
        mesh = as_arrays(obj, data, data.uv_layers.keys())
    except TexelStackError as fault:
        return Review(obj.name, triangles, [], [Finding("damaged", str(fault))])
    maps, findings = judge(mesh, recipe, checks)
    painted = [
        step.color_name(mesh) for step in recipe.steps if step.enabled and isinstance(step, Color)
    ]
    if painted and mesh.active.color not in painted:
        message = f'The stack paints "{painted[0]}", but engines read only the active colors'
        findings.append(Finding("colors", message))
    for name in dict.fromkeys(mesh.materials):
        findings += [
            Finding("texture", f'The texture "{each}" is missing') for each in missing_files(name)
        ]
    return Review(obj.name, triangles, maps, findings)


def shear_findings(obj: Any, with_parent: bool) -> list[Finding]:
    """Files hold a turn and a scale for each object, and a turned child of a stretched one may
    need more."""
    matrix = (
        obj.parent.matrix_world.inverted_safe() @ obj.matrix_world
        if with_parent
        else obj.matrix_world
    )
    axes = unit3(np.array(matrix.to_3x3()))
    sheared = np.abs(np.triu(axes.T @ axes, 1)).max() > 1e-3
    return [
        Finding("shear", "Its parent's scale shears it, which a file cannot hold. Apply that scale")
    ] * bool(sheared)
