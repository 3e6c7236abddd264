"""The `workbench` command. With no subcommand it opens the window."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from workbench.features.catalogue import ANALYSES

COMMANDS = {
    **{entry.name: entry.command for entry in ANALYSES.values() if entry.command},
    "report": "Bring a project's report up to date and save it as HTML or PDF.",
    "run": "Run any analysis of the window by its name.",
}
"""Each subcommand's summary. Its code is imported only once it is chosen, so that the window starts quickly."""


def main(arguments: Sequence[str] | None = None) -> int:
    # Work is spread over the cores by our own pool, against which the matrix library's threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected, Windows would write a code page that lacks σ. Its console takes UTF-8 as it is.
            stream.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words and words[0] in COMMANDS:
        return _subcommand(words[0], words[1:])
    parser = argparse.ArgumentParser(
        "workbench",
        usage="workbench [FILE ...]\n       workbench COMMAND [--help] ...",
        description="Opens the Inference Workbench window, or runs one analysis without it.",
        epilog="commands:\n" + "\n".join(f"  {name:<14}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="a project, table or network to open")
    parser.add_argument("--version", action="store_true", help="print the version")
    parser.add_argument("--prepare", action="store_true", help="compile every analysis now instead of on first use")
    parser.add_argument("--prepare-for", type=int, help=argparse.SUPPRESS)
    chosen = parser.parse_args(words)
    if chosen.version:
        from importlib.metadata import version

        print(f"Inference Workbench {version('inference-workbench')}")
        return 0
    if chosen.prepare or chosen.prepare_for:
        from workbench.startup.first_use import prepare

        return prepare(chosen.prepare_for)
    for path in chosen.files:
        if not path.exists():
            parser.error(f"{path} is neither a file nor a command. The commands are: {', '.join(COMMANDS)}.")
    from workbench.ui.launch import launch

    return launch(chosen.files)


def _subcommand(name: str, words: Sequence[str]) -> int:
    if name == "report":
        from workbench.cli.report import report_command

        return report_command(COMMANDS[name], words)
    from workbench.cli.command import any_analysis, own_command

    return any_analysis(COMMANDS[name], words) if name == "run" else own_command(name, COMMANDS[name], words)
