"""Everything that imports bpy."""
