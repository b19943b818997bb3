"""Checking a script against the allow-list, and finding what it will need, before it runs."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from ..errors import TexelStackError, suggestion
from ..kernels.mesh import ANY, Read
from ..kernels.outside import LOCATION, ROTATION, Want
from ..limits import DEEPEST_NESTING, MOST_PARAMETERS, MOST_VARIABLES
from .library import ENTRIES
from .operators import OPERATORS
from .parameters import KINDS, Parameter, declared
from .source import Source, too_deep
from .table import NAMED, Entry, Given, role_of

COLOR, UV = "rgba", "uv"
# The names of channels, each with the vector that it is a part of.
CHANNELS = dict.fromkeys(("r", "g", "b", "a", "rgb", "rgba"), COLOR) | dict.fromkeys(
    ("u", "v", "uv"), UV
)

_OTHER_NAMES = {
    "lerp": "mix",
    "frac": "fract",
    "rand": "random",
    "ao": "occlusion",
    "noise": "perlin",
    "voronoi": "worley",
    "red": "r",
    "green": "g",
    "blue": "b",
    "alpha": "a",
    "color": "rgb",
    "Cd": "rgb",
    "P": "position",
    "N": "normal",
    "ptnum": "vertex",
    "fit": "remap",
}


class Mention(NamedTuple):
    """An attribute, object or image that a script names, itself or through a parameter."""

    role: Any
    name: str
    by_parameter: bool


@dataclass(eq=False)
class Program:
    """A script that holds nothing but what is allowed."""

    source: Source
    output: str  # COLOR or UV
    statements: list[ast.Assign | ast.AugAssign] = field(default_factory=list)
    parameters: dict[str, Parameter] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)  # those that it uses
    channels: set[str] = field(default_factory=set)  # of COLOR and UV, those that it reads
    assigned: set[str] = field(default_factory=set)  # the letters of the channels that it assigns
    unused: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)

    def needs(self, values: Mapping[str, Any]) -> list[Want | Read]:
        """All that it looks at, with these values of its parameters."""
        needs = [need for entry in self.entries.values() for need in entry.needs]
        for role, text, by_parameter in self.mentions:
            if name := values[text] if by_parameter else text:
                needs.append(Read(name, ANY) if role == "attribute" else Want(role, name))
                needs += [LOCATION, ROTATION] if role == "shape" else []
        return list(dict.fromkeys(needs))


@lru_cache(maxsize=256)
def compiled(text: str, output: str) -> Program:
    """A checked script that assigns COLOR or UV. Raises TexelStackError."""
    return _Checker(Program(Source(text), output)).checked()


def unknown(name: str, known: Any) -> TexelStackError:
    """The fault for a name that is not among the known ones."""
    return TexelStackError(f"There is no `{name:.40}`{hint_for(name, known)}")


def hint_for(name: str, known: Any) -> str:
    """A sentence that offers what other languages call `name` here, or the nearest name."""
    other = _OTHER_NAMES.get(name)
    return suggestion(other if other and other in known else name, known, "`")


class _Checker:
    def __init__(self, program: Program) -> None:
        self.program, self.at = program, program.source.at
        self.variables: dict[str, bool] = {}  # whether each has been read

    def checked(self) -> Program:
        program = self.program
        for statement in program.source.statements:
            with self.at(statement):
                self.statement(statement)
        program.unused = [name for name, read in self.variables.items() if not read]
        if program.statements and not program.assigned:
            outputs = [name for name, whole in CHANNELS.items() if whole == program.output]
            hint = hint_for(program.unused[-1], outputs) if program.unused else ""
            with self.at(program.statements[-1]):
                raise TexelStackError(f"The script assigns none of {', '.join(outputs)}{hint}")
        return program

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(kind)) as call) if kind in KINDS:
                self.declaration(name, kind, call, self.program.source.comment_after(node))
                return
            case ast.Assign(targets, value):
                self.expression(value, 0)
            case ast.AugAssign(changed, operator, value):
                targets = [changed]
                self.operator(operator)
                self.expression(value, 0)
                self.expression(changed, 0)
            case ast.If():
                raise TexelStackError("There is no `if` statement. Use `x if condition else y`")
            case ast.Expr(value):
                self.expression(value, 0)
                raise TexelStackError(
                    f"Assign this to something, as in `{self.program.output[0]} = ...`"
                )
            case _:
                raise TexelStackError(
                    "A script holds only assignments, and runs on the whole mesh at once"
                )
        for target in targets:
            for each in target.elts if isinstance(target, ast.Tuple) else [target]:
                with self.at(each):
                    self.target(each)
        self.program.statements.append(node)

    def declaration(self, name: str, kind: str, call: ast.Call, description: str) -> None:
        parameters = self.program.parameters
        if name in CHANNELS or name in self.variables:
            raise TexelStackError(f"`{name}` is taken. Give the parameter a name of its own")
        if len(parameters) >= MOST_PARAMETERS:
            raise TexelStackError(f"A script has at most {MOST_PARAMETERS} parameters")
        named = {each.arg or "": self.literal(each.value) for each in call.keywords}
        parameters[name] = declared(name, kind, [*map(self.literal, call.args)], named, description)
        self.variables[name] = False

    def literal(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -number
        with self.at(node):
            raise TexelStackError("A parameter is declared with plain numbers or texts")

    def target(self, node: ast.expr) -> None:
        match node:
            case ast.Name(name):
                pass
            case ast.Attribute(ast.Name(name)) | ast.Subscript(ast.Name(name)):
                self.expression(node, 0)
            case _:
                raise TexelStackError("Only a name, or a part of one, can be assigned")
        if name in self.program.parameters:
            raise TexelStackError(f"`{name}` is a parameter. Give the new value another name")
        if name not in CHANNELS:
            self.variables.setdefault(name, False)
            if len(self.variables) > MOST_VARIABLES:
                raise TexelStackError(f"A script has at most {MOST_VARIABLES} variables")
        elif CHANNELS[name] != self.program.output:
            step = "UV Script" if CHANNELS[name] == UV else "Color"
            raise TexelStackError(f"Only a {step} step can assign `{name}`")
        else:
            self.program.assigned |= set(name)

    def expression(self, node: ast.expr, depth: int) -> None:
        with self.at(node):
            if depth > DEEPEST_NESTING:
                raise TexelStackError(too_deep())
            for child in self.children(node):
                self.expression(child, depth + 1)

    def children(self, node: ast.expr) -> list[ast.expr]:
        match node:
            case ast.Constant(str() as text):
                if not text.isprintable():
                    raise TexelStackError("This text holds a character that cannot be shown")
                return []
            case ast.Constant(int() | float() as number):
                if number > 1e300:
                    raise TexelStackError("This number is too large")
                return []
            case ast.Name(name):
                self.name(name)
                return []
            case ast.Attribute(ast.Name("math" | "np" | "numpy" as module)) if (
                module not in self.variables
            ):
                raise TexelStackError(f"Leave out `{module}.`")
            case ast.Attribute(value):
                return [value]
            case ast.Subscript(value, index):
                return [value, index]
            case ast.Tuple([_, *_] as items) | ast.List([_, *_] as items) | ast.BoolOp(_, items):
                return list(items)
            case ast.IfExp(test, body, otherwise):
                return [test, body, otherwise]
            case ast.UnaryOp(operator, operand):
                self.operator(operator)
                return [operand]
            case ast.BinOp(left, operator, right):
                self.operator(operator)
                return [left, right]
            case ast.Compare(left, operators, others):
                for each in operators:
                    self.operator(each)
                return [left, *others]
            case ast.Call(ast.Name(name), arguments, keywords):
                named = {each.arg or "**": each.value for each in keywords}
                if len(named) < len(keywords):
                    raise TexelStackError("An argument is given twice")
                self.call(name, arguments, named)
                return [*arguments, *named.values()]
            case ast.Call(ast.Attribute(ast.Name("math" | "np" | "numpy" as module))):
                raise TexelStackError(f"Leave out `{module}.`")
        raise TexelStackError(
            "This is not allowed in a script. Use numbers, names, operators and listed functions"
        )

    def operator(self, operator: ast.AST) -> None:
        if type(operator) not in OPERATORS:
            hint = (
                "`**` for a power"
                if isinstance(operator, ast.BitXor)
                else "arithmetic, comparisons, `and`, `or` and `not`"
            )
            raise TexelStackError(f"This operator is not allowed. Use {hint}")

    def name(self, name: str) -> None:
        if name in self.variables:
            self.variables[name] = True
        elif name in CHANNELS:
            self.program.channels.add(CHANNELS[name])
        elif name in ENTRIES:
            self.call(name, [], {})
        else:
            raise unknown(name, [*self.variables, *CHANNELS, *ENTRIES])

    def call(self, name: str, arguments: list[ast.expr], named: dict[str, ast.expr]) -> None:
        if name in KINDS:
            raise TexelStackError(
                f"Declare a parameter on a line of its own, as in `{KINDS[name][2]}`"
            )
        if name not in ENTRIES:
            raise unknown(name, [*ENTRIES, *KINDS])
        entry = self.program.entries[name] = ENTRIES[name]
        for parameter, value in entry.bind(arguments, named):
            if isinstance(value, Given):
                # A default means the input, even where a variable has taken its name.
                self.name(value.name) if value.name in CHANNELS else self.call(value.name, [], {})
            elif role_of(parameter) in NAMED and isinstance(value, ast.expr):
                self.mention(role_of(parameter), value)
            elif parameter.name == "per" and (text := self.texts(value)):
                for each in text:
                    self.call(each, [], {})

    def texts(self, node: Any) -> tuple[str, ...]:
        """The texts that a literal or a menu can be."""
        match node:
            case ast.Constant(str() as text):
                return (text,)
            case ast.Name(name) if name in self.program.parameters:
                return self.program.parameters[name].choices
        return ()

    def mention(self, role: str, node: ast.expr) -> None:
        match node:
            case ast.Constant(str() as text) if text.isprintable():
                self.program.mentions.append(Mention(role, text, False))
            case ast.Name(name) if isinstance(
                getattr(self.program.parameters.get(name), "default", 0), str
            ):
                self.program.mentions.append(Mention(role, name, True))
            case _:
                with self.at(node):
                    raise TexelStackError("Give a name in quotes here, or a parameter")
