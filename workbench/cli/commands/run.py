"""`workbench run`: any analysis of the window, with a flag for each input and each option."""

import argparse
from collections.abc import Sequence
from dataclasses import MISSING, fields
from functools import partial
from pathlib import Path
from typing import Any, get_args, get_type_hints

from workbench.analyses.flags import input_flag
from workbench.analyses.listing import BY_WORD, listing
from workbench.analyses.settings import Settings
from workbench.cli.command import Command
from workbench.cli.files import Files
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import TABLES
from workbench.lazy import resolve
from workbench.models.networks.network import Network
from workbench.models.result import Result
from workbench.models.revision import Revised
from workbench.models.tables.dataset import Dataset

_FORMATS = {"Recording": "workbench.formats.denoise:RECORDINGS", "Collation": "workbench.formats.stemma:COLLATIONS"}


def _input_kinds(inputs: Any) -> dict[str, type[Any]]:
    """The inputs that are models, with their classes."""
    hints = {name: (get_args(hint) or (hint,))[0] for name, hint in (get_type_hints(inputs) if inputs else {}).items()}
    return {name: kind for name, kind in hints.items() if isinstance(kind, type) and issubclass(kind, Revised)}


def _read(files: Files, name: str, kind: type[Any]) -> Any:
    def read(path: Path, progress: Progress) -> Any:
        if kind.__name__ in _FORMATS:
            return resolve(_FORMATS[kind.__name__]).read(path, progress)
        if kind.__name__ == "HiddenMarkovModel":
            return resolve("workbench.formats.sequences.hidden_markov:read_model")(path, progress)
        raise InputError(f"{path.name}: such a model is kept only in a project. Name it as PROJECT.wbench#NAME.")

    if kind in (Network, Dataset):
        return files.network(name) if kind is Network else files.table(name)
    return files.model(name, kind, read)


def _table_made(result: Result, table: Dataset | None) -> Dataset:
    if "columns" in result.outputs and table is not None:
        return resolve("workbench.analyses.tables.preparation.replay:with_results")(table, result.outputs["columns"])
    made = [output for output in result.outputs.values() if isinstance(output, Dataset)]
    if not made and not result.tables:
        raise InputError("This result has no table to save. Leave --out out.")
    return made[0] if made else result.tables[0].as_dataset()


def _run(name: str, files: Files, settings: Settings, progress: Progress) -> Result:
    analysis = listing(name).analysis
    files.will_save("out", TABLES)
    kinds = _input_kinds(analysis.inputs)
    arguments = {key: input_flag(key).lstrip("-") for key in kinds}
    models = {key: _read(files, argument, kinds[key]) for key, argument in arguments.items() if files[argument]}
    result = analysis(analysis.inputs and analysis.inputs(**models), settings, progress)
    if files["out"]:
        files.save("out", _table_made(result, models.get("table")))
    return result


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


COMMAND = _AnyAnalysis()
