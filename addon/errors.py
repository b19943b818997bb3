"""The one exception family for faults that a user can fix. Anything else is a bug."""

import difflib
from collections.abc import Iterable


class TexelStackError(Exception):
    """A fault that the user can fix. The message names the cause and, where it can, the remedy."""


class RecipeError(TexelStackError):
    """A recipe cannot be read, or holds a wrong key, type or value."""


class LayoutWarning(UserWarning):
    """An export was written, but a check found something."""


class ScriptError(TexelStackError):
    """A fault at one place in a script. Lines and columns count from 1."""

    def __init__(self, line: int, column: int, cause: str) -> None:
        super().__init__(f"Line {line}, column {column}: {cause}")
        self.line, self.column = line, column


def suggestion(name: str, known: Iterable[str], quote: str = '"') -> str:
    """The end of a sentence and another that offers the nearest known name, if one is near."""
    by_case = {each.casefold(): each for each in known}
    nearest = difflib.get_close_matches(name[:80].casefold(), by_case, 1)
    return f". Did you mean {quote}{by_case[nearest[0]]}{quote}?" if nearest else ""
