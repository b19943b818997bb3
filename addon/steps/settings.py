"""Declaring a setting once, for recipes, panels, operators and the reference alike."""

import inspect
import math
from dataclasses import Field, dataclass, field, fields
from functools import cache
from typing import Any, Literal

from ..errors import RecipeError

Vector3 = tuple[float, float, float]
Size = tuple[int, int]
Lookup = Literal["material", "uv_map", "attribute"]

LONGEST_NAME = 63  # bytes, as in Blender 4.5


@dataclass(frozen=True)
class Setting:
    """One field of a step. Its type is that of its default; None stands for an optional Size."""

    name: str
    default: Any
    description: str
    label: str
    limits: tuple[float, float] = (-1e9, 1e9)
    choices: dict[str, str] | None = None  # each with its description
    lookup: Lookup | None = None  # what a text names
    unit: Literal["density", "factor", "pixels"] | None = None
    needs: str | None = None  # the switch that it depends on
    advanced: bool = False

    def checked(self, value: Any) -> Any:
        """A value from a recipe as the step holds it. Null stands for the default."""
        if value is None:
            return self.default
        match self.default:
            case bool():
                return self._of_type(value, bool, "true or false")
            case str():
                return self._text(self._of_type(value, str, "text"))
            case int() | float():
                return self._number(value, type(self.default))
            case _:
                sample = self.default or (0, 0)
                if not isinstance(value, list | tuple) or len(value) != len(sample):
                    raise self._fault(f"a list of {len(sample)} numbers", value)
                return tuple(self._number(item, type(sample[0])) for item in value)

    def _text(self, value: str) -> str:
        if self.choices and value not in self.choices:
            raise self._fault("one of " + ", ".join(self.choices), value)
        if any(ord(c) < 32 or 0xD800 <= ord(c) < 0xE000 for c in value):
            raise self._fault("text without control characters", value)
        if self.lookup == "uv_map" and (
            value.startswith(".") or len(value.encode()) > LONGEST_NAME
        ):
            raise self._fault(f"a name of at most {LONGEST_NAME} bytes with no leading dot", value)
        return value

    def _number(self, value: Any, kind: type) -> Any:
        low, high = self.limits
        noun = "a whole number" if kind is int else "a number"
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise self._fault(noun, value)
        if not low <= value <= high or (kind is int and value != math.floor(value)):
            raise self._fault(f"{noun} from {low:g} to {high:g}", value)
        return kind(value)

    def _of_type(self, value: Any, kind: type, noun: str) -> Any:
        if not isinstance(value, kind):
            raise self._fault(noun, value)
        return value

    def _fault(self, wanted: str, value: Any) -> RecipeError:
        return RecipeError(f'"{self.name}" must be {wanted}, not {value!r:.60}')


def setting(default: Any, description: str, **details: Any) -> Any:
    """A dataclass field; `details` are those of `Setting`."""
    return field(default=default, metadata={"description": description, **details})


@cache
def settings_of(kind: type) -> tuple[Setting, ...]:
    """A step's settings: its own first, then those that it inherits."""
    own = inspect.get_annotations(kind)
    declared: list[Field[Any]] = sorted(fields(kind), key=lambda each: each.name not in own)
    return tuple(
        Setting(each.name, each.default, **{"label": _title(each.name), **each.metadata})
        for each in declared
    )


def _title(name: str) -> str:
    return name.replace("_", " ").title()
