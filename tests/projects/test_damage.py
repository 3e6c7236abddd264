"""Projects that are damaged, contradict themselves, or come from a newer release."""

import inspect
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.projects.editing import Unpacked
from tests.projects.test_saving import SMALL
from tests.support.plain import plain
from workbench.checks import Checked
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.features.catalogue import SAVED_TYPES
from workbench.lazy import resolve
from workbench.projects.archive import load_project, save_project
from workbench.projects.manifest import FORMAT_VERSION
from workbench.projects.pages import PageState

FIXTURE = Path(__file__).with_name("fixtures") / "version-1.wbench"


def at(fields, path):
    """The container and the key of a part, by a path such as `columns.0.values`."""
    *steps, last = (int(step) if step.isdecimal() else step for step in path.split("."))
    for step in steps:
        fields = fields[step]
        fields = fields.get("fields", fields.get("map")) if isinstance(fields, dict) else fields
    return fields, last


@given(st.floats(0, 0.999), st.integers(1, 255), st.booleans())
def test_a_file_with_a_changed_byte_or_cut_short_is_refused_or_whole(tmp_path_factory, place, bits, cut):
    save_project(SMALL, path := tmp_path_factory.mktemp("damaged") / "a.wbench", Progress())
    content = bytearray(path.read_bytes())
    content[int(place * len(content))] ^= bits
    path.write_bytes(content[: int(place * len(content))] if cut else content)
    try:
        assert plain(load_project(path, Progress())) == plain(SMALL)
    except InputError as error:
        assert all(words in str(error) for words in ("a.wbench", "Open a backup copy")) or "limit" in str(error)


@pytest.mark.parametrize(
    ("name", "path", "change"),
    [
        ("sweets", "columns.0.values", lambda codes: codes + 5),
        ("sweets", "columns.0.values", lambda codes: codes[:-1]),
        ("sweets", "columns.0.values", lambda codes: codes.astype(float)),
        ("sweets", "columns.0.values", lambda codes: np.array([{}] * len(codes))),
        ("sweets", "columns.0.values", {"blob": "gone.npy"}),
        ("sweets", "columns.0.kind", "colour"),
        ("sweets", "name", None),
        ("shifts", "columns.0.values", lambda numbers: numbers.astype(">f8")),
        ("Candy bags", "network.nodes.1.parents", ["Nobody"]),
        ("Candy bags", "network.nodes.1.table", lambda table: table[:1]),
        ("Candy bags", "network.nodes.1.table", lambda table: table * np.nan),
        ("Candy bags", "evidence", {"map": {"Nobody": "yes"}}),
        ("leavers", "model.shape.inputs", [99]),
        ("leavers", "model.factors.0.weights", lambda weights: weights[1:]),
        ("full model", "hmm.transitions", lambda table: table[:1, :1]),
        ("full model", "hmm.emission.covariances", lambda table: table[:, :1]),
        ("alarm model", "hmm.emission.probabilities", lambda table: table[..., :1]),
        ("Simulated tradition", "rows", lambda rows: rows + 10_000),
        ("Simulated tradition", "reference.edges", lambda edges: edges + 100),
        ("picture", "planes", lambda planes: planes.ravel()),
    ],
)
def test_a_model_that_contradicts_itself_is_refused(tmp_path, name, path, change):
    project = Unpacked(FIXTURE)
    container, key = at(project.keep_only(name), path)
    assert load_project(project.saved(tmp_path / "a.wbench"), Progress()).items
    if callable(change):
        project.change_array(container[key], change)
    else:
        container[key] = change
    with pytest.raises(InputError, match=r"a\.wbench: the project is damaged: “.* cannot be read\. Open a backup"):
        load_project(project.saved(tmp_path / "a.wbench"), Progress())


def test_no_saved_type_has_a_check_that_is_never_called():
    for kind in map(resolve, SAVED_TYPES.values()):
        if hasattr(kind, "check") and list(inspect.signature(kind.check).parameters) == ["self"]:
            assert issubclass(kind, Checked), kind


@pytest.mark.parametrize(
    "change",
    [
        lambda project: project.manifest.update(version=FORMAT_VERSION + 1),
        lambda project: project.project["items"]["map"]["d"].update(type="lazy:resolve"),
        lambda project: project.project["items"]["map"]["d"]["fields"].update(hologram=1),
    ],
    ids=["version", "type", "field"],
)
def test_a_project_from_a_newer_release_is_refused(tmp_path, change):
    save_project(SMALL, path := tmp_path / "a.wbench", Progress())
    change(project := Unpacked(path))
    with pytest.raises(InputError, match=r"newer release\. Update"):
        load_project(project.saved(path), Progress())


def test_the_rest_of_a_damaged_project_opens_without_touching_its_file(user, tmp_path):
    state = SMALL.with_item("e", SMALL.items["d"].take(np.arange(1)).renamed("spoilt"))
    save_project(state.with_page("hmm", PageState(7)), path := tmp_path / "a.wbench", Progress())
    project = Unpacked(path)
    del project.members[project.project["items"]["map"]["e"]["fields"]["positions"]["blob"]]
    content = project.saved(path).read_bytes()
    user.answers = ["Cancel", "Open the rest"]
    user.open(path)
    assert "“spoilt” (a part is missing)" in user.questions[0] and not user.state.items
    user.open(path)
    assert plain(user.state.items) == plain(SMALL.items) and not user.state.pages
    assert user.workspace.project.modified and user.workspace.project.path is None
    assert path.read_bytes() == content
