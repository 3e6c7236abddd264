"""Projects that releases once saved must open whole. `make_fixture.py` made them."""

import html
import json
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pyarrow.parquet as parquet
import pytest

from tests.decisions.diagrams import decide
from tests.support.pages import pages_of, show_page
from tests.support.plain import plain
from workbench.engine.progress import Progress
from workbench.features.catalogue import PANELS, SAVED_TYPES
from workbench.models.networks.findings import AtValue, InState, WithinLimits
from workbench.projects.archive import load_project
from workbench.projects.manifest import FORMAT_VERSION
from workbench.projects.migrations import migrate
from workbench.projects.reporting import due_for_refresh
from workbench.projects.saved_types import saved_type

FIXTURES = sorted(Path(__file__).with_name("fixtures").glob("*.wbench"))
VERSION_1 = Path(__file__).with_name("fixtures") / "version-1.wbench"
WITH_REPORT = VERSION_1.with_name("version-1-report.wbench")
VERSION_2 = VERSION_1.with_name("version-2.wbench")
REWORDED = {"explain scenarios", "plan"}
"""Live pages whose settings have been renamed since, so that they compute their result again."""
RETIRED = {"noisy", "deterministic"}
"""Words of an old format for which the present one has a type or a flag."""
each_fixture = pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)


def assert_arrived(written, value, archive, place):
    """Follows docs/reference/project-file.md rather than the program's own reader."""
    if isinstance(written, list):
        for index, (part, item) in enumerate(zip(written, value, strict=True)):
            assert_arrived(part, item, archive, f"{place}[{index}]")
    elif not isinstance(written, dict):
        assert value == written and type(value) is type(written), place
    elif "number" in written:
        assert str(value) == written["number"], place
    elif "blob" in written:
        content = BytesIO(archive.read(written["blob"]))
        blob = np.load(content) if written["blob"].endswith(".npy") else parquet.read_table(content)["cells"]
        assert plain(value) == plain(blob), place
    elif "map" in written:
        assert list(value) == list(written["map"]), place
        for key, part in written["map"].items():
            assert_arrived(part, value[key], archive, f"{place}[{key!r}]")
    else:
        assert type(value) is saved_type(written["type"]), place
        for name, part in written["fields"].items():
            assert_arrived(part, getattr(value, name), archive, f"{place}.{name}")


def leaves(tree):
    if isinstance(tree, dict | list):
        for part in tree.values() if isinstance(tree, dict) else tree:
            yield from leaves(part)
    else:
        yield tree


@each_fixture
def test_every_saved_value_arrives(path):
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        migrate(manifest["project"], manifest["version"])
        assert_arrived(manifest["project"], load_project(path, Progress()), archive, "project")


@each_fixture
def test_migrations_lose_no_array_number_or_text(path):
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("manifest.json"))
    before = set(leaves(manifest["project"]))
    migrate(manifest["project"], manifest["version"])
    assert before - set(leaves(manifest["project"])) <= RETIRED


def test_every_saved_type_is_in_a_fixture():
    if not VERSION_1.with_name(f"version-{FORMAT_VERSION}.wbench").exists():
        pytest.skip("this format has not been released, so its types may still change")
    tags = set()
    for path in FIXTURES:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
        migrate(manifest["project"], manifest["version"])
        json.loads(json.dumps(manifest), object_hook=lambda entry: tags.add(entry.get("type")))
    assert sorted(SAVED_TYPES.keys() - tags) == []


def test_version_1_still_means_the_same():
    state = load_project(VERSION_1, Progress())
    items = {item.name: item for item in state.items.values()}
    diagnosis, visits = items["Chest diagnosis"], items["clinic visits"]
    assert diagnosis.network["Lung cancer"].definition.rows.tolist() == [[0.1, 0.9], [0.01, 0.99]]
    assert diagnosis.network["Age"].states_of_numbers(np.array([59.9, 60])).tolist() == [0, 1]
    assert diagnosis.drawing.notes[0].text == "Größe ≠ 大きさ"
    assert diagnosis.scenarios["Smoking stopped"].interventions == {"Smoker": InState("no")}
    assert (visits.rows, visits.recipe.base.rows) == (605, 600)
    assert [step.kind for step in visits.recipe.steps] == ["mark-missing", "compute", "discretise", "append"]
    assert items["leavers"].trained_on.contains(items["past customers"].row_ids()).any()
    assert not items["leavers"].trained_on.contains(items["test customers"].row_ids()).any()
    assert items["count model"].family == "poisson"
    assert state.results["kalman"].headline == "Left alone, “velocity” loses 7.7% of its value at each step."


def test_version_2_still_means_the_same():
    state = load_project(VERSION_2, Progress())
    items = {item.name: item for item in state.items.values()}
    assert items["Blood tests"].scenario.findings == {"BMI": AtValue(31.5), "CRP": WithinLimits(-np.inf, 0.5)}
    assert items["Blood tests"].network["CRP"].domain.logarithmic
    assert decide(items["Oil wildcatter"].network).values["expected_utility"] == pytest.approx(22.5)
    assert items["Pump wear"].scenario.findings["Leak"].seen == ((1, "no"), (5, "yes"))
    assert items["Project risk"].network["Capability"].definition.spread == 0.12
    assert items["Chest faults and tests"].network["Abnormal X-ray"].diagnostic.cost == 20
    assert "Band 6" not in items["repeat visits"].names
    assert state.kept["kept 0"].result.headline.startswith("“sales” has a season of 12 months.")


@pytest.mark.parametrize("path", [VERSION_1, VERSION_2], ids=lambda path: path.stem)
def test_each_result_shows_as_current_and_survives_another_save(user, tmp_path, path):
    saved = load_project(path, Progress())
    user.open(path)
    shown = set()
    for entry in PANELS:
        user.go_to(entry.name)
        for key in {page.key for page in pages_of(user.window, entry.name)} & saved.results.keys():
            page = show_page(user.window, entry.name, key)
            assert page.is_current() and page.view.headline.isVisible(), key
            assert page.view.headline.text() == saved.results[key].headline or key in REWORDED
            assert page.result.headline.startswith(saved.results[key].headline) or key != "plan"
            assert not page.grab().isNull()
            shown.add(key)
    assert [key for key in saved.results.keys() - shown if not key.startswith(("fit/", "gaps"))] == []
    for key in saved.items:
        user.workspace.show_item(key)
        user.window.grab()
    user.settle()
    before = user.state
    assert plain(before.items) == plain(saved.items)
    user.save_and_reopen(tmp_path / "again.wbench")
    assert plain(user.state) == plain(before)


@pytest.mark.parametrize(
    "path", [WITH_REPORT, VERSION_2.with_name("version-2-report.wbench")], ids=lambda path: path.stem
)
def test_a_saved_report_is_current_and_exports(user, tmp_path, path):
    user.open(path)
    report, panel = user.state.report, user.go_to("report")
    assert panel.outline.count() == len(report.blocks) > 12 and panel.title_field.text() == "Größe <b> 大"
    assert [block.note for block in report.blocks if block.note] == ["Checked & agreed.", "Only words."]
    user.will_pick(page := tmp_path / "report.html")
    panel.export_menu.actions()[0].trigger()
    user.settle()
    text = html.unescape(page.read_text("utf-8"))
    assert all(block.excerpt.headline in text for block in report.blocks if block.excerpt)
    assert [block.heading for block in due_for_refresh(user.state)] == []
