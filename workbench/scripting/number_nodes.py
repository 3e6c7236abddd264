"""Keeps a learned network within what the file that was named for it can hold."""

from collections.abc import Mapping
from pathlib import Path

from workbench.analyses.outputs import Saved
from workbench.analyses.settings import Settings
from workbench.formats.files import extension
from workbench.formats.networks import WITH_NUMBER_NODES
from workbench.models.tables.dataset import Dataset
from workbench.wording import listed


def within_format(
    settings: Settings, saved: Saved, path: Path, items: Mapping[str, object]
) -> tuple[Settings, list[str]]:
    """With a note, if they had to change."""
    if not saved.cuts_by or getattr(settings, saved.cuts_by) != "auto" or extension(path) in WITH_NUMBER_NODES:
        return settings, []
    # Imported late, since most commands have no use for networks.
    from workbench.models.tables.number_columns import is_measured

    tables = (item for item in items.values() if isinstance(item, Dataset))
    if not any(is_measured(column) for table in tables for column in table.columns):
        return settings, []
    note = (
        f"{path.name} cannot hold number nodes, so any numbers were cut into ranges. The formats that keep them as "
        f"numbers are {listed(WITH_NUMBER_NODES)}."
    )
    return settings.model_copy(update={saved.cuts_by: "ranges"}), [note]
