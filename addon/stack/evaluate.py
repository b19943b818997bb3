"""Running a recipe on a mesh, from the first step whose inputs changed."""

import time
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..errors import TexelStackError
from ..kernels.arrays import digest
from ..kernels.mesh import Mesh
from ..kernels.reuse import PartCache
from ..steps.step import Job, Step, is_sane
from .recipe import Recipe


class Report(NamedTuple):
    """How one step went."""

    seconds: float | None = None  # None if it did not run
    notes: tuple[str, ...] = ()
    error: str = ""


class Outcome(NamedTuple):
    """The mesh after the last step that worked, and a report for every step."""

    mesh: Mesh
    reports: tuple[Report, ...]


@dataclass
class Memory:
    """One stack's last evaluation. It only saves time: results are the same without it."""

    results: dict[str, tuple[Mesh, Report]] = field(default_factory=dict)
    caches: dict[tuple[str, int], PartCache] = field(default_factory=dict)


def evaluate(mesh: Mesh, recipe: Recipe, memory: Memory | None = None) -> Outcome:
    """Run the enabled steps in order, stopping at the first that fails."""
    memory = memory or Memory()
    before, memory.results = memory.results, {}
    caches, memory.caches = memory.caches, {}
    reports = [Report()] * len(recipe.steps)
    key = mesh.key
    for index, step in enumerate(recipe.resolved()):
        if not step.enabled:
            continue
        slot = step.type, sum(kind == step.type for kind, _ in memory.caches)
        memory.caches[slot] = caches.get(slot) or PartCache()
        key = digest(key, step, mesh.linear if step.uses_rotation else None)
        memory.results[key] = before.get(key) or run_step(step, mesh, Job(memory.caches[slot]))
        result, reports[index] = memory.results[key]
        mesh = replace(result, linear=mesh.linear)
        if reports[index].error:
            break
    return Outcome(mesh, tuple(reports))


def run_step(step: Step, mesh: Mesh, job: Job) -> tuple[Mesh, Report]:
    """Run one step. If it fails, the mesh is as it was and the report says why."""
    start = time.perf_counter()
    try:
        if not (is_sane(mesh.geometry.position) and is_sane(mesh.linear)):
            raise TexelStackError("Some vertex positions are NaN or infinite")
        if step.faces(mesh).any():
            mesh = step.run(mesh, job)
    except TexelStackError as fault:
        return mesh, Report(time.perf_counter() - start, error=str(fault))
    return mesh, Report(time.perf_counter() - start, tuple(job.notes))
