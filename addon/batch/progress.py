"""Telling the user how a run goes: a line for each file, and on a terminal a bar below them."""

import sys
import time

from .job import FAILED, Result

_WIDTH = 30


class Progress:
    """Counts results."""

    def __init__(self, total: int) -> None:
        self._total, self._done, self._start = total, 0, time.monotonic()
        self._draw()

    def show(self, result: Result, source: str, target: str) -> None:
        """Report one file, under the names that the user gave."""
        self.clear()
        if result.status == FAILED:
            print(_printable(f"failed  {source}: {result.error}"), file=sys.stderr, flush=True)
        else:
            lines = [
                f"{result.status:7} {source}" + f" -> {target}" * bool(result.target),
                *result.findings,
            ]
            print(_printable("\n        ".join(lines)), flush=True)
        self._done += 1
        self._draw()

    def clear(self) -> None:
        """Take the bar away."""
        if sys.stdout.isatty():
            print("\r" + " " * (_WIDTH + 40) + "\r", end="", flush=True)

    def _draw(self) -> None:
        if sys.stdout.isatty():
            bar = "#" * (_WIDTH * self._done // self._total)
            print(
                f"[{bar:.<{_WIDTH}}] {self._done}/{self._total} files, "
                f"{time.monotonic() - self._start:.0f} s",
                end="",
                flush=True,
            )


def _printable(text: str) -> str:
    """Names from files must neither steer the terminal nor be beyond its encoding."""
    plain = "".join(each if each.isprintable() or each == "\n" else "?" for each in text)
    return plain.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)
