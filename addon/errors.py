"""The one exception family for faults that a user can fix. Anything else is a bug."""


class TexelStackError(Exception):
    """A fault that the user can fix. The message names the cause and, where it can, the remedy."""


class RecipeError(TexelStackError):
    """A recipe cannot be read, or holds a wrong key, type or value."""
