"""Opening, running and saving."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from workbench.analyses.listing import analysis_named
from workbench.analyses.tables.importing import ImportSettings
from workbench.analyses.tables.role_choices import RoleSettings
from workbench.api.keywords import call_from, option_values
from workbench.api.report import report_in_another_process
from workbench.api.results import Result
from workbench.api.things import Model, Network, Project, Table, item_from
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.features.catalogue import ANALYSES
from workbench.models.networks import network as networks
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.edits import add_arcs
from workbench.models.networks.layout import placed
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.intervals import node_for
from workbench.models.tables.number_columns import nodes_for
from workbench.scripting.call import carry_out
from workbench.scripting.files import Files, formats_of
from workbench.scripting.table_roles import with_roles_named
from workbench.scripting.usage import Usage
from workbench.wording import listed

AnyPath = str | os.PathLike[str]


def table(source: object, name: str | None = None, **flags: Any) -> Table:
    """A table from a file, a pandas DataFrame or an Arrow table. `flags` are such as `decimal` and `group`."""
    values = option_values({**ImportSettings.options(), **RoleSettings.options()}, flags, "wb.table")
    roles = RoleSettings.parse({name: values.pop(name) for name in RoleSettings.options() if name in values})
    item = with_roles_named({"": _dataset(source, ImportSettings.parse(values))}, roles, Progress())[""]
    return Table(item if name is None else item.renamed(name), source)


def network(source: AnyPath | Iterable[tuple[str, str]], table: object = None, numbers: str = "auto") -> Network:
    """A Bayesian network from a file, or from (parent, child) arcs between the columns of a `table`.

    A column of numbers becomes a number node where that suits it and no category depends on it. With
    `numbers="ranges"` all are cut into ranges.
    """
    if numbers not in ("auto", "ranges"):
        raise InputError(f"numbers is “{numbers}”. Choose auto or ranges.")
    if not isinstance(source, str | os.PathLike):
        if table is None:
            raise InputError("Arcs need a table, whose columns give the nodes their states. Give table=….")
        return Network(_drawn(list(source), _dataset(table, ImportSettings()), numbers))
    files = Files(ImportSettings(), Progress())
    document = files.read(Path(source), [NetworkDocument])
    assert isinstance(document, NetworkDocument)
    return Network(document, tuple(files.notes), source)


def project(path: AnyPath) -> Project:
    """A saved project's tables and models, by name."""
    from workbench.projects.archive import load_project

    return Project(Path(path).name, load_project(Path(path), Progress()))


def run(command: str, /, *inputs: object, **keywords: Any) -> Result:
    """Runs a command, or any analysis that `workbench run` lists. Its flags are keywords, with underscores."""
    if command == "report":
        return report_in_another_process(*inputs, **keywords)
    entries = {entry.word: entry for entry in ANALYSES.values()}
    entry = entries.get(command.replace("_", "-").replace(" ", "-"))
    if entry is None:
        raise InputError(f"There is no analysis “{command}”. The analyses are {listed(entries, len(entries))}.")
    call = call_from(Usage(analysis_named(entry.name), own=bool(entry.command)), inputs, keywords)
    # Work is spread over the cores by our own pool, against which the matrix library's threads would only spin.
    with threadpool_limits(1, "blas"):
        finished = carry_out(call, Progress())
    return Result(finished.result, finished)


def save(model: object, path: AnyPath) -> tuple[str, ...]:
    """Saves a table, a network or another model in the format that the extension names.

    Returns what that format could not hold.
    """
    files = Files(ImportSettings(), Progress())
    item = files.item(item_from(model), [Dataset])
    formats = formats_of(type(item))
    if formats is None:
        what = f"“{model.name}” is kept only in a project" if isinstance(model, Model) else "That cannot be saved"
        raise InputError(f"{what}. Save one of a result's tables, or a network.")
    formats.check_writable(Path(path))
    files.save(item, formats, Path(path))
    return tuple(files.notes)


def _dataset(source: object, settings: ImportSettings) -> Dataset:
    files = Files(settings, Progress())
    item = files.item(item_from(source), [Dataset])
    files.refuse_idle_options({name: name for name in settings.model_fields_set})
    if not isinstance(item, Dataset):
        raise InputError("A table is a path, a pandas DataFrame or an Arrow table. Give one of those.")
    return item


def _drawn(arcs: list[tuple[str, str]], table: Dataset, numbers: str) -> NetworkDocument:
    named = [(table.column(parent).name, table.column(child).name) for parent, child in arcs]
    used = {name for arc in named for name in arc}
    columns = [column for column in table.columns if column.name in used]
    nodes = tuple(map(node_for, columns) if numbers == "ranges" else nodes_for(columns, named))
    return placed(NetworkDocument(add_arcs(networks.Network(f"{table.name} network", nodes), named)))
