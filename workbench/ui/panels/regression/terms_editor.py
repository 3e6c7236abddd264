"""Builds a regression's terms by pointing: a shape for each predictor, and pairs that interact."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QMenu, QWidget

from workbench.analyses.regression.predictors import interaction_pair
from workbench.errors import InputError
from workbench.models.regression.terms import SHAPES
from workbench.ui.widgets.controls import (
    Choice,
    ElidedLabel,
    action,
    as_tooltip,
    boxed,
    column,
    drop_down_button,
    empty_layout,
    literal,
    row,
    tool_button,
)
from workbench.ui.widgets.option_form import Field

Predictors = Mapping[str, str]
"""Each chosen column's kind, by name."""


def terms_that_apply(options: Mapping[str, Any], predictors: Predictors) -> dict[str, Any]:
    """The options about terms, less whatever refers to a column that is no longer a predictor."""
    return {
        "shapes": {
            name: shape
            for name, shape in options["shapes"].items()
            if name in predictors and shape in _shapes_for(predictors[name])
        },
        "interactions": tuple(text for text in options["interactions"] if _pair(text, predictors)),
        "plot_against": options["plot_against"] if options["plot_against"] in predictors else None,
    }


def _shapes_for(kind: str) -> Mapping[str, str]:
    return SHAPES if kind in ("number", "date") else {"": "Automatic", "category": SHAPES["category"]}


def _pair(text: str, predictors: Predictors) -> tuple[str, str] | None:
    try:
        return interaction_pair(text, list(predictors))
    except InputError:
        return None


class TermsEditor(QWidget):
    """`edit` takes the options that changed."""

    def __init__(self, edit: Callable[..., None]) -> None:
        super().__init__()
        self._edit = edit
        self._predictors: Predictors = {}
        self._options: Mapping[str, Any] = {"interactions": ()}
        self.shapes: dict[str, Choice] = {}
        self._shape_rows, self._pair_rows = QGridLayout(), column(spacing=0)
        self._shape_rows.setContentsMargins(0, 0, 0, 0)
        self._shape_rows.setSpacing(4)
        self.pair_menu = QMenu(self)
        self.add_interaction = drop_down_button("Add an interaction", self.pair_menu)
        self.add_interaction.setToolTip("Lets two predictors change each other's effect.")
        self.pair_menu.aboutToShow.connect(self._offer_first_halves)
        self.against = Choice("Plot against")
        self.against.activated.connect(lambda: edit(plot_against=self.against.key or None))
        against = Field("Plot against", self.against, "The predictor that the plot and the opening sentence are about.")
        self._for_several = boxed(column(self._pair_rows, self.add_interaction, 6, against, spacing=6))
        shapes = Field("Shape of each effect", boxed(self._shape_rows), "How each predictor enters the model.")
        column(shapes, self._for_several, spacing=6, on=self)

    def show_terms(self, predictors: Predictors, options: Mapping[str, Any]) -> None:
        if predictors != self._predictors:
            self._predictors = predictors
            self._list_shapes()
        interactions_changed = options["interactions"] != self._options["interactions"]
        self._options = options
        if interactions_changed:
            self._list_interactions()
        for name, choice in self.shapes.items():
            choice.choose(options["shapes"].get(name, choice.itemData(0)))
        self.against.choose(options["plot_against"])
        self._for_several.setVisible(len(predictors) > 1)
        self.setVisible(bool(predictors))

    def _list_shapes(self) -> None:
        empty_layout(self._shape_rows)
        self.shapes = {name: Choice(f"Shape of {name}", _shapes_for(kind)) for name, kind in self._predictors.items()}
        for place, (name, choice) in enumerate(self.shapes.items()):
            caption = ElidedLabel(name)
            caption.setToolTip(as_tooltip(name))
            choice.setFixedWidth(128)
            choice.activated.connect(lambda _, name=name: self._reshape(name))
            self._shape_rows.addWidget(caption, place, 0)
            self._shape_rows.addWidget(choice, place, 1)
        self.against.set_choices({"": "The strongest effect", **{name: name for name in self._predictors}})

    def _reshape(self, name: str) -> None:
        shapes = {**self._options["shapes"], name: self.shapes[name].key}
        self._edit(shapes={name: shape for name, shape in shapes.items() if shape})

    def _list_interactions(self) -> None:
        empty_layout(self._pair_rows)
        for text in self._options["interactions"]:
            caption = " × ".join(interaction_pair(text, list(self._predictors)))
            line = QWidget()
            remove = action(line, f"Remove {literal(caption)}", partial(self._remove, text), icon_name="close")
            remove.setToolTip("Remove this interaction")
            row(ElidedLabel(caption), None, tool_button(remove), on=line)
            self._pair_rows.addWidget(line)

    def _offer_first_halves(self) -> None:
        for menu in self.pair_menu.findChildren(QMenu):
            menu.deleteLater()
        self.pair_menu.clear()
        for name in self._predictors:
            menu = self.pair_menu.addMenu(f"{literal(name)} ×")
            menu.aboutToShow.connect(partial(self._offer_second_halves, menu, name))

    def _offer_second_halves(self, menu: QMenu, first: str) -> None:
        menu.clear()
        taken = [set(_pair(text, self._predictors) or ()) for text in self._options["interactions"]]
        for second in self._predictors:
            if second != first:
                entry = menu.addAction(literal(second), partial(self._add, f"{first}:{second}"))
                entry.setEnabled({first, second} not in taken)

    def _add(self, text: str) -> None:
        self._edit(interactions=(*self._options["interactions"], text))

    def _remove(self, text: str) -> None:
        self._edit(interactions=tuple(other for other in self._options["interactions"] if other != text))
