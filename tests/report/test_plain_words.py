"""What a reader is shown, as against what a script is given."""

from types import SimpleNamespace

import numpy as np

from workbench.analyses.classify.parts import weight_table
from workbench.analyses.sequences.hmm_fit import HMM, HmmInputs
from workbench.analyses.sequences.hmm_settings import HmmSettings
from workbench.engine.classify.model import Factor
from workbench.engine.progress import Progress
from workbench.models.networks.node import Node
from workbench.models.result import Table
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def test_a_tiny_p_value_is_shown_as_a_limit_and_exported_in_full():
    table = Table("", ("Estimate", "p-value"), ((2.6e-46, 2.6e-46), (1.0, 0.03)))
    assert [table.shown(0, 0), table.shown(0, 1), table.shown(1, 1)] == ["2.6e-46", "<0.0001", "0.03000"]
    assert table.as_dataset().column("p-value").numbers()[0] == 2.6e-46


def test_plots_of_only_some_columns_say_so():
    random = np.random.default_rng(0)
    values = random.normal(size=(5, 80)) + np.repeat([0, 4, 0, 4], 20)
    table = Dataset("log", tuple(map(Column.of_numbers, "abcde", values)))
    for columns, remark in (("abcde", " (the first 3 of 5 columns are plotted)"), ("abc", "")):
        result = HMM(HmmInputs(table), HmmSettings(columns=tuple(columns), states=2), Progress())
        assert result.figures[0].title == f"a by likeliest state{remark}"


def test_a_weight_that_rounding_left_of_zero_is_zero():
    weights = np.array([[0.0, 0.5], [0.1 + 0.2, 0.3], [0.0, 0.0]])
    model = SimpleNamespace(
        shape=SimpleNamespace(inputs=(0,)), offset=np.zeros(2), numbers=None, factors=[Factor((1,), weights)]
    )
    table = weight_table("", model, ("no", "yes"), [Node.uniform("x", ("a", "b"))], (), 1)
    assert table.rows == (("Intercept", 0), ("x = a", 0.5), ("x = b", 0))
