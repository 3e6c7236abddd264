import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.duration.survfunc import SurvfuncRight, survdiff
from statsmodels.stats.oneway import anova_oneway

import workbench as wb
from tests.regression import summary_worlds
from tests.regression.summary_worlds import between, summarise
from tests.regression.test_panel import turn_to
from workbench.models.figures.figure import Band
from workbench.models.tables.column import Column


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def csv(tmp_path):
    def write(**columns):
        pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
        return tmp_path / "t.csv"

    return write


def whole(columns, **options):
    return summarise(columns, **options).values["groups"]["all"]


def test_lung_matches_survfit_and_survdiff(command, reference):
    known = json.loads((reference / "lifetimes" / "lung.answers.json").read_text())
    flags = ("--column", "time", "--event", "event", "--by", known["by"])
    answer = command.json("summarise", reference / "lifetimes" / "lung.csv", *flags)
    assert answer["p_value"] == pytest.approx(known["p_value"], rel=1e-9)
    for name, group in known["groups"].items():
        assert {key: answer["groups"][name][key] for key in group} == group


@given(st.integers(0, 1000))
def test_tied_lifetimes_match_statsmodels(seed):
    random = np.random.default_rng(seed)
    times = random.integers(1, 12, 45).astype(float)
    events = random.random(45) < 0.7
    groups = np.arange(45) % 3
    values = summarise({"y": times, "event": events, "b": groups}, event="event", by="b", horizon=8).values
    assert values["p_value"] == pytest.approx(survdiff(times, events, groups)[1])
    peer = SurvfuncRight(times[groups == 0], events[groups == 0])
    surviving = np.append(1, peer.surv_prob)[np.searchsorted(peer.surv_times, np.arange(8), "right")]
    assert values["groups"]["0"]["mean"] == pytest.approx(surviving.sum())


@pytest.mark.parametrize(
    ("times", "events", "median"),
    [([1, 2, 3, 4], [1, 1, 1, 1], 2.5), ([1, 2, 3, 6], [1, 1, 0, 1], 4), ([1, 2, 3, 4], [1, 0, 0, 0], None)],
)
def test_a_median_on_a_flat_stretch_is_its_middle(times, events, median):
    assert whole({"y": times, "event": events}, event="event")["median"] == median


@pytest.mark.parametrize("rows", [7, 40, 301])
def test_ordinary_numbers_get_the_usual_figures(random, rows):
    y = random.normal(size=rows)
    found = whole({"y": y})
    assert (found["mean"], found["median"]) == pytest.approx((y.mean(), np.median(y)))
    assert found["quantiles"]["0.9"] == pytest.approx(np.quantile(y, 0.9, method="averaged_inverted_cdf"))
    assert found["mean_interval"] == pytest.approx(stats.ttest_1samp(y, 0).confidence_interval())
    assert found["mean_upper_limit"] == pytest.approx(
        stats.ttest_1samp(y, 0, alternative="less").confidence_interval()[1]
    )
    assert found["median_interval"] == pytest.approx([*stats.quantile_test(y).confidence_interval()], abs=0.02)


def test_each_kind_of_column_gets_its_usual_test(random):
    groups = np.arange(90) % 3
    y = random.normal(groups / 3, 1 + groups)
    skewed = np.exp(y).round(1)
    codes = random.integers(0, 3, 90)
    for column, expected in (
        (y, anova_oneway(y, groups).pvalue),
        (skewed, stats.kruskal(*(skewed[groups == group] for group in range(3))).pvalue),
        (Column.of_categories("y", codes, "abc"), stats.chi2_contingency(pd.crosstab(groups, codes)).pvalue),
    ):
        assert summarise({"y": column, "b": groups}, by="b").values["p_value"] == pytest.approx(expected)


