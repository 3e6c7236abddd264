import gc
import json
import os
import threading
from pathlib import Path

import hypothesis
import pytest

os.environ["QT_QPA_PLATFORM"] = os.environ.get("WORKBENCH_TEST_PLATFORM", "offscreen")
# As the program does. The matrix library's threads spin against our own, which makes some tests four times as slow.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# To colour its messages numba swaps sys.stdout, so a thread that compiles could undo a test's capture.
os.environ["NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING"] = "1"
hypothesis.settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
hypothesis.settings.load_profile("quick")
REFERENCE = Path(os.environ.get("WORKBENCH_REFERENCE_DATA") or Path(__file__).parents[2] / "shared" / "data")


def pytest_configure():
    from workbench.ui.launch import missing_libraries

    if problem := missing_libraries(x11=False):
        raise pytest.UsageError(problem)
    if os.environ.get("WORKBENCH_REFERENCE_DATA") and not REFERENCE.is_dir():
        raise pytest.UsageError(f"WORKBENCH_REFERENCE_DATA names {REFERENCE}, which is not a folder.")


def _refuse_to_skip(report):
    if report.skipped and not hasattr(report, "wasxfail") and REFERENCE.is_dir():
        report.outcome = "failed"
        report.longrepr = f"The reference data is present, so this may not be skipped. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    return _refuse_to_skip(report) if "reference" in item.fixturenames else report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    """A file that is skipped whole may hold reference tests."""
    return _refuse_to_skip((yield))


@pytest.fixture(autouse=True)
def _private_state_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("WORKBENCH_STATE", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(scope="session")
def reference():
    """The folder of other people's files and answers. Tests that need it are skipped without it."""
    if not REFERENCE.is_dir():
        pytest.skip("no reference data; set WORKBENCH_REFERENCE_DATA")
    return REFERENCE.absolute()


class CommandLine:
    def __init__(self, capsys):
        self._capsys = capsys

    def _run(self, words, expected_status):
        from workbench.cli import main

        status = main([str(word) for word in words])
        printed = self._capsys.readouterr()
        assert status == expected_status, printed.err
        return printed

    def text(self, *words):
        return self._run(words, 0).out

    def json(self, *words):
        return json.loads(self.text(*words, "--json"))

    def refusal(self, *words):
        return self._run(words, 2).err


@pytest.fixture
def command(capsys):
    return CommandLine(capsys)


@pytest.fixture
def user(qapp, qtbot, monkeypatch):
    """A person at the real window. Fails the test if the window leaves a thread or a dialog behind."""
    from tests.support.user import User

    person = User(qtbot, monkeypatch)
    yield person
    leaked_windows = person.leave()
    # The offscreen clipboard outlives the interpreter, and would crash at exit if it still held our data.
    qapp.clipboard().clear()
    gc.collect()
    gc.enable()
    assert not leaked_windows
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("job")]


@pytest.fixture
def saved(tmp_path):
    from workbench.engine.progress import Progress
    from workbench.formats.tables import TABLES
    from workbench.models.tables.dataset import Dataset

    def save(name, table, *more):
        TABLES.write(Dataset(name, (*table.columns, *more)), tmp_path / f"{name}.csv", Progress())
        return tmp_path / f"{name}.csv"

    return save


@pytest.fixture
def file(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write
