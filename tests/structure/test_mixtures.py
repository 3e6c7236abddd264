import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from tests.structure.clouds import ONE_CLOUD, SINGLE, as_table, classes_found, planted
from tests.support.tables import opened
from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.analyses.structure.class_rows import mixed_rows, mixture_scale
from workbench.analyses.structure.cluster import CLUSTER, ClusterSettings
from workbench.analyses.tables.inputs import TableInputs
from workbench.analyses.tables.roles import overridden
from workbench.analyses.tables.variables import Variables
from workbench.engine.em import EmOptions
from workbench.engine.progress import Progress
from workbench.engine.structure.mixtures.learning import MixtureProblem, fit_mixture
from workbench.examples.structure import wine_table
from workbench.formats.tables import TABLES
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.mixed_form import mixed_form
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset


def clustered(table, **options):
    return CLUSTER(TableInputs(table), ClusterSettings(**options), Progress())


def with_limits(rows=300):
    numbers = np.exp(planted(np.random.default_rng(1), rows, 2, 2, 5)[0] / 2).round(3)
    return opened("a,b\n" + "".join(f"{'<0.3' if a < 0.3 else a},{b}\n" for a, b in numbers)).table


def test_the_published_maxima_are_reached(reference):
    folder = reference / "continuous" / "fits"
    for case in json.loads((folder / "cluster.answers.json").read_text())["cases"]:
        table = TABLES.read(folder / case["table"], Progress())
        others = tuple(set(table.names) - set(case["columns"]))
        found = clustered(table, classes=case["classes"], covariance=case["covariance"], pseudo_count=0, ignore=others)
        values = found.values
        assert (values["columns"], values["parameters"]) == (case["columns"], case["parameters"])
        assert values["log_likelihood"] > case["log_likelihood"] - 1e-4 and not found.warnings
        if values["log_likelihood"] < case["log_likelihood"] + 1e-4:
            order = np.argsort(case["weights"])[::-1]
            for key in ("weights", "means", "covariances"):
                assert np.array(values[key]) == pytest.approx(np.array(case[key])[order], rel=2e-3, abs=1e-5)


@pytest.mark.parametrize("name", SINGLE)
def test_one_cloud_is_one_class(name):
    assert classes_found(SINGLE[name](np.random.default_rng(0))) == 1


def test_many_numbers_in_few_rows_are_split_only_where_classes_were_planted():
    for random in map(np.random.default_rng, range(1, 6)):
        assert classes_found(SINGLE["correlated, 100 x 30"](random)) == 1
        assert classes_found(as_table(random.normal(size=(100, 30)) + 1.5 * random.integers(2, size=(100, 1)))) == 2


def test_the_classes_that_bic_sees_in_a_skewed_cloud_are_mentioned():
    result = clustered(SINGLE["skewed"](np.random.default_rng(0)))
    assert result.headline == "One class: the rows form a single cloud." and "BIC prefers" in result.detail


@pytest.mark.parametrize(
    ("cloud", "columns", "missing"),
    [("normal noise", 1, 0), ("skewed", 3, 0), ("long-tailed", 3, 0), ("correlated", 4, 0.15)],
)
def test_planted_classes_are_found(cloud, columns, missing):
    random = np.random.default_rng(3)
    numbers, kinds = planted(random, 600, columns, 3, 6, ONE_CLOUD[cloud], [0.5, 0.3, 0.2])
    result = clustered(as_table(numbers, random, missing))
    assert result.values["classes"] == 3
    assert np.mean(result.outputs.table[0].values == kinds) > 0.85


def test_classes_that_differ_only_in_their_categories_are_found_beside_noise():
    random = np.random.default_rng(0)
    kinds = random.integers(0, 2, 500)
    answers = [Column.of_categories(f"q{at}", kinds ^ (random.random(500) < 0.15), "ny") for at in range(5)]
    assert classes_found(Dataset("mixed", (*as_table(random.normal(size=(500, 2))).columns, *answers))) == 2


def test_a_wild_row_does_not_hide_the_classes():
    numbers = planted(np.random.default_rng(0), 400, 2, 3, 7)[0]
    numbers[0] = 60
    result = clustered(as_table(numbers))
    assert result.values["weights"][2] > 0.25


@pytest.mark.parametrize("covariance", ["full", "diagonal"])
@pytest.mark.parametrize("table", [lambda: wine_table(300), with_limits])
def test_the_network_has_the_same_likelihood_and_stays_when_it_is_fitted_again(table, covariance):
    table = table()
    result = clustered(table, classes=2, covariance=covariance)
    network = result.outputs.network
    again = FIT(FitInputs(network, table), FitSettings(), Progress())
    assert mixed_form(again.outputs.network).parameters == pytest.approx(mixed_form(network).parameters, abs=1e-4)
    assert again.values["log_likelihood"] == pytest.approx(result.values["log_likelihood"], abs=1e-3)
    assert np.array_equal(again.outputs.network.fit_record.free, network.fit_record.free)
    assert np.diff(result.values["trace"]).min() > -1e-8


