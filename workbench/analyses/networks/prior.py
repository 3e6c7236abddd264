"""The option for the prior, which every analysis that learns a network's tables shares."""

from typing import Any

from workbench.analyses.settings import option


def pseudo_count_option(**details: Any) -> Any:
    help = (
        "Imaginary cases added to every table cell. Left empty, thin rows lean towards their node's overall "
        "distribution, as far as the data supports."
    )
    return option(None, "Pseudo-count", help, blank="Chosen by the data", **details)
