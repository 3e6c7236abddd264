"""Chooses the class that costs and curves are about."""

from collections.abc import Callable, Sequence

from workbench.ui.widgets.analysis_page import AnalysisPage
from workbench.ui.widgets.controls import Choice


class ClassChoice(Choice):
    """The page's option `positive`, among the `classes` of its target."""

    def __init__(self, page: AnalysisPage, classes: Callable[[], Sequence[str]]) -> None:
        super().__init__("Class to catch")
        self._page, self._classes = page, classes
        page.form.add_field("positive", self)
        page.refreshed.connect(self._refresh)
        self.activated.connect(lambda: page.edit(positive=self.key or None))

    def _refresh(self) -> None:
        """A class of an earlier target stays listed, where the page blames it, until another is chosen."""
        chosen = self._page.options()["positive"]
        self.set_choices({"": "The rarest", **{name: name for name in (*self._classes(), chosen) if name}})
        self.choose(chosen)
