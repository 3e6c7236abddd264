"""The sentence that leads a network's beliefs in a report or a command."""

import pytest

RAIN = """network rain {}
variable Rain { type discrete [2] { yes, no }; }
variable Wet { type discrete [2] { yes, no }; }
variable Coin { type discrete [2] { heads, tails }; }
probability (Rain) { table 0.2, 0.8; }
probability (Coin) { table 0.5, 0.5; }
probability (Wet | Rain) { (yes) 0.9, 0.1; (no) 0.1, 0.9; }
"""


@pytest.mark.parametrize(
    ("words", "sentence"),
    [
        ((), "With no evidence, “Wet” is “no” with probability 74.0%."),
        (("--evidence", "Wet=yes"), "Given 1 finding, “Rain” moved most: “yes” rose from 20.0% to 69.2%."),
        (("--evidence", "Coin=heads"), "Given 1 finding, no belief moved: “Wet” is “no” with probability 74.0%."),
    ],
)
def test_it_states_the_belief_that_moved_most(command, tmp_path, words, sentence):
    (path := tmp_path / "rain.bif").write_text(RAIN, encoding="utf-8")
    assert command.text("infer", path, *words).startswith(sentence)


@pytest.mark.parametrize(
    ("example", "beginning"),
    [("Oil wildcatter", "For “Test”, the best choice is “yes”."), ("Pump wear", "At step 9, “Wear” is “worn” with")],
)
def test_a_diagram_gives_its_choice_and_a_temporal_network_its_forecast(user, example, beginning):
    user.open_example(example)
    user.click(user.panel("network").result_buttons.add_button)
    user.settle()
    assert user.state.report.blocks[-1].excerpt.headline.startswith(beginning)
