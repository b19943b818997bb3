"""Procedural game meshes, one to a file, each with its stack."""

from .blob import Blob
from .cloud import Cloud
from .generator import Generator
from .gust import Gust
from .terrain import VoxelTerrain

GENERATORS: tuple[type[Generator], ...] = (VoxelTerrain, Cloud, Blob, Gust)
