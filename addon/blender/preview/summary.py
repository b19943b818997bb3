"""The figures at the top of the panel. They are worked out from a timer, never while drawing."""

from typing import Any, NamedTuple

import bpy

from ...errors import TexelStackError
from ...stack.checks import Finding, Thresholds
from .. import context, deferred, drafts
from ..carrier import OBJECT_TYPES
from ..modified import modified_mesh
from ..properties import read_recipe
from ..review import review
from . import cache
from .overlays import redraw

_AT_ONCE = 150_000  # above this, checking would be felt after every edit


class Figures(NamedTuple):
    """Of one UV map."""

    name: str
    density: float
    coverage: float
    islands: int


class Summary(NamedTuple):
    """Of one object."""

    maps: list[Figures]
    findings: list[Finding]
    skipped: bool = False  # for its size, until the user asks


def last_summary(obj: Any) -> tuple[bool, Summary | None]:
    """Whether the summary is up to date, and it. If it is not, it soon will be."""
    fresh, summary = cache.peek(obj, "summary")
    if not fresh:
        deferred.when(lambda: not (drafts.is_dragging() or context.is_rendering()), summarize)
    return fresh, summary


def summarize(always: bool = False) -> None:
    """Bring the active object's summary up to date."""
    obj = context.view_layer().objects.active
    if obj and obj.type in OBJECT_TYPES:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        cache.keep_only("summary", [obj])
        cache.kept(obj, "summary", always, lambda: _summary(obj, depsgraph, always))
        redraw()


def _summary(obj: Any, depsgraph: Any, always: bool) -> Summary:
    try:
        with modified_mesh(obj, depsgraph) as data:
            if len(data.polygons) > _AT_ONCE and not always:
                return Summary([], [], skipped=True)
            found = review(obj, data, read_recipe(obj), Thresholds())
    except TexelStackError as fault:
        return Summary([], [Finding("missing", str(fault))])
    maps = [
        Figures(name, audit.density, audit.coverage, audit.layout.islands.count)
        for name, audit, _ in found.maps
    ]
    return Summary(maps, [each._replace(faces=None) for each in found.findings])
