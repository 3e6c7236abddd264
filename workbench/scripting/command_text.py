"""Writes the command that repeats a result."""

import re
import shlex
import sys

from workbench.features.catalogue import ANALYSES
from workbench.scripting.flags import as_json_text, flag_words
from workbench.scripting.repeating import Repeat
from workbench.scripting.usage import Usage


def command_text(repeat: Repeat) -> str:
    quote = quoted_for_cmd if sys.platform == "win32" else shlex.quote
    return " ".join(map(quote, ["workbench", *(_own_command(repeat) or _run_command(repeat))]))


def quoted_for_cmd(word: str) -> str:
    """`subprocess.list2cmdline` quotes for programs only, and leaves <, > and & for cmd to act on."""
    if re.fullmatch(r"[\w.:/\\=,+#-]+", word):
        return word
    # Backslashes count double before a quote. A doubled quote, unlike an escaped one, keeps cmd inside its quotes.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def _own_command(repeat: Repeat) -> list[str] | None:
    """None if the analysis has no command of its own, or that cannot express the request."""
    usage = Usage(repeat.analysis, own=True)
    if not ANALYSES[repeat.analysis.name].command:
        return None
    values = repeat.settings.model_dump(mode="json")
    implied = {name for source in repeat.analysis.sources for name in source.shown.needed_if}
    flags = []
    for option in repeat.changed_options():
        if not option.applies(values) or (option.name not in usage.options and option.name in implied):
            continue
        words = flag_words(option, values[option.name]) if option.name in usage.options else None
        if words is None:
            return None
        flags += words
    files = _files(repeat, usage)
    if files is None:
        return None
    return [repeat.analysis.name, *files, *flags, *_suggested_outputs(repeat, usage)]


def _files(repeat: Repeat, usage: Usage) -> list[str] | None:
    """None if an input that is left out is required, or would let a later one take its place."""
    words = []
    has_skipped = False
    for argument, sources in usage.inputs.items():
        path = next((repeat.paths[source.name] for source in sources if source.name in repeat.paths), None)
        if path is None and usage.is_required(argument):
            return None
        if argument.startswith("--"):
            words += [argument, path] if path else []
        elif path is None:
            has_skipped = True
        elif has_skipped:
            return None
        else:
            words.append(path)
    return words


def _suggested_outputs(repeat: Repeat, usage: Usage) -> list[str]:
    words = []
    for argument, products in usage.outputs.items():
        available = (product.saved for product in products if product.saved.needs in ("", *repeat.paths))
        if (saved := next(available, None)) and saved.suggested:
            words += [argument, saved.suggested.format(**repeat.items)]
    return words


def _run_command(repeat: Repeat) -> list[str]:
    values = repeat.settings.model_dump(mode="json")
    words = ["run", ANALYSES[repeat.analysis.name].word, *(_files(repeat, Usage(repeat.analysis, own=False)) or ())]
    for option in repeat.changed_options():
        value = values[option.name]
        words += flag_words(option, value) or ["--set", f"{option.name}={as_json_text(value)}"]
    return words
