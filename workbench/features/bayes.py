"""Bayesian updating."""

from workbench.features import AnalysisEntry, Example, Feature, Page, PanelEntry

FEATURE = Feature(
    rank=61,
    panels=(
        PanelEntry(
            "bayes",
            "Bayes update",
            "chart-bell-curve",
            "More tools",
            "workbench.ui.panels.bayes.panel:BayesPanel",
            help="bayes-update.md",
            words="prior, posterior, Bayes' rule",
            pages=(
                Page("Hypotheses", "bayes-update.md#hypotheses", "likelihood, MAP, observations, candy"),
                Page("Proportions", "bayes-update.md#proportions", "A/B test, beta, rate, credible interval, groups"),
            ),
        ),
    ),
    analyses=(
        AnalysisEntry(
            "update",
            "workbench.analyses.bayes.hypotheses:UPDATE",
            command="Update belief in a table of hypotheses by observations.",
        ),
        AnalysisEntry("proportions", "workbench.analyses.bayes.proportions:PROPORTIONS"),
    ),
    examples=(
        Example(
            "Which bag of candy?",
            "Watch belief in five kinds of bag shift as sweets are unwrapped. Figures from Russell and Norvig.",
            "bayes",
            "workbench.examples.bayes:candy_bags",
        ),
    ),
)
