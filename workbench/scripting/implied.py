"""Options that the window shows as a choice, but that a script implies by the inputs and options that it gives."""

from collections.abc import Collection
from typing import Any

from workbench.analyses.analysis import AnyAnalysis
from workbench.analyses.settings import Option, Settings
from workbench.errors import InputError


def with_implied(analysis: AnyAnalysis, settings: Settings, given: Collection[str]) -> Settings:
    """`given` names the inputs at hand."""
    for option in settings.options().values():
        if option.shown.in_command or option.name in settings.model_fields_set:
            continue
        deciding = [source for source in analysis.sources if option.name in source.shown.needed_if]
        if not deciding:
            continue
        possible = [
            value
            for value in (option.default, *option.choices)
            if all((value in source.shown.needed_if[option.name]) == (source.name in given) for source in deciding)
        ]
        value = min(possible, key=lambda value: len(_idle(settings, option, value)), default=option.default)
        settings = settings.model_copy(update={option.name: value})
    return settings


def refuse_idle_flags(analysis: AnyAnalysis, settings: Settings, given: Collection[str]) -> None:
    """A flag that belongs to another value of an `exclusive` option would be ignored, so it is refused."""
    for option in settings.options().values():
        idle = _idle(settings, option, getattr(settings, option.name)) if option.shown.exclusive else []
        if not idle:
            continue
        flag = idle[0].flag
        if option.shown.in_command:
            values = " or ".join(map(str, idle[0].shown.shown_if[option.name]))
            raise InputError(f"{flag} applies only to {option.flag} {values}. Add that, or leave it out.")
        source = next(source.name for source in analysis.sources if option.name in source.shown.needed_if)
        if source in given:
            raise InputError(f"{flag} does not go with this use of a {source}. Change that, or leave the flag out.")
        raise InputError(f"{flag} needs a {source}. Name one, or leave the flag out.")


def _idle(settings: Settings, deciding: Option, value: Any) -> list[Option]:
    """The options that were given although they do not apply while `deciding` has this value."""
    return [
        option
        for option in settings.options().values()
        if option.name in settings.model_fields_set and value not in option.shown.shown_if.get(deciding.name, (value,))
    ]
