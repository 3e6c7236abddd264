import pytest
from statsmodels.stats.proportion import proportion_confint

from workbench.analyses.bayes.proportions import PROPORTIONS, ProportionInputs
from workbench.engine.progress import Progress

CANDY = "hypothesis,prior,chocolate,lemon\nh1,0.1,1,0\nh2,0.2,0.75,0.25\nh3,0.4,0.5,0.5\nh4,0.2,0.25,0.75\nh5,0.1,0,1\n"


def proportions(**options):
    return PROPORTIONS(ProportionInputs(), PROPORTIONS.settings.parse(options), Progress())


def test_candy(command, file):
    found = command.json("update", file(CANDY), "--observed", "chocolate,Chocolate,chocolate,chocolate,chocolate")
    assert list(found["posterior"].values()) == pytest.approx([0.6244, 0.2963, 0.0780, 0.0012, 0], abs=5e-5)
    assert found["prediction"]["lemon"] == pytest.approx(0.1140, abs=5e-5)
    sweets = file("sweet,n\n" + "chocolate,1\n" * 5 + ",1\n", "sweets.csv")
    assert (
        command.json("update", file(CANDY), "--table", sweets, "--column", "sweet")["posterior"] == found["posterior"]
    )


@pytest.mark.parametrize(
    ("table", "observed", "cause"),
    [
        (CANDY.replace("0.4", "0.5"), "lemon", "“table”: The priors sum to 1.1"),
        (CANDY.replace("0.75,0.25", "0.75,0.5"), "lemon", "under “h2” sum to 1.25"),
        (CANDY.replace("0.4", "-0.4"), "lemon", "“Prior” of “h3” is “-0.4”"),
        (CANDY.replace("h2", "h1"), "lemon", "More than one hypothesis is called “h1”"),
        (CANDY.replace("prior", "weight"), "lemon", "no column “prior”"),
        (CANDY, "lemon,mint", "no outcome “mint”"),
        ("hypothesis,prior,a,b\nx,1,1,0\n", "a,b", "Observation 2, “b”, is impossible under every hypothesis."),
    ],
)
def test_bad_hypotheses_are_explained(command, file, table, observed, cause):
    assert cause in command.refusal("update", file(table), "--observed", observed)


def test_credible_and_exact_intervals_match_statsmodels():
    found = proportions(counts=[["", "a", "b"], ["all", "7", "13"]], prior="jeffreys").values
    assert found["credible"] == pytest.approx(proportion_confint(7, 20, method="jeffreys"))
    assert found["exact"] == pytest.approx(proportion_confint(7, 20, method="beta"))
    empty = proportions(counts=[["", "a", "b"], ["all", "0", "0"]]).values
    assert (*empty["credible"], *empty["exact"]) == pytest.approx((0.025, 0.975, 0, 1))


def test_hypotheses_may_be_percentages_fractions_and_decimal_commas(command, file):
    table = file("Hypothesis;Prior;1;2\nfair;50%;1/2;0,5\nbent;50%;0,9;0,1\n")
    assert command.json("update", table, "--observed", "1,1")["posterior"]["bent"] == pytest.approx(0.81 / 1.06)
