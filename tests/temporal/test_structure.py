"""Arcs within and between steps."""

import numpy as np
import pytest

from tests.support.network_user import NetworkUser
from workbench.models.temporal.nodes import lagged_arcs


def panel_text(random, subjects, steps, planted):
    """Three persistent columns. If `planted`, the group and yesterday's A drive B, and B drives C."""
    lines = ["patient,visit,group,A,B,C"]
    for subject in range(subjects):
        group = random.random() < 0.5
        a, b, c = random.random(3) < 0.5
        for step in range(steps):
            b = random.random() < (0.1 + 0.5 * a + 0.3 * group if planted else 0.15 + 0.7 * b)
            c = random.random() < 0.15 + 0.7 * (b if planted else c)
            a = random.random() < 0.15 + 0.7 * a
            cells = (("no", "yes")[int(cell)] if random.random() < 0.9 else "" for cell in (a, b, c))
            if step == 0 or random.random() < 0.9:
                lines.append(f"P{subject},{step},{'xy'[group]},{','.join(cells)}")
    return "\n".join(lines)


@pytest.mark.parametrize(("subjects", "steps"), [(300, 6), (20, 40), (1, 600)])
def test_persistent_but_unrelated_columns_get_only_their_own_past(command, file, subjects, steps):
    found = command.json("structure-over-time", file(panel_text(np.random.default_rng(0), subjects, steps, False)))
    assert (found["arcs"], found["lagged_arcs"]) == ([], [[name, name] for name in "ABC"])


def test_planted_arcs_are_found_in_the_window_and_open_as_a_network(user, file):
    user.open(file(panel_text(np.random.default_rng(1), 400, 6, True)))
    panel = user.go_to("structure")
    user.click(panel.tabs, panel.tabs.tabRect(panel.tabs.count() - 1).center())
    user.press_button("Run")
    user.settle()
    user.click(panel.over_time.open_button)
    person = NetworkUser(user)
    assert set(person.network.arcs) == {("group", "B"), ("B", "C")}
    assert {(parent.name, child) for parent, child in lagged_arcs(person.network)} == {("A", "A"), ("A", "B")}
    assert person.belief("A@9", "yes") == pytest.approx(0.5, abs=0.05)
