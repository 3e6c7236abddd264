"""Where a script finds the inputs of a result that is on view in the window."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from workbench.analyses.analysis import AnyAnalysis
from workbench.analyses.listing import analysis_named
from workbench.analyses.settings import Option, Settings
from workbench.analyses.tables.importing import ImportSettings
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.projects.requests import items_of, request_of
from workbench.projects.state import ProjectState, stamp_of


@dataclass(frozen=True)
class Repeat:
    """By input, `files` has the file that holds it just as it is, and `saved` its name in the `project` otherwise."""

    analysis: AnyAnalysis
    settings: Settings
    items: Mapping[str, object]
    files: Mapping[str, str]
    saved: Mapping[str, str]
    project: Path
    remark: str

    @property
    def paths(self) -> dict[str, str]:
        return {**self.files, **{name: f"{self.project}#{saved}" for name, saved in self.saved.items()}}

    def changed_options(self) -> list[Option]:
        options = self.settings.options().values()
        return [
            option for option in options if option.required or getattr(self.settings, option.name) != option.default
        ]


def repeat_of(result: Result, state: ProjectState, project: Path | None) -> Repeat:
    request = request_of(result, state)
    files = {}
    saved = {}
    remark = ""
    for name, revision in result.inputs.items():
        key = request.items[name][0] if name in request.items else ""
        if file := _own_file(key, revision, state):
            files[name] = file
            continue
        kept = (model for model in state.models(result) if model.revision == revision)
        model = next(kept, None) or state.items[key]
        saved[name] = model.name
        if model.revision != revision:
            remark = f"It starts from “{model.name}” as it is now, after the fit."
    analysis = analysis_named(result.analysis)
    settings = analysis.settings.parse(result.settings)
    return Repeat(analysis, settings, items_of(request, state), files, saved, (project or Path()).absolute(), remark)


def _own_file(key: str, revision: str, state: ProjectState) -> str | None:
    """The file that a script would read as exactly this input."""
    path, opened_as, stamp = state.files.get(key, ("", "", ""))
    reading = item.recipe.reading if isinstance(item := state.items.get(key), Dataset) and item.recipe else {}
    if ImportSettings.parse(reading).model_dump() != ImportSettings().model_dump():
        return None
    return path if opened_as == revision and stamp and stamp == stamp_of(Path(path)) else None
