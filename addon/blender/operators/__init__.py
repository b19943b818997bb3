"""The operators, as `bpy.ops.texel_stack.*`."""

from . import export, lengthy, one_shot, recipes, scripts, stack

CLASSES = (
    *stack.CLASSES,
    *recipes.CLASSES,
    *scripts.CLASSES,
    *one_shot.CLASSES,
    *lengthy.CLASSES,
    *export.CLASSES,
)
