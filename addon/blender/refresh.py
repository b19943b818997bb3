"""Bringing stacks' results up to date, after Blender has evaluated the modifiers above them."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import bpy

from ..kernels.arrays import digest
from ..kernels.pool import batches
from ..kernels.work import Work, finish
from ..stack.evaluate import Memory, Task, evaluate_all
from ..stack.recipe import Recipe
from .outside import forget_images
from .properties import has_stack
from .stacked import Stacked

_REMEMBERED_CORNERS = 3_000_000  # over all objects; the most recent one is always kept
_HEAVY = 0.08  # seconds that a draft must save to be worth showing
_memories: OrderedDict[int, tuple[Memory, int]] = OrderedDict()


class _Due(NamedTuple):
    stacked: Stacked
    task: Task
    draft: bool


def refresh(
    objects: Iterable[Any], depsgraph: Any, regrouped: bool, in_window: bool, dragging: bool
) -> bool:
    """Evaluate the stacks whose inputs changed, and say whether any got only a draft.

    `regrouped` says that objects may have joined or left the scene. `in_window` says that nothing
    but the viewport is waiting for the result, and `dragging` that more edits are on their way.
    """
    drafted = False
    for groups in _in_order(objects, depsgraph, regrouped):
        drafts = [in_window and _wants_draft(group, dragging) for group in groups]
        drafted |= any(drafts)
        due = (
            [_Due(each, _task(each, draft, depsgraph), draft) for each in group]
            for group, draft in zip(groups, drafts, strict=True)
            if not (draft and all(each.state.draft and not each.stale for each in group))
        )
        # Each task holds a mesh, so only a batch of them is made at a time.
        for batch in batches(due, lambda group: sum(each.task.triangles for each in group)):
            _show(list(chain.from_iterable(batch)))
    return drafted


def _show(due: list[_Due]) -> None:
    outcomes = finish(evaluate_all([each.task for each in due]))
    for (stacked, task, draft), outcome in zip(due, outcomes, strict=True):
        stacked.show(task.mesh, outcome, draft)


def _wants_draft(group: list[Stacked], dragging: bool) -> bool:
    return any(each.recipe.lengthy or (dragging and _is_heavy(each)) for each in group)


def rehearse(objects: Iterable[Any], depsgraph: Any) -> Work[None]:
    """Compute final results in slices without showing them, so that `refresh` finds them ready."""
    groups = [
        [_task(each, False, depsgraph) for each in group]
        for group in chain.from_iterable(_in_order(objects, depsgraph, False))
    ]
    for tasks in groups:
        yield from evaluate_all(tasks)


def teammates(objects: Iterable[Any], scene: bpy.types.Scene) -> list[Any]:
    """The objects, and those of the scene that share an atlas with them."""
    chosen = list(objects)
    teams = {team for each in _in_teams(chosen) for team in each.recipe.teams}
    return list(dict.fromkeys([*chosen, *teammates_of(teams, scene)]))


def teammates_of(teams: set[str], scene: bpy.types.Scene) -> list[Any]:
    """The objects of the scene that are in any of the teams."""
    members = _in_teams(scene.objects) if teams else ()
    return [each.obj for each in members if each.recipe.teams & teams]


def forget() -> None:
    """Free every cache."""
    _memories.clear()
    forget_images()


def _in_order(
    objects: Iterable[Any], depsgraph: Any, regrouped: bool
) -> Iterator[list[list[Stacked]]]:
    """`_stale_groups`, where a stack looks at another object only once that one's is done."""
    waiting = {obj.name_full: each for obj in objects if (each := Stacked.of(obj))}
    while waiting or regrouped:
        ready = [name for name, each in waiting.items() if not each.looks_at & waiting.keys()]
        yield _stale_groups(
            [waiting.pop(name) for name in ready or list(waiting)], depsgraph, regrouped
        )
        regrouped = False


def _stale_groups(
    candidates: list[Stacked], depsgraph: Any, regrouped: bool
) -> list[list[Stacked]]:
    """The stacks to evaluate, in groups that go together."""
    stacks = [each for each in candidates if each.take_input(depsgraph)]
    due = [each for each in stacks if each.stale or each.state.draft]
    groups = [[each] for each in due if not each.recipe.teams]
    if not (
        regrouped
        or any(each.state.team for each in due)
        or any(
            each.recipe.teams and (each.stale or each.state.draft or each.tapped) for each in stacks
        )
    ):
        return groups
    fresh = {each.obj: each for each in stacks}
    everyone = _in_teams(depsgraph.scene.original.objects)
    members = {each.obj: fresh.get(each.obj, each) for each in everyone}
    members |= {obj: each for obj, each in fresh.items() if each.recipe.teams}
    for group in _connected(each for each in members.values() if each.state.source):
        key = digest(*(each.own_key for each in group))
        if any(each.state.team != key or each.state.draft for each in group):
            for each in group:
                each.stale |= each.state.team != key
                each.state.team = key
            groups.append(group)
    return groups


def _in_teams(objects: Iterable[Any]) -> Iterable[Stacked]:
    stacks = (Stacked.of(obj) for obj in objects if has_stack(obj) and _names_a_team(obj))
    return (each for each in stacks if each and each.recipe.teams)


def _names_a_team(obj: Any) -> bool:
    """A quick look, which spares reading whole recipes in a large scene."""
    return any(getattr(slot.settings, "atlas", "") for slot in obj.texel_stack.steps)


def _connected(stacks: Iterable[Stacked]) -> list[list[Stacked]]:
    groups: list[tuple[set[str], list[Stacked]]] = []
    for each in stacks:
        teams, members = set(each.recipe.teams), [each]
        for other in [group for group in groups if group[0] & teams]:
            groups.remove(other)
            teams, members = teams | other[0], other[1] + members
        groups.append((teams, members))
    return [sorted(members, key=lambda each: each.obj.name_full) for _, members in groups]


def _is_heavy(stacked: Stacked) -> bool:
    if stacked.state.draft:
        return True
    timed = zip(stacked.recipe.steps, stacked.state.reports, strict=False)
    return sum(report.seconds or 0 for step, report in timed if step.draft() != step) > _HEAVY


def _task(stacked: Stacked, draft: bool, depsgraph: Any) -> Task:
    mesh, recipe = stacked.mesh(depsgraph), stacked.recipe
    if draft:
        recipe = Recipe(tuple(step.draft() for step in recipe.steps), recipe.texture_size)
    memory, _ = _memories.pop(stacked.obj.session_uid, (Memory(), 0))
    # Small meshes cost more to remember than their corners say.
    corners = len(mesh.topology.corner_vertex) + 3000
    room = _REMEMBERED_CORNERS - corners - sum(size for _, size in _memories.values())
    while room < 0 and _memories:
        room += _memories.popitem(last=False)[1][1]
    _memories[stacked.obj.session_uid] = memory, corners
    return Task(mesh, recipe, memory, stacked.obj.name)
