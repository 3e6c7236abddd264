"""Makes a report's excerpts from results, and keeps track of whether they still hold."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.report import Block, Excerpt, Illustration, Report, Request, View
from workbench.models.result import Result, Table
from workbench.projects.method_lines import method_lines
from workbench.projects.requests import Outcome, run_again
from workbench.projects.state import ProjectState
from workbench.wording import quoted, without_flags

MOST_ROWS, MOST_COLUMNS = 200, 50
Illustrate = Callable[[Result, Mapping[str, Any], View, Progress], tuple[Illustration, ...]]
"""Draws a result, given the project's items by the names of its inputs."""


def excerpt_of(
    outcome: Outcome, view: View, state: ProjectState, illustrate: Illustrate, progress: Progress
) -> Excerpt:
    request, result, items = outcome
    illustrations = illustrate(result, items, view, progress)
    tables = tuple(_shortened(table) for table in result.tables if table.rows)
    refitted = (
        name
        for name in request.earlier.keys() & request.items.keys()
        if items[name] is not state.items[request.items[name][0]]
    )
    remarks = (
        f"“{items[name].name}” was fitted again for this report, since its data had changed."
        for name in sorted(refitted)
    )
    warnings, method = (*remarks, *map(without_flags, result.warnings)), method_lines(request, state)
    detail = without_flags(result.detail)
    return Excerpt(request, result.headline, detail, warnings, illustrations, tables, method, view)


def _shortened(table: Table) -> Table:
    sizes = (("rows", len(table.rows), MOST_ROWS), ("columns", len(table.headings), MOST_COLUMNS))
    cuts = " and ".join(f"{most} of {size:,} {noun}" for noun, size, most in sizes if size > most)
    return replace(
        table,
        title=(table.title or table.headings[0]) + (cuts and f" (the first {cuts}; its panel exports them all)"),
        headings=table.headings[:MOST_COLUMNS],
        rows=tuple(row[:MOST_COLUMNS] for row in table.rows[:MOST_ROWS]),
    )


def change_since(request: Request, state: ProjectState) -> str:
    """Empty while its inputs are as they were."""
    used = request.all_items()
    if any(key not in state.items for key, _ in used):
        return "what it was computed from is no longer in the project"
    names = {state.items[key].name: None for key, revision in used if state.items[key].revision != revision}
    return f"it rests on an earlier version of {quoted(names)}" if names else ""


def caveat(block: Block, state: ProjectState) -> str:
    """What a reader must be told if the block no longer matches the project."""
    cause = change_since(block.excerpt.request, state) if block.excerpt else ""
    return cause and f"{'Kept as it was' if block.kept else 'Out of date'}: {cause}."


def due_for_refresh(state: ProjectState) -> list[Block]:
    return [block for block in state.report.blocks if not block.kept and caveat(block, state)]


def refreshed(
    blocks: Sequence[Block], state: ProjectState, illustrate: Illustrate, progress: Progress
) -> tuple[dict[str, Excerpt], list[str]]:
    """The new excerpts by their blocks' ids, and why any other block could not be refreshed."""
    excerpts, problems = {}, []
    for block in blocks:
        assert block.excerpt is not None
        try:
            outcome = run_again(block.excerpt.request, state, progress)
            excerpts[block.id] = excerpt_of(outcome, block.excerpt.view, state, illustrate, progress)
        except InputError as error:
            way_out = "To change its options, run it in its own panel and add it anew."
            problems.append(f"“{block.heading}” could not be refreshed, and stays as it was. {error} {way_out}")
    return excerpts, problems


def with_excerpts(report: Report, excerpts: Mapping[str, Excerpt]) -> Report:
    blocks = (block.refreshed(excerpts[block.id]) if block.id in excerpts else block for block in report.blocks)
    return replace(report, blocks=tuple(blocks))
