"""Remembering finished jobs, so that a second run skips them and an interrupted one resumes."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..saving import write_text
from .job import DONE, UNCHANGED, Job, Result


class Ledger:
    """One small file for each output, in a hidden folder."""

    def __init__(self, out: Path, forget: bool) -> None:
        self._folder, self._forget = out / ".texel-stack", forget
        self._before: dict[str, list[object]] = {}

    def unchanged(self, job: Job) -> Result | None:
        """The last result, if the job, its inputs, its output and Texel Stack are all as they
        were."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            entry = json.loads(self._path(job).read_bytes())
            if (
                not self._forget
                and entry["job"] == [_version(), vars(job)]
                and all(_holds(*each) for each in entry["files"].items())
            ):
                return replace(Result(**entry["result"]), status=UNCHANGED)
        self._before[job.source] = _stat(job.source)
        return None

    def record(self, job: Job, result: Result) -> None:
        """Note a result. A failure is tried again, and so is an input that was saved meanwhile."""
        if result.status == DONE and self._before.get(job.source) in (None, _stat(job.source)):
            files = {
                name: [_stat(name), _content(name)]
                for name in (job.source, job.target, *result.dependencies)
            }
            write_text(
                self._path(job),
                json.dumps(
                    {"job": [_version(), vars(job)], "files": files, "result": vars(result)}
                ),
            )

    def _path(self, job: Job) -> Path:
        return self._folder / f"{hashlib.sha256(ascii(job.target).encode()).hexdigest()[:24]}.json"


def _holds(name: str, known: list[object]) -> bool:
    """Version control touches files without changing them."""
    return known[0] == _stat(name) or known[1] == _content(name)


def _stat(name: str) -> list[object]:
    with suppress(OSError):
        found = Path(name).stat()
        return [found.st_size, found.st_mtime_ns]
    return []


def _content(name: str | Path) -> str:
    with suppress(OSError), open(name, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


@cache
def _version() -> str:
    """A digest of Texel Stack's own code and presets."""
    root = Path(__file__).parents[1]
    files = sorted(each for pattern in ("*.py", "*.txt", "*.json") for each in root.rglob(pattern))
    return hashlib.sha256("".join(map(_content, files)).encode()).hexdigest()