def test_counted_rows_are_as_the_rows_written_out():
    numbers = planted(np.random.default_rng(2), 150, 2, 2, 6)[0]
    counts = np.random.default_rng(2).integers(0, 4, 150)
    table = as_table(numbers)
    counted = overridden(Dataset("a", (*table.columns, Column.of_numbers("n", counts))), "count", "n", "weight")
    written_out = overridden(as_table(np.repeat(numbers, counts, axis=0)), "subject", "none", "subject")
    one, other = (clustered(each, classes=2, covariance="full").values for each in (counted, written_out))
    assert one["log_likelihood"] == pytest.approx(other["log_likelihood"], abs=1e-4)


def test_a_large_table_says_that_its_trials_were_on_a_sample():
    result = clustered(as_table(planted(np.random.default_rng(0), 21_000, 1, 2, 8)[0]))
    assert result.values["classes"] == 2 and "on 20,000 cases drawn at random" in result.detail


def test_a_sum_of_other_columns_is_called_determined():
    numbers = planted(np.random.default_rng(0), 300, 2, 2, 6)[0].round(2)
    result = clustered(as_table(np.column_stack([numbers, numbers.sum(axis=1)])))
    assert result.values["classes"] == 2 and any("Determined" in text and "x2" in text for text in result.warnings)


def test_the_model_completes_and_draws_a_row_as_its_formulas_have_it():
    table = wine_table(300)
    rows = mixed_rows(Variables.of(table, (), (), Progress(), scale_of=mixture_scale), np.ones(300))
    mixture = fit_mixture(MixtureProblem(rows, None, Progress()), 3, True, EmOptions(starts=2)).best.parameters
    many = rows.take(np.zeros(20_000, dtype=int))
    many.cells.columns[0][:], many.cells.columns[1][:], many.cells.columns[2][:] = 12.8, np.nan, np.nan
    many = replace(many, codes=np.full_like(many.codes, -1))
    means, covariances = mixture.means, mixture.covariances
    shares = mixture.weights * stats.norm.pdf(12.8, means[:, 0], np.sqrt(covariances[:, 0, 0]))
    shares /= shares.sum()
    mean = shares @ (means[:, 1] + covariances[:, 0, 1] / covariances[:, 0, 0] * (12.8 - means[:, 0]))
    completed = mixture.completion(many, Progress())
    chances = mixture.label_chances(0, completed.shares)[0]
    assert completed.means[1, 0] == pytest.approx(mean) and chances == pytest.approx(shares @ mixture.label_table(0))
    codes, numbers = mixture.draw(many, np.random.default_rng(0), Progress())
    assert (numbers[1].mean(), codes[0].mean()) == pytest.approx((mean, chances[1]), abs=0.03)
    assert numbers[1].var() == pytest.approx(completed.variances[1, 0], rel=0.05)


def test_the_command_takes_numbers_as_asked(command, saved, tmp_path):
    path = saved("a", wine_table(600))
    automatic = command.json("cluster", path, "--network", tmp_path / "a.json")
    assert (automatic["classes"], automatic["log_scale"]) == (3, ["Sugar (g/L)"])
    assert set(command.json("infer", tmp_path / "a.json")["numbers"]) == set(automatic["columns"])
    plain = command.json("cluster", path, "--numbers", "gaussian", "--covariance", "diagonal", "--classes", 2)
    assert plain["log_scale"] == [] and np.shape(plain["covariances"]) == (2, 3)
    assert command.json("cluster", path, "--numbers", "ranges")["columns"] == []
    assert "Choose among" in command.refusal("cluster", path, "--plot", "Oak aged")
    wide = saved("wide", as_table(np.random.default_rng(0).normal(size=(20, 61))))
    assert "At most 60 numbers" in command.refusal("cluster", wide, "--covariance", "full")


def test_ellipses_move_in_the_replay_and_the_classes_open_as_number_nodes(user, tmp_path):
    user.open_example("Styles of wine")
    user.save_and_reopen(tmp_path / "a.wbench")
    page = user.go_to("structure").classes
    assert "3 classes" in page.view.headline.text()
    final = page.result.figures[0].layers[-1]
    user.go_to("monitor").slider.setValue(0)
    user.settle()
    moving = page.view.plots[0].figure
    assert page.view.headline.text() == "Fitting 3 classes…" and moving.x.limits == page.result.figures[0].x.limits
    assert np.abs(moving.layers[-1].x - final.x).max() > 0.01
    user.click(user.go_to("structure").classes.open_button)
    (document,) = user.state.of_kind(NetworkDocument).values()
    assert sum(node.is_number for node in document.network.nodes) == 3
    user.keys("Ctrl+Z")
    assert not user.state.of_kind(NetworkDocument)
