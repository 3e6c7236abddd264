import json

import pandas as pd
import pytest

from tests.regression.test_panel import layer, run, turn_to
from tests.regression.test_pool_and_shifts import stack
from workbench.projects.migrations.regression_gaps import keep_rows_left_out
from workbench.projects.migrations.tree import mapping, saved

GAPS, POOL = 4, 5


def test_air_quality_is_fitted_on_all_its_rows_by_pointing(user, reference):
    known = json.loads((reference / "continuous/fits/pool.answers.json").read_text())["maximum_likelihood"]
    user.open(reference / "continuous/tables/airquality.csv")
    page = user.go_to("regression").page
    user.choose(page.form.fields["response"], "Ozone")
    user.tick(page.form.fields["predictors"], "Solar", "Wind", "Temp")
    user.choose(page.form.fields["scale"], "Raw")
    result = run(user, page)
    assert result.detail.startswith("153 rows")
    for term, error in known["standard_errors"].items():
        assert result.values["coefficients"][term] == pytest.approx(known["coefficients"][term], abs=0.2 * error)


def test_the_slider_moves_the_effect_and_is_undone_and_saved(user, tmp_path):
    user.open_example("Blood pressure, with weights missing")
    panel = user.panel("regression")
    fit = panel.page.result
    low, high = fit.values["intervals"]["weight (kg)"]
    assert fit.values["complete_rows_coefficients"]["weight (kg)"] < low < 0.6 < high
    page = turn_to(user, panel, GAPS)
    user.choose(page.effect, "weight (kg)")
    user.settle()
    assert layer(page.result, "As fitted").y[0] == pytest.approx(10 * fit.values["coefficients"]["weight (kg)"])
    higher = layer(page.result, "As you suppose").y[0]
    page.slider.setFocus()
    user.keys("PgDown", "Left")
    user.settle()
    assert page.result.settings["shift"] == -0.25 and layer(page.result, "As you suppose").y[0] > higher
    user.save_and_reopen(tmp_path / "pressure.wbench")
    panel = user.go_to("regression")
    page = turn_to(user, panel, GAPS)
    assert page.slider.value() == -1 and page.is_current()
    user.choose(page.column, page.column.itemText(1))
    user.settle()
    assert page.result.values["categories"] == ["no", "yes"] and not page.shift.isVisible()
    user.menu("Edit", "Undo")
    user.settle()
    assert page.result.values["column"] == "weight (kg)" and page.shift.isVisible()


def test_a_stack_is_pooled_by_pointing(user, tmp_path):
    pd.DataFrame(stack()).to_csv(tmp_path / "stack.csv", index=False)
    user.open(tmp_path / "stack.csv")
    page = turn_to(user, user.go_to("regression"), POOL)
    user.choose(page.form.fields["response"], "y")
    values = run(user, page).values
    assert values["imputations"] == 3 and values["lower_95"]["x"] < 1 < values["upper_95"]["x"]


@pytest.mark.parametrize(("warnings", "gaps"), [(["Left out 2 rows of 6."], "drop"), ([], None)])
def test_a_version_1_fit_that_left_rows_out_still_does(warnings, gaps):
    result = saved("result", analysis="regress", settings=mapping({"response": "y"}), warnings=warnings)
    page = saved("page", options=mapping({"response": "y"}))
    keep_rows_left_out(saved("project", results=mapping({"regression": result}), pages=mapping({"regression": page})))
    assert result["fields"]["settings"]["map"].get("gaps") == page["fields"]["options"]["map"].get("gaps") == gaps
