"""Writes the command that repeats a result."""

import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.analyses.flags import as_json_text, flag_words, input_flag
from workbench.analyses.listing import Listing, listing
from workbench.analyses.settings import Settings
from workbench.analyses.tables.importing import ImportSettings
from workbench.models.result import Result
from workbench.models.tables.dataset import Dataset
from workbench.projects.requests import items_of, request_of
from workbench.projects.state import ProjectState, stamp_of


@dataclass(frozen=True)
class CommandText:
    """`from_project` names the inputs that no file holds as they are, which the command reads from the project."""

    text: str
    from_project: tuple[str, ...]
    remark: str


def command_for(result: Result, state: ProjectState, project: Path | None) -> CommandText:
    request, listed = request_of(result, state), listing(result.analysis)
    files, from_project, remark = {}, [], ""
    for name, revision in result.inputs.items():
        key = request.items[name][0] if name in request.items else ""
        if (file := _own_file(key, revision, state)) is None:
            model = next(_kept(revision, result, state), None) or state.items[key]
            from_project.append(model.name)
            file = f"{(project or Path()).absolute()}#{model.name}"
            if model.revision != revision:
                remark = f"It starts from “{model.name}” as it is now, after the fit."
        files[name] = file
    settings = listed.analysis.settings.parse(result.settings)
    words = _own_command(listed, files, items_of(request, state), settings) or _run_command(
        result.analysis, files, settings
    )
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return CommandText(join(["workbench", *words]), tuple(from_project), remark)


def _kept(revision: str, result: Result, state: ProjectState) -> Iterator[Any]:
    """The items of this revision, and then any such models that only a result holds, this result's first."""
    made = (model for maker in (result, *state.results.values()) for model in maker.outputs.values())
    return (model for model in (*state.items.values(), *made) if getattr(model, "revision", None) == revision)


def _own_file(key: str, revision: str, state: ProjectState) -> str | None:
    """The file that a command would read as exactly this input."""
    path, opened_as, stamp = state.files.get(key, ("", "", ""))
    reading = item.recipe.reading if isinstance(item := state.items.get(key), Dataset) and item.recipe else {}
    if ImportSettings.parse(reading).model_dump() != ImportSettings().model_dump():
        return None
    return path if opened_as == revision and stamp and stamp == stamp_of(Path(path)) else None


def _flags(settings: Settings, for_own_command: bool) -> dict[str, list[str] | None]:
    """The words for each option that is not at its default."""
    values = settings.model_dump(mode="json")
    return {
        name: flag_words(option, values[name])
        for name, option in settings.options().items()
        if (option.required or getattr(settings, name) != option.default)
        and (not for_own_command or (option.shown.in_command and option.applies(values)))
    }


def _own_command(
    listed: Listing, files: Mapping[str, str], items: Mapping[str, Any], settings: Settings
) -> list[str] | None:
    flags = _flags(settings, for_own_command=True)
    for usage in listed.usages if None not in flags.values() else ():
        if {*usage.positional} <= files.keys() <= {*usage.positional, *usage.flagged}:
            return [
                usage.command,
                *(files[name] for name in usage.positional),
                *(word for name, flag in usage.flagged.items() if name in files for word in (flag, files[name])),
                *(word for words in flags.values() for word in words or ()),
                *(("--out", usage.out.format(**items)) if usage.out else ()),
            ]
    return None


def _run_command(analysis: str, files: Mapping[str, str], settings: Settings) -> list[str]:
    values = settings.model_dump(mode="json")
    words = [
        "run",
        analysis.replace(" ", "-"),
        *(word for name, file in files.items() for word in (input_flag(name), file)),
    ]
    for name, flag in _flags(settings, for_own_command=False).items():
        words += flag or ["--set", f"{name}={as_json_text(values[name])}"]
    return words
