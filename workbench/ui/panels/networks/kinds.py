"""The one table from a definition's type to its card and editor."""

from collections.abc import Mapping

from workbench.models.decisions.definitions import Decision, Utility
from workbench.models.networks.definition import Definition
from workbench.models.networks.definitions.linear_gaussian import LinearGaussian
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.definitions.ranked import Ranked
from workbench.models.networks.definitions.repeating import Repeating
from workbench.models.networks.definitions.rule import Rule
from workbench.models.networks.definitions.table import Table
from workbench.models.networks.node import Node
from workbench.ui.panels.networks import chance_kinds, number_kind, ranked_kind
from workbench.ui.panels.networks.decisions.kinds import DECISION, UTILITY
from workbench.ui.panels.networks.kind import Kind
from workbench.ui.panels.networks.repeating_kind import REPEATING

KINDS: Mapping[type[Definition], Kind] = {
    Table: chance_kinds.TABLE,
    NoisyMax: chance_kinds.NOISY,
    Ranked: ranked_kind.RANKED,
    Rule: chance_kinds.DETERMINISTIC,
    LinearGaussian: number_kind.NUMBER,
    Repeating: REPEATING,
    Decision: DECISION,
    Utility: UTILITY,
}
"""In the order in which they are offered."""


def kind_of(node: Node) -> Kind:
    return KINDS[type(node.definition)]
