"""GeNIe's plates. The tables under `nodes` make a plain network of the first step, and `dynamic` holds the rest."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import get_args
from xml.etree.ElementTree import Element

import numpy as np

from workbench import limits
from workbench.errors import InputError
from workbench.formats.networks import NetworkFile
from workbench.formats.networks.builder import NetworkBuilder
from workbench.formats.networks.export import numbers_text
from workbench.formats.networks.extras import original_names
from workbench.formats.networks.xml_tree import XmlFile, add, at_line
from workbench.models.networks.definitions.probability_rows import check_table_size
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, Parent
from workbench.models.temporal.drawings import steps_covered
from workbench.models.temporal.form import timings
from workbench.models.temporal.nodes import Given, is_temporal, repeating, repeats, tables_of
from workbench.models.temporal.step_length import StepLength, Unit
from workbench.wording import quoted

ReadTable = Callable[[Element, list[str], NetworkBuilder], None]
_WITH_TABLES = ("cpt", "deterministic", "noisymax")
_PLACES = ("plate", "anchor", "terminal", "contemporal")
_MARGIN = 90
_STEP_IN = "step_in_{}"
"""The id of the property that holds a step's length in that unit."""


def check_plate(file: XmlFile) -> None:
    """Refuses by name what a temporal network cannot hold."""
    if all(element.get("dynamic") != "plate" for element in file.root.findall("nodes/*")):
        elements = file.root.findall("dynamic/*")
    else:
        elements = [*file.root.findall("nodes/*"), *file.root.findall("dynamic/*")]
    plate = {element.get("id") for element in file.root.findall("nodes/*[@dynamic='plate']")}
    for element in elements:
        name = element.get("id", "")
        with at_line(file.lines[element]):
            if element.tag not in _WITH_TABLES:
                raise InputError(
                    f"“{name}” is a node of the kind “{element.tag[:40]}”, and a temporal network can hold only chance "
                    "nodes with states. Unroll the model in the program that made the file."
                )
            if element.get("dynamic", "plate") not in _PLACES or ("order" in element.attrib and name not in plate):
                raise InputError(f"“{name}” is temporal, but not in the plate. Unroll the model, or correct the file.")


def with_plate(opened: NetworkFile, file: XmlFile, read_table: ReadTable) -> NetworkFile:
    """`opened` is the network of the first step."""
    places = {element.get("id", ""): element.get("dynamic") for element in file.root.findall("nodes/*")}
    if "plate" not in places.values():
        return opened
    network = opened.document.network
    renamed = {old: new for old, new in original_names(file.comments).items() if new in network.index}
    names = {name: renamed.get(name, name) for name in places}
    anchors = {names[name] for name, place in places.items() if place == "anchor"}
    tables = {names[name]: tables_of(network, network[names[name]]) for name in places if places[name] == "plate"}
    warnings = list(opened.warnings)
    for element in sorted(file.root.findall("dynamic/*"), key=lambda element: _whole(element, "order")):
        name, order = names.get(element.get("id", ""), ""), _whole(element, "order")
        with at_line(file.lines[element]):
            limits.LAG.check(order, f"“{name}”")
            if name not in tables or order < len(tables[name]):
                raise InputError(f"“{element.get('id')}” has a table of order {order} too many. Remove it.")
            earlier = element.findtext("parents", "").split()
            if outside := quoted(parent for parent in earlier if places.get(parent) != "plate"):
                raise InputError(f"“{name}” depends on an earlier step of {outside}, outside the plate. Move it in.")
            parents = [parent for parent in tables[name][-1][0] if parent.name not in anchors]
            parents += [Parent(names[parent], order) for parent in earlier]
            table = _later_table(element, network, network[name], parents, read_table, warnings)
        tables[name] += [tables[name][-1]] * (order - len(tables[name]))
        tables[name].append((tuple(parents), replace(table, zeros_fixed=tables[name][0][1].zeros_fixed)))
    for name, given in tables.items():
        if lasting := quoted(parent.name for parent in given[-1][0] if parent.name in anchors):
            raise InputError(f"{lasting} feeds only step 0 of “{name}”, which has no table for later steps. Add one.")
    dynamic = next(file.root.iterfind("dynamic[@numslices]"), None)
    steps = network.steps if dynamic is None else _whole(dynamic, "numslices")
    if noisy := quoted(
        names[one.get("id", "")] for one in file.root.iter("noisymax") if places[one.get("id", "")] == "plate"
    ):
        warnings.append(f"The noisy nodes in the plate ({noisy}) became full tables, with the same probabilities.")
    network = network.with_nodes(repeating(network[name], tables[name]) for name in tables)
    network = replace(network, steps=steps, step_length=_step_length(file))
    if anchors or any(len(given) > 2 for given in tables.values()):
        warnings.append(
            "This network has initial conditions, or arcs over two steps or more. They were read as GeNIe's manual "
            "describes them, which no file of GeNIe's has confirmed: check those tables."
        )
    return NetworkFile(replace(opened.document, network=network), tuple(warnings))


