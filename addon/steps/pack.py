"""The Pack step."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Floats, Mask
from ..kernels.density import areas
from ..kernels.layout import Layout
from ..kernels.mesh import Active, Mesh, Read
from ..kernels.pack.pack import Item, Rules, pack
from ..kernels.work import Work, finish, within
from .reading import numbers_on
from .settings import setting, settings_of
from .step import Call, Job, Promise, Step, UvStep

_OWN = ("uv_map", "material", "weight")  # may differ between the objects of one atlas


@dataclass(frozen=True, kw_only=True)
class Pack(UvStep):
    """Arrange the islands in the texture, as large as they fit."""

    type = operator = "pack"
    label = "Pack"
    icon = "PACKAGE"

    effort: str = setting(
        "good",
        "How long to look for a tight packing",
        choices={
            "fast": "Pack bounding boxes, quickly enough to follow every edit",
            "good": "Pack true shapes, usually in under a second",
            "best": "Try many more ways, for a final asset",
        },
    )
    margin: float = setting(
        4.0,
        "Pixels between islands; half of it is kept to the border",
        limits=(0, 4096),
        unit="pixels",
    )
    rotate: str = setting(
        "any",
        "How islands may be turned. After Align they never are",
        choices={"none": "Not at all", "quarter": "By quarter turns", "any": "By any angle"},
    )
    keep_density: bool = setting(False, "Move the islands, but do not scale them")
    udim: bool = setting(
        False,
        "Use more UDIM tiles if one is too small",
        label="Spill into UDIMs",
        needs="keep_density",
    )
    cut: bool = setting(
        True,
        "Cut long or hollow islands where seams are automatic, if that clearly fills more texture",
        label="Cut Awkward Islands",
        advanced=True,
    )
    keep_overlaps: bool = setting(
        False, "Move islands that lie on each other as one", advanced=True
    )
    per_material: bool = setting(
        False, "Give each material a whole texture of its own", advanced=True
    )
    weight: str = setting(
        "",
        "A face attribute that multiplies the density of each island; 0 counts as 1",
        lookup="attribute",
        advanced=True,
    )
    atlas: str = setting(
        "",
        "Objects whose Pack steps have the same name here share one texture, at equal density",
        label="Shared Atlas",
        advanced=True,
    )

    @property
    def team(self) -> str:
        """The atlas."""
        return self.atlas

    @property
    def lengthy(self) -> bool:
        """At the best effort."""
        return self.effort == "best"

    def draft(self) -> Step:
        """Boxes."""
        return replace(self, effort="fast")

    def hurried(self) -> Step:
        """The default effort."""
        return replace(self, effort="good") if self.lengthy else self

    def reads(self, active: Active) -> Iterable[Read]:
        """The map and the weights."""
        return [*super().reads(active), *([Read(self.weight, "FACE")] if self.weight else [])]

    def promised(self, before: Promise) -> Promise:
        """A unique layout."""
        return replace(
            super().promised(before),
            density=before.density if self.keep_density and not self.weight else 0,
            unique=not self.keep_overlaps,
            margin=self.margin,
            material=self.material,
            per_material=self.per_material,
            udim=self.keep_density and self.udim,
        )

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """Pack one mesh."""
        return finish(self.run_team([Call(self, mesh, job)]))[0]

    def run_team(self, calls: Sequence[Call]) -> Work[list[Mesh]]:
        """Pack all the meshes into one texture, or into one for each material."""
        steps = [self._teammate(call.step) for call in calls]
        layouts = [step._checked_layout(call.mesh) for step, call in zip(steps, calls, strict=True)]
        textures: dict[str, list[tuple[int, Mask]]] = defaultdict(list)
        for index, (call, layout) in enumerate(zip(calls, layouts, strict=True)):
            for name, faces in self._by_texture(call, layout):
                textures[name].append((index, faces))

        rules = Rules(**{each.name: getattr(self, each.name) for each in fields(Rules)})
        results = list(layouts)
        for number, (material, members) in enumerate(textures.items()):
            items = [
                Item(layouts[i].only(faces), steps[i]._weights(calls[i].mesh))
                for i, faces in members
            ]
            work = within(pack(items, rules), number / len(textures), (number + 1) / len(textures))
            for (index, _), item, packed in zip(members, items, (yield from work), strict=True):
                results[index] = results[index].with_part(packed)
                calls[index].job.notes.extend(
                    f"{material} {note}".strip() for note in _notes(item.layout, packed)
                )
        return [
            step.written(call.mesh, layout)
            for step, call, layout in zip(steps, calls, results, strict=True)
        ]

    def _teammate(self, other: Step) -> "Pack":
        assert isinstance(other, Pack)
        for each in settings_of(Pack):
            if each.name not in _OWN and getattr(self, each.name) != getattr(other, each.name):
                raise TexelStackError(
                    f'The objects in the atlas "{self.atlas}" differ in {each.label}. '
                    "Use Share Atlas to give them one stack"
                )
        return other

    def _checked_layout(self, mesh: Mesh) -> Layout:
        layout = self.layout(mesh)
        if layout.known is None or self.atlas:
            self.check_areas(mesh, layout)
        return layout

    def _by_texture(self, call: Call, layout: Layout) -> Iterable[tuple[str, Mask]]:
        if not (self.per_material and call.mesh.materials):
            yield "", layout.faces
            return
        for name in dict.fromkeys(call.mesh.materials):
            faces = call.mesh.material_faces(name) & layout.faces
            if areas(replace(layout, faces=faces))[0]:
                yield name, faces
            elif faces.any():  # as for one color of a palette
                call.job.notes.append(f"{name} has no area in the map, and stays as it is")

    def _weights(self, mesh: Mesh) -> Floats | None:
        if not self.weight:
            return None
        weight = numbers_on(mesh, self.weight, "FACE")
        if weight.min() < 0 or weight.max() > 1e6:
            raise TexelStackError(f'The weights in "{self.weight}" must be from 0 to 1,000,000')
        return np.where(weight > 0, weight, 1)


def _notes(before: Layout, after: Layout) -> Iterable[str]:
    if added := after.islands.count - before.islands.count:
        yield f"Cuts for a better fit: {added}"
    width, height = after.size
    low, _ = after.bounds()
    tiles = len(np.unique(low.real // width + 1j * (low.imag // height)))
    coverage = after.outline_area() / (width * height * tiles)
    yield f"Coverage: {coverage:.0%}" + (f" of {tiles} tiles" if tiles > 1 else "")
