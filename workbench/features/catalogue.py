"""Everything that the program offers, gathered from the other modules of `workbench.features`."""

import pkgutil
from importlib import import_module

from workbench import features

FEATURES: list[features.Feature] = sorted(
    (
        import_module(f"{features.__name__}.{module.name}").FEATURE
        for module in pkgutil.iter_modules(features.__path__)
        if module.name != "catalogue"
    ),
    key=lambda feature: feature.rank,
)
PANELS = [panel for feature in FEATURES for panel in feature.panels]
COMMANDS = {
    name: (f"workbench.cli.commands.{name.replace('-', '_')}:COMMAND", summary)
    for feature in FEATURES
    for name, summary in feature.commands.items()
}
EXAMPLES = [example for feature in FEATURES for example in feature.examples]
SAVED_TYPES = {tag: reference for feature in FEATURES for tag, reference in feature.saved_types.items()}
DRAWINGS = {analysis: reference for feature in FEATURES for analysis, reference in feature.drawings.items()}


def panel_for(item: object) -> features.PanelEntry:
    reference = f"{type(item).__module__}:{type(item).__qualname__}"
    return next(entry for entry in PANELS if entry.item == reference)
