"""Other people's tables that were once misread, with their right results."""

import pytest

import workbench as wb


@pytest.fixture
def run(reference):
    def on_files(command, *names, **options):
        def found(name):
            return next((reference / "faults").glob(f"*/{name}"))

        options |= {"test": found(options["test"])} if "test" in options else {}
        return wb.run(command, *map(found, names), **options)

    return on_files


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("patient_repeats.csv", {"target": "diagnosis"}),
        ("dups_x4.csv", {"target": "y"}),
        ("sorted_id.csv", {"target": "y"}),
        ("subjects_test.csv", {"target": "y", "test": "subjects_test_test.csv"}),
    ],
)
def test_random_labels_are_not_predicted(run, name, options):
    values = run("classify", name, **options).values
    assert values["error"] == pytest.approx(0.5, abs=0.1) and values["upper_bound"] is None


def test_names_are_left_out(run):
    assert "customer" not in run("classify", "one_long_name.csv", target="left").values["inputs"]


def test_customers_who_left_stay_away(run):
    assert run("markov", "panel.csv", column="status").values["transitions"][1] == [0, 1, 0]


def test_a_frequency_table(run):
    fitted = run("fit", "tit.bif", "titanic_freq.csv").network
    women = wb.run("infer", fitted, evidence={"Sex": "Female"}).values["posteriors"]["Survived"]
    assert women["Yes"] == pytest.approx(0.731, abs=0.002)
    assert run("classify", "titanic_freq.csv", target="Survived").values["error"] == pytest.approx(0.211, abs=0.001)
    assert len(run("structure", "titanic_freq.csv").values["arcs"]) == 5
    assert run("cluster", "titanic_freq.csv").values["classes"] > 1
    with pytest.raises(wb.InputError, match="about 468"):
        run("fit", "clinic.bif", "weight_word.csv", weight="cases")


def test_codes_and_flags(run):
    fit = run("regress", "age_999.csv", response="score", predictors="age").values
    assert fit["complete_rows_coefficients"]["age"] == pytest.approx(0.498, abs=0.001)
    assert fit["coefficients"]["age"] == pytest.approx(0.498, abs=fit["standard_errors"]["age"] / 2)
    level = run("kalman", "sensor_m200.csv", columns="CO", model="level").values["state_covariance"]
    assert level[0][0] == pytest.approx(0.239, abs=0.001)
    lab = run("regress", "lab_letter.csv", response="conc", predictors="depth", scale="log").values
    assert lab["coefficients"]["depth"] == pytest.approx(-0.07630, abs=1e-5) and lab["counts"]["below"] == 15


def test_scans(run):
    clean = run("locate", "survey.csv", "scans.csv").values["mean_error"]
    assert clean == pytest.approx(1.70, abs=0.02)
    for name, options in (("scans_zero.csv", {}), ("scans_127.csv", {}), ("scans_positive.csv", {"signs": "lost"})):
        assert run("locate", "survey.csv", name, **options).values["mean_error"] == pytest.approx(clean)
    with pytest.raises(wb.InputError, match="minus signs"):
        run("locate", "survey.csv", "scans_positive.csv")


@pytest.mark.parametrize(
    ("name", "column", "ahead", "value"),
    [
        ("yyyy_mm_newest_first.csv", "sales", "2023-01-01", 283.39),
        ("us_monthly.csv", "sales", "2023-01-01", None),
        ("yyyymmdd.csv", "level", "2024-02-05", None),
        ("dst_monthly.csv", "temp", "2023-05-01", None),
        ("newest_first_repeat.csv", "sales", "2024-03-01", 159.6),
    ],
)
def test_forecasts_go_on_from_the_latest_date(run, name, column, ahead, value):
    result = run("kalman", name, columns=column, model="level")
    first = result.forecast.to_pandas().iloc[0]
    assert str(first.iloc[0]) == f"{ahead} 00:00:00"
    assert value is None or first.iloc[2] == pytest.approx(value, abs=0.02)
    assert "repeat" in name or "Gaps" not in result.detail
