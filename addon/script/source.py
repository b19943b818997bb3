"""A script's text as a syntax tree, and faults at places in it."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import ScriptError, TexelStackError
from ..limits import DEEPEST_NESTING, LONGEST_SCRIPT

_HINTS = {
    r"&&": "Use `and`",
    r"\|\|": "Use `or`",
    r"![^=]": "Use `not`",
    r"\?": "Use `x if condition else y`",
    r"^\s*//": "Start a comment with `#`",
    r"@\w": "Leave out the `@`",
    r"^\s*(float|int|vec\w*)\s+\w": "Leave out the type",
    r"[\u2018\u2019\u201c\u201d]": "Use straight quotes",
}


class Source:
    """The statements of a script."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST_SCRIPT:
            raise TexelStackError(f"A script is at most {LONGEST_SCRIPT:,} characters long")
        # As pasted from a web page, or from the middle of another file.
        typed = re.split(r"\r\n?|\n", text.removeprefix("\ufeff").replace("\xa0", " "))
        self._lines = textwrap.dedent("\n".join(typed)).split("\n")
        self._indents = [len(a) - len(b) for a, b in zip(typed, self._lines, strict=True)]
        self.statements = self._parsed()

    @contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        """Give a node's place to any fault that has none yet."""
        try:
            yield
        except ScriptError:
            raise
        except TexelStackError as fault:
            before = self._lines[node.lineno - 1].encode()[: node.col_offset].decode()
            raise self._fault(node.lineno, len(before) + 1, str(fault)) from None

    def comment_after(self, node: ast.stmt) -> str:
        """The comment that ends a statement's line."""
        rest = (
            self._lines[(node.end_lineno or 1) - 1].encode()[node.end_col_offset :].decode().strip()
        )
        return rest[1:].strip() if rest.startswith("#") else ""

    def _parsed(self) -> list[ast.stmt]:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(self._lines)).body
        except SyntaxError as fault:
            line = min(max(fault.lineno or 1, 1), len(self._lines))
            hints = (
                hint for sign, hint in _HINTS.items() if re.search(sign, self._lines[line - 1])
            )
            cause = f"{fault.msg[:1].upper()}{fault.msg[1:]}. {next(hints, '')}".rstrip(". ")
            raise self._fault(line, max(fault.offset or 1, 1), cause) from None
        except (RecursionError, MemoryError):
            raise self._fault(1, 1, too_deep()) from None
        except ValueError:
            raise self._fault(1, 1, "The script holds a character that is not text") from None

    def _fault(self, line: int, column: int, cause: str) -> ScriptError:
        return ScriptError(line, column + self._indents[line - 1], cause)


def too_deep() -> str:
    """The message for the limit on nesting."""
    return f"Expressions nest at most {DEEPEST_NESTING} deep. Give parts of this one names"
