"""Long computations as generators, so that Blender can show progress and stop them.

Extensions may not use threads. A `Work` yields the share that is done and returns its result.
"""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")
Work = Generator[float, None, T]


def finish(work: Work[T]) -> T:
    """Run to the end."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: T = stop.value
            return result


def within(work: Work[T], start: float, end: float) -> Work[T]:
    """The same work, reported as one stretch of something longer."""
    while True:
        try:
            done = next(work)
        except StopIteration as stop:
            result: T = stop.value
            return result
        yield start + (end - start) * done
