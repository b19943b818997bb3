"""A stack as data: read from JSON, checked, and written back."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import RecipeError, TexelStackError, suggestion
from ..kernels.mesh import Active, Read
from ..kernels.outside import Want
from ..limits import LARGEST_RECIPE, LARGEST_TEXTURE, MOST_STEPS
from ..steps import STEPS
from ..steps.settings import Setting, Size, settings_of
from ..steps.step import DEFAULT_TEXTURE_SIZE, Step, UvStep

VERSION = 1
PRESETS = {path.stem: path for path in sorted(Path(__file__).parents[1].glob("presets/*.json"))}
TEXTURE_SIZE = Setting(
    "texture_size",
    DEFAULT_TEXTURE_SIZE,
    "Width and height of the texture in pixels",
    "Texture Size",
    limits=(1, LARGEST_TEXTURE),
)


@dataclass(frozen=True)
class Recipe:
    """Steps in order, and the texture size for those that name none."""

    steps: tuple[Step, ...] = ()
    texture_size: Size = DEFAULT_TEXTURE_SIZE

    @classmethod
    def from_data(cls, data: Any) -> "Recipe":
        """Check parsed JSON. Raises RecipeError."""
        if not isinstance(data, dict):
            raise RecipeError('A recipe must be an object with a list of "steps"')
        version = data.get("version", VERSION)
        if isinstance(version, int) and version > VERSION:
            raise RecipeError(f"This recipe is of version {version}. Update Texel Stack to use it")
        if version != VERSION:
            raise RecipeError(f'"version" must be {VERSION}, not {version!r:.60}')
        only_known(data, ("version", "texture_size", "steps", "$schema"), "key")
        steps = data.get("steps", [])
        if not isinstance(steps, list | tuple) or len(steps) > MOST_STEPS:
            raise RecipeError(f'"steps" must be a list of at most {MOST_STEPS} steps')
        return cls(
            tuple(_step(entry, number) for number, entry in enumerate(steps, 1)),
            TEXTURE_SIZE.checked(data.get("texture_size")),
        )

    @classmethod
    def load(cls, source: str | Path) -> "Recipe":
        """A preset by its name, or a JSON file. Raises RecipeError."""
        path = PRESETS.get(source, Path(source)) if isinstance(source, str) else source
        try:
            if path.stat().st_size > LARGEST_RECIPE:
                raise RecipeError(f"A recipe is at most {LARGEST_RECIPE >> 20} MB")
            return cls.from_data(json.loads(path.read_bytes(), object_pairs_hook=_without_repeats))
        except FileNotFoundError:
            presets = ", ".join(PRESETS)
            raise RecipeError(f"{source} is neither a file nor a preset ({presets})") from None
        except (OSError, ValueError, RecursionError, RecipeError) as fault:
            raise RecipeError(f"{path}: {fault}") from None

    def to_data(self) -> dict[str, Any]:
        """Every setting, defaults included, as JSON would parse it."""
        steps = [
            {"type": step.type}
            | {
                each.name: each.to_data(value)
                for each in settings_of(type(step))
                if (value := getattr(step, each.name)) is not None
            }
            for step in self.steps
        ]
        return {"version": VERSION, "texture_size": list(self.texture_size), "steps": steps}

    def resolved(self) -> tuple[Step, ...]:
        """The steps, each UV step with a texture size of its own."""
        return tuple(
            replace(step, texture_size=self.texture_size)
            if isinstance(step, UvStep) and not step.texture_size
            else step
            for step in self.steps
        )

    @property
    def teams(self) -> set[str]:
        """The teams that the enabled steps belong to."""
        return {step.team for step in self.steps if step.enabled and step.team}

    @property
    def lengthy(self) -> bool:
        """Whether an enabled step takes long enough to need a progress display."""
        return any(step.enabled and step.lengthy for step in self.steps)

    def reads(self, active: Active) -> tuple[Read, ...]:
        """The named attributes that the enabled steps look at."""
        enabled = (step for step in self.steps if step.enabled)
        return tuple(dict.fromkeys(read for step in enabled for read in step.reads(active)))

    @property
    def wants(self) -> tuple[Want, ...]:
        """What the enabled steps look at beyond the mesh."""
        return tuple(
            dict.fromkeys(want for step in self.steps if step.enabled for want in step.wants())
        )

    def followed_by(self, other: "Recipe") -> "Recipe":
        """With another's steps below its own, on the other's texture."""
        added = other.steps if other.texture_size == self.texture_size else other.resolved()
        check_length(len(self.steps) + len(added))
        return replace(self, steps=(*self.steps, *added))

    def check(self) -> None:
        """Raise RecipeError if an enabled step would fail on any mesh."""
        for number, step in enumerate(self.steps, 1):
            try:
                if step.enabled:
                    step.check()
            except TexelStackError as fault:
                raise RecipeError(f"Step {number} ({step.type}): {fault}") from None

    def watches(self, active: Active) -> tuple[Read, ...]:
        """The `reads` whose values matter, since no step has replaced them all by then."""
        watched: dict[Read, None] = {}
        replaced = set()
        for step in (step for step in self.steps if step.enabled):
            replaced.add(step.replaces(active))
            watched |= {read: None for read in step.reads(active) if read.name not in replaced}
        return tuple(watched)


def check_length(steps: int) -> None:
    """Raise RecipeError if a stack cannot have so many."""
    if steps > MOST_STEPS:
        raise RecipeError(f"A stack has at most {MOST_STEPS} steps")


def _step(entry: Any, number: int) -> Step:
    where = f"Step {number}"
    try:
        if not isinstance(entry, dict) or not isinstance(entry.get("type"), str):
            raise RecipeError('a step must be an object with a "type"')
        only_known([entry["type"]], STEPS, "type")
        kind = STEPS[entry["type"]]
        where += f" ({kind.type})"
        settings = {each.name: each for each in settings_of(kind)}
        only_known(entry, ["type", *settings], "key")
        step = kind(**{name: each.checked(entry.get(name)) for name, each in settings.items()})
        return step.completed()
    except TexelStackError as fault:
        raise RecipeError(f"{where}: {fault}") from None


def only_known(names: Iterable[Any], known: Iterable[str], noun: str) -> None:
    """Raise RecipeError for a name that is not known, with the nearest that is."""
    known = list(known)
    for name in names:
        if name not in known:
            hint = suggestion(str(name), known) or ". Use one of " + ", ".join(known)
            raise RecipeError(f'unknown {noun} "{name!s:.80}"{hint}')


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise RecipeError(f'the key "{key:.80}" is given twice')
        data[key] = value
    return data
