"""Markov chains, hidden Markov models and Kalman models."""

from workbench.features import AnalysisEntry, Example, Feature, FileKind, Page, PanelEntry

FEATURE = Feature(
    rank=45,
    panels=(
        PanelEntry(
            "sequences",
            "Sequences",
            "chart-timeline-variant",
            "Models",
            "workbench.ui.panels.sequences.panel:SequencesPanel",
            item="workbench.models.sequences.hidden_markov:HiddenMarkovModel",
            help="sequences.md",
            words="time series, events, gaps",
            pages=(
                Page(
                    "Hidden states", "sequences.md#hidden-states", "HMM, hidden Markov, regimes, Viterbi, change point"
                ),
                Page("Use a model", "sequences.md#use-a-model", "decode, simulate sequences, name states, score"),
                Page(
                    "Kalman",
                    "sequences.md#kalman",
                    "forecast, season, trend, backtest, smooth, state space, fill gaps, outliers",
                ),
                Page("Markov chain", "sequences.md#markov-chain", "transitions, steady state, stationary, churn"),
            ),
        ),
    ),
    analyses=(
        AnalysisEntry(
            "hmm",
            "workbench.analyses.sequences.hmm_fit:HMM",
            command="Find the regimes of a series with a hidden Markov model.",
        ),
        AnalysisEntry(
            "hmm-use",
            "workbench.analyses.sequences.hmm_use:USE_HMM",
            command="Decode, score or simulate with a saved hidden Markov model.",
        ),
        AnalysisEntry(
            "kalman",
            "workbench.analyses.sequences.kalman:KALMAN",
            command="Smooth and forecast a noisy series with a Kalman model.",
        ),
        AnalysisEntry(
            "markov",
            "workbench.analyses.sequences.markov:MARKOV",
            command="Fit a Markov chain to a column of states or events.",
            drawings="workbench.ui.panels.sequences.diagram:drawings",
        ),
    ),
    files=(
        FileKind(
            "hidden markov models",
            "workbench.models.sequences.hidden_markov:HiddenMarkovModel",
            "workbench.formats.sequences.hidden_markov:HIDDEN_MARKOV_MODELS",
        ),
    ),
    examples=(
        Example(
            "Machine regimes",
            "Find when a pump idled, worked and strained, from a log with gaps. Simulated data.",
            "sequences",
            "workbench.examples.sequences:machine_regimes",
        ),
        Example(
            "Seasonal sales",
            "Split monthly sales into trend and season, and forecast next year. Simulated data.",
            "sequences",
            "workbench.examples.sequences:seasonal_sales",
        ),
        Example(
            "Friction of a sliding mass",
            "Recover speed and a friction of 8% a step from noisy positions. Simulated data.",
            "sequences",
            "workbench.examples.sequences:sliding_mass",
        ),
        Example(
            "Customer plans",
            "See how customers move between plans, and where they end up. Simulated data.",
            "sequences",
            "workbench.examples.sequences:customer_plans",
        ),
    ),
    saved_types={
        "hidden markov model": "workbench.models.sequences.hidden_markov:HiddenMarkovModel",
        "hmm": "workbench.engine.sequences.hmm:Hmm",
        "gaussian emission": "workbench.engine.sequences.emissions:Gaussian",
        "full gaussian emission": "workbench.engine.sequences.emissions:FullGaussian",
        "poisson emission": "workbench.engine.sequences.emissions:Poisson",
        "categorical emission": "workbench.engine.sequences.emissions:Categorical",
        "linear gaussian": "workbench.engine.sequences.kalman:LinearGaussian",
        "structural model": "workbench.engine.sequences.structural.model:Structural",
        "structural form": "workbench.engine.sequences.structural.model:Form",
    },
)
