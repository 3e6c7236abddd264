"""The manual's reference of options, written from the same declarations as the forms and the flags.

`python -m workbench.scripting.reference` saves it in docs/reference/options. F1 shows that copy, since making it
imports every analysis.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from workbench.analyses.listing import analysis_named
from workbench.analyses.settings import Option
from workbench.analyses.tables.importing import ImportSettings
from workbench.analyses.tables.role_choices import RoleSettings
from workbench.features import AnalysisEntry, Feature
from workbench.features.catalogue import FEATURES
from workbench.locations import manual_folder
from workbench.scripting.flags import placeholder
from workbench.scripting.usage import Usage

_SHARED_PAGE = "reading-tables.md"
_Row = tuple[str, str]


def reference_folder() -> Path:
    return manual_folder() / "reference" / "options"


def reference_pages() -> dict[str, str]:
    """Markdown by file name: one page for each subject that has analyses, and one for what they share."""
    return dict([*(_page(feature) for feature in FEATURES if feature.analyses), (_SHARED_PAGE, _shared_page())])


def _page(feature: Feature) -> tuple[str, str]:
    entries = sorted(feature.analyses, key=lambda entry: not entry.command)
    name, title = entries[0].word, analysis_named(entries[0].name).title
    links = "[what all commands share](../command-line.md) and [their examples and JSON keys](../commands.md)"
    if feature.panels:
        panel = feature.panels[0]
        name, title, links = panel.name, panel.title, f"[the guide](../../{panel.help}), {links}"
    explained: set[_Row] = set()
    sections = (part for entry in entries for part in _section(entry, explained))
    return f"{name}.md", _joined([f"# {title}: options", f"See also {links}.", *sections])


def _shared_page() -> str:
    return _joined([
        "# Reading tables: options",
        "Every command that reads a table takes these. They apply to each of its tables.",
        "## Files",
        "[Table files](../table-files.md) says what is guessed without them.",
        _table(_option_rows(ImportSettings.options())),
        "## Roles",
        "[Roles](../../roles.md) says how they are found and used.",
        _table(_option_rows(RoleSettings.options())),
    ])  # fmt: skip


def _section(entry: AnalysisEntry, explained: set[_Row]) -> Iterator[str]:
    """Adds its rows to `explained`, and only names those that the page has already."""
    usage = Usage(analysis_named(entry.name), own=bool(entry.command))
    command = entry.name if usage.own else f"run {entry.word}"
    yield f"## {command}"
    yield f"```\n{' '.join(['workbench', command, *_synopsis(usage)])}\n```"
    yield entry.command or f"{usage.analysis.title}."
    files = ((f"`{_file_words(argument)}`", _plain(help)) for argument, help in usage.file_helps.items())
    rows = [*files, *_option_rows(usage.options)]
    yield _table(row for row in rows if row not in explained)
    if repeated := [row[0] for row in rows if row in explained]:
        yield f"As above: {', '.join(repeated)}."
    explained.update(rows)
    if usage.import_options:
        shared = (*usage.import_options.values(), *usage.role_options.values())
        respelled = [f"`{option.flag}`" for option in shared if option.flag.startswith("--read-")]
        spelling = f" Of those, it respells {' and '.join(respelled)}." if respelled else ""
        yield f"It also takes the options for [reading tables]({_SHARED_PAGE}).{spelling}"


def _synopsis(usage: Usage) -> Iterator[str]:
    for argument in usage.file_helps:
        if usage.is_required(argument):
            yield _file_words(argument)
        elif not argument.startswith("--"):
            yield f"[{_file_words(argument)}]"
    yield from (_flag_words(option) for option in usage.options.values() if option.required)


def _file_words(argument: str) -> str:
    return f"{argument} FILE" if argument.startswith("--") else argument.upper()


def _flag_words(option: Option) -> str:
    if option.control == "flag":
        return f"--no-{option.flag[2:]}" if option.default else option.flag
    return f"{option.flag} {placeholder(option)}"


def _option_rows(options: Mapping[str, Option]) -> Iterator[_Row]:
    for option in sorted(options.values(), key=lambda option: option.shown.advanced):
        yield f"`{_flag_words(option)}`", " ".join(_meaning(option))


def _meaning(option: Option) -> Iterator[str]:
    if option.shown.in_form:
        yield f"**{_plain(option.label)}**."
    yield _plain(option.help)
    if option.control == "flag" and option.default:
        yield "This is on, and the flag turns it off."
    if option.choices:
        yield f"One of {', '.join(_choice(value, caption) for value, caption in option.choices.items())}."
    if option.control != "flag" and option.default not in (None, (), {}, ""):
        yield "Default: an example." if option.control == "custom" else f"Default: `{_typed(option.default)}`."


def _choice(value: str, caption: str) -> str:
    return f"`{value}`" if caption.casefold() == value else f"`{value}` ({_plain(caption)})"


def _typed(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value).removesuffix(".0")


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_<\[])", r"\\\1", text)


def _table(rows: Iterable[_Row]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join(["| Flag | Meaning, after its name in the window |", "|---|---|", *lines]) if lines else ""


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def _save() -> None:
    folder = reference_folder()
    pages = reference_pages()
    folder.mkdir(exist_ok=True)
    for earlier in folder.glob("*.md"):
        earlier.unlink()
    for name, markdown in pages.items():
        (folder / name).write_text(markdown, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    _save()
