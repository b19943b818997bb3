"""The loop inside a worker process: a job from standard input, a result into a file."""

import json
import sys
import time
import traceback
from pathlib import Path

from .. import register, unregister
from ..errors import TexelStackError
from ..saving import write_text
from .job import Job, Result


def serve(answer: Path) -> None:
    """Work until the parent closes standard input, or dies."""
    from ..blender.properties import is_registered
    from .convert import convert

    enabled = is_registered()
    if not enabled:
        register()
    bugs: list[BaseException] = []
    # Blender only prints what a handler raises.
    sys.excepthook = lambda kind, fault, trace: bugs.append(fault)
    try:
        for line in sys.stdin:
            job, start = Job(**json.loads(line)), time.perf_counter()
            try:
                result = convert(job)
            except TexelStackError as fault:
                result = Result.failed(job, str(fault))
                bugs.clear()  # An exporter's own fault is printed too, and has just been told.
            except Exception as fault:  # A bug must cost only this file.
                bugs.append(fault)
            if bugs:
                result = Result.failed(
                    job, "A bug in Texel Stack:\n" + "".join(traceback.format_exception(bugs[0]))
                )
                bugs.clear()
            result.seconds = round(time.perf_counter() - start, 3)
            write_text(answer, json.dumps(vars(result)))
    finally:
        sys.excepthook = sys.__excepthook__
        if not enabled:
            unregister()
