"""Worker processes, so that a crash or a hang costs one file. Extensions may not use threads."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from ..saving import discard_drafts
from .job import Job, Result

WITH_THE_MODULE = (sys.executable, "-m", "texel_stack")
_POLL = 0.005  # seconds


class Worker:
    """One Blender, started when first needed and again after it has died."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self.job: Job | None = None
        self._command, self._timeout = command, timeout
        self._folder = tempfile.TemporaryDirectory(prefix="texel-stack-")
        self._answer, self._log = (
            Path(self._folder.name, "result.json"),
            Path(self._folder.name, "log"),
        )
        self._process: subprocess.Popen[bytes] | None = None
        self._began = 0.0

    def begin(self, job: Job) -> None:
        """Hand over a job."""
        if self._process is None or self._process.poll() is not None:
            # Whole files are spread over the cores, so threads within BLAS would only compete.
            environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "TMPDIR": self._folder.name}
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    [*self._command, "worker", str(self._answer)],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    env=environment,
                    bufsize=0,
                    start_new_session=True,  # Ctrl+C is for the parent, which then tidies up.
                )
        self.job, self._began = job, time.monotonic()
        assert self._process.stdin
        with suppress(OSError):  # `poll` reports a worker that died as it started.
            self._process.stdin.write(json.dumps(vars(job)).encode() + b"\n")

    def poll(self) -> Result | None:
        """The job's result, once there is one."""
        assert self.job
        assert self._process
        status = self._process.poll()
        if self._answer.exists():
            result, self.job = Result(**json.loads(self._answer.read_bytes())), None
            self._answer.unlink()
            return result
        if status is not None:
            cause = (
                signal.strsignal(-status) if -signal.NSIG < status < 0 else f"exit status {status}"
            )
            said = self._log.read_text(errors="replace").strip().splitlines()[-1:]
            result = Result.failed(self.job, " ".join([f"Blender crashed ({cause}).", *said]))
        elif time.monotonic() - self._began > self._timeout:
            result = Result.failed(
                self.job, f"It took more than {self._timeout:g} s. Raise --timeout"
            )
        else:
            return None
        self._kill()
        return result

    def run(self, job: Job) -> Result:
        """Do a job and wait for it."""
        self.begin(job)
        while (result := self.poll()) is None:
            time.sleep(_POLL)
        return result

    def close(self) -> None:
        """Stop at once, and leave no partial file."""
        self._kill()
        self._folder.cleanup()

    def _kill(self) -> None:
        if process := self._process:
            process.kill()
            process.communicate()
            if self.job and self.job.target:
                discard_drafts(Path(self.job.target).parent, process.pid)
        self._answer.unlink(missing_ok=True)
        self._process = self.job = None


def run_here(
    jobs: Sequence[Job], command: Sequence[str], count: int, timeout: float
) -> Generator[Result, None, None]:
    """The results, as they come."""
    waiting = deque(jobs)
    with ExitStack() as closer:
        workers = [closer.enter_context(closing(Worker(command, timeout))) for _ in jobs[:count]]
        while waiting or any(each.job for each in workers):
            time.sleep(_POLL)
            for worker in workers:
                result = worker.job and worker.poll()
                if waiting and not worker.job:
                    worker.begin(waiting.popleft())
                if isinstance(result, Result):
                    yield result


def inside_blender(executable: str, arguments: Sequence[str]) -> list[str]:
    """The command that started this Blender, without the `arguments` of our own command."""
    launch = [executable]
    if sys.platform == "linux":  # A launcher may run Blender through a loader with options.
        whole = Path("/proc/self/cmdline").read_bytes().split(b"\0")[:-1]
        launch += map(os.fsdecode, whole[1 : len(whole) - len(sys.argv) + 1])
    return [*launch, *sys.argv[1 : len(sys.argv) - len(arguments)]]
