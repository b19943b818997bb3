"""The operators, as `bpy.ops.texel_stack.*`."""
