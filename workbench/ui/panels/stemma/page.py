"""The options, the tree and the collation."""

from dataclasses import replace
from functools import partial
from typing import cast

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from workbench.analyses.settings import Settings
from workbench.analyses.stemma.trace import STEMMA, Growing, Traced
from workbench.formats.stemma import STEMMATA
from workbench.models.result import Result
from workbench.models.stemma.collation import Collation
from workbench.models.stemma.stemma import Stemma
from workbench.ui.jobs import Job
from workbench.ui.panels.stemma.explorer import Explorer
from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import button
from workbench.ui.widgets.file_dialogs import ask_files_to_open, export_model
from workbench.ui.workspace import Workspace

_WAITING = Result("Tracing the stemma…")
_LEAST_HEIGHT, _ROOM_FOR_SENTENCE = 560, 170
_IGNORABLE = ("ignore_case", "ignore_punctuation", "ignore_accents")


class StemmaPage(AnalysisPage[Traced]):
    def __init__(self, workspace: Workspace, placeholder: QWidget) -> None:
        super().__init__(workspace, "stemma", "Trace the stemma", STEMMA, live=True, placeholder=placeholder)
        self.explorer = Explorer(workspace, self._revise)
        self.view.extras.addWidget(self.explorer)
        self.watch = QCheckBox("Watch the search")
        self.watch.setToolTip("Slows Auto and RHM down, to show the tree taking shape.")
        self.watch.clicked.connect(self._on_watch)
        self.compare_button = button(
            "Compare with a stemma…", self._ask_for_reference, tip="Scores the tree against a Newick, DOT or CSV file."
        )
        self.forget_button = button("Stop comparing", lambda: self._set_reference(None), "link")
        for control in (self.watch, self.compare_button, self.forget_button):
            self.controls.addWidget(control)

    def pick(self, source: str, item_id: str) -> None:
        self.workspace.project.amend(self.workspace.state.with_view(self.key, item_id))

    def item_id(self, name: str) -> str:
        """The collation on view, so that the navigator and the picker agree."""
        return (self.workspace.state.shown(self.key, Collation) or ("",))[0]

    def settings(self) -> Settings:
        """The root belongs to one tree, so it lasts only until that is computed again."""
        chosen, result, collation = super().settings(), self.result, self.items()["collation"]
        if result is None or collation is None or result.inputs["collation"] != collation.revision:
            return chosen
        with_root = chosen.model_copy(update={"root": result.settings.get("root")})
        return with_root if with_root == STEMMA.settings.parse(result.settings) else chosen

    def run(self, watch: bool = False) -> None:
        super().run()
        if job := self.workspace.jobs.running.get(self.key):
            job.progress.set_watched(watch or self.watch.isChecked())

    def refresh(self) -> None:
        super().refresh()
        collation, shown, options = self.items()["collation"], self.view.result, self.options()
        is_its_own = shown and collation and shown.inputs.get("collation", collation.revision) == collation.revision
        if collation is not None and not is_its_own:
            self.view.show_result(_WAITING if self.is_running else Result(""))
            self.view.set_dimmed(False)
            self.result_side.setCurrentIndex(0)
        ignored = tuple(bool(collation and collation.has_text and options[name]) for name in _IGNORABLE)
        self.explorer.show_result(collation, ignored, cast(Result[Growing], shown) if is_its_own else None)
        self.compare_button.setEnabled(collation is not None)
        self.forget_button.setVisible(collation is not None and collation.reference is not None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The tree and the collation fill the first screen, with the tables below."""
        self.explorer.setMinimumHeight(max(_LEAST_HEIGHT, self.height() - _ROOM_FOR_SENTENCE))

    def fill_export_menu(self, menu: QMenu) -> None:
        if (result := self.result) is not None:
            stemma = result.outputs.stemma
            menu.addAction(
                "Tree as Newick, DOT or CSV…", lambda: export_model(self, self.workspace, STEMMATA, stemma, "stemma")
            )
            menu.addAction("Picture as SVG, PNG or PDF…", lambda: self.explorer.canvas.export(self.workspace, "stemma"))
        super().fill_export_menu(menu)

    def _on_watch(self, watched: bool) -> None:
        if job := self.workspace.jobs.running.get(self.key):
            job.progress.set_watched(watched)
        elif watched and self.result is not None:
            state = self.workspace.state
            results = {key: result for key, result in state.results.items() if key != self.key}
            self.workspace.project.apply("Search again", replace(state, results=results))

    def _revise(self, step: str, result: Result) -> None:
        self.workspace.project.apply(step, self.workspace.state.with_result(self.key, result))

    def _ask_for_reference(self) -> None:
        for path in ask_files_to_open(self, self.workspace, {"Stemmata": list(STEMMATA.readable)})[:1]:
            read = partial(STEMMATA.read, path)
            self.workspace.jobs.start(Job("reference stemma", f"Opening {path.name}", read, self._set_reference))

    def _set_reference(self, reference: Stemma | None) -> None:
        state = self.workspace.state
        if shown := state.shown(self.key, Collation):
            step = "Compare with a stemma" if reference else "Stop comparing"
            self.workspace.project.apply(step, state.with_item(shown[0], replace(shown[1], reference=reference)))
