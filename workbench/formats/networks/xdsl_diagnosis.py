"""GeNIe's marks for faults and tests. Its costs are not read; ours travel in the comment."""

from xml.etree.ElementTree import Element

from workbench.models.networks.diagnostic_parts import DiagnosticPart, Fault, Observable
from workbench.models.networks.node import Node


def diagnostic_of(element: Element) -> DiagnosticPart | None:
    if element.get("diagtype") == "observation":
        return Observable()
    faulty = tuple(index for index, state in enumerate(element.findall("state")) if state.get("fault") == "true")
    return Fault(faulty) if faulty and element.get("diagtype") == "target" else None


def mark_diagnostic(element: Element, node: Node) -> None:
    if isinstance(node.diagnostic, Observable):
        element.attrib.update(diagtype="observation", ranked="true")
    elif node.faulty_states:
        element.attrib.update(diagtype="target", ranked="true")
    for state in element.findall("state"):
        if state.get("id") in node.faulty_states:
            state.set("fault", "true")
