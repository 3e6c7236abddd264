"""GeNIe's XDSL."""

from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import BinaryIO, assert_never
from xml.etree.ElementTree import Element

import numpy as np

from workbench.arrays import Floats
from workbench.engine.networks import noisy_max
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.decisions.reading import apply_weights, set_utilities
from workbench.formats.files import plain_name
from workbench.formats.networks import NetworkFile
from workbench.formats.networks.builder import NetworkBuilder, shaped, unsupported
from workbench.formats.networks.equations import equation_text, read_equation
from workbench.formats.networks.export import Dialect, Export, numbers_text
from workbench.formats.networks.names import identifier
from workbench.formats.networks.tokens import parse_numbers
from workbench.formats.networks.xdsl_diagnosis import diagnostic_of, mark_diagnostic
from workbench.formats.networks.xdsl_drawing import add_drawing, read_drawing, text_of
from workbench.formats.networks.xml_tree import XmlFile, add, at_line, xml_lines, xml_safe
from workbench.formats.temporal.plates import Plate, check_plate, with_plate
from workbench.models.decisions.definitions import Decision, Utility
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.discrete_form import tabular
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node
from workbench.wording import quoted

_TAGS = ("cpt", "deterministic", "noisymax", "equation", "decision", "utility", "mau")
_KINDS_HELD = {"deterministic", "noisy", "numbers", "logarithmic", "decisions"}


def _legal(name: str) -> str:
    return identifier(name, any_alphabet=True)


_DIALECT = Dialect(
    "XDSL",
    frozenset(
        {"title", "description", "position", "colour", "about", "notes", "submodels", "diagnostic"} | _KINDS_HELD
    ),
    _legal,
    _legal,
    xml_safe,
    parents_first=True,
    needs_positions=True,
)


def read(path: Path, progress: Progress) -> NetworkFile:
    file, builder = XmlFile(path, progress), NetworkBuilder(plain_name(path))
    if file.root.tag != "smile":
        raise InputError(f"it starts with <{file.root.tag[:40]}>, not <smile>. Check that GeNIe saved it.")
    genie = next(file.root.iterfind("extensions/genie"), Element("genie"))
    builder.call_it(genie.get("name", file.root.get("id", "")))
    builder.description = text_of(genie, "comment")
    drawn, nodes = {node.get("id"): node for node in genie.iter("node")}, file.root.findall("nodes/*")
    check_plate(file)
    for element in nodes:
        with at_line(file.lines[element]):
            name, kind = element.get("id", ""), element.tag
            if kind not in _TAGS:
                raise unsupported(name, kind)
            look, states = drawn.get(name, Element("node")), [state.get("id", "") for state in element.findall("state")]
            details = {"title": text_of(look, "name"), "description": text_of(look, "comment")}
            if kind == "equation":
                builder.add_number(name, diagnostic=diagnostic_of(element), **details)
            elif kind == "utility":
                builder.add_utility(name, **details)
            elif kind != "mau":
                builder.add_node(name, states, None, diagnostic=diagnostic_of(element), **details)
    for element in _parents_first([element for element in nodes if element.tag != "mau"]):
        parents = element.findtext("parents", "").split()
        if genie.get("app", "").startswith("aGrUM"):
            # aGrUM lists the parents from the fastest to the slowest, against the format.
            parents.reverse()
        with at_line(file.lines[element]):
            _table(element, parents, builder, progress)
    apply_weights(builder, file.root.findall("nodes/mau"))
    read_drawing(genie, builder)
    if bounded := quoted(element.get("id") for element in nodes if _is_bounded(element)):
        builder.warnings.append(f"The lower and upper bounds of {bounded} are ignored: a number node has none.")
    if file.root.find("cases/*") is not None:
        builder.warnings.append("The cases saved in the file were left out.")
    return with_plate(builder.build(file.comments), file, partial(_table, progress=progress))


def _parents_first(nodes: list[Element]) -> list[Element]:
    """GeNIe writes them so. A formula can be read only once it is known which of its parents are on a log scale."""
    by_name = {element.get("id", ""): element for element in nodes}
    parents = {name: element.findtext("parents", "").split() for name, element in by_name.items()}
    if not any(element.tag == "equation" for element in nodes):
        return nodes
    try:
        return [by_name[name] for name in TopologicalSorter(parents).static_order() if name in by_name]
    except CycleError:
        return nodes


