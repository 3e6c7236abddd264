"""What the navigator's entries for kept results do."""

from functools import partial

from PySide6.QtWidgets import QMenu

from workbench.ui.workspace import Workspace


class KeptEntries:
    """`keeping` is imported late, since it brings in the analyses' machinery."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def names(self) -> list[tuple[str, str]]:
        return [(key, kept.name) for key, kept in self._workspace.state.kept.items()]

    def show(self, key: str) -> None:
        from workbench.ui.widgets import keeping

        keeping.show(self._workspace, key)

    def reopen(self, key: str) -> None:
        from workbench.ui.widgets import keeping

        keeping.open_again(self._workspace, key)

    def rename(self, key: str, name: str) -> None:
        from workbench.ui.widgets import keeping

        keeping.rename(self._workspace, key, name)

    def remove(self, key: str) -> None:
        from workbench.ui.widgets import keeping

        keeping.remove(self._workspace, key)

    def fill_menu(self, menu: QMenu, key: str) -> None:
        from workbench.projects.keeping import of_its_kind
        from workbench.ui.widgets import keeping

        menu.addAction("Reopen", partial(self.reopen, key))
        compare = menu.addAction("Compare with others of its kind", partial(keeping.compare, self._workspace, key))
        compare.setEnabled(bool(of_its_kind(self._workspace.state, key)))
        menu.addAction("Duplicate", partial(keeping.duplicate, self._workspace, key))