def _step_length(file: XmlFile) -> StepLength | None:
    for unit in get_args(Unit):
        if (text := file.root.findtext(f"properties/property[@id='{_STEP_IN.format(unit)}']")) is not None:
            with suppress(ValueError):
                if 0 < float(text) < np.inf:
                    return StepLength(float(text), unit)
            raise InputError(f"A step's length is given as “{text[:40]}”. Make it a number above 0.")
    return None


def _whole(element: Element, attribute: str) -> int:
    text = element.get(attribute, "").strip()
    if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise InputError(f"“{attribute}” is “{text[:40]}”. Make it a whole number, 1 or more.")
    return int(text)


def _later_table(
    element: Element, network: Network, node: Node, parents: Sequence[Parent], read: ReadTable, warnings: list[str]
) -> Table:
    """Read in a small network of its own, where each parent is a node whatever its lag."""
    builder = NetworkBuilder(network.name)
    labels = [f"{parent.name} at lag {parent.lag}" for parent in parents]
    for label, parent in zip(labels, parents, strict=True):
        builder.add_node(label, network[parent.name].states)
        builder.set_uniform(label, [])
    builder.add_node(element.get("id", ""), node.states)
    read(element, labels, builder)
    warnings += builder.warnings
    family = builder.build().document.network
    return tables_of(family, family.nodes[-1])[0][1]


class Plate:
    """A network as GeNIe holds it: each table has the node's parents within the step, and those of lower orders.

    `first_step` is a plain document to write as any other, and `add_to` then adds the rest.
    """

    def __init__(self, document: NetworkDocument) -> None:
        network = self._network = document.finished_network()
        self.first_step = document
        if not is_temporal(network):
            return
        self._timings = dict(zip(network.names, timings(network), strict=True))
        self._anchors = self._find_anchors()
        self._steps = steps_covered(document)
        self._tables = {node.name: self._widened(node) for node in network.nodes if repeats(node)}
        for node in network.nodes:
            tables_of(network, node)
        firsts = []
        for name, ((parents, table), *later) in self._tables.items():
            zeros_fixed = table.zeros_fixed and all(other.zeros_fixed for _, other in later)
            firsts.append(replace(network[name], parents=parents, definition=replace(table, zeros_fixed=zeros_fixed)))
        self.first_step = replace(document, network=network.with_nodes(firsts))

    def _find_anchors(self) -> set[str]:
        """The constant nodes that bear on later steps only through the first, if any is a parent of that one."""
        network = self._network
        lasting: set[str] = set()
        waiting = [name for name, timing in self._timings.items() if timing != "constant"]
        while waiting:
            if (name := waiting.pop()) not in lasting:
                lasting.add(name)
                given = tables_of(network, network[name])
                waiting += [parent.name for parents, _ in given[1:] or given for parent in parents]
        anchors = set(network.names) - lasting
        return anchors if any(anchors.intersection(network.parents[name]) for name in lasting) else set()

    def _widened(self, node: Node) -> list[Given]:
        network = self._network
        widened = []
        for order, (given, table) in enumerate(tables_of(network, node)):
            usable = (one for one in node.parents if one.lag <= order and not (order and one.name in self._anchors))
            parents = tuple(sorted(usable, key=lambda parent: parent.lag))
            shape = [*(len(network[parent.name].states) for parent in parents), len(node.states)]
            check_table_size(node.name, shape)
            ordered = table.probabilities.transpose([*(given.index(one) for one in parents if one in given), -1])
            lacking = [axis for axis, parent in enumerate(parents) if parent not in given]
            widened.append(
                (
                    parents,
                    replace(
                        table,
                        probabilities=np.broadcast_to(np.expand_dims(ordered, lacking), shape),
                        cases=None,
                        seen=None,
                    ),
                )
            )
        return widened

    def add_to(self, root: Element, names: Mapping[str, str], written: NetworkDocument) -> None:
        """`names` are those in the file."""
        if not is_temporal(self._network):
            return
        places = {"repeating": "plate", "final": "terminal"}
        elements = {element.get("id"): element for element in root.findall("nodes/*")}
        for name, timing in self._timings.items():
            if place := "anchor" if name in self._anchors else places.get(timing):
                elements[names[name]].set("dynamic", place)
        root.insert(1, dynamic := Element("dynamic", numslices=str(self._steps)))
        if length := self._network.step_length:
            root.insert(0, properties := Element("properties"))
            add(properties, "property", str(length.size), id=_STEP_IN.format(length.unit))
        for name, tables in self._tables.items():
            for order, (parents, table) in enumerate(tables[1:], 1):
                element = add(dynamic, "cpt", id=names[name], order=str(order))
                if earlier := [names[parent.name] for parent in parents if parent.lag == order]:
                    add(element, "parents", " ".join(earlier))
                add(element, "probabilities", numbers_text(table.probabilities))
        centres = np.array([written.drawing.positions[names[name]] for name in self._tables])
        box = np.concatenate([centres.min(axis=0) - _MARGIN, centres.max(axis=0) + _MARGIN]).round().astype(int)
        plate = Element("plate", leftwidth="0", rightwidth="0")
        plate.text = numbers_text(box)
        for genie in root.findall("extensions/genie"):
            genie.insert(len(genie.findall("comment")), plate)
