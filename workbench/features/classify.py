"""Classifiers."""

from workbench.features import Example, Feature, Page, PanelEntry

FEATURE = Feature(
    rank=30,
    panels=(
        PanelEntry(
            "classify", "Classify", "call-split", "Models", "ui.panels.classify.panel:ClassifyPanel",
            item="models.classifier:Classifier", help="classify.md", words="predict, spam, churn",
            pages=(
                Page("Compare", "classify.md#compare", "naive Bayes, logistic regression, ROC, AUC, cross-validation"),
                Page("Apply", "classify.md#apply", "score new rows, threshold, costs"),
            ),
        ),
    ),
    commands={"classify": "Train and measure a classifier for a column."},
    examples=(
        Example(
            "Who will leave",
            "Compare classifiers on incomplete customer records, with a guaranteed error. Simulated data.",
            "classify",
            "examples.learning:leavers",
        ),
        Example(
            "Spam filter",
            "Learn which words give junk messages away. Generated messages.",
            "classify",
            "examples.learning:messages",
        ),
    ),
    saved_types={
        "classifier": "models.classifier:Classifier",
        "classifier model": "engine.classifiers.model:Model",
        "classifier factor": "engine.classifiers.model:Factor",
        "classifier shape": "engine.classifiers.shapes:Shape",
    },
)  # fmt: skip
