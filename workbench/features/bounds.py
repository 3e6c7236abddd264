"""Guarantees on error rates."""

from workbench.features import AnalysisEntry, Example, Feature, Page, PanelEntry

FEATURE = Feature(
    rank=60,
    panels=(
        PanelEntry(
            "bounds",
            "Bounds",
            "arrow-collapse-horizontal",
            "More tools",
            "workbench.ui.panels.bounds.panel:BoundsPanel",
            help="bounds.md",
            words="guarantee, confidence, true error",
            pages=(
                Page("Test set", "bounds.md#test-set", "confidence interval, accuracy, error bar, hold-out, McNemar"),
                Page("Unseen cases", "bounds.md#unseen-cases", "Good-Turing, coverage, missing mass, new values"),
                Page("Choose a model", "bounds.md#choose-a-model", "Occam, overfitting, VC, Rademacher, PAC-Bayes"),
                Page("Plan a sample", "bounds.md#plan-a-sample", "sample size, power, how many cases"),
            ),
        ),
    ),
    analyses=(
        AnalysisEntry(
            "bound",
            "workbench.analyses.bounds.held_out:HELD_OUT",
            command="Bound a model's true error from its errors on a test set.",
        ),
        AnalysisEntry(
            "unseen",
            "workbench.analyses.bounds.unseen:UNSEEN",
            command="Bound the share of new cases that a sample has already seen.",
        ),
        AnalysisEntry("choose", "workbench.analyses.bounds.choice:CHOICE"),
        AnalysisEntry("plan", "workbench.analyses.bounds.planning:PLAN"),
    ),
    examples=(
        Example(
            "Three fault detectors",
            "Find out whether one detector really beats another, and how bad it could be. Simulated data.",
            "bounds",
            "workbench.examples.bounds:fault_detectors",
        ),
    ),
)
