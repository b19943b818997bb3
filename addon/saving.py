"""Writing files whole or not at all, under names that every system accepts."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import TexelStackError

_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_name(name: str) -> str:
    """A name as a file's stem, even on Windows."""
    stem = (
        re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)
        .encode()[:200]
        .decode(errors="ignore")
        .strip(" .")
    )
    return "_" + stem if not stem or _DEVICES.match(stem) else stem


def identity(path: Path) -> str:
    """Equal for paths that Windows or macOS take for one file."""
    return unicodedata.normalize("NFC", str(path.resolve())).casefold()


@contextmanager
def replacing(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Hidden files to write, which take the paths' places if the block ends well."""
    # Beside their targets, so that the renames are atomic and relative paths in them hold.
    drafts = [
        path.with_name(f"{_prefix(os.getpid())}{os.urandom(6).hex()}{path.suffix.lower()}")
        for path in paths
    ]
    try:
        for path in paths:
            if path.is_dir():
                raise TexelStackError(f"Could not write {path}: it is a folder")
            path.parent.mkdir(parents=True, exist_ok=True)
        yield drafts
        for draft, path in zip(drafts, paths, strict=True):
            os.replace(draft, path)
    except OSError as fault:
        raise TexelStackError(
            f"Could not write {paths[0] if len(paths) == 1 else paths[0].parent}: "
            f"{fault.strerror or fault}"
        ) from fault
    finally:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()


def write_text(path: Path, text: str) -> None:
    """Replace a text file."""
    with replacing([path]) as (draft,):
        draft.write_text(text, encoding="utf-8", errors="replace")


def discard_drafts(folder: Path, process: int) -> None:
    """Delete what a process was writing when it was killed."""
    for draft in folder.glob(_prefix(process) + "*"):
        draft.unlink(missing_ok=True)


def _prefix(process: int) -> str:
    return f".texel-stack-{process}-"
