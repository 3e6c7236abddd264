"""The examples, grouped by what a newcomer wants to do."""

from workbench.features import Example
from workbench.features.catalogue import EXAMPLES, PANELS

_AIMS = {
    "Tables with gaps, and Bayesian networks": ("data", "fill", "network", "explain", "impute"),
    "Find structure, and predict": ("structure", "classify", "regression", "kept"),
    "Time series and positions": ("sequences", "positioning"),
    "How far to trust a result": ("bounds", "bayes"),
    "Images, signals and texts": ("denoise", "stemma"),
}


def example_groups() -> dict[str, list[Example]]:
    """The examples of a panel that is not named above go under its own title."""
    aims = {entry.name: entry.title for entry in PANELS} | {name: aim for aim in _AIMS for name in _AIMS[aim]}
    groups: dict[str, list[Example]] = {}
    for example in EXAMPLES:
        groups.setdefault(aims[example.panel], []).append(example)
    return groups
