"""`texel-stack`, and the same command inside Blender."""

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

from ..errors import TexelStackError
from ..stack.checks import Thresholds
from ..stack.overrides import overridden
from ..stack.recipe import Recipe
from ..steps.settings import settings_of
from .arguments import parser
from .inputs import Task, plan
from .job import FAILED, NO_MATCH, Job, Result
from .ledger import Ledger
from .progress import Progress
from .report import summary, write_reports
from .serve import serve
from .workers import WITH_THE_MODULE, run_here

ALL_DONE, SOME_FAILED, WRONG_USAGE, INTERRUPTED = 0, 1, 2, 130


def main() -> None:
    """The console script."""
    sys.exit(run_command(sys.argv[1:], "texel-stack"))


def run_command(
    arguments: list[str], program: str, command: Sequence[str] = WITH_THE_MODULE
) -> int:
    """Run a command line and give its exit status. `command` starts this program again."""
    try:
        options = parser(program).parse_args(arguments)
        if options.command == "worker":
            serve(options.answer)
            return ALL_DONE
        return _run(options, _jobs(options), command)
    except SystemExit as stop:
        return WRONG_USAGE if stop.code else ALL_DONE
    except TexelStackError as fault:
        print(f"{program}: {fault}", file=sys.stderr)
        return WRONG_USAGE


def _jobs(options: Namespace) -> list[tuple[Task, Job]]:
    """Everything is checked here, before any Blender starts."""
    recipe = Recipe.load(options.recipe) if options.recipe is not None else None
    changed = overridden(recipe or Recipe(), options.set, strict=recipe is not None)
    try:
        changed.check()
    except TexelStackError as fault:
        raise TexelStackError(f"{options.recipe}: {fault}") from None
    thresholds = {each.name: getattr(options, each.name) for each in settings_of(Thresholds)}
    shared = Job(
        "",
        "",
        options.engine,
        changed.to_data() if recipe else None,
        options.set,
        options.collection,
        options.name,
        thresholds,
        bool(options.out),
    )
    tasks = plan(options.inputs, options.out, options.format)
    if not (recipe or any(task.source.suffix.lower() == ".blend" for task in tasks)):
        overridden(Recipe.load("atlas") if options.format else Recipe(), options.set, strict=True)
    return [
        (
            task,
            replace(
                shared,
                source=os.path.abspath(task.source),
                target=os.path.abspath(task.target) if task.target else "",
            ),
        )
        for task in tasks
    ]


def _run(options: Namespace, jobs: list[tuple[Task, Job]], command: Sequence[str]) -> int:
    tasks = {job.source: task for task, job in jobs}
    results: list[Result] = []
    progress, status = Progress(len(jobs)), None
    with ExitStack() as undo:
        for each in (signal.SIGINT, signal.SIGTERM):
            undo.callback(
                signal.signal,
                each,
                signal.signal(each, signal.default_int_handler) or signal.SIG_DFL,
            )
        undo.callback(progress.clear)
        try:
            for result in undo.enter_context(
                closing(_results(options, [job for _, job in jobs], command))
            ):
                source, target = tasks[result.source]
                results.append(
                    replace(result, source=str(source), target=str(target) if result.target else "")
                )
                progress.show(result, str(source), str(target))
        except KeyboardInterrupt:
            status = INTERRUPTED
    print(f"Stopped after {len(results)} of {len(jobs)} files" if status else summary(results))
    if options.out:
        try:
            print(f"Report: {write_reports(results, options.out)}")
        except TexelStackError as fault:
            print(fault, file=sys.stderr)
            status = status or SOME_FAILED
    sys.stdout.flush()
    faulty = any(
        each.status == FAILED or (options.command == "check" and each.findings) for each in results
    )
    return status or (
        SOME_FAILED if faulty or all(each.status == NO_MATCH for each in results) else ALL_DONE
    )


def _results(
    options: Namespace, jobs: list[Job], command: Sequence[str]
) -> Generator[Result, None, None]:
    ledger, due = Ledger(options.out, options.force) if options.command == "run" else None, {}
    for job in jobs:
        if known := ledger and ledger.unchanged(job):
            yield known
        else:
            due[job.source] = job
    # The largest go first, so that none is left to run alone at the end.
    queue = sorted(
        due.values(),
        key=lambda job: -os.path.getsize(job.source) if os.path.isfile(job.source) else 0,
    )
    if options.scheduler and queue:
        from .cluster import run_on_cluster

        results = run_on_cluster(queue, options.scheduler, options.timeout)
    else:
        results = run_here(queue, command, options.jobs, options.timeout)
    with closing(results):
        for result in results:
            if ledger:
                ledger.record(due[result.source], result)
            yield result
