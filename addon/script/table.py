"""The allow-list of inputs and functions, and how a call reaches one.

An entry is a Python function. Its annotations say what each argument is turned into, and its
docstring is its reference entry: a description, a blank line and an example. An entry that needs
no argument is also an input, which scripts name without parentheses.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin

import numpy as np

from ..errors import TexelStackError, suggestion
from ..kernels.arrays import Floats
from ..kernels.mesh import Read
from ..kernels.outside import Placement, Shape, Want
from ..limits import MOST_ARGUMENTS
from .scope import Groups, Scope
from .values import CONSTANT, Field, Value, Vector, numbers, scalar, vector, widened

Each = Annotated[Floats, "each"]  # the function runs once for each component
Rows = Annotated[Floats, "rows"]  # (width, n), on one domain with the other Rows
Rows3 = Annotated[Floats, "rows", 3]
AttributeName = Annotated[str, "attribute"]
ObjectName = Annotated[Placement, "object"]
ShapeName = Annotated[Shape, "shape"]
ImageName = Annotated[Floats, "image"]
NAMED = ("attribute", "object", "shape", "image")  # must be known before the script runs

Function = TypeVar("Function", bound=Callable[..., Any])
ENTRIES: dict[str, "Entry"] = {}


class Given(NamedTuple):
    """A default that is the value of a name in the script."""

    name: str


def given(name: str) -> Any:
    """For use as a default."""
    return Given(name)


def plain(value: float | str) -> Any:
    """A literal as a default, whatever the argument is turned into."""
    return value


@dataclass(frozen=True)
class Entry:
    """An input or a function."""

    name: str
    function: Callable[..., Any]
    signature: inspect.Signature  # as scripts see it
    scoped: bool
    cost: float  # in passes over the mesh
    needs: tuple[Want | Read, ...]

    @property
    def meaning(self) -> str:
        """What it gives, in a line."""
        return " ".join((self.function.__doc__ or "").rpartition("\n\n")[0].split())

    @property
    def example(self) -> str:
        """A Color script that uses it."""
        return (self.function.__doc__ or "").rpartition("\n\n")[2].strip()

    @property
    def usage(self) -> str:
        """How it is called."""
        parts = []
        for name, each in self.signature.parameters.items():
            if each.kind is each.VAR_POSITIONAL:
                parts.append(name + "...")
            elif each.default is each.empty:
                parts.append(name)
            else:
                default = (
                    each.default.name if isinstance(each.default, Given) else repr(each.default)
                )
                parts.append(f"{name}={default}".replace("'", '"'))
        return f"{self.name}({', '.join(parts)})" if parts else self.name

    def bind(
        self, positional: Sequence[Any], named: Mapping[str, Any]
    ) -> list[tuple[inspect.Parameter, Any]]:
        """Every argument in order, defaults included, each with its parameter."""
        parameters = self.signature.parameters
        if len(positional) > MOST_ARGUMENTS:
            raise TexelStackError(f"A function takes at most {MOST_ARGUMENTS} arguments")
        for name in named:
            if name not in parameters:
                hint = suggestion(name, parameters, "`") or f". Use `{self.usage}`"
                raise TexelStackError(f"`{self.name}` has no argument `{name:.40}`{hint}")
        try:
            bound = self.signature.bind(*positional, **named)
        except TypeError as fault:
            raise TexelStackError(f"{str(fault).capitalize()}. Use `{self.usage}`") from None
        bound.apply_defaults()
        return [
            (each, value)
            for name, each in parameters.items()
            for value in (
                bound.arguments[name]
                if each.kind is each.VAR_POSITIONAL
                else [bound.arguments[name]]
            )
        ]

    def call(self, scope: Scope, arguments: Sequence[tuple[inspect.Parameter, Value]]) -> Vector:
        """Run it on what `bind` gave, once evaluated."""
        values = [_converted(scope, parameter, value) for parameter, value in arguments]
        roles = [role_of(parameter) for parameter, _ in arguments]
        if each := [place for place, role in enumerate(roles) if role == "each"]:
            width = max(len(values[place]) for place in each)
            components = zip(*(widened(values[place], width) for place in each), strict=True)
            scope.spend((self.cost + len(each)) * width)
            return tuple(
                self._run(
                    scope,
                    values,
                    dict(zip(each, ((field,) for field in fields), strict=True)),
                    False,
                )[0]
                for fields in components
            )
        scope.spend(self.cost)
        rows = {place: values[place] for place, role in enumerate(roles) if role == "rows"}
        return self._run(scope, values, rows, True)

    def _run(
        self, scope: Scope, values: list[Any], arrays: dict[int, Vector], stacked: bool
    ) -> Vector:
        domain, aligned = scope.aligned([field for each in arrays.values() for field in each])
        values, rows = values.copy(), iter(np.broadcast_arrays(*aligned) if stacked else aligned)
        for place, each in arrays.items():
            values[place] = np.stack([next(rows) for _ in each]) if stacked else next(rows)
        result = self.function(scope, *values) if self.scoped else self.function(*values)
        return vector(domain, result) if arrays else result


def entry(*needs: Want | Read, cost: float = 3, name: str = "") -> Callable[[Function], Function]:
    """List a function. `needs` are what it looks at beyond its arguments and the mesh's shape."""

    def listed(function: Function) -> Function:
        parameters = dict(inspect.signature(function).parameters)
        scoped = parameters.pop("scope", None) is not None
        key, signature = (
            name or function.__name__.rstrip("_"),
            inspect.Signature([*parameters.values()]),
        )
        ENTRIES[key] = Entry(key, function, signature, scoped, cost, needs)
        return function

    return listed


