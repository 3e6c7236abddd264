import numpy as np
import pytest

from workbench.ui.widgets.graph.names import LINE_HEIGHT, Gist, room_for_names


@pytest.mark.parametrize("seed", range(5))
def test_names_never_overlap_and_the_first_always_shows(seed):
    random = np.random.default_rng(seed)
    centres, widths = random.uniform(0, 300, (80, 2)), random.uniform(20, 150, 80)
    room = room_for_names(centres, np.full(80, 10), widths, np.full(80, LINE_HEIGHT), range(80))
    assert room[0] > 0 and (room <= widths).all() and 20 < np.count_nonzero(room) < 80
    for one, other in zip(*np.triu_indices(80, 1), strict=True):
        across, down = np.abs(centres[one] - centres[other])
        assert not (room[one] and room[other]) or down >= LINE_HEIGHT or across >= (room[one] + room[other]) / 2


def test_names_with_room_are_whole():
    widths = np.array([120.0, 30, 90])
    centres = np.array([[0.0, 0], [90, 0], [0, 40]])
    assert (room_for_names(centres, np.full(3, 10), widths, np.full(3, LINE_HEIGHT), range(3)) == widths).all()


def test_a_numbered_state_does_not_run_into_its_figure():
    assert [Gist(state, figure).ending for state, figure in (("1", "50%"), ("no", "50%"), ("= 1", ""))] == [
        ": 50%",
        " 50%",
        "",
    ]
