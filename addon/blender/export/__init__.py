"""Export: stand-ins with finished meshes, in a scene of their own, go through Blender's
exporters."""
