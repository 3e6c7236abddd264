import json

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from tests.structure.number_worlds import mixed_table
from workbench.analyses.classify.compare import CLASSIFY, ClassifyInputs, ClassifySettings
from workbench.analyses.classify.predict import PREDICT, PredictInputs, PredictSettings
from workbench.engine.classify.cases import Cases
from workbench.engine.classify.discriminative import DiscriminativeTraining
from workbench.engine.classify.generative import CovarianceTraining
from workbench.engine.classify.shapes import Shape
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.tables import TABLES
from workbench.models.classify.classifier import Classifier
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

NO_WORDS = np.zeros(0, dtype=np.int64)
ONE_INPUT = Shape((0,), ((), (0,)))


def classified(table, target="c0", **options):
    return CLASSIFY(ClassifyInputs(table), ClassifySettings(target=target, **options), Progress())


def random_cases(classes, rows=300, missing=0.0):
    random = np.random.default_rng(0)
    labels = random.integers(classes, size=rows).astype(np.int16)
    numbers = random.normal(size=(3, 3)) @ random.normal(size=(3, rows)) + np.outer([1, 0, -0.5], labels)
    numbers = numbers * [[1], [1e4], [1e-3]] + 50
    numbers[random.random(numbers.shape) < missing] = np.nan
    codes = (random.random((1, rows)) < 0.3 + 0.1 * labels).astype(np.int16)
    return Cases(codes, (2,), sparse.csr_array((rows, 0)), labels, classes, numbers)


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_regression_on_numbers_is_scikit_learns(classes):
    cases = random_cases(classes, missing=0.1)
    inputs = [np.nan_to_num(scale(cases.numbers.T)), np.isnan(cases.numbers.T), np.eye(2)[cases.codes[0]]]
    peer = LogisticRegression(C=3, solver="newton-cg", tol=1e-10).fit(np.hstack(inputs), cases.labels)
    model = DiscriminativeTraining(cases, ONE_INPUT, NO_WORDS, Progress(), with_numbers=True).fit(3)
    assert model.probabilities(cases, Progress()) == pytest.approx(peer.predict_proba(np.hstack(inputs)), abs=1e-4)


def test_class_covariances_integrate_missing_numbers_out():
    cases = random_cases(3, 60, missing=0.3)
    model = CovarianceTraining(cases, Shape(), NO_WORDS, Progress()).fit(0.05)
    clouds = model.numbers
    for row, chances in zip(clouds.scaling(cases.numbers).T, model.probabilities(cases, Progress()), strict=True):
        seen = ~np.isnan(row)
        densities = [
            stats.multivariate_normal(mean[seen], covariance[seen][:, seen]).logpdf(row[seen]) if seen.any() else 0
            for mean, covariance in zip(clouds.means, clouds.covariances, strict=True)
        ]
        assert chances == pytest.approx(softmax(np.log(model.tables) + densities))


def test_gaps_do_not_shrink_the_covariances():
    whole, gappy = (
        CovarianceTraining(random_cases(2, 4000, missing), Shape(), NO_WORDS, Progress()).fit(0.001).numbers
        for missing in (0.0, 0.3)
    )
    assert gappy.covariances == pytest.approx(whole.covariances, abs=0.08)


def test_the_parts_of_a_prediction_add_up():
    cases = random_cases(3, missing=0.2)
    arguments = (cases, ONE_INPUT, NO_WORDS, Progress())
    for training in (CovarianceTraining(*arguments), DiscriminativeTraining(*arguments, with_numbers=True)):
        model = training.fit(0.2)
        for row in (cases.take(np.array([place])) for place in range(4)):
            start, by_input, _ = model.contributions(row, Progress())
            assert softmax(start + by_input.sum(axis=0)) == pytest.approx(model.probabilities(row, Progress())[0])


def test_the_default_matches_logistic_regression_on_public_tables(reference):
    folder = reference / "continuous" / "tables"
    peers = json.loads((folder / "classify.baselines.json").read_text())["tables"]
    excess = [
        classified(TABLES.read(folder / f"{name}.csv", Progress()), "Class").values["error"] - np.mean(peer["logistic"])
        for name, peer in peers.items()
    ]
    assert np.mean(excess) < 0 and max(excess) < 0.02


def crossed_clouds(rows, random, missing=0.0):
    """The classes differ only in the sign of a correlation."""
    labels = random.integers(2, size=rows)
    numbers = random.normal(size=(2, rows))
    numbers[1] = 0.15 * numbers[1] + (2 * labels - 1) * numbers[0]
    return mixed_table([labels], numbers, random, missing)


def test_each_kind_of_world_picks_its_own_model():
    random = np.random.default_rng(0)
    numbers = random.normal(size=(6, 400))
    worlds = {
        "covariance": crossed_clouds(400, random),
        "majority": mixed_table([random.integers(2, size=400)], numbers, random),
        "naive": mixed_table([(np.abs(numbers[0] - 1) % 1.5 < 0.75).astype(int)], numbers[:1], random),
    }
    assert {name: classified(table, folds=2).values["model"] for name, table in worlds.items()} == {
        name: name for name in worlds
    }


def test_options_choose_among_the_models(command, saved):
    path = saved("a", crossed_clouds(100, np.random.default_rng(0)))

    def names(*flags):
        return {
            row["name"] for row in command.json("classify", path, "--target", "c0", "--folds", 2, *flags)["leaderboard"]
        }

    assert {"Logistic regression", "Class covariances"} == names("--numbers", "gaussian") - names("--numbers", "ranges")
    assert "Automatic" in command.refusal("classify", path, "--target", "c0", "--model", "tan", "--numbers", "gaussian")
    with pytest.raises(InputError, match="there are 0"):
        classified(crossed_clouds(100, np.random.default_rng(0)), model="covariance", numbers="ranges")


def test_new_rows_may_lack_a_number_or_hold_a_word():
    classifier = classified(crossed_clouds(200, np.random.default_rng(0)), folds=2).outputs.classifier
    new = Dataset("new", (Column.of_text("X0", ["1", "-1", "broken"]), Column.of_numbers("x1", [1, 1, 1e300])))
    result = PREDICT(PredictInputs(classifier, new), PredictSettings(), Progress())
    assert result.outputs.table[0].values[:2].tolist() == [1, 0] and np.isfinite(result.outputs.table[1].values).all()
    assert "“broken”" in result.warnings[0] and "x0 = 1" in result.figures[0].y.categories
    lacking = PREDICT(PredictInputs(classifier, Dataset("new", new.columns[1:])), PredictSettings(), Progress())
    assert "no such column: “x0”" in lacking.warnings[0]


def test_a_classifier_of_numbers_is_saved_and_applied(user, tmp_path):
    user.workspace.add_item("Add", crossed_clouds(200, np.random.default_rng(0), missing=0.05))
    page = user.go_to("classify").compare
    user.choose(page.form.fields["target"], "c0")
    user.click(page.run_button)
    user.settle()
    assert page.view.headline.text().startswith("Class covariances")
    assert "Brier" in page.view.detail.text() and "discriminant analysis" in page.view.detail.text()
    user.click(page.keep_button)
    user.settle()
    user.save_and_reopen(tmp_path / "a.wbench")
    panel = user.go_to(*user.state.of_kind(Classifier))
    user.settle()
    user.click(panel.add_button)
    table = panel.apply.items()["table"]
    assert np.mean(table.column("Predicted c0").values == table.column("c0").values) > 0.8
