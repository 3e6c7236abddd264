import numpy as np

from workbench.analyses.stemma.settings import StemmaInputs, StemmaSettings
from workbench.analyses.stemma.trace import STEMMA
from workbench.engine.progress import Progress
from workbench.formats.stemma import COLLATIONS


def test_the_order_of_witnesses_in_the_file_does_not_change_the_tree(tmp_path):
    random = np.random.default_rng(0)
    readings = np.where(random.random((60, 10)) < 0.3, "et", "ac")
    table, trees = np.vstack([list("ABCDEFGHIJ"), readings]), []
    for _ in range(4):
        np.savetxt(tmp_path / "texts.csv", table[:, random.permutation(10)], "%s", ",")
        inputs = StemmaInputs(COLLATIONS.read(tmp_path / "texts.csv", Progress()))
        trees.append(STEMMA(inputs, StemmaSettings(bootstrap=0), Progress()).values["edges"])
    assert trees == [trees[0]] * 4
