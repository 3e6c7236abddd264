"""Generated tables with the faults that real ones have."""

import numpy as np

from workbench.analyses.tables.preparation.edit_cell import edit_step
from workbench.analyses.tables.preparation.replay import with_step, with_steps
from workbench.engine.progress import Progress
from workbench.formats.tables.opening import open_pasted
from workbench.formats.tables.parsed import ImportOptions
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset, Step
from workbench.models.tables.roles.settling import with_roles
from workbench.projects.state import ProjectState, new_id

_ROWS = 600
_USES = ("Drinking", "Garden", "Livestock")
_MISSPELT_ROW = 4
_PATIENTS = 60
_VISITS = 8
_STEPS = (
    Step("compute", {"name": "BMI", "formula": "round(Weight / (Height / 100)^2, 1)"}),
    Step("discretise", {"column": "Age", "method": "target", "target": "Heart disease", "name": "Age group"}),
)


def clinic() -> ProjectState:
    opened = open_pasted(_spreadsheet_export(), ImportOptions(), Progress()).table.renamed("clinic visits")
    key = new_id()
    return ProjectState().with_item(key, with_steps(opened, _STEPS, Progress())).with_view("data", key)


def survey() -> ProjectState:
    """Well owners answer a form, and a laboratory measures their water."""
    table = open_pasted(_survey_export(), ImportOptions(), Progress()).table.renamed("well survey")
    table = with_step(table, edit_step(table, _MISSPELT_ROW, "Filter", "yes"))
    key = new_id()
    return ProjectState().with_item(key, table).with_view("data", key)


def _survey_export() -> str:
    random = np.random.default_rng(4)
    lines = ["Well\tArsenic\tAge\tUses\tFilter\tTested\tDuration", "\tResponse" * 6]
    for well in range(_ROWS // 2):
        uses = random.random(len(_USES)) < 0.5
        has_filter = random.random() < 0.2 + 0.5 * uses[0] or well == _MISSPELT_ROW
        arsenic = np.exp(random.normal(1.2 - has_filter, 0.7))
        seconds = int(random.gamma(6, 50))
        cells = (
            f"W{well + 1:03}",
            "1.0 U" if arsenic < 1 else f"{arsenic:.1f}",
            random.choice(["18-29", "30-44", "45-59", "60+"], p=[0.1, 0.25, 0.35, 0.3]),
            ", ".join(np.array(_USES)[uses]),
            "yse" if well == _MISSPELT_ROW else "yes" if has_filter else "no",
            "x" if random.random() < 0.4 else "",
            f"0:{seconds // 60:02}:{seconds % 60:02}",
        )
        lines.append("\t".join(cells))
    return "\n".join(lines)


def repeat_visits() -> ProjectState:
    """Each patient's readings are their own, and say nothing about the diagnosis."""
    random = np.random.default_rng(5)
    patients = np.repeat(np.arange(_PATIENTS), _VISITS)
    readings = random.normal(50, 10, (6, _PATIENTS))[:, patients] + random.normal(0, 0.5, (6, len(patients)))
    columns = (
        Column.of_categories("Patient", patients, [f"P{number:02}" for number in range(1, _PATIENTS + 1)]),
        Column.of_numbers("Visit", np.tile(np.arange(1, _VISITS + 1), _PATIENTS)),
        *(Column.of_numbers(f"Band {band}", values.round(1)) for band, values in enumerate(readings, 1)),
        Column.of_categories("Diagnosis", random.permutation(_PATIENTS)[patients] % 2, ("ill", "well")),
    )
    key = new_id()
    state = ProjectState().with_item(key, with_roles(Dataset("repeat visits", columns))).with_view("data", key)
    return state.with_choices("classify/compare", {"table": key}, {"target": "Diagnosis"})


def _spreadsheet_export() -> str:
    random = np.random.default_rng(3)
    lines = ["Clinic visits, first half of 2024", "", "Visit;Age;Smoker;Height;Weight;Cholesterol;Heart disease"]
    for day in np.sort(random.integers(0, 182, _ROWS)):
        age, smokes, height = int(random.triangular(18, 52, 92)), random.random() < 0.3, random.normal(171, 9)
        weight, cholesterol = random.normal(26, 4) * (height / 100) ** 2, random.normal(4 + age / 45, 0.8)
        ill = random.random() < 0.05 + 0.4 * (age >= 60) + 0.2 * smokes
        measured = random.random() > 0.1
        cells = (
            f"{(np.datetime64('2024-01-01') + day).item():%d.%m.%Y}",
            str(age),
            "?" if random.random() < 0.07 else random.choice(["yes", "yes", "yes", "Yes"]) if smokes else "no",
            f"{height:.0f}" * measured,
            f"{weight:.1f}".replace(".", ",") * measured,
            "-999" if random.random() < (0.35 if age < 40 else 0.08) else f"{cholesterol:.1f}".replace(".", ","),
            "yes" if ill else "no",
        )
        lines.append(";".join(cells))
    return "\n".join(lines)
