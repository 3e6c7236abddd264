"""Named groups of nodes in a drawing, each of which can be folded into one box. They change no probability."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from workbench import limits
from workbench.checks import require

NO_ROOM = (0.0, 0.0, 0.0, 0.0)
_BOX = "\0"


@dataclass(frozen=True)
class Submodel:
    """`nodes` are those directly in it, and `inside` names the submodel that it lies in, if any.

    `room` is how far its neighbours moved left, up, right and down when it was opened, so that they can move back.
    """

    name: str
    nodes: tuple[str, ...] = ()
    inside: str = ""
    folded: bool = True
    description: str = ""
    room: tuple[float, float, float, float] = NO_ROOM


def box_key(name: str) -> str:
    """Stands for a submodel among the names of nodes."""
    return _BOX + name


def submodel_of(key: str) -> str | None:
    """None for the name of a node."""
    return key[1:] if key.startswith(_BOX) else None


@dataclass(frozen=True)
class Nesting:
    """Each submodel comes after the one that it lies in. The empty name stands for the whole drawing."""

    submodels: tuple[Submodel, ...]

    def check(self, nodes: Collection[str]) -> None:
        depths = {"": 0}
        for submodel in self.submodels:
            require(submodel.name not in depths and submodel.inside in depths, "the submodels do not nest")
            depths[submodel.name] = depths[submodel.inside] + 1
        limits.NESTING.check(max(depths.values()), "the submodels")
        members = [name for submodel in self.submodels for name in submodel.nodes]
        require(len(members) == len(self.homes) and all(name in nodes for name in members), "a submodel lacks a node")
        require(all(self.contents.values()), "a submodel is empty")

    @cached_property
    def by_name(self) -> Mapping[str, Submodel]:
        return {submodel.name: submodel for submodel in self.submodels}

    @cached_property
    def homes(self) -> Mapping[str, str]:
        """The submodel that each node is directly in, if it is in any."""
        return {name: submodel.name for submodel in self.submodels for name in submodel.nodes}

    @cached_property
    def contents(self) -> Mapping[str, list[str]]:
        """Each submodel's nodes, at any depth."""
        found = {submodel.name: list(submodel.nodes) for submodel in self.submodels}
        for submodel in reversed(self.submodels):
            if submodel.inside:
                found[submodel.inside] += found[submodel.name]
        return found

    @cached_property
    def visible(self) -> list[Submodel]:
        """Those that lie in no folded one."""
        return [each for each in self.submodels if not any(outer.folded for outer in self.around(box_key(each.name)))]

    @cached_property
    def hidden_in(self) -> Mapping[str, str]:
        """For each node that is out of sight, the key of the box that stands for it."""
        return {name: box_key(each.name) for each in self.visible if each.folded for name in self.contents[each.name]}

    def home_of(self, key: str) -> str:
        name = submodel_of(key)
        return self.homes.get(key, "") if name is None else self.by_name[name].inside

    def around(self, key: str) -> list[Submodel]:
        """The submodels that hold a node or box, the outermost first."""
        found: list[Submodel] = []
        while home := self.home_of(key):
            found.insert(0, self.by_name[home])
            key = box_key(home)
        return found

    def nodes_of(self, key: str) -> list[str]:
        name = submodel_of(key)
        return [key] if name is None else self.contents[name]

    def within(self, nodes: Collection[str]) -> tuple[Submodel, ...]:
        """With only these nodes, and without the submodels that this leaves empty."""
        kept = tuple(replace(each, nodes=tuple(n for n in each.nodes if n in nodes)) for each in self.submodels)
        contents = Nesting(kept).contents
        return tuple(each for each in kept if contents[each.name])

    def with_node_names(self, new_names: Mapping[str, str]) -> tuple[Submodel, ...]:
        return tuple(replace(each, nodes=tuple(new_names.get(n, n) for n in each.nodes)) for each in self.submodels)

    def with_name(self, old: str, new: str) -> tuple[Submodel, ...]:
        def renamed(name: str) -> str:
            return new if name == old else name

        return tuple(replace(each, name=renamed(each.name), inside=renamed(each.inside)) for each in self.submodels)

    def with_home(self, keys: Collection[str], home: str) -> tuple[Submodel, ...]:
        """These nodes and boxes moved into a submodel, which must not be or lie in one of them."""
        nodes = tuple(key for key in keys if submodel_of(key) is None)
        moved = []
        for each in self.submodels:
            kept = tuple(name for name in each.nodes if name not in keys)
            inside = home if box_key(each.name) in keys else each.inside
            moved.append(replace(each, nodes=kept + nodes if each.name == home else kept, inside=inside))
        unordered = Nesting(tuple(moved))
        ordered = Nesting(tuple(sorted(moved, key=lambda each: len(unordered.around(box_key(each.name))))))
        return ordered.within(ordered.homes)
