"""The network with its beliefs, for a report."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from workbench.analyses.explain.arcs import arc_strengths
from workbench.analyses.networks.beliefs import BeliefSettings
from workbench.analyses.networks.evidence import read_scenario
from workbench.analyses.networks.fit import Fitted
from workbench.analyses.networks.infer import INFER, Inferred, NetworkInputs, numbers_before_evidence
from workbench.analyses.temporal.findings import as_scenario, read_known
from workbench.analyses.temporal.infer import INFER_OVER_TIME, TimeSettings
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.beliefs import BeliefIntervals
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.layout import placed
from workbench.models.report import View
from workbench.models.result import Result
from workbench.models.temporal.nodes import is_temporal
from workbench.ui.panels.networks.folding_canvas import FoldingCanvas
from workbench.ui.panels.networks.kind import Shown
from workbench.ui.widgets.picture_export import Picture
from workbench.ui.workspace import Workspace

_MOST_NODES_WITH_BARS = 100


def beliefs(workspace: Workspace, result: Result[Inferred], items: Mapping[str, Any], view: View) -> list[Picture]:
    """Under the result's own evidence. None once the network has changed, since the bars would not be its own."""
    document = items.get("network")
    if document is None or document.revision != result.inputs["network"]:
        return []
    settings = BeliefSettings.parse(result.settings)
    if is_temporal(document.network):
        scenario = as_scenario(document.network, read_known(document.network, settings, None, None).codes)
    elif "steps" in result.values:
        return []
    else:
        scenario = read_scenario(document.network, settings)
    found = result.outputs.beliefs
    before = numbers_before_evidence(document.network, Progress()) if found.numbers else {}
    shown = Shown(found, result.outputs.intervals or BeliefIntervals(), before=before)
    title = f"{document.name}, with {scenario.summary()}"
    faded = view.names.get("faded", ()) if view.is_of(result) else ()
    canvas = _canvas(NetworkDocument(document.network, document.drawing, scenario), shown, faded=faded)
    if (strengths := view.numbers.get("strengths")) is not None:
        still_hold = view.is_of(result) and len(strengths) == len(document.network.arcs)
        canvas.show_strengths(strengths if still_hold else arc_strengths(document.network, Progress()))
        title += ". Thicker arcs are stronger"
    if faded:
        title += ". Faded nodes tell nothing about those that were selected"
    if view.places and view.places.keys() <= set(document.network.names):
        canvas.focus_on(view.places)
        title += ". Only a neighbourhood is shown"
    return [canvas.picture(title)]


def fitted_network(workspace: Workspace, result: Result[Fitted], items: Mapping[str, Any], view: View) -> list[Picture]:
    network = result.outputs.network
    shown = Shown()
    document = NetworkDocument(network)
    if (drawn := items.get("network")) is not None:
        document = NetworkDocument(network, drawn.drawing.within(network))
    if len(document.drawing.positions) < len(network.nodes):
        document = placed(document)
    if len(network.nodes) <= _MOST_NODES_WITH_BARS:
        with suppress(InputError):
            infer = INFER_OVER_TIME if is_temporal(network) else INFER
            shown = Shown(infer(NetworkInputs(network), TimeSettings(), Progress()).outputs.beliefs)
    return [_canvas(document, shown, result.values["hidden"]).picture(f"{network.name}, as fitted")]


def _canvas(
    document: NetworkDocument, shown: Shown, hidden: Collection[str] = (), faded: Collection[str] = ()
) -> FoldingCanvas:
    canvas = FoldingCanvas()
    canvas.show_document(document)
    canvas.cards.hidden_nodes = hidden
    canvas.cards.show_beliefs(shown, (), faded)
    return canvas
