"""Work that takes long enough to need a progress display and Esc."""

import time
from typing import Any

from ...errors import TexelStackError
from ...kernels.work import Work, finish
from ...stack.recipe import Recipe
from .. import drafts
from ..properties import read_recipe
from ..refresh import rehearse
from ..upkeep import set_stack
from .base import Operator

_SLICE = 0.1  # seconds between looks at the keyboard


class LengthyOperator(Operator):
    """Runs `work` in slices. It takes all input meanwhile, so the scene cannot change under it."""

    def work(self, context: Any) -> Work[None]:
        """Do the work."""
        raise NotImplementedError

    def stopped(self, context: Any) -> None:
        """Tidy up after Esc."""

    def run(self, context: Any) -> None:
        """Without a window, or from a script, it runs to the end."""
        finish(self.work(context))

    def start(self, context: Any) -> Any:
        """Begin running in slices."""
        self._work = self.work(context)
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(self)
        context.window_manager.progress_begin(0, 1)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        """Blender's way in, for every event."""
        if event.type == "ESC":
            self.cancel(context)
            self.stopped(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        deadline, outcome = time.monotonic() + _SLICE, {"FINISHED"}
        try:
            for done in self._work:
                if time.monotonic() > deadline:
                    context.window_manager.progress_update(done)
                    context.workspace.status_text_set(f"Texel Stack: {done:.0%}. Press Esc to stop")
                    return {"RUNNING_MODAL"}
        except TexelStackError as fault:
            self.report({"ERROR"}, str(fault))
            outcome = {"CANCELLED"}
        self.cancel(context)
        return outcome

    def cancel(self, context: Any) -> None:
        """Blender also calls this when it closes the window."""
        self._work.close()
        context.window_manager.event_timer_remove(self._timer)
        context.window_manager.progress_end()
        context.workspace.status_text_set(None)


class Finish(LengthyOperator):
    """Replace drafts with final results"""

    bl_idname = "texel_stack.finish"
    bl_label = "Finish Stacks"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> Any:
        return self.start(context)

    def work(self, context: Any) -> Work[None]:
        yield from rehearse(drafts.drafted(), context.view_layer.depsgraph)
        drafts.finish()

    def stopped(self, context: Any) -> None:
        """A draft may not stay, so the stacks are changed to ask for less."""
        for obj in drafts.drafted():
            recipe = read_recipe(obj)
            set_stack(
                obj, Recipe(tuple(step.hurried() for step in recipe.steps), recipe.texture_size)
            )
        drafts.finish()
        self.report({"INFO"}, "Stopped. The effort is now Good")


CLASSES = (Finish,)
