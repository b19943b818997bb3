"""One file in, one FBX out."""

from collections.abc import Iterator
from contextlib import contextmanager

from .. import register, unregister
from ..blender.carrier import OBJECT_TYPES
from ..blender.export import export
from ..blender.files import load
from ..blender.properties import is_registered
from ..blender.upkeep import set_stack
from ..errors import TexelStackError
from ..stack.recipe import Recipe
from .inputs import SUFFIXES, Task


@contextmanager
def registered() -> Iterator[None]:
    """Texel Stack enabled, unless Blender has enabled it already."""
    if is_registered():
        yield
        return
    register()
    try:
        yield
    finally:
        unregister()


def convert(task: Task, recipe: Recipe | None, engine: str) -> None:
    """Load a file, give its objects the recipe, and export them. Raises TexelStackError."""
    suffix = task.source.suffix.lower()
    if not task.source.is_file():
        raise TexelStackError("There is no such file or folder")
    if suffix not in SUFFIXES:
        raise TexelStackError("Only these kinds of file can be read: " + ", ".join(SUFFIXES))
    objects = load(task.source.absolute())
    if recipe is None and suffix != ".blend":
        recipe = Recipe.load("atlas")
    if recipe is not None:
        for obj in objects:
            if obj.type in OBJECT_TYPES:
                set_stack(obj, recipe)
    export(objects, task.target.absolute(), engine)