def _is_bounded(element: Element) -> bool:
    ends = (definition.get(end, "inf") for definition in element.findall("definition") for end in ("lower", "upper"))
    return any("inf" not in end.lower() for end in ends)


def _table(element: Element, parents: list[str], builder: NetworkBuilder, progress: Progress) -> None:
    node = builder.node(element.get("id", ""))
    if element.tag == "equation":
        read_equation(builder, node.name, parents, element.findtext("definition", ""), progress)
    elif element.tag == "decision":
        builder.set_decision(node.name, parents)
    elif element.tag == "utility":
        set_utilities(builder, node.name, parents, parse_numbers(element.findtext("utilities", "")))
    elif element.tag == "cpt":
        builder.set_numbers(node.name, parents, parse_numbers(element.findtext("probabilities", "")))
    elif element.tag == "deterministic":
        outcomes = [node.state_index(state) for state in element.findtext("resultingstates", "").split()]
        builder.set_outcomes(node.name, parents, outcomes)
    else:
        shape = builder.shape(node.name, parents, NoisyMax)
        rows = shaped(node.name, parse_numbers(element.findtext("parameters", "")), shape)
        strengths = shaped(node.name, parse_numbers(element.findtext("strengths", "")), (shape[0] - 1,))
        sizes = [len(builder.node(parent).states) for parent in parents]
        # Each parent's rows stand in the order of its strengths, which list its states by index.
        for order, cause in zip(
            noisy_max.by_cause(strengths, sizes), noisy_max.by_cause(rows, sizes)[:-1], strict=False
        ):
            if sorted(order) != list(range(len(order))):
                raise InputError(f"the strengths of “{node.name}” must list each state of each parent once.")
            cause[...] = cause[np.argsort(order)]
        builder.set_table(node.name, parents, rows, NoisyMax)


def write(content: NetworkFile, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    plate = Plate(content.document)
    export = Export(plate.first_step, _DIALECT)
    network = export.document.network
    root = Element("smile", version="1.0", id=_legal(network.name), numsamples="10000")
    nodes = add(root, "nodes")
    for node in network.nodes:
        progress.check()
        _add_node(nodes, network, node)
    add_drawing(add(add(root, "extensions"), "genie", version="1.0", name=network.name), export.document, _legal)
    plate.add_to(root, export.names, export.document)
    return export.write(file, xml_lines(root), "<!-- {} -->", progress)


def _add_node(nodes: Element, network: Network, node: Node) -> None:
    if node.is_number:
        add(_declare(nodes, "equation", node), "definition", equation_text(network, node))
        return
    if isinstance(node.definition, Decision):
        _declare(nodes, "decision", node)
        return
    if isinstance(node.definition, Utility):
        add(_declare(nodes, "utility", node), "utilities", numbers_text(node.definition.amounts))
        return
    definition = tabular(network, node)
    match definition:
        case Table():
            add(_declare(nodes, "cpt", node), "probabilities", numbers_text(definition.probabilities))
        case Rule():
            outcomes = " ".join(node.states[state] for state in definition.outcomes)
            add(_declare(nodes, "deterministic", node), "resultingstates", outcomes)
        case NoisyMax():
            _add_causes(_declare(nodes, "noisymax", node), definition.by_cause(network.family(node)))
        case _:
            assert_never(definition)


def _declare(nodes: Element, tag: str, node: Node) -> Element:
    element = add(nodes, tag, id=node.name)
    for state in node.states_if_any:
        add(element, "state", id=state)
    mark_diagnostic(element, node)
    if node.parents:
        add(element, "parents", " ".join(node.parent_names))
    return element


def _add_causes(element: Element, by_cause: list[Floats]) -> None:
    *causes, leak = by_cause
    # GeNIe wants each parent's last row to be one that has no effect.
    orders = [np.argsort(~noisy_max.has_effect(cause), kind="stable") for cause in causes]
    add(element, "strengths", numbers_text(np.concatenate(orders)))
    rows = [cause[order] for cause, order in zip(causes, orders, strict=True)]
    add(element, "parameters", numbers_text(np.vstack([*rows, leak])))
