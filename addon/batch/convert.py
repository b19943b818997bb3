"""Doing one job in Blender."""

import base64
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..blender import carrier, context
from ..blender.export.export import Options, export
from ..blender.export.staging import staged, with_rigs
from ..blender.files import cause_of, dependencies, load
from ..blender.properties import read_recipe
from ..blender.review import Review
from ..blender.upkeep import check_editable, set_stack
from ..errors import TexelStackError
from ..kernels.picture import picture
from ..saving import identity, replacing
from ..stack.checks import Judged, Thresholds
from ..stack.overrides import overridden
from ..stack.recipe import Recipe
from .inputs import SUFFIXES
from .job import DONE, NO_MATCH, Job, Result

_PICTURE = 256  # pixels


def convert(job: Job) -> Result:
    """Load a file, give its objects their recipes, check them and write them.
    Raises TexelStackError."""
    source, target = Path(job.source), Path(job.target)
    if not source.is_file():
        raise TexelStackError("There is no such file or folder")
    if source.suffix.lower() not in SUFFIXES:
        raise TexelStackError("Only these kinds of file can be read: " + ", ".join(SUFFIXES))
    load(source)
    needed, objects = dependencies(source), _chosen(job)
    if job.target and identity(target) in map(identity, map(Path, needed)):
        raise TexelStackError(f"It links to {target}, which its export would overwrite")
    if not objects and (job.names or job.collections):
        return Result(job.source, "", NO_MATCH, dependencies=needed)
    recipe, checks = _give_recipes(job, objects), Thresholds(**job.thresholds)
    if job.target and target.suffix != ".blend":
        _, reviews = export(objects, target, Options(job.engine, recipe=recipe, checks=checks))
    else:
        with staged(with_rigs(objects), recipe, checks) as stage:
            reviews = stage.reviews
        if not reviews:
            raise TexelStackError("None of its objects has a face")
        if job.target:
            _save(target)
    # One serves all, since removing an image takes a look at every data-block.
    canvas = bpy.data.images.new("Layout", _PICTURE, _PICTURE) if job.pictures else None
    return Result(
        job.source,
        job.target,
        DONE,
        objects=[_described(each, canvas) for each in reviews],
        dependencies=needed,
    )


def _chosen(job: Job) -> list[Any]:
    """The visible objects or, hidden or not, those that the filters name."""

    def named(block: Any, patterns: list[str]) -> bool:
        name = block.name.casefold()
        return any(
            name == each.casefold() or fnmatchcase(name, each.casefold()) for each in patterns
        )

    scene = context.scene()
    if not (job.names or job.collections):
        return [obj for obj in scene.objects if obj.visible_get()]
    collections = (
        each for each in scene.collection.children_recursive if named(each, job.collections)
    )
    members = {obj for each in collections for obj in each.all_objects}
    return [
        obj
        for obj in scene.objects
        if (obj in members or not job.collections) and (named(obj, job.names) or not job.names)
    ]


def _give_recipes(job: Job, objects: list[Any]) -> Recipe | None:
    """Change the stacks that need it, and give the recipe for the objects that have none."""
    recipe = Recipe.from_data(job.recipe) if job.recipe else None
    if recipe is None and job.target and not job.source.lower().endswith(".blend"):
        recipe = overridden(Recipe.load("atlas"), job.overrides, strict=False)
    for obj in objects:
        kept = (
            job.target.endswith(".blend") and obj.type in carrier.OBJECT_TYPES and not obj.library
        )
        if (carrier.find(obj) and (recipe or job.overrides)) or (recipe and kept):
            check_editable(obj)
            set_stack(obj, recipe or overridden(read_recipe(obj), job.overrides, strict=False))
    if recipe is None and job.overrides:  # It still says how large the texture is.
        return overridden(Recipe(), job.overrides, strict=False)
    return recipe


def _save(target: Path) -> None:
    with replacing([target]) as (draft,):
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(draft), copy=True, relative_remap=True)
        except RuntimeError as fault:
            raise TexelStackError(f"Could not write {target}: {cause_of(fault)}") from fault


def _described(review: Review, canvas: Any) -> dict[str, Any]:
    maps = [
        {
            "name": each.name,
            "texture_size": list(each.audit.layout.size),
            "density": round(each.audit.density, 3),
            "coverage": round(each.audit.coverage, 4),
            "stretch": round(each.audit.stretch, 4),
            "islands": each.audit.layout.islands.count,
            **({"picture": _png(each, canvas)} if canvas else {}),
        }
        for each in review.maps
    ]
    findings = [
        {"kind": each.kind, "uv_map": each.uv_map, "message": message}
        for each, message in zip(review.findings, review.messages(), strict=True)
    ]
    return {
        "name": review.name,
        "triangles": review.triangles,
        "uv_maps": maps,
        "findings": findings,
    }


def _png(judged: Judged, canvas: Any) -> str:
    """A picture of the layout, in base 64."""
    layout = judged.audit.layout
    faulty = sum((each.faces for each in judged.findings if each.faces is not None), ~layout.faces)
    canvas.pixels.foreach_set(
        np.pad(picture(layout, faulty, _PICTURE), [(0, 0), (0, 0), (0, 1)], constant_values=1)
        .astype("f")
        .ravel()
    )
    canvas.pack()
    return base64.b64encode(canvas.packed_file.data).decode()
