"""What a worker is asked to do with one file, and what it answers. Both travel as JSON."""

from dataclasses import dataclass, field
from typing import Any

DONE, UNCHANGED, NO_MATCH, FAILED = "done", "unchanged", "no match", "failed"


@dataclass(frozen=True)
class Job:
    """One input, and all that its output depends on."""

    source: str  # absolute
    target: str  # absolute; empty for a check
    engine: str
    recipe: dict[str, Any] | None
    overrides: list[str]
    collections: list[str]
    names: list[str]
    thresholds: dict[str, Any]
    pictures: bool


@dataclass
class Result:
    """How one input went."""

    source: str
    target: str
    status: str
    error: str = ""
    seconds: float = 0
    objects: list[dict[str, Any]] = field(default_factory=list)
    dependencies: list[str] = field(default_factory=list)

    @classmethod
    def failed(cls, job: Job, cause: str) -> "Result":
        """The result of a job that could not be done."""
        return cls(job.source, job.target, FAILED, cause)

    @property
    def findings(self) -> list[str]:
        """One line for each."""
        return [each["message"] for obj in self.objects for each in obj["findings"]]
