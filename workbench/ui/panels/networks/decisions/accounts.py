"""A decision's tables as short lines that wrap, since a pane beside the canvas is too narrow for their columns."""

from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from workbench.analyses.decisions.solved import amount
from workbench.models.result import Result, Table
from workbench.ui.widgets.controls import boxed, column, label, row
from workbench.wording import counted

_MOST_LINES = 60
_LONGEST_UNWRAPPED = 18
Line = tuple[str, str, str]
"""The point, a figure beside it, and a remark under it. One with only a remark is a heading."""


def account(result: Result, table: Table) -> tuple[str, QWidget]:
    """A caption, and the lines."""
    rows = [[table.shown(line, cell) for cell in range(len(table.headings))] for line in range(len(table.rows))]
    if table.title == "Policy":
        return result.detail, _widget(_policy(rows))
    if table.title == "Outcomes":
        return result.detail, _widget([(total, chance, "") for total, chance, _ in rows])
    if table.title == "Flip points":
        caption = "One number at a time, the nearest first. Select a node to see only its own."
        lines = [(number, "", f"Now {now}. If {past}, choose {choice}.") for number, now, past, choice in rows]
        return caption if rows else "No one number here can change the best choice.", _widget(lines)
    caption = "The most that it would be worth to know each of these before deciding."
    gains = [(str(node), amount(float(gain or 0)), "") for node, gain in table.rows]
    return caption if rows else "Nothing more could be known before deciding.", _widget(gains)


def _policy(rows: list[list[str]]) -> list[Line]:
    lines: list[Line] = []
    for decision, own in groupby(rows, key=lambda cells: cells[0]):
        lines.append(("", "", decision))
        for _, when, choice, chance, expected, ties in own:
            figures = expected and f"{chance} of cases, expect {expected}{ties and '; as good: '}{ties}"
            case = "Always" if when == "always" else f"If {when}" if expected else when
            lines.append((case, choice, figures))
    return lines


def _shrinking(text: str, role: str = "") -> QLabel:
    """A long name without spaces must not widen the whole list."""
    made = label(text, role, wrap=True)
    made.setMinimumWidth(1)
    return made


def _widget(lines: list[Line]) -> QWidget:
    parts = column(spacing=7)
    for point, figure, remark in lines[:_MOST_LINES]:
        if not point:
            parts.addWidget(_shrinking(remark, "strong"))
            continue
        beside = label(figure, "strong", wrap=len(figure) > _LONGEST_UNWRAPPED)
        beside.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)
        first = row(_shrinking(point), beside)
        first.setStretch(0, 1)
        parts.addLayout(column(first, *([_shrinking(remark, "caption")] if remark else []), spacing=1))
    if more := lines[_MOST_LINES:]:
        parts.addWidget(label(f"{counted(len(more), 'more line')}: export the table for all.", "muted", wrap=True))
    return boxed(parts)
