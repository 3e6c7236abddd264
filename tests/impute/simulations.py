"""How often the guarantee of Test on data holds."""

import numpy as np

from tests.support.rates import Rate
from workbench.analyses.impute.apply_network import ImputeInputs
from workbench.analyses.impute.validate import VALIDATE, ValidateSettings
from workbench.analyses.networks.sample import SAMPLE, SampleInputs, SampleSettings
from workbench.engine.progress import Progress
from workbench.examples.networks import diagnosis

_RUNS = 400


def rates():
    (document,) = diagnosis().items.values()

    def tested(rows, seed):
        drawing = SampleSettings(rows=rows, missing=0.2, seed=seed)
        table = SAMPLE(SampleInputs(document.network), drawing, Progress()).outputs.table
        settings = ValidateSettings(target=("Bronchitis",))
        return VALIDATE(ImputeInputs(document.network, table), settings, Progress()).values

    truth = tested(500_000, _RUNS)["error"]
    held = np.mean([tested(60, seed)["bound"] >= truth for seed in range(_RUNS)])
    yield Rate("Test on data's bound, 60 rows with gaps", 0.95, float(held), _RUNS, least=0.93)
