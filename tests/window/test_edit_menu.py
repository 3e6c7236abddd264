"""The Edit menu finds its receivers by the names of their methods, as Qt's own fields need, where mypy cannot see."""

from PySide6.QtWidgets import QWidget

from workbench.features.catalogue import PANELS
from workbench.ui.panels.monitor.panel import MonitorPanel
from workbench.ui.panels.networks.panel import NetworkPanel
from workbench.ui.panels.positioning.map_view import MapView
from workbench.ui.panels.report.panel import ReportPanel
from workbench.ui.panels.structure.search_page import SearchPage
from workbench.ui.panels.tables.panel import DataPanel
from workbench.ui.panels.tables.steps_view import StepsView
from workbench.ui.shell.navigator import Navigator
from workbench.ui.widgets.analysis_panel import AnalysisPanel
from workbench.ui.widgets.editable_table import SheetGrid
from workbench.ui.widgets.graph.view import GraphView
from workbench.ui.widgets.grid import Grid

RECEIVERS = {
    "cut": (NetworkPanel, SheetGrid),
    "copy": (NetworkPanel, Grid, AnalysisPanel, MonitorPanel),
    "paste": (NetworkPanel, SheetGrid, DataPanel),
    "delete_selection": (NetworkPanel, SheetGrid, MapView, ReportPanel, SearchPage, StepsView, Navigator),
    "selectAll": (GraphView,),
}


def test_each_receiver_has_its_editing_methods(user):
    for entry in PANELS:
        user.window.docks.panel(entry.name)
    widgets = user.window.findChildren(QWidget)
    for method, kinds in RECEIVERS.items():
        for kind in kinds:
            built = next((widget for widget in widgets if isinstance(widget, kind)), kind)
            assert callable(getattr(built, method, None)), f"{kind.__name__} no longer answers to {method}"
