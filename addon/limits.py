"""Every limit on what users may bring. `docs/limits.md` is made from these lines.

The range of each single setting is declared with that setting.
"""

# Recipes
MOST_STEPS = 100  # steps in a stack
LARGEST_RECIPE = 1 << 20  # bytes in a recipe file
LONGEST_NAME = 63  # bytes in the name of a UV map, attribute or parameter, as in Blender 4.5

# UVs
MOST_UV_MAPS = 8  # UV maps on a mesh, as in Blender
LARGEST_TEXTURE = 65536  # pixels along a side of a texture
MOST_TILES = 100  # UDIM tiles that Pack spills into
LONGEST_CHAIN = 8  # stacks that read one another in a row

# Scripts
LONGEST_SCRIPT = 20_000  # characters in a script
DEEPEST_NESTING = 100  # levels in an expression
MOST_VARIABLES = 100  # variables in a script
MOST_ARGUMENTS = 65  # arguments of a function, which gives `ramp` 32 stops
MOST_PARAMETERS = 32  # parameters of a script
MOST_WORK = 10_000  # passes over the mesh in a script, where `+` is 1 and `occlusion` 2,000
MOST_PAIRS = 300  # faces to test for each ray, on average
LARGEST_IMAGE = 8192 * 8192  # pixels in an image that is sampled

# Voxel terrain
MOST_BLOCKS = 1 << 26  # blocks, air included
MOST_FACES = 3_000_000  # faces of a terrain
MOST_CHUNKS = 1024  # chunks of a terrain
