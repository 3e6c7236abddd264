"""Tables whose roles are known: with subjects, counts and codes planted in them, and with none."""

import numpy as np
import pandas as pd

import workbench as wb
from tests.support.rates import Rate


def patients(seed=0, subjects=40, visits=6, name="patient_id", noise=0.05):
    """Each subject's readings are its own, and its class is a coin toss."""
    random = np.random.default_rng(seed)
    owners = np.repeat(np.arange(subjects), visits)
    readings = random.normal(size=(subjects, 5))[owners] + random.normal(0, noise, (len(owners), 5))
    frame = pd.DataFrame(readings.round(3), columns=[f"m{index}" for index in range(5)])
    frame.insert(0, name, [f"S{owner:03}" for owner in owners])
    return frame.assign(y=np.array(["ill", "well"])[random.permutation(subjects) % 2][owners])


def survivors():
    """A frequency table, and the rows that it stands for."""
    cells = pd.MultiIndex.from_product(
        [["1st", "2nd", "3rd"], ["f", "m"], ["no", "yes"]], names=["deck", "sex", "lived"]
    )
    counts = cells.to_frame(index=False).assign(Freq=[4, 70, 60, 30, 7, 45, 80, 12, 50, 45, 200, 0])
    return counts, counts.loc[counts.index.repeat(counts.Freq), ["deck", "sex", "lived"]].reset_index(drop=True)


def ordinary_table(seed):
    """Independent rows of everyday columns, some of them related."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([15, 40, 200, 1000]))
    shared = random.normal(size=rows)
    makers = {
        "age": lambda: np.clip(50 + 18 * shared, 18, 100).round(),
        "income": lambda: np.exp(10 + random.normal(size=rows)).round(),
        "score": lambda: np.clip(random.normal(70, 15, rows), 0, 100).round(),
        "visits": lambda: random.negative_binomial(1, 0.2, rows),
        "rain": lambda: (random.exponential(10, rows) * (random.random(rows) < 0.3)).round(1),
        "temperature": lambda: random.normal(8, 6, rows).round(),
        "rating": lambda: random.integers(1, 10, rows),
        "weight": lambda: (75 + 9 * shared + random.normal(0, 5, rows)).round(1),
        "town": lambda: random.choice([f"town {number}" for number in range(25)], rows),
        "student": lambda: random.choice(["yes", "no"], rows),
        "smoker": lambda: np.where(shared + random.normal(size=rows) > 1, "yes", "no"),
        "hand": lambda: random.choice(["left", "right"], rows),
        "plan": lambda: random.choice(["basic", "plus", "family"], rows),
    }
    return pd.DataFrame({name: makers[name]() for name in random.choice(list(makers), random.integers(2, 9), False)})


def roles_of(table, **flags):
    """Those that it has, as `describe` gives them."""
    return {kind: value for kind, value in wb.run("describe", table, **flags).values["roles"].items() if value}


def false_alarms(runs):
    return np.mean([bool(roles_of(ordinary_table(seed))) for seed in range(runs)])


def _clustered_hits(seed, subjects, spread):
    """Whether each row is a hit, at a rate of 30% that differs by subject. Subjects have 1 to 12 rows."""
    random = np.random.default_rng(seed)
    owners = np.repeat(np.arange(subjects), random.integers(1, 13, subjects))
    hits = random.random(len(owners)) < random.beta(0.3 / spread, 0.7 / spread, subjects)[owners]
    return pd.DataFrame(
        {"patient_id": owners, "hit": pd.Categorical(np.where(hits, "yes", "no"), ["no", "yes"]), "guess": "no"}
    )


def bound_holds(runs, subjects, spread):
    bounds = [
        wb.run("bound", _clustered_hits(seed, subjects, spread), truth="hit", prediction="guess")
        for seed in range(runs)
    ]
    return np.mean([bound.values["binomial"] >= 0.3 for bound in bounds])


def proportion_covers(runs, subjects, spread):
    tables = (_clustered_hits(seed, subjects, spread) for seed in range(runs))
    ends = [wb.run("proportions", table=table, source="dataset", column="hit").values["credible"] for table in tables]
    return np.mean([low <= 0.3 <= high for low, high in ends])


def arcs_in_noise(runs):
    searches = (wb.run("structure", patients(seed, noise=0.7), resamples=0) for seed in range(runs))
    return np.mean([len(search.values["arcs"]) for search in searches]) / 15


def rates():
    yield Rate("A role or question in an ordinary table", 0, false_alarms(1000), 1000, most=0.01)
    for subjects, spread, alike in ((12, 5, "much alike"), (60, 5, "much alike"), (60, 0.2, "somewhat alike")):
        remark = f"{subjects} subjects, {alike}"
        yield Rate("Test-set bound with subjects", 0.95, bound_holds(400, subjects, spread), 400, 0.93, remark=remark)
        yield Rate("Proportion with subjects", 0.95, proportion_covers(400, subjects, spread), 400, 0.92, remark=remark)
    yield Rate("A false arc between two columns, with subjects", 0, arcs_in_noise(100), 100, most=0.02)
