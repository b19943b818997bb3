"""Finding the files to convert, and where each goes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import TexelStackError
from ..saving import identity

SUFFIXES = (".blend", ".fbx", ".glb", ".gltf", ".obj", ".ply", ".stl")


class Task(NamedTuple):
    """One input file and its output, if it gets one."""

    source: Path
    target: Path | None


def plan(inputs: list[Path], out: Path | None, format_: str) -> list[Task]:
    """A task for every file, with each folder's tree mirrored under `out` if there is a format."""
    if out and out.exists() and not out.is_dir():
        raise TexelStackError(f"--out must be a folder, and {out} is a file")
    found = {
        source.resolve(): (source, relative)
        for path in inputs
        for source, relative in _files(path, out, format_)
    }
    if not found:
        raise TexelStackError("found no file that ends in " + ", ".join(SUFFIXES))
    tasks = [
        Task(
            source,
            out / relative.parent / f"{relative.stem}.{format_}" if out and format_ else None,
        )
        for source, relative in found.values()
    ]
    taken = {identity(task.source): f"overwrite the input {task.source}" for task in tasks}
    for source, target in tasks:
        if target:
            if (key := identity(target)) in taken:
                raise TexelStackError(f"exporting {source} to {target} would {taken[key]}")
            taken[key] = f"overwrite the export of {source}"
    return tasks


def _files(path: Path, out: Path | None, format_: str) -> Iterator[tuple[Path, Path]]:
    """Each file, with its path below the input. Hidden files and earlier exports are left out."""
    if not path.is_dir():
        yield path, Path(path.name)
        return
    exports = out.resolve() if out and path.resolve() in out.resolve().parents else None
    for source in sorted(path.rglob("*")):
        relative = source.relative_to(path)
        hidden = any(part.startswith(".") for part in relative.parts)
        wanted = source.suffix.lower() in SUFFIXES and not source.is_dir() and not hidden
        if wanted and not (source.suffix == f".{format_}" and exports in source.resolve().parents):
            yield source, relative
