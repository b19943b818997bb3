"""The operators, as `bpy.ops.texel_stack.*`."""

from . import lengthy, one_shot, recipes, stack

CLASSES = (*stack.CLASSES, *recipes.CLASSES, *one_shot.CLASSES, *lengthy.CLASSES)
