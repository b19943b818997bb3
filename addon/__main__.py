"""`python -m texel_stack`, which is also how workers are started."""

from .batch.cli import main

main()
