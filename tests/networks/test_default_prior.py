import numpy as np
import pytest
from scipy.stats import dirichlet_multinomial

from tests.support.nodes import chance_node
from workbench.analyses.impute.apply_network import IMPUTE, ImputeInputs
from workbench.analyses.networks.fit import FIT, FitInputs, FitSettings
from workbench.analyses.networks.infer import INFER, InferSettings, NetworkInputs
from workbench.analyses.structure.cluster import CLUSTER
from workbench.analyses.structure.review import REVIEW, ReviewInputs
from workbench.analyses.structure.search import STRUCTURE
from workbench.analyses.tables.inputs import TableInputs
from workbench.engine.networks.learning import leaning
from workbench.engine.networks.structure import Structure
from workbench.engine.progress import Progress
from workbench.examples.structure import commuters, customer_table
from workbench.models.networks.definitions.noisy_max import NoisyMax
from workbench.models.networks.discrete_form import discrete_form
from workbench.models.networks.domains import States
from workbench.models.networks.edits import add_arcs
from workbench.models.networks.network import Network
from workbench.models.networks.node import Node, same_step
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset

SITES = tuple(f"site {number}" for number in range(30))
YES_NO = ("yes", "no")


def fitted(network, table, **options):
    return FIT(FitInputs(network, table), FitSettings(**options), Progress()).outputs.network


def failures_by_site(sites, failed, **options):
    network = add_arcs(
        Network("plant", (Node.uniform("site", SITES), Node.uniform("fail", YES_NO))), [("site", "fail")]
    )
    columns = (Column.of_categories("site", sites, SITES), Column.of_categories("fail", 1 - failed, YES_NO))
    return fitted(network, Dataset("checks", columns), **options)


def chance_of_failing(network):
    return INFER(NetworkInputs(network), InferSettings(), Progress()).values["posteriors"]["fail"]["yes"]


def test_a_rare_event_stays_rare_however_many_rows_its_table_has():
    sites = np.arange(300) % 30
    failed = np.arange(300) < 3
    assert chance_of_failing(failures_by_site(sites, failed)) == pytest.approx(0.01, abs=0.004)
    assert chance_of_failing(failures_by_site(sites, failed, pseudo_count=1)) == pytest.approx(1.1 / 12)
    assert chance_of_failing(failures_by_site(sites, failed, pseudo_count=0)) == pytest.approx(0.01)


def test_a_rare_effect_of_many_noisy_causes_stays_rare():
    random = np.random.default_rng(0)
    causes = [chance_node(f"cause {number}", YES_NO, (), np.full(2, 0.5)) for number in range(12)]
    rows = np.array([*[[0.5, 0.5], [0, 1]] * 12, [0.5, 0.5]])
    fail = Node("fail", States(YES_NO), same_step(cause.name for cause in causes), NoisyMax(rows))
    columns = [Column.of_categories(cause.name, 1 * (random.random(400) < 0.9), YES_NO) for cause in causes]
    columns.append(Column.of_categories("fail", 1 * (np.arange(400) >= 4), YES_NO))
    network = fitted(Network("plant", (*causes, fail)), Dataset("checks", tuple(columns)))
    assert chance_of_failing(network) == pytest.approx(0.01, abs=0.004)


def test_one_case_makes_nothing_impossible():
    rows = failures_by_site(np.array([0]), np.array([1]))["fail"].definition.probabilities
    assert 0.5 < rows[0, 0] < 0.9 and rows.min() > 0.1


def test_rows_that_differ_keep_their_own_rates_and_rows_alike_are_pooled():
    sites = np.arange(300) % 30
    differing = failures_by_site(sites, sites < 15)["fail"].definition.probabilities[:, 0]
    assert np.abs(differing - (np.arange(30) < 15)).max() < 0.03
    alike = failures_by_site(sites, np.random.default_rng(0).random(300) < 0.5)["fail"].definition.probabilities[:, 0]
    assert alike.std() < 0.1


def test_strengths_are_weighed_by_the_marginal_likelihood():
    counts = np.array([[4, 0, 1], [0, 0, 0], [2, 7, 3]])
    centre = np.array([0.5, 0.3, 0.2])
    flat = np.append(np.zeros(3), counts)
    unseen, found = leaning.strength_chances(Structure((3, 3), ((), (0,))), flat, np.tile(centre, 4))
    likelihoods = [
        dirichlet_multinomial.pmf(counts[::2], strength * centre, [5, 12]).prod()
        for strength in np.exp(leaning._LOG_STRENGTHS)
    ]
    assert found == pytest.approx(unseen * likelihoods / (unseen @ likelihoods))


@pytest.mark.parametrize(
    ("analysis", "table"),
    [
        (STRUCTURE, lambda: customer_table(300, 0)),
        (STRUCTURE, lambda: customer_table(400, 0.55)),
        (CLUSTER, lambda: next(iter(commuters().items.values()))),
    ],
)
def test_a_learned_model_does_not_change_when_it_is_fitted_again(analysis, table):
    table = table()
    learned = analysis(TableInputs(table), analysis.settings(), Progress()).outputs.network
    again = fitted(learned, table)
    assert discrete_form(again).tables == pytest.approx(discrete_form(learned).tables, abs=1e-4)


def test_filled_cells_teach_a_fit_and_a_review_nothing():
    table = customer_table(400, 0.4)
    network = STRUCTURE(TableInputs(table), STRUCTURE.settings(resamples=0), Progress()).outputs.network
    filled = IMPUTE(ImputeInputs(network, table), IMPUTE.settings(), Progress()).outputs.table
    again = fitted(network, filled)
    assert discrete_form(again).tables == pytest.approx(discrete_form(network).tables, abs=1e-4)
    assert again.fit_record.cases.table_revision == filled.revision
    reviews = (REVIEW(ReviewInputs(network, cases), REVIEW.settings(), Progress()) for cases in (table, filled))
    assert next(reviews).values["scores"] == pytest.approx(next(reviews).values["scores"])
