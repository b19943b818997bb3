"""What the operators share that work on all chosen meshes."""

from collections.abc import Callable
from typing import Any, TypeVar

from ...errors import TexelStackError
from ..selection import chosen_objects
from .base import Operator

T = TypeVar("T")


class Tool(Operator):
    """Works on the objects in Edit Mode, or else on the selected ones."""

    types: tuple[str, ...] = ("MESH",)
    remembered = ""  # the scene's property group that a click takes its settings from

    @classmethod
    def poll(cls, context: Any) -> bool:
        """Blender's way to ask."""
        cls.poll_message_set("Select a mesh")
        return bool(chosen_objects(context, cls.types))

    def invoke(self, context: Any, event: Any) -> Any:
        """Blender's way in from a button or a menu."""
        self.take_settings(context)
        return self.execute(context)

    def take_settings(self, context: Any) -> None:
        """From the sidebar, apart from those that the caller gave."""
        kept, own = getattr(context.scene, self.remembered, None), self.own
        for each in kept.bl_rna.properties if kept else ():
            name = each.identifier
            if (
                not (each.is_readonly or each.is_hidden)
                and hasattr(own, name)
                and not own.is_property_set(name, ghost=False)
            ):
                setattr(own, name, getattr(kept, name))
        if hasattr(own, "from_stack"):
            own.from_stack = True
        cursor = getattr(context.space_data, "cursor_location", None)
        if cursor and hasattr(own, "pivot"):
            own.pivot = cursor

    @property
    def sizes_from_stacks(self) -> bool:
        """Whether stacks say how large their textures are. A script may give one size for all."""
        return bool(getattr(self.own, "from_stack", False)) or not (
            hasattr(self.own, "texture_size") and self.own.is_property_set("texture_size")
        )

    def for_each(self, objects: list[Any], action: Callable[[Any], T]) -> dict[Any, T]:
        """The action's result for each object that it works on. The others are named."""
        results, failures = {}, {}
        for obj in objects:
            try:
                results[obj] = action(obj)
            except TexelStackError as fault:
                failures[obj] = str(fault)
        self.report_failures(failures, len(objects))
        return results

    def report_failures(self, failures: dict[Any, str], tried: int) -> None:
        """Warn, or raise TexelStackError if nothing worked."""
        message = "\n".join(f'"{obj.name}": {error}' for obj, error in failures.items())
        if len(failures) == tried:
            raise TexelStackError(message)
        if failures:
            self.report({"WARNING"}, message)
