"""One run of an analysis for a script: reads the inputs, runs it, and saves the outputs that were asked for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from workbench.analyses.outputs import Product
from workbench.analyses.settings import Settings
from workbench.analyses.tables.importing import ImportSettings
from workbench.analyses.tables.role_choices import OpenQuestionError, RoleSettings
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import check_place, extension
from workbench.formats.registry import Formats
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.roles.settling import as_read
from workbench.scripting.files import Files, formats_of, item_type
from workbench.scripting.finished import Finished
from workbench.scripting.implied import refuse_idle_flags, with_implied
from workbench.scripting.number_nodes import within_format
from workbench.scripting.overwriting import refuse_overwriting
from workbench.scripting.table_roles import with_roles_named
from workbench.scripting.usage import Usage
from workbench.wording import listed


@dataclass(frozen=True)
class Call:
    """`inputs` holds paths, frames or items, and `outputs` paths, by argument. The others are values by name.

    `origins` has, by argument, the files that items were read from.
    With `only_files`, whatever is not saved is lost, so an output that matters must be given a file.
    """

    usage: Usage
    inputs: Mapping[str, object]
    outputs: Mapping[str, Path] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    roles: Mapping[str, Any] = field(default_factory=dict)
    origins: Mapping[str, Path] = field(default_factory=dict)
    only_files: bool = False


def carry_out(call: Call, progress: Progress) -> Finished:
    """The result's warnings begin with what reading and saving had to say."""
    _refuse_overwriting(call)
    analysis = call.usage.analysis
    settings = analysis.settings.parse(call.options)
    files = Files(ImportSettings.parse(call.reading), progress)
    items = with_roles_named(_items(call, files), RoleSettings.parse(call.roles), progress)
    files.notes += [note for item in items.values() if isinstance(item, Dataset) for note in item.notes]
    settings = with_implied(analysis, settings, items)
    if call.usage.own:
        refuse_idle_flags(analysis, settings, items)
    if call.only_files:
        _refuse_unsaved(call, settings, items)
    # A bad place is refused before the long work rather than after.
    wanted = {path: _product(call.usage, argument, path, items) for argument, path in call.outputs.items()}
    for path, product in wanted.items():
        settings, notes = within_format(settings, product.saved, path, items)
        files.notes += notes
    if analysis.remarks is not None:
        files.notes += analysis.remarks(items, settings)
    inputs = analysis.inputs_from(items)
    try:
        finished = Finished(analysis, items, inputs, settings, analysis(inputs, settings, progress))
    except OpenQuestionError as error:
        flags = {name: option.flag for name, option in call.usage.role_options.items()}
        raise OpenQuestionError(error.table, error.question.roles, flags) from None
    made = {path: finished.product(product, progress) for path, product in wanted.items()}
    for path, (item, warnings) in made.items():
        files.notes += warnings
        files.save(item, _formats(wanted[path]), path)
    warnings = tuple(dict.fromkeys((*files.notes, *finished.result.warnings)))
    return replace(finished, result=replace(finished.result, warnings=warnings))


def _items(call: Call, files: Files) -> dict[str, object]:
    """By the names of the analysis's inputs."""
    items = {}
    for argument, sources in call.usage.inputs.items():
        given = call.inputs.get(argument)
        if given is None:
            continue
        item = files.item(given, [source.kind for source in sources])
        source = next((source for source in sources if isinstance(item, item_type(source.kind))), None)
        if source is None:
            raise InputError(
                f"“{argument.lstrip('-')}” is not of the right kind. It should be: {sources[0].shown.help}"
            )
        if source.shown.as_read and isinstance(item, Dataset) and item.recipe is None:
            item = as_read(item)
        items[source.name] = item
    files.refuse_idle_options({name: call.usage.import_options[name].flag for name in call.reading})
    return items


def _available(products: tuple[Product, ...], given: Collection[str]) -> list[Product]:
    return [product for product in products if not product.saved.needs or product.saved.needs in given]


def _refuse_unsaved(call: Call, settings: Settings, given: Collection[str]) -> None:
    for argument, products in call.usage.outputs.items():
        if argument in call.outputs:
            continue
        for product in _available(products, given)[:1]:
            if product.saved.suggested or {*product.uses} & {*given, *settings.model_fields_set}:
                raise InputError(f"The {product.name} would be lost. Name a file for that with {argument}.")


def _product(usage: Usage, argument: str, path: Path, given: Mapping[str, object]) -> Product:
    products = _available(usage.outputs[argument], given)
    if not products:
        needed = usage.outputs[argument][0].saved.needs
        source = next(source for source in usage.analysis.sources if source.name == needed)
        raise InputError(f"{argument} and {source.argument} go together. Give both, or neither.")
    by_extension = {suffix: product for product in reversed(products) for suffix in _extensions(product, given)}
    under_any_name = next((product for product in products if _formats(product).under_any_name), None)
    if (chosen := by_extension.get(extension(path), under_any_name)) is None:
        known = listed((suffix for product in products for suffix in _extensions(product, given)), 30)
        raise InputError(f"{path.name}: this result can be saved as {known}. Use one of those.")
    check_place(path)
    return chosen


def _extensions(product: Product, items: Mapping[str, object]) -> Sequence[str]:
    return product.saved.suits(items) if product.saved.suits else list(_formats(product).writable)


def _refuse_overwriting(call: Call) -> None:
    read = {argument: path for argument, path in call.inputs.items() if isinstance(path, Path)}
    refits = [
        (output, argument)
        for output, products in call.usage.outputs.items()
        for argument, sources in call.usage.inputs.items()
        if any(product.saved.refits == source.name for product in products for source in sources)
    ]
    refuse_overwriting(call.outputs, {**call.origins, **read}, refits)


def _formats(product: Product) -> Formats[Any]:
    formats = formats_of(Dataset if product.kind is tuple else product.kind, product.saved.formats)
    assert formats is not None
    return formats
