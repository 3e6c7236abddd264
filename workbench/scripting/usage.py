"""What a script may give an analysis, worked out from the analysis's declaration."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from workbench.analyses.analysis import AnyAnalysis
from workbench.analyses.inputs import Source
from workbench.analyses.outputs import Product, Saved
from workbench.analyses.settings import Option
from workbench.analyses.tables.importing import ImportSettings
from workbench.analyses.tables.role_choices import RoleSettings
from workbench.models.tables.dataset import Dataset

Part = TypeVar("Part")

ROWS = Product("rows", Dataset, Saved("Where to save the rows that it makes, or else its first table."))
"""All that `workbench run` saves."""


@dataclass(frozen=True, eq=False)
class Usage:
    """That of the analysis's `own` command, or else of `workbench run`, where each input and option has a flag.

    Inputs and outputs go by their arguments, such as `table` or `--out`.
    """

    analysis: AnyAnalysis
    own: bool

    @cached_property
    def inputs(self) -> Mapping[str, tuple[Source, ...]]:
        sources = (source for source in self.analysis.sources if source.name not in self._unserved)
        return _grouped((source.argument if self.own else source.flag, source) for source in sources)

    @cached_property
    def outputs(self) -> Mapping[str, tuple[Product, ...]]:
        products = self.analysis.products if self.own else (ROWS,)
        return _grouped((product.saved.argument, product) for product in products)

    @property
    def file_helps(self) -> Mapping[str, str]:
        """What each input and output is."""
        return {
            **{argument: sources[0].shown.help for argument, sources in self.inputs.items()},
            **{argument: products[0].saved.help for argument, products in self.outputs.items()},
        }

    @cached_property
    def options(self) -> Mapping[str, Option]:
        declared = self.analysis.settings.options().items()
        if self.own:
            return {name: option for name, option in declared if option.shown.in_command}
        return {name: option for name, option in declared if name not in self._unserved}

    @cached_property
    def import_options(self) -> Mapping[str, Option]:
        """They apply to every table file that is read. One whose flag the analysis has taken is spelled `--read-…`."""
        return self._for_tables(ImportSettings.options())

    @cached_property
    def role_options(self) -> Mapping[str, Option]:
        """They apply to every table that is given. An option of the analysis may stand in for the one of its flag."""
        own = {option.flag for option in self.analysis.settings.options().values() if option.shown.role}
        declared = RoleSettings.options().items()
        return self._for_tables({name: option for name, option in declared if option.flag not in own})

    def _for_tables(self, options: Mapping[str, Option]) -> Mapping[str, Option]:
        if not any(source.kind is Dataset for source in self.analysis.sources):
            return {}
        taken = {option.flag for option in self.analysis.settings.options().values()}
        return {name: _respelled(option) if option.flag in taken else option for name, option in options.items()}

    def is_required(self, argument: str) -> bool:
        """Whether the command line cannot do without this argument, whatever the others are."""
        if argument in self.outputs:
            return all(product.saved.suggested for product in self.outputs[argument])
        sources = self.inputs[argument]
        # Such a file stands in for what the window has the user type.
        replaces_typing = not argument.startswith("--") and not sources[0].shown.in_form
        return len(sources) > 1 or replaces_typing or not sources[0].has_default

    @property
    def _unserved(self) -> set[str]:
        """What only serves outputs that cannot be saved this way."""
        return set() if self.own else {name for product in self.analysis.products for name in product.uses}


def _grouped(pairs: Iterable[tuple[str, Part]]) -> dict[str, tuple[Part, ...]]:
    groups: dict[str, tuple[Part, ...]] = {}
    for argument, part in pairs:
        groups[argument] = (*groups.get(argument, ()), part)
    return groups


def _respelled(option: Option) -> Option:
    return replace(option, shown=replace(option.shown, flag=f"read{option.flag[1:]}"))
