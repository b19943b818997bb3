"""Copying between seams, sharp edges and attributes."""

from dataclasses import dataclass, fields
from typing import Any

from bpy import props

from ...kernels.mesh import Mesh
from ...steps.mark_edges import MarkEdges
from ...steps.settings import settings_of
from ...steps.step import Job
from ..buffers import active_names
from ..modified import read_for, tracing
from ..properties import enum_items
from .one_shot import OneShot, operator_for


@dataclass(frozen=True, kw_only=True)
class _Given(MarkEdges):
    """With edges that were found after the modifiers."""

    edges: Any = None

    def __repr__(self) -> str:
        return "given edges"

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        return self.marked(mesh, self.edges)


class _MarkEdges(OneShot):
    def adapted(self, step: Any, obj: Any, selection: bool | None) -> Any:
        """A source that the mesh lacks may be made by its modifiers."""
        name = step.source_name(active_names(obj.data, obj))
        named = step.source in ("attribute", "uv_borders")
        if (
            not (named and name and obj.modifiers)
            or name in obj.data.attributes
            or name in obj.vertex_groups
        ):
            return step
        with tracing([obj], "EDGE") as trace:
            edges = trace(obj, lambda data: step.chosen(read_for(obj, data, step)))
        return _Given(edges=edges, **{each.name: getattr(step, each.name) for each in fields(step)})


def _operator(name: str, label: str, description: str, **members: Any) -> type:
    return operator_for(
        MarkEdges,
        _MarkEdges,
        bl_idname="texel_stack." + name,
        bl_label=label,
        bl_description=description,
        **members,
    )


def _sources(default: str) -> dict[str, Any]:
    """Outside a stack there are no Seams steps."""
    (source,) = (each for each in settings_of(MarkEdges) if each.name == "source")
    choices = {key: text for key, text in (source.choices or {}).items() if key != "cuts"}
    return {
        "source": props.EnumProperty(
            name=source.label,
            description=source.description,
            items=enum_items(choices),
            default=default,
        )
    }


CLASSES = (
    operator_for(MarkEdges, _MarkEdges, properties=_sources("uv_borders")),
    _operator(
        "seams_to_attribute",
        "Seams to Attribute",
        "Keep the seams in an edge attribute",
        fixed={"source": "seams", "target": "attribute"},
    ),
    _operator(
        "attribute_to_seams",
        "Attribute to Seams",
        "Mark seams from an attribute, a vertex group, sharp edges, creases, face sets or UV "
        "borders",
        fixed={"target": "seams"},
        properties=_sources("attribute")
        | {
            "attribute": props.StringProperty(
                name="Attribute",
                description="The attribute or vertex group to read",
                default="seams",
            )
        },
    ),
    _operator(
        "uv_borders_to_sharp",
        "UV Borders to Sharp",
        "Make the borders of UV islands sharp, for baking a normal map",
        fixed={"source": "uv_borders", "target": "sharp"},
    ),
)
