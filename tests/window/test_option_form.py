from PySide6.QtWidgets import QListWidget

from workbench.analyses.regression.settings import RegressionSettings
from workbench.engine.progress import Progress
from workbench.formats.tables.opening import open_pasted
from workbench.formats.tables.parsed import ImportOptions
from workbench.ui.widgets.option_form import OptionForm


def test_a_list_leaves_out_the_column_that_another_option_has(qtbot):
    form = OptionForm(RegressionSettings)
    qtbot.addWidget(form)
    form.keep_apart("predictors", ("response",))
    form.offer_columns({"table": open_pasted("a,b,c\n1.5,2.5,3.5\n4.5,5.5,6.5", ImportOptions(), Progress()).table})
    ticks = form.fields["predictors"].findChild(QListWidget)
    for response, predictors in (("a", ("b", "c")), ("b", ("a",))):
        form.set_values({"response": response, "predictors": predictors})
        assert {ticks.item(row).text() for row in range(ticks.count())} == {"a", "b", "c"} - {response}
        assert form.values()["predictors"] == predictors
