"""Write the reference pages from the declarations of steps and functions: reference.py FOLDER"""

import inspect
import json
import sys
from pathlib import Path

import texel_stack.limits
from texel_stack.generators import GENERATORS
from texel_stack.script.library import ENTRIES, SUBJECTS
from texel_stack.script.parameters import KINDS
from texel_stack.stack.recipe import PRESETS, Recipe
from texel_stack.stack.schema import schema
from texel_stack.steps import STEPS
from texel_stack.steps.scripted import preset_scripts
from texel_stack.steps.settings import Setting, description_of, settings_of, title
from texel_stack.steps.step import Step, UvStep

HEAD = """# Step reference

<!-- Written by `make docs` from the declarations in addon/steps. Edit those, not this file. -->

Each step is a `type` in a [recipe](scripting.md#recipes), a panel in the stack and a one-shot
operator with the same properties. The [guide](guide.md) explains what they do.
"""
FUNCTIONS_HEAD = """# Script reference

<!-- Written by `make docs` from addon/script/library. Edit that, not this file. -->

The inputs and functions of [Color and UV scripts](colors.md). One whose arguments all have defaults
needs no parentheses.
"""
LIMITS_HEAD = """# Limits

<!-- Written by `make docs` from addon/limits.py. Edit that, not this file. -->

Anything past one of these is refused with a message. The [step reference](steps.md) gives the
range of each setting. Only memory limits the size of a mesh; see [Performance](performance.md).
"""
PRESETS_HEAD = """# Script presets

<!-- Written by `make docs` from addon/presets. Edit those, not this file. -->

Choose one under **Script** in a Color or UV Script step, or with `"preset"` in a recipe. The pencil
button opens a copy to change. `make pictures` renders the pictures.
"""


def table(settings: list[Setting]) -> str:
    """Settings as a Markdown table."""
    rows = ["| Key | In the panel | Default | Meaning |", "|---|---|---|---|"]
    for each in settings:
        meaning = each.description + "."
        if each.name == "preset":
            meaning += " See the [script presets](presets.md)."
        for choice, text in (each.choices or {}).items() if each.name != "preset" else ():
            meaning += f" `{choice}`: {text}." if text else f" `{choice}`."
        if each.limits != Setting.limits:
            meaning += " From {:,.8g} to {:,.8g}.".format(*each.limits)
        rows.append(
            f"| `{each.name}` | {each.label} | `{json.dumps(each.to_data(each.default))}` | "
            f"{meaning} |"
        )
    return "\n".join(rows) + "\n"


def steps() -> str:
    """The step reference."""
    every, uv = list(settings_of(Step)), list(settings_of(UvStep))
    parts = [HEAD, "## Every step\n", table(every)]
    parts += [
        "## Every step but Seams and Mark Edges\n",
        table([each for each in uv if each not in every]),
    ]
    for kind in STEPS.values():
        parts.append(f"## {kind.label}\n")
        parts.append(
            f"{description_of(kind)}. Type `{kind.type}`, operator `texel_stack.{kind.operator}`.\n"
        )
        if own := [each for each in settings_of(kind) if each not in uv]:
            parts.append(table(own))
    parts.append("## Generators\n")
    for maker in GENERATORS:
        parts.append(
            f"### {maker.label}\n\n{description_of(maker)}. "
            f"Operator `texel_stack.{maker.operator}`.\n"
        )
        parts.append(table(list(settings_of(maker))))
    presets = ["| Preset | Steps |", "|---|---|"]
    for name in PRESETS:
        steps = ", ".join(map(described, Recipe.load(name).steps))
        presets.append(f"| `{name}` | {steps} |")
    return "\n".join([*parts, "## Presets\n", *presets]) + "\n"


def described(step: Step) -> str:
    """A step's label, with the settings that are not at their defaults."""
    values = [(each, getattr(step, each.name)) for each in settings_of(type(step))]
    changed = [
        f"`{each.name}` {json.dumps(each.to_data(value))}"
        for each, value in values
        if value != each.default
    ]
    return step.label + (f" ({', '.join(changed)})" if changed else "")


def functions() -> str:
    """The language reference."""
    parts = [FUNCTIONS_HEAD]
    for module in SUBJECTS:
        heading, _, introduction = (module.__doc__ or "").partition("\n\n")
        parts += [f"## {heading}\n", *([introduction] if introduction else [])]
        rows = ["| Name | Meaning | Example |", "|---|---|---|"]
        for entry in ENTRIES.values():
            if entry.function.__module__ == module.__name__:
                rows.append(f"| `{entry.usage}` | {entry.meaning} | `{entry.example}` |")
        parts.append("\n".join(rows) + "\n")
    rows = ["| Declaration | Gives | Example |", "|---|---|---|"]
    rows += ["| `{}` | {} | `{}` |".format(*each) for each in KINDS.values()]
    return "\n".join([*parts, "## Parameters\n", *rows]) + "\n"


def presets() -> str:
    """Every preset script, with its picture."""
    parts = [PRESETS_HEAD]
    for kind in ("color", "uv_script"):
        parts.append(f"## {STEPS[kind].label}\n")
        for name, text in preset_scripts(kind).items():
            parts.append(f"### {title(name)} (`{name}`)\n")
            parts.append(f"![{title(name)}](images/presets/{name}.jpg)\n\n```python\n{text}```\n")
    return "\n".join(parts)


def limits() -> str:
    """The limits, from the comments beside them."""
    rows = [LIMITS_HEAD, "| Of | At most | |", "|---|--:|---|"]
    subject = ""
    for line in inspect.getsource(texel_stack.limits).splitlines():
        if line.startswith("# "):
            subject = line[2:]
        elif "  # " in line:
            rows.append(
                f"| {subject} | {getattr(texel_stack.limits, line.split()[0]):,} | "
                f"{line.partition('  # ')[2]} |"
            )
    return "\n".join(rows) + "\n"


PAGES = {
    "limits.md": limits,
    "recipe.schema.json": lambda: json.dumps(schema(), indent=2) + "\n",
    "steps.md": steps,
    "functions.md": functions,
    "presets.md": presets,
}

if __name__ == "__main__":
    for page, content in PAGES.items():
        Path(sys.argv[1], page).write_text(content(), encoding="utf-8")
