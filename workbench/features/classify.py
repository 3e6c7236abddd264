"""Classifiers."""

from workbench.features import AnalysisEntry, Example, Feature, Page, PanelEntry

FEATURE = Feature(
    rank=30,
    panels=(
        PanelEntry(
            "classify",
            "Classify",
            "call-split",
            "Models",
            "workbench.ui.panels.classify.panel:ClassifyPanel",
            item="workbench.models.classify.classifier:Classifier",
            help="classify.md",
            words="predict, spam, churn",
            pages=(
                Page(
                    "Compare",
                    "classify.md#compare",
                    "naive Bayes, logistic regression, discriminant analysis, ROC, AUC, cross-validation",
                ),
                Page("Apply", "classify.md#apply", "score new rows, threshold, costs"),
                Page("What drives it", "classify.md#what-drives-it", "crosstabs, chi-square, Cramér's V, importance"),
            ),
        ),
    ),
    analyses=(
        AnalysisEntry(
            "classify",
            "workbench.analyses.classify.compare:CLASSIFY",
            command="Train and measure a classifier for a column.",
        ),
        AnalysisEntry("predict", "workbench.analyses.classify.predict:PREDICT"),
        AnalysisEntry("associations", "workbench.analyses.classify.associations:ASSOCIATIONS"),
    ),
    examples=(
        Example(
            "Who will leave",
            "Compare classifiers on incomplete customer records, with a guaranteed error. Simulated data.",
            "classify",
            "workbench.examples.classify:leavers",
        ),
        Example(
            "Spam filter",
            "Learn which words give junk messages away. Generated messages.",
            "classify",
            "workbench.examples.classify:messages",
        ),
    ),
    saved_types={
        "classifier": "workbench.models.classify.classifier:Classifier",
        "classifier model": "workbench.engine.classify.model:Model",
        "classifier factor": "workbench.engine.classify.model:Factor",
        "classifier scaling": "workbench.engine.classify.numbers:Scaling",
        "classifier slopes": "workbench.engine.classify.numbers:Slopes",
        "classifier clouds": "workbench.engine.classify.numbers:Clouds",
        "classifier shape": "workbench.engine.classify.shapes:Shape",
    },
)
