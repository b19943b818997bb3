"""The one function behind every way to export."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...engines import ENGINES
from ...errors import TexelStackError
from ...saving import identity, replacing, safe_name
from ...stack.checks import Thresholds
from ...stack.recipe import Recipe
from ..review import Review
from .read_back import verify
from .staging import staged, with_rigs
from .writers import WRITERS

SPLITS = {
    "none": "Everything in one file",
    "object": "A file for each object, with its children and its armature",
    "collection": "A file for each collection",
}


@dataclass(frozen=True)
class Options:
    """How to export."""

    engine: str = "unity"
    split: str = "none"
    recipe: Recipe | None = None  # for objects that have no stack
    at_origin: bool = False
    checks: Thresholds | None = Thresholds()


def export(objects: Iterable[Any], path: Path, options: Options) -> tuple[list[Path], list[Review]]:
    """Write objects and their armatures, and say where they went and what the checks found.

    When split, the files go beside `path`, and take its suffix. On any fault nothing is written.
    """
    for noun, value, known in (
        ("engine", options.engine, ENGINES),
        ("split", options.split, SPLITS),
    ):
        if value not in known:
            raise TexelStackError(f'There is no {noun} "{value}". Use one of {", ".join(known)}')
    write = WRITERS.get(path.suffix.lower())
    if write is None:
        raise TexelStackError(f"{path} must end in {' or '.join(WRITERS)}")
    chosen = with_rigs(objects)
    files = _files(chosen, path, options.split)
    with staged(chosen, options.recipe, options.checks) as stage:
        files = {target: members for target, members in files.items() if stage.has_faces(members)}
        if not files:
            raise TexelStackError("There is nothing to export: none of the objects has a face")
        with replacing(list(files)) as drafts:
            for draft, (target, members) in zip(drafts, files.items(), strict=True):
                with stage.showing(members, target.stem, options.at_origin) as scene:
                    write(scene, draft, options.engine)
                    verify(scene, draft)
        return list(files), stage.reviews


def _files(objects: list[Any], path: Path, split: str) -> dict[Path, list[Any]]:
    if split == "none":
        return {path: objects}
    chosen, groups = set(objects), defaultdict(list)
    for obj in objects:
        owner = obj
        while split == "object" and owner.parent in chosen:
            owner = owner.parent
        for each in (
            obj.users_collection if split == "collection" and obj.users_collection else [owner]
        ):
            groups[each].append(obj)
    files: dict[Path, list[Any]] = {}
    taken: dict[str, str] = {}
    for owner, members in groups.items():
        target = path.with_name(safe_name(owner.name) + path.suffix)
        if (other := taken.setdefault(identity(target), owner.name_full)) != owner.name_full:
            raise TexelStackError(
                f'"{other}" and "{owner.name_full}" would both be written to {target.name}. '
                "Rename one"
            )
        files[target] = with_rigs(members)
    return files
