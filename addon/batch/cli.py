"""`texel-stack`, and the same command inside Blender."""

import argparse
import sys
from pathlib import Path

from ..engines import ENGINES
from ..errors import TexelStackError
from ..stack.recipe import PRESETS, Recipe
from .inputs import SUFFIXES, plan

DONE, FAILED, WRONG_USAGE = 0, 1, 2


def main() -> None:
    """The console script."""
    sys.exit(run_command(sys.argv[1:], "texel-stack"))


def run_command(arguments: list[str], program: str) -> int:
    """Run a command line and give its exit status."""
    try:
        options = _parser(program).parse_args(arguments)
        recipe = Recipe.load(options.recipe) if options.recipe else None
        if recipe:
            recipe.check()
        tasks = plan(options.inputs, options.out)
    except SystemExit as stop:
        return WRONG_USAGE if stop.code else DONE
    except TexelStackError as fault:
        print(f"{program}: {fault}", file=sys.stderr)
        return WRONG_USAGE

    # Starting Blender takes a moment, so it waits until the arguments are known to be good.
    from .convert import convert, registered

    failed = 0
    with registered():
        for task in tasks:
            try:
                convert(task, recipe, options.engine)
                print(f"done    {task.source} -> {task.target}", flush=True)
            except TexelStackError as fault:
                failed += 1
                print(f"failed  {task.source}: {fault}", file=sys.stderr, flush=True)
    print(f"{len(tasks) - failed} of {len(tasks)} files exported", flush=True)
    return FAILED if failed else DONE


def _parser(program: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(program, description="Run Texel Stack without a window.")
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", help="run stacks on files and export them as FBX")
    run.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help="a folder, or a file: " + " ".join(SUFFIXES),
    )
    run.add_argument("--out", type=Path, required=True, metavar="DIR", help="where FBX files go")
    run.add_argument(
        "--recipe",
        metavar="PRESET_OR_FILE",
        help=f"{', '.join(PRESETS)} or a JSON file (default: a .blend's own stacks, else atlas)",
    )
    run.add_argument("--engine", choices=ENGINES, default="unity", help="default: %(default)s")
    return parser
