"""A Kalman start is forced to break down, and everything that shows the fit must cope."""

import numpy as np
import pytest

from workbench.engine.em import Pass
from workbench.engine.sequences.kalman_learning import KalmanLearning


@pytest.fixture
def break_starts(monkeypatch):
    def arrange(numbers, bad, after):
        real_start, real_pass = KalmanLearning.start, KalmanLearning.one_pass

        def start(self, index, random):
            self.passes_left = after if index in numbers else np.inf
            return real_start(self, index, random)

        def one_pass(self, model):
            self.passes_left -= 1
            return Pass(model, bad, bad, model) if self.passes_left < 0 else real_pass(self, model)

        monkeypatch.setattr(KalmanLearning, "start", start)
        monkeypatch.setattr(KalmanLearning, "one_pass", one_pass)

    return arrange


@pytest.fixture
def trend(file):
    random = np.random.default_rng(0)
    values = np.cumsum(np.cumsum(random.normal(0, 0.1, 80))) + random.normal(size=80)
    return file("y\n" + "\n".join(map(str, values.round(2))))


@pytest.mark.parametrize(("bad", "after"), [(-np.inf, 2), (np.nan, 0)])
def test_the_monitor_plots_exports_and_saves_a_failed_start(user, tmp_path, break_starts, bad, after):
    break_starts({0, 2}, bad, after)
    user.open_example("Friction of a sliding mass")
    user.save_and_reopen(tmp_path / "friction.wbench")
    history = user.state.results["kalman"].history
    assert [start.ending for start in history.starts] == ["failed", "converged", "failed", "converged"]
    monitor = user.go_to("monitor")
    user.wait_until(lambda: monitor.objective.figure is not None and monitor.gain.figure is not None)
    assert "2 of 4 starts broke down" in monitor.verdict.text()
    assert np.isfinite(monitor.objective.figure.y.limits).all()
    menu = monitor.result_buttons.export_menu
    menu.aboutToShow.emit()
    for action, name in zip(menu.actions(), ("objective.png", "gain.png", "starts.csv"), strict=False):
        user.will_pick(tmp_path / name)
        action.trigger()
        user.settle()
        assert (tmp_path / name).stat().st_size
    assert "1,,broke down" in (tmp_path / "starts.csv").read_text("utf-8-sig")


def test_the_command_answers_from_the_sound_starts_or_refuses(command, trend, break_starts):
    words = (
        "kalman",
        trend,
        "--columns",
        "y",
        "--model",
        "free",
        "--transition",
        "1, 1; 0, 1",
        "--observation",
        "1, 0",
    )
    expected = command.json(*words)["log_likelihood"]
    break_starts({0}, np.inf, 2)
    answer = command.json(*words)
    assert answer["converged"] and answer["log_likelihood"] == pytest.approx(expected, abs=0.01)
    assert "grows beyond all bounds" in command.refusal(*words, "--starts", 1)