def role_of(parameter: inspect.Parameter) -> str:
    """What one of this module's annotations asks for, or nothing."""
    label = getattr(parameter.annotation, "__metadata__", [""])[0]
    return label if isinstance(label, str) else ""


def finite(values: Floats, what: str) -> Floats:
    """Values that are about to pick places."""
    if not np.isfinite(values).all():
        raise TexelStackError(f"`{what}` is NaN or infinite. Look for a division by zero")
    return values


def _converted(scope: Scope, parameter: inspect.Parameter, value: Value) -> Any:
    kind, role, name = parameter.annotation, role_of(parameter), parameter.name
    if role in ("each", "rows"):
        return widened(numbers(value), 3) if kind is Rows3 else numbers(value)
    if kind is Groups:
        return scope.groups(scalar(value))
    if kind is Field:
        return scalar(value)
    if kind == Vector:
        return numbers(value)
    if role or kind is str or get_origin(kind) is Literal:
        return _text(scope, parameter, value)
    (sort, (low, high)), number = get_args(kind), scalar(value)
    if number.domain != CONSTANT:
        raise TexelStackError(f"`{name}` must be the same all over the mesh")
    if not low <= number.values[0] <= high:
        raise TexelStackError(
            f"`{name}` must be from {low:g} to {high:g}, not {number.values[0]:g}"
        )
    return round(number.values[0]) if sort is int else float(number.values[0])


def _text(scope: Scope, parameter: inspect.Parameter, value: Value) -> Any:
    role: Any = role_of(parameter)
    if not isinstance(value, str):
        raise TexelStackError(f"`{parameter.name}` must be text in quotes")
    if role and not value:
        if parameter.default == "":
            return None
        raise TexelStackError(
            f"Choose an {'object' if role == 'shape' else role} for `{parameter.name}`"
        )
    if not role and (choices := get_args(parameter.annotation)) and value not in choices:
        raise TexelStackError(
            f"`{parameter.name}` must be one of " + ", ".join(f'"{each}"' for each in choices)
        )
    return scope.outside(Want(role, value)) if role not in ("", "attribute") else value
