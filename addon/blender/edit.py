"""Running steps on meshes themselves, as Blender's own UV tools do."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Mask
from ..kernels.mesh import ANY, SEAM, SELECTED, Attribute, Mesh, Read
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
    read_attribute,
    write_attribute,
)
from .modes import object_mode
from .outside import gather


def edit_meshes(objects: list[Any], step: Step, selected_faces: bool) -> Work[dict[Any, str]]:
    """Edit each object's own mesh, and give the reason for each that was left alone.

    A mesh that several of the objects share is measured on the first of them. Nothing is
    written until all is computed, so stopping early changes nothing.
    """
    owners = {obj.data: obj for obj in reversed(objects)}.values()
    failures = {
        obj: "Its mesh is linked from another file" for obj in owners if not obj.data.is_editable
    }
    with object_mode():
        context.view_layer().update()
        recipe = Recipe((step,))
        meshes = {
            obj: _read(obj, obj, recipe, selected_faces) for obj in owners if obj not in failures
        }
        if selected_faces and not any(np.any(mesh.selection) for mesh in meshes.values()):
            raise TexelStackError("Select the faces to work on")
        tasks = [Task(mesh, recipe, Memory(), obj.name) for obj, mesh in meshes.items()]
        for obj, (mesh, (report,)) in zip(meshes, (yield from evaluate_all(tasks)), strict=True):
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
    for batch in [list(tasks)] if recipe.teams else [[key] for key in tasks]:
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
    obj: Any, holder: Any, recipe: Recipe, selected_faces: bool = False, keyed: bool = False
) -> Mesh:
    """The holder's mesh, where the object stands."""
    data, scene = holder.data, context.scene()
    source = in_place.original_source(holder, recipe)
    if obj == holder and Read(SELECTED, ANY) in recipe.reads(source.active):
        source.attributes[SELECTED] = Attribute(
            "POINT", "BOOLEAN", _selected(data, "vert", len(data.vertices))
        )
    outside = gather(
        recipe.wants, obj, location_of(obj, scene), context.view_layer().depsgraph, lambda _: {}
    )
    mesh = source.placed(
        linear_of(obj, scene), material_names(obj, data), outside, keyed or bool(recipe.teams)
    )
    return (
        replace(mesh, selection=_selected(data, "poly", len(data.polygons)))
        if selected_faces
        else mesh
    )


def _selected(data: Any, element: str, count: int) -> Mask:
    found = read_attribute(data, ".select_" + element)
    return found.values if found else np.zeros(count, bool)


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
