"""Censored regression."""

from workbench.features import AnalysisEntry, Example, Feature, Page, PanelEntry

FEATURE = Feature(
    rank=40,
    panels=(
        PanelEntry(
            "regression",
            "Regression",
            "chart-scatter-plot",
            "Models",
            "workbench.ui.panels.regression.panel:RegressionPanel",
            help="regression.md",
            words="tobit, censored, detection limit, linear, least squares, OLS, survival, Weibull, interval",
            pages=(
                Page("Fit", "regression.md#fit", "coefficients, slope, line, lifetimes, hazard ratio, time to event"),
                Page("Residuals", "regression.md#residuals", "Q-Q plot, diagnostics, normality"),
                Page("Predict", "regression.md#predict", "prediction interval, exceed a limit"),
                Page(
                    "Summarise",
                    "summaries.md",
                    "summarize, median, mean, percentile, UCL, Kaplan-Meier, non-detects, log-rank, t-test, ANOVA, "
                    "chi-squared, compare groups",
                ),
                Page("Gaps", "regression-gaps.md#if-the-gaps-differ", "missing not at random, MNAR, tipping point"),
                Page("Pool", "regression-gaps.md#pool", "multiple imputation, Rubin's rules, mice"),
            ),
        ),
    ),
    analyses=(
        AnalysisEntry(
            "regress",
            "workbench.analyses.regression.fit:REGRESS",
            command="Fit a line to exact, binned and censored readings, or to lifetimes.",
        ),
        AnalysisEntry(
            "regress-gaps",
            "workbench.analyses.regression.tipping:TIPPING",
            command="See how a regression would move if its missing values were higher or lower.",
        ),
        AnalysisEntry(
            "pool",
            "workbench.analyses.regression.pool:POOL",
            command="Fit a regression to each of several imputations, and pool the fits.",
        ),
        AnalysisEntry("regression residuals", "workbench.analyses.regression.residuals:CHECK_RESIDUALS"),
        AnalysisEntry("regression prediction", "workbench.analyses.regression.predict:PREDICT"),
        AnalysisEntry(
            "summarise",
            "workbench.analyses.regression.summaries.summarise:SUMMARISE",
            command="Sum up a column by group, respecting its limits.",
        ),
    ),
    examples=(
        Example(
            "Signals too weak to hear",
            "See how ignoring unreported readings overrates a transmitter's reach. Simulated data.",
            "regression",
            "workbench.examples.regression:weak_signals",
        ),
        Example(
            "Solvent in well water",
            "Model concentrations when many laboratory results only say “<0.5”. Simulated data.",
            "regression",
            "workbench.examples.regression:well_water",
        ),
        Example(
            "Blood pressure, with weights missing",
            "Keep every patient, and see how leaving out incomplete rows understates an effect. Simulated data.",
            "regression",
            "workbench.examples.regression:missing_weights",
        ),
        Example(
            "How long pumps last",
            "Find what shortens a lifetime, when many pumps are still running. Simulated data.",
            "regression",
            "workbench.examples.regression:pump_lifetimes",
        ),
        Example(
            "Which seal survives longer",
            "Compare two groups' Kaplan-Meier curves, with no model to choose. Simulated data.",
            "regression",
            "workbench.examples.regression:seal_survival",
        ),
        Example(
            "A mean despite non-detects",
            "Get each group's mean and its upper limit, without substituting for “<0.5”. Simulated data.",
            "regression",
            "workbench.examples.regression:solvent_by_land",
        ),
    ),
    saved_types={
        "regression model": "workbench.models.regression.model:RegressionModel",
        "regression scene": "workbench.models.regression.model:Scene",
        "regression spread": "workbench.models.regression.model:Spread",
        "regression terms": "workbench.models.regression.terms:Terms",
        "regression predictor": "workbench.models.regression.terms:Predictor",
        "regression estimate": "workbench.engine.regression.censored:Estimate",
    },
)
