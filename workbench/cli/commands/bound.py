"""Bounds a model's true error."""

from functools import partial

from workbench.analyses.bounds.held_out import HELD_OUT, HeldOutSettings
from workbench.cli.command import Command
from workbench.cli.counts import typed_or_counted

COMMAND = Command(
    HeldOutSettings,
    partial(typed_or_counted, HELD_OUT),
    optional_files={"table": "A table with --truth and --prediction columns, in place of --errors and --trials."},
)
