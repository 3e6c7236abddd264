import re

from docs.tutorial_table import tutorial_table
from tests.journeys.tutorial import follow_tutorial
from workbench.locations import manual_folder
from workbench.wording import percent


def test_the_tutorial_leads_to_a_report_and_its_figures_are_true(user, tmp_path):
    assert (manual_folder() / "visits.csv").read_text() == tutorial_table()
    on_screen = []
    for stage in follow_tutorial(user, tmp_path):
        if stage == "gaps":
            on_screen.append(user.panel("data").missing.view.headline.text())
        elif stage in ("fitted", "asked"):
            on_screen.append(percent(user.panel("network").canvas.posteriors["Heart disease"]["yes"]))
        elif stage == "measured":
            on_screen.append(user.panel("classify").page.view.headline.text())
    quoted = re.findall(r"\d+\.\d%", (manual_folder() / "tutorial.md").read_text(encoding="utf-8"))
    assert len(quoted) == 5 and [figure for figure in quoted if figure not in " ".join(on_screen)] == []
    report = (tmp_path / "heart.html").read_text(encoding="utf-8")
    assert all(
        text in report
        for text in ("Heart disease at the clinic", "all 900 rows", "“Heart disease” moved most", *quoted[1:])
    )
    assert (tmp_path / "heart.wbench").exists() and not user.workspace.project.modified
