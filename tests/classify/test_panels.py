import numpy as np

from tests.support.drawn import drawn, with_guess
from workbench.analyses.classify.compare import CLASSIFY, ClassifyInputs, ClassifySettings, _detail
from workbench.engine.progress import Progress
from workbench.examples.structure import customer_table
from workbench.models.classify.classifier import Classifier
from workbench.models.networks.document import NetworkDocument


def test_a_spam_filter_shows_its_words_and_can_be_saved_and_applied(user, tmp_path):
    user.open_example("Spam filter")
    page = user.panel("classify").compare
    user.click(page.sections, page.sections.tabRect(3).center())
    assert "free" in page.view.result.figures[0].y.categories[:9]
    user.click(page.keep_button)
    user.settle()
    user.save_and_reopen(tmp_path / "a.wbench")
    panel = user.go_to(*user.state.of_kind(Classifier))
    user.fill(panel.apply.form.fields["miss_cost"], "9")
    user.settle()
    assert "over 10.0%" in panel.apply.view.detail.text()
    user.click(panel.add_button)
    table = panel.apply.items()["table"]
    assert np.array_equal(table.column("Predicted Kind").values, table.column("P(Kind: spam)").values > 0.1)
    assert len(table.column("Predicted Kind").trained_on) == table.rows


def test_a_drawn_networks_weights_turn_back_into_tables(user):
    user.workspace.add_item("Add", customer_table(300, 0.05))
    user.workspace.add_item("Add", drawn(("Left", "Complained"), ("Outages", "Complained")))
    page = user.go_to("classify").compare
    user.choose(page.form.fields["target"], "Left")
    user.choose(page.pickers["network"], "drawn")
    page.edit(folds=2)
    user.click(page.run_button)
    user.settle()
    assert "adding “Left” → “Outages” would make it so" in page.view.warnings.text
    assert not page.tables_button.isVisible()

    document = drawn(("Left", "Complained"), ("Outages", "Complained"), ("Left", "Outages"))
    user.workspace.project.apply("Add arc", user.state.with_item(page.pickers["network"].key, document))
    user.click(page.run_button)
    user.settle()
    user.click(page.tables_button)
    *_, turned = user.state.of_kind(NetworkDocument).values()
    assert turned.network["Outages"].states == ("no", "yes", "missing")
    assert set(turned.network.arcs) == set(document.network.arcs)


def test_the_headline_says_which_rows_were_scored_and_why_it_differs_from_the_leaderboard():
    table = with_guess(customer_table(200, 0))
    settings = ClassifySettings(target="Left", training="generative", folds=3)
    for training, rows in ((table, "200 rows that it was"), (table.take(np.arange(100)), "200 held-out rows")):
        result = CLASSIFY(ClassifyInputs(training, table), settings, Progress())
        assert rows in result.headline and result.values["upper_bound"] is None
        assert result.warnings[0].startswith("Left out as the results of an earlier model: “Guess”.")
        labels = [result.figures[0].x.title, result.figures[2].layers[-1].label, result.tables[1].title]
        assert all(("not held out" in label) == (training is table) for label in labels)
    classifier = result.outputs.classifier
    assert "own 4.1% below" in _detail("", classifier, np.array([0.4, 0.041, 0.039]), 1)
    assert "fold" not in _detail("", classifier, np.array([0.4, 0.039, 0.039]), 1)
