"""Censored regression."""

from workbench.features import Example, Feature, Page, PanelEntry

FEATURE = Feature(
    rank=40,
    panels=(
        PanelEntry(
            "regression",
            "Regression",
            "chart-scatter-plot",
            "Models",
            "ui.panels.regression.panel:RegressionPanel",
            help="regression.md",
            words="tobit, censored, detection limit, linear, least squares, OLS, survival, interval",
            pages=(
                Page("Fit", "regression.md#fit", "coefficients, slope, line"),
                Page("Residuals", "regression.md#residuals", "Q-Q plot, diagnostics, normality"),
                Page("Predict", "regression.md#predict", "prediction interval, exceed a limit"),
            ),
        ),
    ),
    commands={"regress": "Fit a line to exact, binned and censored readings."},
    examples=(
        Example(
            "Signals too weak to hear",
            "See how ignoring unreported readings overrates a transmitter's reach. Simulated data.",
            "regression",
            "examples.regression:weak_signals",
        ),
        Example(
            "Solvent in well water",
            "Model concentrations when many laboratory results only say “<0.5”. Simulated data.",
            "regression",
            "examples.regression:well_water",
        ),
    ),
    saved_types={
        "regression model": "models.regression:RegressionModel",
        "regression scene": "models.regression:Scene",
        "regression terms": "models.regression_terms:Terms",
        "regression predictor": "models.regression_terms:Predictor",
        "regression estimate": "engine.regression.censored:Estimate",
    },
)
