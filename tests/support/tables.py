"""Tables made from text, as a paste would make them, and steps on them."""

from workbench.analyses.tables.preparation.replay import with_step
from workbench.engine.progress import Progress
from workbench.formats.tables.opening import open_pasted
from workbench.formats.tables.parsed import ImportOptions
from workbench.models.tables.dataset import Step


def opened(text, **options):
    return open_pasted(text, ImportOptions(**options), Progress())


def as_text(columns):
    """Tab-separated, from each column's cells by name."""
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def table_of(**columns):
    return opened(as_text(columns), header_row=1, separator="tab").table


def column_of(*cells, name="x"):
    return table_of(key=[f"k{row}" for row in range(len(cells))], **{name: cells}).column(name)


def written(folder, columns, name="table"):
    path = folder / f"{name}.tsv"
    path.write_text(as_text(columns), encoding="utf-8")
    return path


def step(table, kind_of_step, other=None, **options):
    return with_step(table, Step(kind_of_step, options, other))


def report(table):
    return table.recipe.steps[-1].report


def shown(table, name):
    return table.column(name).as_text().to_pylist()
