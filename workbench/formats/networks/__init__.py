"""The formats in which networks are opened and saved."""

from dataclasses import dataclass

from workbench.formats.registry import Format, Formats
from workbench.models.networks.document import NetworkDocument


@dataclass(frozen=True)
class NetworkFile:
    """`warnings` say what had to be repaired in reading."""

    document: NetworkDocument
    warnings: tuple[str, ...] = ()


WITH_NUMBER_NODES = (".xdsl", ".net", ".json")

NETWORKS: Formats[NetworkFile] = Formats(
    "networks",
    (
        Format(
            "Bayesian Interchange Format",
            (".bif",),
            "workbench.formats.networks.bif:read",
            "workbench.formats.networks.bif:write",
        ),
        Format("GeNIe", (".xdsl",), "workbench.formats.networks.xdsl:read", "workbench.formats.networks.xdsl:write"),
        Format("Hugin", (".net",), "workbench.formats.networks.net:read", "workbench.formats.networks.net:write"),
        Format("Hugin class", (".oobn",), "workbench.formats.networks.net:read"),
        Format(
            "Netica", (".dne", ".dnet"), "workbench.formats.networks.dne:read", "workbench.formats.networks.dne:write"
        ),
        Format(
            "XMLBIF",
            (".xmlbif", ".bifxml", ".xml"),
            "workbench.formats.networks.xmlbif:read",
            "workbench.formats.networks.xmlbif:write",
        ),
        Format("UAI", (".uai",), "workbench.formats.networks.uai:read", "workbench.formats.networks.uai:write"),
        Format(
            "Microsoft Belief Networks",
            (".dsc",),
            "workbench.formats.networks.dsc:read",
            "workbench.formats.networks.dsc:write",
        ),
        Format(
            "JSON layout",
            (".json",),
            "workbench.formats.networks.json_layout:read",
            "workbench.formats.networks.json_layout:write",
            signature=rb'(?s)"nodes"\s*:\s*\[\s*\{.*"(?:table|rows)"\s*:\s*\[',
        ),
    ),
)
