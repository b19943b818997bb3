"""The command line's options."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..engines import ENGINES
from ..stack.checks import Thresholds
from ..stack.recipe import PRESETS
from ..steps.settings import settings_of
from .inputs import SUFFIXES


def parser(program: str) -> argparse.ArgumentParser:
    """For `run` and `check`. `worker` is what they start."""
    top = argparse.ArgumentParser(program, description="Run Texel Stack without a window.")
    commands = top.add_subparsers(dest="command", required=True, metavar="run|check")
    run = commands.add_parser("run", help="run stacks on files and export them")
    check = commands.add_parser("check", help="change nothing, and exit with 1 on a finding")
    commands.add_parser("worker").add_argument("answer", type=Path)
    run.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="where the files and reports go"
    )
    run.add_argument(
        "--format",
        choices=("fbx", "glb", "blend"),
        type=str.lower,
        default="fbx",
        help="default: fbx",
    )
    run.add_argument(
        "--engine", choices=ENGINES, type=str.lower, default="unity", help="default: unity"
    )
    run.add_argument("--force", action="store_true", help="also redo files that have not changed")
    check.add_argument(
        "--out", type=Path, metavar="DIR", help="where the reports go (default: none are written)"
    )
    check.set_defaults(format="", engine="unity", force=True)
    _add_shared(run, "a .blend's own stacks, and atlas for other files")
    _add_shared(check, "a .blend's own stacks, and the UVs of other files as they are")
    return top


def _add_shared(command: argparse.ArgumentParser, default_recipe: str) -> None:
    add = command.add_argument
    add(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="a folder, or a file: " + " ".join(SUFFIXES),
    )
    add(
        "--recipe",
        metavar="PRESET_OR_FILE",
        help=f"{', '.join(PRESETS)} or a JSON file (default: {default_recipe})",
    )
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add(
        "--set",
        metavar="KEY=VALUE",
        help="override a value, as in pack.margin=8 or texture_size=1024",
        **repeated,
    )
    add("--collection", metavar="PATTERN", help="only the objects in these collections", **repeated)
    add(
        "--name",
        metavar="PATTERN",
        help="only the objects with these names, as in 'SM_*'",
        **repeated,
    )
    add(
        "--jobs",
        type=_within(int, 1, 256),
        default=min(os.cpu_count() or 1, 4),
        metavar="N",
        help="worker processes (default: %(default)s)",
    )
    add(
        "--timeout",
        type=_within(float, 0.01, 1e7),
        default=1800,
        metavar="SECONDS",
        help="for each file (default: %(default)s)",
    )
    add("--scheduler", metavar="ADDRESS", help="send the files to this Dask cluster")
    group = command.add_argument_group("thresholds")
    for each in settings_of(Thresholds):
        flag, text = (
            "--" + each.name.replace("_", "-"),
            each.description[0].lower() + each.description[1:],
        )
        if isinstance(each.default, bool):
            group.add_argument(flag, action="store_true", help=text)
        else:
            text += f" (default: {each.default:g})" * bool(each.default)
            group.add_argument(
                flag,
                type=_within(float, *each.limits),
                default=each.default,
                metavar="N",
                help=text,
            )


def _within(kind: type, low: float, high: float) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low:g} to {high:g}")
        return value

    return number
