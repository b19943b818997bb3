"""Work that must wait for a render or a drag to end. Its timer runs only while some waits."""

from collections.abc import Callable

import bpy

_POLL = 0.05  # seconds
_waiting: dict[Callable[[], None], Callable[[], bool]] = {}


def when(ready: Callable[[], bool], action: Callable[[], None]) -> None:
    """Run `action` once, from a timer, as soon as `ready` says so."""
    _waiting[action] = ready
    if not bpy.app.timers.is_registered(run_waiting):
        bpy.app.timers.register(run_waiting, persistent=True)


def run_waiting() -> float | None:
    """The timer."""
    for action, ready in list(_waiting.items()):
        if ready():
            del _waiting[action]
            action()
    return _POLL if _waiting else None


def cancel() -> None:
    """Drop all that waits."""
    _waiting.clear()
    if bpy.app.timers.is_registered(run_waiting):
        bpy.app.timers.unregister(run_waiting)
