"""What the operators share."""

from typing import Any

import bpy

from ...errors import TexelStackError
from ..properties import has_stack
from ..upkeep import check_editable


class Operator(bpy.types.Operator):
    """Reports what the user can fix, instead of showing a traceback."""

    bl_options = {"REGISTER", "UNDO"}

    @property
    def own(self) -> Any:
        """Its properties, which type checkers cannot see."""
        return self.properties

    def run(self, context: Any) -> None:
        """Do the work."""
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        """Blender's way in."""
        try:
            self.run(context)
        except TexelStackError as fault:
            self.report({"ERROR"}, str(fault))
            return {"CANCELLED"}
        return {"FINISHED"}


class StackOperator(Operator):
    """Works on the active object's stack, and says why when it cannot."""

    needs_stack = True

    @classmethod
    def poll(cls, context: Any) -> bool:
        """Blender's way to ask."""
        obj = context.object
        try:
            if obj is None:
                raise TexelStackError("Select a mesh or a curve")
            check_editable(obj)
            if cls.needs_stack and not has_stack(obj):
                raise TexelStackError("This object has no stack")
        except TexelStackError as fault:
            cls.poll_message_set(str(fault))
            return False
        return True
