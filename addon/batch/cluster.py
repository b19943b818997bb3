"""Sending jobs to a Dask cluster whose machines see the same files."""

import atexit
from collections.abc import Generator, Sequence

from ..errors import TexelStackError
from .job import Job, Result
from .workers import WITH_THE_MODULE, Worker

_idle: dict[float, list[Worker]] = {}  # on each Dask worker, by time-out


def run_on_cluster(
    jobs: Sequence[Job], address: str, timeout: float
) -> Generator[Result, None, None]:
    """The results, as they come."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise TexelStackError(
            '--scheduler needs Dask: pip install "texel-stack[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as fault:
        raise TexelStackError(f"Could not reach the scheduler at {address}: {fault}") from None
    with client:
        futures = {
            client.submit(_run, job, timeout, pure=False, priority=-place): job
            for place, job in enumerate(jobs)
        }
        for future in as_completed(futures):
            try:
                yield future.result()
            except Exception as fault:  # Dask passes on whatever went wrong on the other machine.
                yield Result.failed(futures[future], f"The cluster failed: {fault!r}")


def _run(job: Job, timeout: float) -> Result:
    """Blender needs a main thread, so it runs in a process beside Dask's."""
    idle = _idle.setdefault(timeout, [])
    try:
        worker = idle.pop()
    except IndexError:
        worker = Worker(WITH_THE_MODULE, timeout)
        atexit.register(worker.close)
    try:
        return worker.run(job)
    finally:
        idle.append(worker)