def test_few_categories_are_tested_by_shuffling():
    column = Column.of_categories("y", np.array([0, 0, 0, 0, 1, 0, 1, 1, 1, 1]), "ab")
    found = summarise({"y": column, "b": np.arange(10) // 5}, by="b").values["p_value"]
    assert found == pytest.approx(stats.fisher_exact([[4, 1], [1, 4]]).pvalue, abs=0.015)


def test_non_detects_are_lifetimes_seen_from_the_other_side(random):
    columns, _ = summary_worlds.non_detects(random, stats.lognorm(1), 80, shares=(0.1, 0.4))
    groups = np.arange(80) % 2
    ends = columns["y"].bounds()
    values = summarise({**columns, "b": groups}, by="b").values
    peer = survdiff(100 - ends.upper, ends.lower == ends.upper, groups, weight_type="fh", fh_p=1)
    assert values["test"] == "Peto-Peto test" and values["p_value"] == pytest.approx(peer[1])
    flipped = whole({"y": 100 - ends.upper, "event": ends.lower == ends.upper}, event="event")
    assert whole(columns)["median"] == pytest.approx(100 - flipped["median"])


@pytest.mark.parametrize("truth", [stats.lognorm(0.3), stats.lognorm(1), stats.norm(-90, 8)])
def test_a_mean_is_right_where_half_the_limit_is_not(random, truth):
    columns, _ = summary_worlds.non_detects(random, truth, 20_000, shares=(0.7,))
    found = whole(columns)
    assert found["mean"] == pytest.approx(truth.mean(), rel=0.02) and found["median"] is None
    assert found["quantiles"]["0.9"] == pytest.approx(truth.ppf(0.9), rel=0.03)


def test_what_cannot_be_told_is_not_stated(command, csv):
    table = csv(y=["<1", "<1", "<1", "<1", "2", "3", "7", ">9", "4"], b=list("aaaabbbbc"))
    groups = command.json("summarise", table, "--column", "y", "--by", "b")["groups"]
    assert (groups["a"]["median"], groups["a"]["mean"]) == (None, None)
    assert groups["b"]["median"] == 5 and groups["b"]["mean_upper_limit"] is None
    assert groups["c"]["mean"] == 4 and groups["c"]["mean_interval"][1] is None
    assert "<1" in command.text("summarise", table, "--column", "y", "--by", "b")


def test_a_quantile_in_a_band_is_known_only_to_the_band(random):
    bands = 10 * np.floor(random.normal(43, 12, 5000) / 10)
    found = whole({"y": between(bands, bands + 10)})
    assert found["median_interval"] == [40, 50] and (found["median"], found["mean"]) == pytest.approx((43, 43), abs=0.5)


@given(st.integers(0, 10_000), st.integers(1, 25), st.booleans())
def test_any_intervals_give_ordered_answers(seed, rows, with_subjects):
    random = np.random.default_rng(seed)
    lower = random.integers(-2 * (seed % 2), 6, rows).astype(float)
    upper = lower + random.choice([0, 0, 1, 3, np.inf][: 1 + seed % 5], rows)
    lower[(random.random(rows) < seed % 3 / 3) & (upper < np.inf)] = -np.inf
    columns = {"y": between(lower, upper), "b": random.integers(0, 3, rows), "s": random.integers(0, 6, rows)}
    values = summarise(columns, by="b", group="s" if with_subjects else None).values
    assert not (values["p_value"] or 0) > 1
    for group in values["groups"].values():
        for name in ("median", "mean"):
            low, high = group[f"{name}_interval"]
            stated = [value for value in (low, group[name], high) if value is not None]
            assert np.diff(stated).min(initial=0) > -1e-9


@pytest.mark.parametrize(
    "name", ["25 log-normal results, σ = 1.5, 40% non-detects", "15 lifetimes", "8 subjects of 6 rows"]
)
def test_intervals_cover(name):
    assert summary_worlds.coverage(name, 50).min() >= 0.88


@pytest.mark.parametrize("name", ["60 results, with higher limits in one group", "210 days with carry-over 0.6"])
def test_noise_shows_no_difference(name):
    assert summary_worlds.false_differences(name, 40) <= 0.125


def test_pairs_show_a_small_difference_that_their_spread_would_hide(random):
    y = random.normal(0, 5, 20).repeat(2) + np.arange(40) % 2 + random.normal(0, 0.3, 40)
    columns = {"y": y, "b": np.arange(40) % 2, "s": np.arange(40) // 2}
    assert summarise(columns, by="b", group="s").values["p_value"] < 1e-4
    assert summarise(columns, by="b", group="none").values["p_value"] > 0.2


def test_counts_are_repeated_rows(random):
    frame = pd.DataFrame({"y": random.normal(size=12), "b": np.arange(12) % 2, "n": random.integers(0, 6, 12)})
    counted = wb.run("summarise", frame, column="y", by="b", weight="n").values
    repeated = wb.run("summarise", frame.loc[frame.index.repeat(frame.n), ["y", "b"]], column="y", by="b").values
    assert (counted["groups"], counted["p_value"]) == (repeated["groups"], repeated["p_value"])


@pytest.mark.parametrize(
    ("columns", "flags", "message"),
    [
        ({"b": np.arange(50)}, ("--by", "b"), "“b”, with 50 values, is over the limit of 40 groups"),
        ({}, ("--by", "y"), "already being summed up"),
        ({"y": [*range(40), *"abcdefghij"]}, (), "“a” in row 41"),
        ({"y": ["ND", *range(49)]}, (), "gives no limit"),
        ({"y": pd.date_range("2024", periods=50)}, (), "holds dates"),
        ({"n": np.full(50, 0.5)}, ("--weight", "n"), "not a whole number"),
        ({}, ("--horizon", 3), "Only lifetimes"),
    ],
)
def test_bad_input_names_its_cause(command, csv, columns, flags, message):
    table = csv(**{"y": np.sin(np.arange(50)), **columns})
    assert message in command.refusal("summarise", table, "--column", "y", *flags)


def test_the_example_of_lifetimes_is_regrouped_undone_and_saved(user, tmp_path):
    user.open_example("Which seal survives longer")
    page = user.panel("regression").page
    assert page.result.headline.startswith("There is a difference in months by seal")
    assert sum(isinstance(layer, Band) for layer in page.result.figures[0].layers) == 2
    assert [row[:2] for row in page.result.tables[0].rows] == [("rubber", 72), ("ceramic", 88)]
    user.choose(page.form.fields["by"], "One group of all rows")
    user.settle()
    assert page.result.headline.startswith("The median of months is")
    user.menu("Edit", "Undo")
    user.settle()
    user.save_and_reopen(tmp_path / "seals.wbench")
    page = user.go_to("regression").page
    assert page.is_current() and list(page.result.values["groups"]) == ["rubber", "ceramic"]


def test_non_detects_and_then_categories_are_summed_up_by_pointing(user):
    user.open_example("Solvent in well water")
    page = turn_to(user, user.panel("regression"), 3)
    assert "upper limit of" in page.result.headline
    user.choose(page.form.fields["by"], "land use")
    user.settle()
    assert page.result.figures[0].x.categories == ("farm", "housing", "industry")
    user.choose(page.form.fields["by"], "depth (m)")
    user.settle()
    assert "Cut it into ranges" in page.form.fields["by"].problem.text()
    user.choose(page.form.fields["by"], "One group of all rows")
    user.choose(page.form.fields["response"], "land use")
    user.settle()
    assert page.result.headline.startswith("The commonest land use is")


def test_a_column_of_0_and_1_is_summed_up_as_shares(command, file):
    counts = np.array([[86, 29], [44, 30]])
    rows = (f"{smokes},{low}\n" * count for (smokes, low), count in np.ndenumerate(counts))
    births = file("smokes,low\n" + "".join(rows), "births.csv")
    answer = command.json("summarise", births, "--column", "low", "--by", "smokes")
    assert answer["groups"]["1"]["shares"]["1"] == pytest.approx(30 / 74)
    assert answer["p_value"] == pytest.approx(stats.chi2_contingency(counts, correction=False).pvalue, rel=0.05)
