"""Judging a mesh's UV maps against what its recipe promises, and against thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Mask
from ..kernels.audit import Audit
from ..kernels.layout import Layout
from ..kernels.mesh import Mesh
from ..steps.reading import layout_of
from ..steps.settings import setting
from ..steps.step import Promise, UvStep
from .recipe import Recipe


@dataclass(frozen=True)
class Thresholds:
    """When a layout gets a finding. Zero switches a check off, or leaves it to the stack."""

    density: float = setting(
        0.0, "The pixels per meter that the first map must have", limits=(0, 1e7)
    )
    tolerance: float = setting(
        5.0, "The percentage by which density may miss its target", limits=(0, 100)
    )
    unique: bool = setting(
        False, "Check every map for overlap and padding, not only packed ones and lightmaps"
    )
    padding: float = setting(
        0.0, "The least pixels between the islands of a unique map", limits=(0, 4096)
    )
    min_coverage: float = setting(
        0.0, "The least percentage of the texture that a unique map must use", limits=(0, 100)
    )
    max_stretch: float = setting(0.0, "The most L2 stretch, where 1 is none", limits=(0, 1e3))
    max_uv: float = setting(
        8.0, "The largest UV coordinate; half floats step by 1/128 from 8 on", limits=(0, 1e9)
    )


class Finding(NamedTuple):
    """Something that may be wrong with a mesh."""

    kind: str
    message: str
    uv_map: str = ""
    faces: Mask | None = None


class Judged(NamedTuple):
    """One UV map and its findings."""

    name: str
    audit: Audit
    findings: list[Finding]


def judge(mesh: Mesh, recipe: Recipe, limits: Thresholds) -> tuple[list[Judged], list[Finding]]:
    """Each map of a mesh with faces that came out of a recipe, and all findings."""
    maps, findings = [], [] if mesh.uv_maps else [Finding("missing", "No UV map")]
    for place, name in enumerate(mesh.uv_maps):
        promise = promise_of(mesh, recipe, name)
        if promise.data:
            continue
        try:
            audit = Audit(layout_of(mesh, name, promise.size))
        except TexelStackError as fault:
            findings.append(Finding("damaged", str(fault), name))
            continue
        unique = promise.unique or limits.unique or "lightmap" in name.lower()
        promise = replace(
            promise,
            unique=unique,
            margin=limits.padding or promise.margin,
            density=limits.density if limits.density and not place else promise.density,
        )
        own = [each._replace(uv_map=name) for each in _findings(mesh, audit, promise, limits)]
        maps.append(Judged(name, audit, own))
        findings += own
    return maps, findings


def promise_of(mesh: Mesh, recipe: Recipe, name: str) -> Promise:
    """What the enabled steps promise of a map."""
    promise = Promise(recipe.texture_size)
    for step in recipe.resolved():
        if step.enabled and isinstance(step, UvStep) and step.map_name(mesh) == name:
            promise = step.promised(promise)
    return promise


def _findings(mesh: Mesh, audit: Audit, promise: Promise, limits: Thresholds) -> Iterator[Finding]:
    faults = {
        "collapsed": (audit.collapsed, "collapsed"),
        "flipped": (audit.flipped, "flipped"),
    }
    if promise.unique:
        parts = (
            [audit]
            if not (promise.per_material or promise.material)
            else list(map(Audit, _textures(mesh, audit.layout, promise)))
        )
        none = np.zeros(mesh.topology.face_count, bool)
        overlapping = sum((each.overlapping for each in parts), none)
        faults["overlap"] = overlapping, "overlapping"
        if promise.margin:
            crowded = sum((each.crowded(promise.margin) for each in parts), none)
            faults["padding"] = (
                crowded,
                f"under {promise.margin:g} px from another island",
            )
        if not promise.udim:
            faults["outside"] = (
                sum((each.beyond(-1e-5, 1 + 1e-5) for each in parts), none),
                "outside the texture",
            )
        if 100 * audit.coverage < limits.min_coverage:
            yield Finding(
                "coverage", f"Coverage is {audit.coverage:.0%}, under {limits.min_coverage:g}%"
            )
    if limits.max_uv and not promise.udim:
        faults["far"] = (
            audit.beyond(-limits.max_uv, limits.max_uv),
            f"beyond UV {limits.max_uv:g}, where half floats are coarse",
        )
    for kind, (faces, words) in faults.items():
        if count := np.count_nonzero(faces):
            yield Finding(
                kind, f"{count:,} {'face is' if count == 1 else 'faces are'} {words}", faces=faces
            )
    if promise.density and abs(audit.density / promise.density - 1) > limits.tolerance / 100:
        yield Finding(
            "density", f"Density is {audit.density:,.4g} px/m, not {promise.density:,.4g}"
        )
    if limits.max_stretch and audit.stretch > limits.max_stretch:
        yield Finding(
            "stretch",
            f"Stretch is {audit.stretch:.3f}, over {limits.max_stretch:g}",
            faces=audit.face_stretch > limits.max_stretch,
        )


def _textures(mesh: Mesh, layout: Layout, promise: Promise) -> Iterator[Layout]:
    """The parts of a layout that each have a texture to themselves."""
    names = [promise.material] if promise.material else dict.fromkeys(mesh.materials)
    parts = [mesh.material_faces(name) for name in names if name in mesh.materials] or [
        layout.faces
    ]
    return (layout.only(faces) for faces in parts if faces.any())
