"""Running steps on meshes themselves, as Blender's own UV tools do."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import TexelStackError
from ..kernels.mesh import ANY, SEAM, SELECTED, Attribute, Mesh, Read
from ..kernels.pool import batches
from ..kernels.work import Work, finish
from ..stack.evaluate import Memory, Outcome, Task, evaluate_all, failure
from ..stack.recipe import Recipe
from ..steps.step import Step
from . import context, in_place
from .buffers import (
    ensure_active,
    linear_of,
    location_of,
    material_names,
    write_attribute,
)
from .outside import gather
from .selection import flags, selected_faces


def edit_meshes(
    objects: list[Any],
    step_for: Callable[[Any], Step],
    selection: bool | None,
    widened: Callable[[Any, Mesh], Mesh],
) -> Work[dict[Any, str]]:
    """Edit each object's own mesh in Object Mode, and give the reason for each that was left alone.

    `selection` is None for all faces, or true for those selected in a UV Editor. A mesh that
    several of the objects share is measured on the first of them. Nothing is written until all
    is computed, so stopping early changes nothing.
    """
    tasks, failures = {}, {}
    context.view_layer().update()
    for obj in {obj.data: obj for obj in reversed(objects)}.values():
        try:
            if not obj.data.is_editable:
                raise TexelStackError("Its mesh is linked from another file")
            recipe = Recipe((step_for(obj),))
            mesh = _read(obj, obj, recipe, one_shot=selection is None)
            if selection is not None:
                mesh = replace(mesh, selection=selected_faces(obj.data, selection))
            tasks[obj] = Task(widened(recipe.steps[0], mesh), recipe, Memory(), obj.name)
        except TexelStackError as fault:
            failures[obj] = str(fault)
    if (
        selection is not None
        and tasks
        and not any(np.any(task.mesh.selection) for task in tasks.values())
    ):
        raise TexelStackError("Select the faces to work on")
    outcomes = yield from evaluate_all(list(tasks.values()))
    for obj, (mesh, (report,)) in zip(tasks, outcomes, strict=True):
        if report.error:
            failures[obj] = report.error
        else:
            _write(obj.data, mesh)
    return failures


def run_on_copies(holders: dict[Any, Any], recipe: Recipe) -> None:
    """Run a recipe for objects, each on the mesh of a holder.
    Raises TexelStackError if it fails."""
    tasks: dict[Any, Task] = {}
    keys = {}
    for obj, holder in holders.items():
        mesh = _read(obj, holder, recipe, keyed=True)
        # Equal meshes are computed once, unless each needs room of its own in an atlas.
        keys[obj] = (
            obj if recipe.teams else (mesh.key, *(mesh.outside[want].key for want in recipe.wants))
        )
        tasks.setdefault(keys[obj], Task(mesh, recipe, Memory(), obj.name))
    outcomes: dict[Any, Outcome] = {}
    in_turn = batches(list(tasks), lambda key: tasks[key].triangles)
    for batch in [list(tasks)] if recipe.teams else in_turn:
        outcomes |= dict(
            zip(batch, finish(evaluate_all([tasks.pop(key) for key in batch])), strict=True)
        )
    failures = [
        f'"{obj.name}": {error}'
        for obj, key in keys.items()
        if (error := failure(recipe, outcomes[key]))
    ]
    if failures:
        raise TexelStackError("\n".join(failures))
    for obj, holder in holders.items():
        _write(holder.data, outcomes[keys[obj]].mesh)


def _read(
    obj: Any, holder: Any, recipe: Recipe, keyed: bool = False, one_shot: bool = False
) -> Mesh:
    """The holder's mesh, where the object stands."""
    data, scene = holder.data, context.scene()
    source = in_place.original_source(holder, recipe, one_shot)
    materials = material_names(obj, data)
    if obj == holder and Read(SELECTED, ANY) in recipe.reads(source.active):
        source.attributes[SELECTED] = Attribute(
            "POINT", "BOOLEAN", flags(data, ".select_vert", len(data.vertices))
        )
    outside = gather(
        recipe.wants,
        obj,
        location_of(obj, scene),
        materials,
        context.view_layer().depsgraph,
        lambda _: {},
    )
    return source.placed(linear_of(obj, scene), materials, outside, keyed or bool(recipe.teams))


def _write(data: Any, mesh: Mesh) -> None:
    in_place.restore(data)
    for name in mesh.written:
        write_attribute(data, name, mesh.attributes[name])
    if mesh.cuts and not mesh.cuts.used:
        # Outside a stack, marking them is how seams reach the next Unwrap.
        seams = mesh.cuts.edges | mesh.edge_flags(SEAM)
        write_attribute(data, SEAM, Attribute("EDGE", "BOOLEAN", seams))
    ensure_active(data)
    data.update_tag()
