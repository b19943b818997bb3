"""Texel Stack: a live, modifier-like stack for UVs and vertex colors.

Importing this package imports neither bpy nor SciPy.
"""

from typing import Any

_commands: list[Any] = []


def register() -> None:
    """Add Texel Stack to Blender. Blender calls this itself for the extension."""
    import bpy

    from .blender import registry

    if not _commands:
        registry.register()
        _commands.append(bpy.utils.register_cli_command("texel_stack", _command))


def unregister() -> None:
    """Take it out again. The bpy 4.5 module hangs at exit unless this was called."""
    import bpy

    from .blender import registry

    if _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
        registry.unregister()


def _command(arguments: list[str]) -> int:
    import bpy

    from .batch.cli import run_command
    from .batch.workers import inside_blender

    again = inside_blender(bpy.app.binary_path, arguments)
    return run_command(arguments, "blender --background --command texel_stack", again)
