"""What a reader is shown, as against what a script is given."""

from dataclasses import replace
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
from workbench.wording import without_flags


def test_a_tiny_p_value_is_shown_as_a_limit_and_exported_in_full():
    table = Table("", ("Estimate", "p-value"), ((2.6e-46, 2.6e-46), (1.0, 0.03)), {"p-value": "p-value"})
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


def test_flags_go_but_the_users_own_words_stay():
    assert without_flags("Fill “a (--b c)” (fill --imputations), or (if not) none (--group none).") == (
        "Fill “a (--b c)”, or (if not) none."
    )


def test_the_window_and_the_report_name_the_control_and_no_flag(user, file):
    noise = np.random.default_rng(0).normal(size=(20, 4)) + np.arange(20)[:, None] % 7
    rows = (f"P{at},{visit},{value:.2f}" for at, values in enumerate(noise) for visit, value in enumerate(values))
    path = file("\n".join(["patient,dose,level", *rows]))
    user.open(path)
    page = user.go_to("regression").page
    page.edit(response="level", predictors=("dose",))
    user.click(page.run_button)
    user.settle()
    warned = replace(page.result, warnings=("Set Subject to none in Data (--group none).",))
    user.workspace.project.amend(user.state.with_result(page.key, warned))
    user.wait_until(lambda: page.view.warnings.text == "Set Subject to none in Data.", 10)
    user.click(user.panel("regression").result_buttons.add_button)
    user.settle()
    assert user.state.report.blocks[-1].excerpt.warnings == ("Set Subject to none in Data.",)
