"""Says, for a report's reader, where a result's data came from and how the analysis was set."""

import time
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

from workbench.analyses.listing import analysis_named
from workbench.analyses.settings import Option
from workbench.analyses.tables.preparation.replay import recipe_of, summary
from workbench.models.report import Request
from workbench.models.tables.dataset import Dataset
from workbench.projects.state import ProjectState

_MOST_ENTRIES = 60
Line = tuple[str, str]


def method_lines(request: Request, state: ProjectState) -> tuple[Line, ...]:
    seed = str(request.settings.get("seed", "None; nothing here is random"))
    made = f"{time.strftime('%Y-%m-%d %H:%M')}, by Inference Workbench {version('inference-workbench')}"
    lines = (*_sources(request, state), ("Settings", _settings(request)), ("Seed", seed), ("Computed", made))
    return tuple(line for line in lines if line[1])


def _sources(request: Request, state: ProjectState) -> Iterator[Line]:
    for name, (key, _) in request.items.items():
        item = state.items[key]
        yield (
            name.replace("_", " ").capitalize(),
            " ".join([f"“{item.name}”: {item.summary()}.", *_history(key, state)]),
        )
    for name, earlier in request.earlier.items():
        yield from (
            (f"Fit's {caption.lower()}", text) for caption, text in _sources(earlier, state) if caption.lower() != name
        )
        seed = f" Seed: {earlier.settings['seed']}." if "seed" in earlier.settings else ""
        yield "Fit", f"{_settings(earlier)}{seed}"


def _history(key: str, state: ProjectState) -> Iterator[str]:
    """Folders are left out, since a report is passed on to others."""
    item = state.items[key]
    if isinstance(item, Dataset):
        recipe = recipe_of(item)
        if recipe.path is not None:
            yield f"From {PurePath(recipe.path).name}."
        if recipe.all_steps:
            yield f"Prepared by: {_shown([summary(step) for step in recipe.all_steps], '; ')}."
    elif key in state.files:
        path, revision, _ = state.files[key]
        yield f"From {PurePath(path).name}{'' if revision == item.revision else ', changed since'}."


def option_texts(request: Request) -> dict[str, str]:
    """The options that apply and have a value, by their labels."""
    settings = analysis_named(request.analysis).settings
    values = settings.parse(request.settings).model_dump(mode="json")
    options = (option for option in settings.options().values() if option.applies(values))
    return {option.label: text for option in options if (text := _value(option, values[option.name]))}


def _settings(request: Request) -> str:
    seed = analysis_named(request.analysis).settings.options().get("seed")
    texts = option_texts(request).items()
    return " ".join(f"{label}: {text}." for label, text in texts if seed is None or label != seed.label)


def _value(option: Option, value: Any) -> str:
    if value is None:
        return "automatic" if option.shown.blank == "Automatic" else ""
    if option.control == "choice":
        return option.choices[value]
    if option.control == "flag":
        return "yes" if value else "no"
    return f"{100 * value:.12g}%" if option.shown.percent else _shown(value)


def _shown(value: Any, between: str = ", ") -> str:
    if isinstance(value, Mapping):
        value = [f"{key} = {text}" for key, item in value.items() if (text := _nested(item))]
    if isinstance(value, list) and value and all(isinstance(row, list) for row in value):
        return _shown([_shown(row) for row in value], "; ")
    if isinstance(value, list):
        more = [f"and {len(value) - _MOST_ENTRIES:,} more"] if len(value) > _MOST_ENTRIES else []
        return between.join([*map(_nested, value[:_MOST_ENTRIES]), *more])
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _nested(value: Any) -> str:
    text = _shown(value)
    return f"({text})" if text and isinstance(value, Mapping | list) else text
