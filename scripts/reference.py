"""Write the step reference from the steps' own declarations: reference.py FILE"""

import json
import sys
from pathlib import Path

from texel_stack.stack.recipe import PRESETS, Recipe
from texel_stack.steps import STEPS
from texel_stack.steps.settings import Setting, settings_of
from texel_stack.steps.step import Step, UvStep

HEAD = """# Step reference

<!-- Written by `make docs` from the declarations in addon/steps. Edit those, not this file. -->

Each step is a `type` in a [recipe](scripting.md#recipes), a panel in the stack and a one-shot
operator with the same properties. The [guide](guide.md) explains what they do.
"""


def table(settings: list[Setting]) -> str:
    """Settings as a Markdown table."""
    rows = ["| Key | In the panel | Default | Meaning |", "|---|---|---|---|"]
    for each in settings:
        meaning = each.description + "."
        for choice, text in (each.choices or {}).items():
            meaning += f" `{choice}`: {text}."
        if each.limits != Setting.limits:
            meaning += " From {:g} to {:g}.".format(*each.limits)
        rows.append(f"| `{each.name}` | {each.label} | `{json.dumps(each.default)}` | {meaning} |")
    return "\n".join(rows) + "\n"


def reference() -> str:
    """The whole page."""
    every, uv = list(settings_of(Step)), list(settings_of(UvStep))
    parts = [HEAD, "## Every step\n", table(every)]
    parts += ["## Every step but Seams\n", table([each for each in uv if each not in every])]
    for kind in STEPS.values():
        parts.append(f"## {kind.label}\n")
        parts.append(
            f"{kind.__doc__} Type `{kind.type}`, operator `texel_stack.{kind.operator}`.\n"
        )
        parts.append(table([each for each in settings_of(kind) if each not in uv]))
    presets = ["| Preset | Steps |", "|---|---|"]
    for name in PRESETS:
        steps = ", ".join(map(described, Recipe.load(name).steps))
        presets.append(f"| `{name}` | {steps} |")
    return "\n".join([*parts, "## Presets\n", *presets]) + "\n"


def described(step: Step) -> str:
    """A step's label, with the settings that are not at their defaults."""
    values = [(each, getattr(step, each.name)) for each in settings_of(type(step))]
    changed = [
        f"`{each.name}` {json.dumps(value)}" for each, value in values if value != each.default
    ]
    return step.label + (f" ({', '.join(changed)})" if changed else "")


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(reference(), encoding="utf-8")
