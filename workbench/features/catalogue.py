"""Everything that the program offers, gathered from the other modules of `workbench.features`."""

import pkgutil
from importlib import import_module

from workbench import features
from workbench.lazy import reference_to

FEATURES: list[features.Feature] = sorted(
    (
        import_module(f"{features.__name__}.{module.name}").FEATURE
        for module in pkgutil.iter_modules(features.__path__)
        if module.name != "catalogue"
    ),
    key=lambda feature: feature.rank,
)
PANELS = [panel for feature in FEATURES for panel in feature.panels]
ANALYSES = {entry.name: entry for feature in FEATURES for entry in feature.analyses}
FILE_KINDS = [kind for feature in FEATURES for kind in feature.files]
EXAMPLES = [example for feature in FEATURES for example in feature.examples]
SAVED_TYPES = {tag: reference for feature in FEATURES for tag, reference in feature.saved_types.items()}


def panel_for(item: object) -> features.PanelEntry:
    return next(entry for entry in PANELS if entry.item == reference_to(type(item)))
