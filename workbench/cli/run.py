"""`workbench run`: any analysis of the window, with a flag for each input and each option."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import MISSING, fields
from functools import partial
from pathlib import Path
from typing import Any, get_args, get_type_hints

from workbench.analyses.flags import input_flag
from workbench.analyses.listing import BY_WORD, listing
from workbench.analyses.settings import Settings
from workbench.cli.command import Command, Files
from workbench.cli.output import with_warnings
from workbench.cli.reading import project_item, read_network
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import TABLES
from workbench.lazy import resolve
from workbench.models.dataset import Dataset
from workbench.models.network import Network
from workbench.models.result import Result
from workbench.models.revision import Revised

_READERS: dict[str, Callable[[], Any]] = {
    "Dataset": lambda: TABLES.read,
    "Recording": lambda: resolve("formats.recordings:RECORDINGS").read,
    "Collation": lambda: resolve("formats.collations:COLLATIONS").read,
    "HiddenMarkovModel": lambda: resolve("formats.hidden_markov:read_model"),
}


def _input_kinds(inputs: Any) -> dict[str, type[Any]]:
    """The inputs that are models, with their classes."""
    hints = {name: (get_args(hint) or (hint,))[0] for name, hint in (get_type_hints(inputs) if inputs else {}).items()}
    return {name: kind for name, kind in hints.items() if isinstance(kind, type) and issubclass(kind, Revised)}


def _read(kind: type[Any], path: Path, progress: Progress) -> tuple[Any, Sequence[str]]:
    if kind is Network:
        opened = read_network(path, progress)
        return opened.document.network, opened.warnings
    if (model := project_item(path, progress, kind)) is None:
        if kind.__name__ not in _READERS:
            raise InputError(f"{path.name}: such a model is kept only in a project. Name it as PROJECT.wbench#NAME.")
        model = _READERS[kind.__name__]()(path, progress)
    return model, model.notes if kind is Dataset else ()


def _table_made(result: Result, table: Dataset | None) -> Dataset:
    if "columns" in result.outputs and table is not None:
        return resolve("analyses.preparation.replay:with_results")(table, result.outputs["columns"])
    made = [output for output in result.outputs.values() if isinstance(output, Dataset)]
    if not made and not result.tables:
        raise InputError("This result has no table to save. Leave --out out.")
    return made[0] if made else result.tables[0].as_dataset()


def _run(name: str, files: Files, settings: Settings, progress: Progress) -> Result:
    analysis, out = listing(name).analysis, files["out"]
    if out:
        TABLES.check_writable(out)
    kinds = _input_kinds(analysis.inputs)
    paths = {key: files[input_flag(key).lstrip("-")] for key in kinds}
    read = {key: _read(kinds[key], path, progress) for key, path in paths.items() if path}
    models = {key: model for key, (model, _) in read.items()}
    result = analysis(analysis.inputs and analysis.inputs(**models), settings, progress)
    lost = TABLES.write(_table_made(result, models.get("table")), out, progress) if out else ()
    return with_warnings(result, *(note for _, notes in read.values() for note in notes), *lost)


class _AnyAnalysis:
    def main(self, name: str, summary: str, words: Sequence[str]) -> int:
        parser = argparse.ArgumentParser(
            f"workbench {name}",
            f"workbench {name} ANALYSIS [--help] ...",
            summary,
            "analyses:\n" + "\n".join(f"  {word:<24}{listing(known).title}" for word, known in BY_WORD.items()),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.add_argument("analysis", choices=BY_WORD, metavar="ANALYSIS")
        word = parser.parse_args(words[:1]).analysis
        listed = listing(BY_WORD[word])
        inputs = listed.analysis.inputs
        needed = {part.name for part in fields(inputs) if part.default is MISSING} if inputs else set()
        files = {key: f"The {key}: a file, or PROJECT.wbench#NAME." for key in _input_kinds(inputs)}
        command = Command(
            listed.analysis.settings,
            partial(_run, BY_WORD[word]),
            {input_flag(key): help for key, help in files.items() if key in needed},
            {
                **{input_flag(key): help for key, help in files.items() if key not in needed},
                "--out": "Where to save the rows that it makes, or else its first table.",
            },
            every_option=True,
        )
        return command.main(f"{name} {word}", f"{listed.title}.", words[1:])


RUN_COMMAND = _AnyAnalysis()
