"""Number nodes in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import workbench as wb
from tests.support.network_user import NetworkUser
from workbench.models.networks.findings import AtValue, WithinLimits
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.models.tables.number_columns import scale_for


def shop_rows(rows=400):
    random = np.random.default_rng(0)
    is_member = random.random(rows) < 0.4
    age = random.normal(40 + 12 * is_member, 9)
    spend = np.exp(random.normal(1 + 0.04 * age, 0.6))
    refund = np.where(random.random(rows) < 0.9, 0, random.exponential(30, rows))
    lines = (
        f"{'yes' if member else 'no'},{years:.0f},{paid:.2f},{back:.2f},{random.integers(1, 5)}"
        for member, years, paid, back in zip(is_member, age, spend, refund, strict=True)
    )
    return "\n".join(["member,age,spend,refund,visits", *lines])


@pytest.fixture
def editor(user, file):
    user.open(file(shop_rows(), "shop.csv"))
    editor = NetworkUser(user)
    user.click(editor.panel.drawer.add_all)
    user.settle()
    return editor


def answer(editor, text):
    editor.user.press_button(text, editor.panel.notice)
    editor.user.settle()


def test_columns_become_numbers_where_that_suits_them(editor):
    network = editor.network
    assert [node.name for node in network.nodes if node.is_number] == ["age", "spend"]
    assert network["spend"].scale.logarithmic and not network["age"].scale.logarithmic
    assert network["refund"].intervals and network["visits"].states == ("1", "2", "3", "4")
    assert editor.number("age").mean == pytest.approx(45, abs=1)


@pytest.mark.parametrize("rows", [40, 2000])
def test_plain_noise_is_seldom_put_on_a_log_scale(rows):
    random = np.random.default_rng(rows)
    scales = [scale_for(Column.of_numbers("x", random.normal(50, 10, rows))) for _ in range(100)]
    assert sum(scale.logarithmic for scale in scales) <= 4


def test_the_python_interface_follows_the_same_rule(saved):
    random = np.random.default_rng(0)
    numbers = (Column.of_numbers(name, random.normal(size=50)) for name in "abc")
    path = saved("t", Dataset("t", (*numbers, Column.of_categories("d", random.integers(2, size=50), "xy"))))
    arcs = [("a", "b"), ("b", "d"), ("d", "c")]
    assert list(wb.run("infer", wb.network(arcs, path)).values["numbers"]) == ["c"]
    assert not wb.run("infer", wb.network(arcs, path, numbers="ranges")).values["numbers"]


def test_evidence_is_typed_on_the_card_and_survives_saving(editor, user, tmp_path):
    editor.draw_arc("age", "spend")
    editor.select("spend")
    equations = editor.panel.editor.current
    assert equations.sheet.model.headings == ("Intercept", "× age", "Standard deviation", "Cases behind it")
    for column, text in enumerate(["1", "0,04", "0.5"]):
        user.click_cell(equations.sheet.body, 0, column)
        user.type(text)
        user.keys("Return")
    assert equations.equation.text() == "ln spend = 1 + 0.04 × age ± 0.5"
    editor.type_finding("age", "50")
    assert editor.number("spend").mean == pytest.approx(np.exp(3 + 0.125))
    assert "density of the evidence" in editor.panel.status.summary.text()

    editor.type_finding("spend", "-3")
    assert "always above 0" in editor.panel.notice.text and editor.panel.evidence.value_field.isVisible()
    user.keys("Ctrl+A")
    user.type("<20")
    user.keys("Return")
    assert editor.number("spend").upper_90 < 20 and not editor.panel.evidence.value_field.isVisible()
    user.save_and_reopen(tmp_path / "shop.wbench")
    editor = NetworkUser(user)
    assert editor.document.scenario.findings == {"age": AtValue(50), "spend": WithinLimits(-np.inf, 20)}
    editor.type_finding("spend", "")
    assert list(editor.document.scenario.findings) == ["age"]
    user.keys("Ctrl+Z")
    assert len(editor.document.scenario.findings) == 2


def test_a_number_is_set_from_the_keyboard_and_stays_set(editor, user):
    editor.draw_arc("member", "age")
    editor.select("age")
    editor.choose("Evidence", "Intervene: set to…")
    user.type("30")
    user.keys("Return", "=")
    user.type("35")
    user.keys("Return")
    assert editor.document.scenario.interventions == {"age": AtValue(35)} and editor.number("age").mean == 35


def test_an_arc_from_a_number_to_states_offers_two_ways_out(editor, user):
    editor.draw_arc("age", "member")
    assert not editor.network.arcs and "cannot depend on the number “age”" in editor.panel.notice.text
    answer(editor, "Reverse the arc")
    assert editor.network.arcs == (("member", "age"),)
    editor.draw_arc("age", "spend")
    editor.draw_arc("spend", "visits")
    answer(editor, "Cut “spend” into ranges")
    assert ("spend", "visits") in editor.network.arcs and "“age” had to be cut" in editor.panel.notice.text
    assert editor.network["age"].intervals and editor.network["spend"].intervals
    editor.select("spend")
    user.press_button("Use numbers")
    assert "has an arc to “visits”" in editor.panel.notice.text


def test_ranges_and_the_log_scale_are_one_click_away_and_back(editor, user):
    editor.draw_arc("age", "spend")
    network = editor.network
    editor.panel.editing.apply("Type", lambda document: document.with_cells("spend", np.array([[1, 0.04, 0.6]])))
    before = editor.number("spend")
    editor.select("age")
    user.press_button("Use ranges")
    assert len(editor.network["age"].states) == 3 and editor.network.arcs == network.arcs
    assert editor.number("spend").mean == pytest.approx(before.mean, rel=0.01)
    user.press_button("Use numbers")
    assert editor.network["spend"].definition.equations[1] == pytest.approx(0.04, rel=0.01)
    user.click(editor.panel.editor.current.log_scale)
    assert editor.network["age"].scale.logarithmic
    assert editor.number("spend").mean == pytest.approx(before.mean, rel=0.05)
    editor.select("age")
    user.keys("Delete")
    assert editor.number("spend").mean == pytest.approx(before.mean, rel=0.05)


def test_numbers_are_findings_and_targets_in_the_explain_panel(editor, user):
    editor.draw_arc("member", "age")
    editor.panel.editing.apply("Type", lambda document: document.with_cells("age", np.array([[40.0, 9], [52, 9]])))
    page = user.go_to("explain").page
    user.click(page.evidence.field)
    user.type("age > 60")
    QTest.keyClick(page.evidence.field.choices.popup(), Qt.Key.Key_Return)
    user.settle()
    assert editor.document.scenario.findings == {"age": WithinLimits(60, np.inf)}
    assert page.result.headline.startswith("The finding age > 60 takes P(member = yes) from 50.0% to 93.")


def test_beliefs_about_numbers_go_into_the_report(editor, user, tmp_path):
    editor.type_finding("age", "30..50")
    user.click(editor.panel.result_buttons.add_button)
    user.settle()
    user.save_and_reopen(tmp_path / "shop.wbench")
    (block,) = user.state.report.blocks
    assert [table.title for table in block.excerpt.tables] == ["Beliefs", "Numbers"]
    assert "Given age from 30 to 50" in block.excerpt.detail
