"""Running recipes on meshes, from the first step whose inputs changed."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..errors import TexelStackError
from ..kernels.arrays import digest
from ..kernels.mesh import Mesh
from ..kernels.pool import batches
from ..kernels.reuse import PartCache
from ..kernels.work import Work
from ..steps.reading import is_sane
from ..steps.step import Call, Job, PooledStep, Step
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


class Task(NamedTuple):
    """One stack to evaluate."""

    mesh: Mesh
    recipe: Recipe
    memory: Memory
    name: str = ""  # for its teammates' messages

    @property
    def triangles(self) -> int:
        """Its size."""
        return self.mesh.topology.triangle_count


def evaluate_all(tasks: Sequence[Task]) -> Work[list[Outcome]]:
    """Run each stack's enabled steps up to the first that fails. Teammates wait for each other."""
    runs = [_Run(task) for task in tasks]
    yield from _advance_alone(runs)
    while waiting := [run for run in runs if run.todo]:
        # The team that is least far on goes first, so that none of its members is left behind.
        later = {team for run in waiting for team in run.later_teams}
        ready = [run for run in waiting if run.step.team not in later]
        leader = (ready or waiting)[0].step
        team = [
            run for run in waiting if (run.step.type, run.step.team) == (leader.type, leader.team)
        ]
        team.sort(key=lambda run: run.key)  # stable, and blind to names unless meshes are equal
        if absent := [run for run in runs if leader.team in run.abandoned]:
            for run in team:
                run.record(
                    "",
                    run.mesh,
                    Report(0, error=f'It waits for "{absent[0].name}", whose stack fails'),
                )
            continue
        yield from _advance_team(team)
        yield from _advance_alone(team)
    return [run.outcome() for run in runs]


def failure(recipe: Recipe, outcome: Outcome) -> str:
    """The step that failed and why, or nothing."""
    steps = zip(recipe.steps, outcome.reports, strict=True)
    return "".join(f"{step.label}: {report.error}" for step, report in steps if report.error)


class _Run:
    """How far one stack has come."""

    def __init__(self, task: Task) -> None:
        self.mesh, self.name, self.key = task.mesh, task.name, task.mesh.key
        self.todo = [pair for pair in enumerate(task.recipe.resolved()) if pair[1].enabled]
        self.abandoned: set[str] = set()  # the teams that it will not reach
        self.before, self._now = task.memory, Memory()
        self._reports = [Report()] * len(task.recipe.steps)

    @property
    def step(self) -> Step:
        return self.todo[0][1]

    @property
    def later_teams(self) -> set[str]:
        return {step.team for _, step in self.todo[1:]}

    def step_key(self) -> str:
        return digest(
            self.key, self.step, *(self.mesh.outside[want].key for want in self.step.wants())
        )

    def call(self) -> Call:
        slot = self.step.type, sum(kind == self.step.type for kind, _ in self._now.caches)
        cache = self._now.caches[slot] = self.before.caches.get(slot) or PartCache()
        return Call(self.step, self.mesh, Job(cache))

    def record(self, key: str, mesh: Mesh, report: Report) -> None:
        index, _ = self.todo.pop(0)
        self._now.results[key], self._reports[index] = (mesh, report), report
        self.key, self.mesh = key, replace(mesh, linear=self.mesh.linear, outside=self.mesh.outside)
        if report.error:
            self.abandoned, self.todo = {step.team for _, step in self.todo}, []

    def outcome(self) -> Outcome:
        self.before.results, self.before.caches = self._now.results, self._now.caches
        return Outcome(self.mesh, tuple(self._reports))


def _advance_alone(runs: list[_Run]) -> Work[None]:
    """Take each stack as far as its next step that has a team."""
    for batch in batches(runs, lambda run: run.mesh.topology.triangle_count):
        while due := [run for run in batch if run.todo and not run.step.team]:
            alike = defaultdict(list)
            for run in due:
                alike[run.step if isinstance(run.step, PooledStep) else run].append(run)
            for pool in alike.values():
                yield from _advance_pool(pool)


def _advance_pool(pool: list[_Run]) -> Work[None]:
    keys, calls = {run: run.step_key() for run in pool}, {run: run.call() for run in pool}
    results = {run: run.before.results.get(keys[run]) for run in pool}
    if due := [run for run in pool if results[run] is None]:
        shared = yield from _run_together([calls[run] for run in due])
        triangles = sum(run.mesh.topology.triangle_count for run in due)
        for run, (mesh, report) in zip(due, shared, strict=True):
            if report.error and len(due) > 1:  # The fault may be another's.
                calls[run].job.notes.clear()
                ((mesh, report),) = yield from _run_together([calls[run]])
            elif triangles and report.seconds:
                share = mesh.topology.triangle_count / triangles
                report = report._replace(seconds=report.seconds * share)
            results[run] = mesh, report
    for run, result in results.items():
        assert result
        run.record(keys[run], *result)


def _advance_team(team: list[_Run]) -> Work[None]:
    shared = digest(*(run.step_key() for run in team))
    keys, calls = [f"{shared} {place}" for place in range(len(team))], [run.call() for run in team]
    known = [
        run.before.results[key]
        for run, key in zip(team, keys, strict=True)
        if key in run.before.results
    ]
    results = known if len(known) == len(team) else (yield from _run_together(calls))
    for run, key, result in zip(team, keys, results, strict=True):
        run.record(key, *result)


def _run_together(calls: list[Call]) -> Work[list[tuple[Mesh, Report]]]:
    """If the step fails, every mesh is as it was and the reports say why."""
    start, meshes, error = time.perf_counter(), [call.mesh for call in calls], ""
    try:
        for call in calls:
            call.step.check()
        if not all(is_sane(mesh.geometry.position) and is_sane(mesh.linear) for mesh in meshes):
            raise TexelStackError("Some vertex positions are NaN or infinite")
        if busy := [place for place, call in enumerate(calls) if call.step.faces(call.mesh).any()]:
            done = yield from calls[busy[0]].step.run_team([calls[place] for place in busy])
            for place, mesh in zip(busy, done, strict=True):
                meshes[place] = mesh
    except TexelStackError as fault:
        error = str(fault)
    seconds = time.perf_counter() - start
    notes = (() if error else tuple(call.job.notes) for call in calls)
    return [(mesh, Report(seconds, own, error)) for mesh, own in zip(meshes, notes, strict=True)]
