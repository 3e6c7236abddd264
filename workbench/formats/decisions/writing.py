"""What a format can hold of decisions and utilities."""

import math
from collections.abc import Collection, Iterator

from workbench.errors import InputError
from workbench.models.decisions.definitions import Memory, Utility
from workbench.models.decisions.nodes import MEMORY_IN_WORDS, is_decision, memory_of
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node


def check_held(node: Node, title: str, holds: Collection[str]) -> None:
    if "decisions" not in holds:
        kind = "decision" if is_decision(node) else "utility"
        raise InputError(f"“{node.name}” is a {kind} node, which {title} cannot hold. Save as .xdsl, .net or .dne.")
    if isinstance(node.definition, Utility) and node.definition.amounts.min() == -math.inf and "forbidden" not in holds:
        raise InputError(
            f"“{node.name}” forbids a case, which {title} cannot say. Save as .dne, or give it a very low utility."
        )


def other_memory(network: Network, holds: Collection[str]) -> Memory | None:
    """The diagram's, if the format's own convention differs."""
    own = "limited" if "limited memory" in holds else "full"
    return memory_of(network) if any(map(is_decision, network.nodes)) and memory_of(network) != own else None


def memory_warning(network: Network, title: str, holds: Collection[str]) -> Iterator[str]:
    if (memory := other_memory(network, holds)) and sum(map(is_decision, network.nodes)) > 1:
        theirs = MEMORY_IN_WORDS["limited" if memory == "full" else "full"]
        yield (
            f"This diagram has {memory} memory, but other programs take it that in {title} {theirs}, and may find "
            "another strategy."
        )
