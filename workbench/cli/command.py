"""The subcommand of any analysis, and `workbench run`."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from workbench.analyses.listing import analysis_named
from workbench.analyses.settings import Option
from workbench.cli.output import print_outcome
from workbench.cli.parser import parser_for
from workbench.engine.progress import Progress
from workbench.features.catalogue import ANALYSES
from workbench.models.result import Result
from workbench.scripting.call import Call, carry_out
from workbench.scripting.flags import flag_value, json_value
from workbench.scripting.usage import Usage


def own_command(name: str, summary: str, words: Sequence[str]) -> int:
    return _main(name, summary, Usage(analysis_named(name), own=True), words)


def any_analysis(summary: str, words: Sequence[str]) -> int:
    names = {entry.word: name for name, entry in ANALYSES.items()}
    parser = argparse.ArgumentParser(
        "workbench run",
        "workbench run ANALYSIS [--help] ...",
        summary,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("analysis", choices=names, metavar="ANALYSIS")
    if not words or words[0] not in names:
        # Only here, since the titles cost an import of every analysis.
        titles = (f"  {word:<24}{analysis_named(name).title}" for word, name in names.items())
        parser.epilog = "\n".join(["analyses:", *titles])
    word = parser.parse_args(words[:1]).analysis
    analysis = analysis_named(names[word])
    return _main(f"run {word}", f"{analysis.title}.", Usage(analysis, own=False), words[1:])


def _main(name: str, summary: str, usage: Usage, words: Sequence[str]) -> int:
    parsed = parser_for(name, summary, usage).parse_intermixed_args(words)
    given = {argument: value for argument, value in vars(parsed).items() if value is not None}

    def work(progress: Progress) -> Result:
        result = carry_out(_call(usage, given), progress).result
        return replace(result, tables=()) if usage.own and not usage.analysis.prints_tables else result

    options = {**usage.import_options, **usage.role_options, **usage.options}
    flags = {name: option.flag for name, option in options.items()}
    return print_outcome(name, work, given["--json"], flags)


def _call(usage: Usage, given: Mapping[str, Any]) -> Call:
    options = _values(usage.options, given)
    for pair in given.get("--set", ()):
        name, _, text = pair.partition("=")
        options[name] = json_value(text, name)
    return Call(
        usage,
        inputs={argument: given[argument] for argument in usage.inputs if argument in given},
        outputs={argument: given[argument] for argument in usage.outputs if argument in given},
        options=options,
        reading=_values(usage.import_options, given),
        roles=_values(usage.role_options, given),
        only_files=True,
    )


def _values(options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: flag_value(option, given[option.flag]) for name, option in options.items() if option.flag in given}
