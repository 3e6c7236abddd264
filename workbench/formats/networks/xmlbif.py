"""XMLBIF 0.3, as Weka, aGrUM and BNJ write it, and JavaBayes' older form."""

from pathlib import Path
from typing import BinaryIO
from xml.etree.ElementTree import Element

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.decisions.reading import set_utilities
from workbench.formats.files import plain_name
from workbench.formats.networks import NetworkFile
from workbench.formats.networks.builder import NetworkBuilder, unsupported
from workbench.formats.networks.export import Dialect, Export, numbers_text
from workbench.formats.networks.labelled_rows import Block, set_tables
from workbench.formats.networks.tokens import parse_numbers
from workbench.formats.networks.xml_tree import XmlFile, add, at_line, texts, xml_lines, xml_safe
from workbench.models.networks.discrete_form import full_table


def _legal(name: str) -> str:
    return xml_safe(name).strip() or "_"


def _text(text: str) -> str:
    """A description is written as a property, in which pgmpy allows no second equals sign."""
    return xml_safe(text).replace("=", ":")


_DIALECT = Dialect("XMLBIF", frozenset({"position", "description"}), _legal, _legal, _text)


def read(path: Path, progress: Progress) -> NetworkFile:
    file, builder = XmlFile(path, progress), NetworkBuilder(plain_name(path))
    if len(networks := list(file.root.iter("network"))) != 1:
        way_out = "Rename it to .xdsl" if file.root.tag == "smile" else "Check that it is an XMLBIF file of one network"
        raise InputError(f"it holds {len(networks)} NETWORK elements, not one. {way_out}.")
    (network,) = networks
    builder.call_it("".join(texts(network, "name")))
    kinds = {}
    for variable in network.findall("variable"):
        with at_line(file.lines[variable]):
            kinds["".join(texts(variable, "name"))] = _variable(variable, builder)
    for definition in network.findall("definition"):
        with at_line(file.lines[definition]):
            numbers = parse_numbers(" ".join(texts(definition, "table")))
            name, parents = "".join(texts(definition, "for")), texts(definition, "given")
            if kinds.get(name) == "decision":
                builder.set_decision(name, parents)
                del kinds[name]
            elif kinds.get(name) == "utility":
                set_utilities(builder, name, parents, numbers)
            else:
                builder.set_numbers(name, parents, numbers)
    for name in (name for name, kind in kinds.items() if kind == "decision"):
        builder.set_decision(name, ())
    set_tables(builder, [_older_block(element, file) for element in network.findall("probability")], at_line)
    return builder.build(file.comments)


def _variable(variable: Element, builder: NetworkBuilder) -> str:
    """Declares it, and gives its kind."""
    name, properties = "".join(texts(variable, "name")), texts(variable, "property")
    for kind in (variable.get("type", "nature"), *texts(variable, "type")):
        if kind.lower() not in ("nature", "chance", "discrete", "decision", "utility"):
            raise unsupported(name, kind.lower())
    description = "\n".join(text for text in properties if text and "=" not in text)
    kind = variable.get("type", "".join(texts(variable, "type"))).lower()
    if kind == "utility":
        builder.add_utility(name, description=description)
    else:
        builder.add_node(name, texts(variable, "outcome") or texts(variable, "value"), description=description)
    for text in properties:
        builder.add_property(name, text)
    return kind


def _older_block(element: Element, file: XmlFile) -> Block:
    block = Block(file.lines[element], "".join(texts(element, "for")), texts(element, "given"))
    for part in element:
        if part.tag in ("table", "default", "entry"):
            with at_line(file.lines[part]):
                numbers = parse_numbers(" ".join(table.text or "" for table in part.iter("table")))
            block.entries.append((file.lines[part], texts(part, "value") if part.tag == "entry" else part.tag, numbers))
    return block


def write(content: NetworkFile, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    export, root = Export(content.document, _DIALECT), Element("BIF", VERSION="0.3")
    document, network = export.document, add(root, "NETWORK")
    add(network, "NAME", document.name)
    for node in document.network.nodes:
        variable = add(network, "VARIABLE", TYPE="nature")
        add(variable, "NAME", node.name)
        for state in node.states:
            add(variable, "OUTCOME", state)
        if node.description:
            add(variable, "PROPERTY", f"description = {node.description}")
        if point := document.drawing.positions.get(node.name):
            add(variable, "PROPERTY", f"position = ({point[0]:.0f}, {point[1]:.0f})")
    for node in document.network.nodes:
        progress.check()
        definition = add(network, "DEFINITION")
        add(definition, "FOR", node.name)
        for parent in node.parent_names:
            add(definition, "GIVEN", parent)
        add(definition, "TABLE", numbers_text(full_table(document.network, node)))
    return export.write(file, xml_lines(root), "<!-- {} -->", progress)
