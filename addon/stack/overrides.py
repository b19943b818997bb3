"""Changing single values of a recipe, as `--set pack.margin=8` does."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ..errors import RecipeError
from ..steps import STEPS
from .recipe import Recipe, only_known


def overridden(recipe: Recipe, overrides: Iterable[str], strict: bool) -> Recipe:
    """The recipe with each `KEY=VALUE` applied. With `strict`, each must meet a step."""
    for override in overrides:
        try:
            recipe = _applied(recipe, override, strict)
        except RecipeError as fault:
            raise RecipeError(f"--set {override}: {fault}") from None
    return recipe


def _applied(recipe: Recipe, override: str, strict: bool) -> Recipe:
    key, equals, text = override.partition("=")
    target, *path = key.strip().split(".")
    if not equals or (target == "texture_size") == bool(path):
        raise RecipeError(
            "write STEP.KEY=VALUE, where STEP is a type or a number, or texture_size=W,H"
        )
    data, value = recipe.to_data(), _value(text, (target, *path)[-1])
    if not path:
        return Recipe.from_data(data | {target: value})
    if not target.isdecimal():
        only_known([target], STEPS, "type")
    steps = [
        step
        for number, step in enumerate(data["steps"], 1)
        if target in (step["type"], str(number))
    ]
    if not steps and strict:
        raise RecipeError(f"the recipe has no step {target}")
    if not steps and target in STEPS and path[0] != "parameters":
        Recipe.from_data({"steps": [{"type": target, ".".join(path): value}]})
    for step in steps:
        if len(path) == 2 and path[0] == "parameters":
            step.setdefault("parameters", {})[path[1]] = value
        else:
            step[".".join(path)] = value
        if path in (["preset"], ["script"]):
            step |= {"preset": "custom", "script": "", "text": "", "parameters": {}, path[0]: value}
    return Recipe.from_data(data)


def _value(text: str, key: str) -> Any:
    """JSON, numbers parted by commas, or else plain text. A size may be 512 or 512x256 too."""
    if key == "texture_size":
        text = f"{text},{text}" if text.isdecimal() else text.lower().replace("x", ",")
    for spelled in (
        (text, f"[{text}]", text.lower() if text in ("True", "False") else "") if text else ()
    ):
        with suppress(ValueError, RecursionError):
            return json.loads(spelled)
    return text
