"""Data-blocks that last for one export."""

import uuid
from contextlib import ExitStack
from typing import Any, TypeVar

import bpy

from ..modes import overridden

Block = TypeVar("Block")


class Scratch(ExitStack):
    """Deletes what it was given, then undoes all else in reverse."""

    def __init__(self) -> None:
        super().__init__()
        self._blocks: list[Any] = []
        self._names = ExitStack()

    def __exit__(self, *fault: Any) -> Any:
        try:
            keys = (getattr(each, "shape_keys", None) for each in self._blocks)
            bpy.data.batch_remove([*self._blocks, *filter(None, keys)])
        finally:
            self._names.close()
            super().__exit__(*fault)

    def own(self, block: Block) -> Block:
        """Delete a data-block at the end."""
        self._blocks.append(block)
        return block

    def object(self, data: Any) -> Any:
        """A new object. Its name is not one that Blender must search for a free number."""
        return self.own(bpy.data.objects.new(uuid.uuid4().hex, data))

    def lend_name(self, block: Any, original: Any) -> None:
        """Give a block the name of another, which has it back at the end."""
        name = original.name
        if not original.library:
            self._names.enter_context(overridden([(original, "name", uuid.uuid4().hex)]))
        block.name = name
