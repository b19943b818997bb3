"""Running the layout checks on a finished mesh."""

from typing import Any, NamedTuple

from ..kernels.mesh import Mesh
from ..stack.checks import Finding, Judged, Thresholds, judge
from ..stack.recipe import Recipe
from ..steps.color import Color
from ..steps.step import is_sane
from . import context
from .buffers import active_names, linear_of, material_names, read_source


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


def with_maps(obj: Any, data: Any) -> Mesh:
    """A mesh that an object has or makes, with all its UV maps."""
    source = read_source(data, data.uv_layers.keys(), active_names(data, obj))
    return source.placed(
        linear_of(obj, context.scene()), material_names(obj, data), {}, keyed=False
    )


def review(obj: Any, data: Any, recipe: Recipe, checks: Thresholds) -> Review:
    """Check the mesh that an object's recipe has made."""
    mesh = with_maps(obj, data)
    triangles = len(mesh.topology.triangle_corners)
    if not (is_sane(mesh.geometry.position) and is_sane(mesh.linear)):
        return Review(
            obj.name,
            triangles,
            [],
            [Finding("damaged", "Some vertex positions are NaN or infinite")],
        )
    maps, findings = judge(mesh, recipe, checks)
    painted = [
        step.color_name(mesh) for step in recipe.steps if step.enabled and isinstance(step, Color)
    ]
    if painted and mesh.active.color not in painted:
        message = f'The stack paints "{painted[0]}", but engines read only the active colors'
        findings.append(Finding("colors", message))
    return Review(obj.name, triangles, maps, findings)
