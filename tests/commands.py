"""Running the command line, and reading what it leaves."""

import json
from pathlib import Path

from texel_stack.batch.cli import run_command


def run(*arguments):
    return run_command(["run", *map(str, arguments)], "texel-stack")


def report(folder):
    return {
        Path(each["source"]).name: each
        for each in json.loads((folder / "report.json").read_bytes())["files"]
    }


def statuses(folder):
    return {name: each["status"] for name, each in report(folder).items()}


def written(folder):
    return sorted(each.name for each in folder.glob("*.fbx"))
