"""Finding the files to convert, and where each goes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import TexelStackError

SUFFIXES = (".blend", ".fbx", ".glb", ".gltf", ".obj", ".ply", ".stl")


class Task(NamedTuple):
    """One input file and its output."""

    source: Path
    target: Path


def plan(inputs: list[Path], out: Path) -> list[Task]:
    """A task for every file, with each folder's tree mirrored under `out`."""
    if out.exists() and not out.is_dir():
        raise TexelStackError(f"--out must be a folder, and {out} is a file")
    tasks = {task.source.resolve(): task for path in inputs for task in _tasks(path, out)}
    if not tasks:
        raise TexelStackError("found no file that ends in " + ", ".join(SUFFIXES))
    # Windows and macOS take names that differ only in case for one file.
    taken = {
        str(source).casefold(): f"overwrite the input {task.source}"
        for source, task in tasks.items()
    }
    for task in tasks.values():
        key = str(task.target.resolve()).casefold()
        if key in taken:
            raise TexelStackError(f"exporting {task.source} to {task.target} would {taken[key]}")
        taken[key] = f"overwrite the export of {task.source}"
    return list(tasks.values())


def _tasks(path: Path, out: Path) -> Iterator[Task]:
    if not path.is_dir():
        yield Task(path, out / (path.stem + ".fbx"))
        return
    earlier_exports = (
        out.resolve() if out.resolve() not in (path.resolve(), *path.resolve().parents) else None
    )
    for source in sorted(path.rglob("*")):
        relative = source.relative_to(path)
        hidden = any(part.startswith(".") for part in relative.parts)
        wanted = source.suffix.lower() in SUFFIXES and not source.is_dir() and not hidden
        if wanted and earlier_exports not in source.resolve().parents:
            yield Task(source, out / relative.with_suffix(".fbx"))
