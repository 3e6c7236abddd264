"""Finds an analysis by its name, among those that the features list."""

from workbench.analyses.analysis import AnyAnalysis
from workbench.errors import InputError
from workbench.features.catalogue import ANALYSES
from workbench.lazy import resolve


def analysis_named(name: str) -> AnyAnalysis:
    if name not in ANALYSES:
        raise InputError(f"“{name}” comes from a newer release. Update Inference Workbench.")
    return resolve(ANALYSES[name].reference)
