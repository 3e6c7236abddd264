"""The largest inputs that the program accepts. docs/reference/limits.md states the same figures."""

import os
from dataclasses import dataclass

import psutil

from workbench.errors import InputError
from workbench.wording import byte_size


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str

    def check(self, amount: int, subject: str, way_out: str = "") -> None:
        if amount > self.most:
            raise InputError(f"{subject} is over the limit of {self.most:,} {self.unit}. {way_out}".strip())


FILE_BYTES = Limit(4_000_000_000, "bytes after decompression")
PROJECT_BYTES = Limit(16_000_000_000, "bytes after decompression")
TABLE_CELLS = Limit(500_000_000, "cells")
TABLE_COLUMNS = Limit(20_000, "columns")
COUNTED_CASES = Limit(10_000_000, "cases")
NETWORK_NODES = Limit(10_000, "nodes")
NETWORK_STATES = Limit(1_000_000, "states in all")
NETWORK_ENTRIES = Limit(100_000_000, "table entries in all")
NODE_PARENTS = Limit(60, "parents")
NODE_STATES = Limit(10_000, "states")
NODE_ENTRIES = Limit(50_000_000, "entries in one probability table")
TIME_STEPS = Limit(1_000_000, "steps")
LAG = Limit(50, "steps back")
BELIEFS_OVER_TIME = Limit(20_000_000, "beliefs over time")
SIGNAL_SAMPLES = Limit(50_000_000, "samples")
IMAGE_PIXELS = Limit(50_000_000, "pixels")
TYPED_CELLS = Limit(100_000, "cells in an editable table")
OUTCOMES = Limit(200, "outcomes")
GROUPS = Limit(40, "groups")
REGRESSION_TERMS = Limit(1_000, "terms in one regression")
JOINT_COMBINATIONS = Limit(10_000, "combinations of states")
HIDDEN_STATES = Limit(100, "states")
SEQUENCE_CATEGORIES = Limit(1_000, "categories")
SEQUENCE_COLUMNS = Limit(40, "columns")
KALMAN_STATES = Limit(40, "state variables")
SEQUENCE_STEPS = Limit(50_000_000, "steps")
FILL_COLUMNS = Limit(300, "columns to fill from")
STRUCTURE_COLUMNS = Limit(2_000, "columns")
EXACT_SEARCH_COLUMNS = Limit(22, "columns for an exact search")
CLASSES = Limit(200, "classes")
MIXTURE_NUMBERS = Limit(300, "columns taken as numbers")
CLASSIFIER_INPUTS = Limit(2_000, "inputs")
SURVEY_FLOORS = Limit(100, "floors")
SURVEY_TRANSMITTERS = Limit(5_000, "transmitters")
WITNESSES = Limit(500, "witnesses")
COLLATION_ROWS = Limit(200_000, "rows of a collation")
NESTING = Limit(100, "levels of nesting")


def memory_budget() -> int:
    """Bytes that one exact computation may take: WORKBENCH_MEMORY_MB, or a quarter of the machine's memory."""
    megabytes = os.environ.get("WORKBENCH_MEMORY_MB")
    if megabytes is None:
        return psutil.virtual_memory().total // 4
    if not megabytes.isdecimal():
        raise InputError(f"WORKBENCH_MEMORY_MB is “{megabytes}”. Set it to a whole number of megabytes.")
    return int(megabytes) * 1_000_000


class OverBudgetError(InputError):
    """A computation was refused before allocating."""


def check_memory(needed: float, subject: str, way_out: str) -> None:
    if needed > (budget := memory_budget()):
        raise OverBudgetError(
            f"{subject} needs {byte_size(needed)} of memory, over the budget of {byte_size(budget)}. {way_out}"
        )
