"""Every analysis keeps a subject's rows together, and honours counts or refuses."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.positioning.test_locate import SURVEY, WALK
from tests.tables.simulations import arcs_in_noise, bound_holds, patients, proportion_covers, survivors
from workbench.analyses.listing import analysis_named
from workbench.engine.subjects import subject_folds, times_drawn
from workbench.errors import InputError
from workbench.features.catalogue import ANALYSES
from workbench.scripting.usage import Usage

QUICK = {"model": "naive", "training": "generative", "folds": 4}
COUNTS, CASES = survivors()
NETWORK = wb.network([("deck", "lived"), ("sex", "lived")], CASES)


def error(table, **flags):
    return wb.run("classify", table, target="y", **QUICK, **flags).values["error"]


def test_every_command_that_reads_a_table_has_the_flags():
    usages = [Usage(analysis_named(name), own=bool(entry.command)) for name, entry in ANALYSES.items()]
    for usage in filter(lambda usage: usage.import_options, usages):
        flags = [option.flag for option in (*usage.options.values(), *usage.role_options.values())]
        assert all(flags.count(flag) == 1 for flag in ("--group", "--weight", "--time")), usage.analysis.name


def test_folds_and_resamples_hold_whole_subjects():
    random = np.random.default_rng(0)
    subjects = random.permutation(np.repeat(np.arange(12), np.arange(1, 13)))
    for dealt in (subject_folds(subjects, 4, random, subjects % 2), times_drawn(subjects, random)):
        assert len(set(zip(subjects, dealt, strict=True))) == 12
    assert np.bincount(subject_folds(np.arange(12), 4, random)).tolist() == [3] * 4


def test_random_labels_cannot_be_predicted_from_a_subjects_other_rows():
    assert error(patients(), group="none") < 0.1
    assert error(patients()) > 0.35
    unlabelled = patients().assign(y=lambda frame: frame.y.where(frame.index % 3 > 0))
    assert error(unlabelled) > 0.35


def test_nor_from_a_rows_copies_or_its_place_in_the_file():
    once = patients(visits=1, subjects=60).drop(columns="patient_id")
    assert error(pd.concat([once] * 6), group="none") < 0.15 < 0.35 < error(pd.concat([once] * 6))
    in_order = once.sort_values("y").assign(stamp=np.random.default_rng(0).integers(1, 9000, 60).cumsum())
    assert error(in_order, include="stamp") < 0.1 < 0.35 < error(in_order)


def test_a_real_signal_is_still_found():
    table = patients().assign(y=lambda frame: np.where(frame.groupby("patient_id").m0.transform("mean") > 0, "a", "b"))
    assert error(table) < 0.15
    assert wb.run("structure", table).values["arcs"] in ([["m0", "y"]], [["y", "m0"]])


def test_names_are_no_input_though_one_is_long():
    table = patients(visits=1).assign(patient_id=["Anna de la Cruz", *(f"Client {number}" for number in range(39))])
    table = (
        table.rename(columns={"patient_id": "holder"})
        .loc[np.arange(80) % 40]
        .assign(holder=lambda frame: frame.holder + np.where(np.arange(80) < 40, "", "b"))
    )
    assert "holder" not in wb.run("classify", table, target="y", model="naive").values["inputs"]


def test_a_test_set_of_the_same_subjects_gives_no_guarantee():
    table = patients(subjects=60)
    is_test = table.index % 6 == 0
    same = wb.run("classify", table[~is_test], test=table[is_test], target="y", **QUICK)
    assert same.values["error"] > 0.35 and same.values["upper_bound"] is None
    others = wb.run("classify", table[:240], test=table[240:], target="y", **QUICK)
    assert any("20 independent test cases" in warning for warning in others.warnings)


def test_repeated_rows_make_no_arcs_or_classes():
    assert wb.run("structure", patients(), group="none", resamples=0).values["arcs"]
    assert arcs_in_noise(5) <= 0.03
    assert wb.run("cluster", patients()).values["classes"] == 1
    overfitted = wb.run("structure", patients(), group="none", ignore="patient_id", resamples=0).network
    held_out = wb.run("review", overfitted, patients()).values["held_out"]
    assert held_out[0] < held_out[1]


def test_bounds_and_proportions_cover_with_subjects():
    assert bound_holds(40, 20, 5) >= 0.9
    assert proportion_covers(40, 20, 5) >= 0.87


def test_two_models_are_compared_subject_by_subject():
    table = patients(subjects=4, visits=30).assign(right=lambda frame: frame.y, lazy="ill")
    words = {"truth": "y", "prediction": "right", "rival": "lazy"}
    assert wb.run("bound", table, **words).values["rival"]["p_value"] == pytest.approx(0.5)
    assert wb.run("bound", table, **words, group="none").values["rival"]["p_value"] < 1e-9


def test_a_regression_groups_by_the_subject():
    found, named, declined = (
        wb.run("regress", patients(), response="m0", predictors="m1", group=group).values
        for group in (None, "patient_id", "none")
    )
    assert found["standard_errors"] == named["standard_errors"] and found["groups"] == 40
    assert declined["groups"] is None


@pytest.mark.parametrize("key", ["customer_id", "shop"])
def test_sequences_break_between_subjects(key):
    rows = [(f"c{one}", month, "gone" if month == 8 else "active") for month in range(1, 9) for one in range(5)]
    table = pd.DataFrame(rows, columns=[key, "month", "status"])
    assert wb.run("markov", table, column="status").values["transitions"][1] == [0, 1]
    joined = wb.run("markov", table.sort_values([key, "month"]), column="status", group="none")
    assert joined.values["transitions"][1] == [1, 0]


def test_blocks_of_rows_are_sequences_if_a_counter_restarts_or_their_name_says_so():
    rows = [(f"A{one}", step, "gone" if step == 5 else "active") for one in range(9) for step in range(6)]
    table = pd.DataFrame(rows, columns=["acct", "wk", "status"])
    for blocks in (table, table.drop(columns="wk").rename(columns={"acct": "session"})):
        assert wb.run("markov", blocks, column="status").values["transitions"][1] == [0, 1]
    with pytest.raises(InputError, match="add --group acct; if not, --group none"):
        wb.run("markov", table.drop(columns="wk"), column="status")


def test_each_subjects_signal_is_denoised_by_itself():
    noise = np.random.default_rng(0).normal(0, 0.1, 128)
    table = pd.DataFrame({"subject_id": [1, 2] * 64, "v": np.tile([0, 10], 64) + noise})
    cleaned = wb.run("denoise", table).table.to_pandas()["v denoised"]
    assert np.abs(cleaned - np.tile([0, 10], 64)).max() < 0.15


@pytest.mark.parametrize(
    ("command", "options", "keys"),
    [
        ("fit", {"network": NETWORK}, ["log_likelihood"]),
        ("review", {"network": NETWORK}, ["scores", "held_out"]),
        ("structure", {}, ["score", "confidence"]),
        ("cluster", {"classes": 2}, ["log_likelihood"]),
        ("classify", {"target": "lived", **QUICK}, ["error", "log_loss"]),
        ("bound", {"truth": "lived", "prediction": "guess"}, ["binomial", "trials"]),
        ("unseen", {"target": "lived"}, ["rows", "repetition_bound"]),
        ("proportions", {"source": "dataset", "column": "lived", "group": "sex"}, ["exceeds"]),
        ("regress", {"response": "fare", "predictors": "sex"}, ["sigma", "rows_used"]),
    ],
)
def test_a_frequency_table_gives_what_its_rows_would(command, options, keys):
    def values(table):
        table = table.assign(guess=np.where(table.sex == "f", "yes", "no"), fare=table.deck.str[0].astype(int) * 1.5)
        used = [name for name in ("guess", "fare") if name not in options.values()]
        return wb.run(command, table=table.drop(columns=used), **options).values

    counted, rows = values(COUNTS), values(CASES)
    for key in keys:
        assert counted[key] == pytest.approx(rows[key], rel=1e-6)


def test_a_profile_and_a_plot_show_cases():
    assert (
        wb.run("profile", table=COUNTS, column="sex").headline == wb.run("profile", table=CASES, column="sex").headline
    )
    assert wb.run("pair plot", table=COUNTS, across="sex", up="lived").detail.startswith("603 cases by “Freq”")


def test_analyses_that_cannot_honour_a_count_refuse():
    with pytest.raises(InputError, match=r"“Freq”.*--weight none"):
        wb.run("markov", COUNTS, column="lived")
    with pytest.raises(InputError, match="not a whole number"):
        wb.run("classify", COUNTS.eval("Freq = Freq / 7"), target="lived", weight="Freq")
    with pytest.raises(InputError, match="over the limit"):
        wb.run("classify", COUNTS.eval("Freq = Freq * 1000000"), target="lived")


def test_a_guessed_count_gives_way_when_it_is_the_response():
    assert wb.run("regress", COUNTS, response="Freq", predictors="sex").values["rows_used"] == 12


def test_a_count_that_is_no_number_is_quoted(command, file, tmp_path):
    wb.save(NETWORK, tmp_path / "n.bif")
    path = file(COUNTS.astype(str).replace({"Freq": {"70": "about 70"}}).to_csv(index=False))
    refusal = command.refusal("fit", tmp_path / "n.bif", path, "--out", tmp_path / "o.bif", "--weight", "Freq")
    assert "“about 70” in row 2 of column “Freq”" in refusal


def test_a_question_names_the_flag_that_settles_it_and_only_where_it_matters(command, file):
    ages = np.where(np.arange(240) % 30, np.arange(240) % 50 + 18, 99)
    path = file(patients(name="school", noise=1.2).assign(age=ages).to_csv(index=False))
    words = ("regress", path, "--response", "m0", "--predictors", "age")
    assert "add --missing-code age=99; if not, --missing-code age=none" in command.refusal(*words)
    assert "add --group school; if not, --group none" in command.refusal(*words, "--missing-code", "age=99")
    assert command.json(*words, "--missing-code", "age=99", "--group", "none")["complete_rows"] == 232
    assert command.json(*words, "--missing-code", "age=none", "--group", "school")["rows_used"] == 240
    assert command.json(*words[:4], "--group", "none")["rows_used"] == 240
    assert "--read-group school" in command.refusal(
        "run", "proportions", "--table", path, "--source", "dataset", "--column", "y"
    )
    assert "no column “pupil”" in command.refusal("cluster", path, "--group", "pupil")


def test_a_test_set_takes_the_codes_of_its_training_table():
    table = patients(visits=1, subjects=200).assign(y=lambda frame: np.where(frame.m0 > 0.5, "ill", "well"))
    table.loc[:5, "m0"] = 999
    test = table[:4].assign(patient_id=list("abcd"))
    predictions = [
        wb.run("classify", table, predict=rows, target="y", **QUICK).predictions.to_pandas()["P(y: ill)"]
        for rows in (test, test.assign(m0=np.nan))
    ]
    assert predictions[0].equals(predictions[1])


def test_convert_keeps_codes_unless_told(command, file, tmp_path):
    path = file("age\n" + "999\n" * 2 + "".join(f"{age}\n" for age in range(20, 40)))
    for flags, kept in (((), 2), (("--missing-code", "age=999"), 0)):
        command.text("convert", path, tmp_path / "out.csv", *flags)
        assert (tmp_path / "out.csv").read_text().count("999") == kept


def test_signals_not_heard_and_signs_that_were_lost():
    def mean_error(survey, scans, **flags):
        return wb.run("locate", survey, scans, method="fingerprint", compare=False, **flags).values["mean_error"]

    def unsigned(table):
        return table.assign(**{name: -table[name] for name in "ABCDE"})

    right = mean_error(SURVEY, WALK)
    assert mean_error(SURVEY.fillna(127), WALK.fillna(0)) == right
    for tables in ((SURVEY, unsigned(WALK)), (unsigned(SURVEY), WALK), (unsigned(SURVEY), unsigned(WALK))):
        with pytest.raises(InputError, match="lost their minus signs"):
            mean_error(*tables)
        assert mean_error(*tables, signs="lost") == right
