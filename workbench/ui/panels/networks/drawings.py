"""The network with its beliefs, for a report."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from workbench.analyses.networks.infer import INFER, InferSettings, NetworkInputs
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.layout import placed
from workbench.models.networks.scenario import Scenario
from workbench.models.result import Result
from workbench.ui.panels.networks.canvas import NetworkCanvas
from workbench.ui.widgets.picture_export import Picture
from workbench.ui.workspace import Workspace

_MOST_NODES_WITH_BARS = 100


def beliefs(workspace: Workspace, result: Result, items: Mapping[str, Any]) -> list[Picture]:
    """Under the result's own evidence. None once the network has changed, since the bars would not be its own."""
    document, settings = items.get("network"), result.settings
    if document is None or document.revision != result.inputs["network"]:
        return []
    weights = {name: tuple(map(float, text.split(","))) for name, text in settings["likelihoods"].items()}
    scenario = Scenario(settings["evidence"], weights, settings["interventions"])
    shown = NetworkDocument(document.network, document.drawing).with_scenario(scenario)
    return [_picture(f"{document.name}, with {scenario.summary()}", shown, result.values)]


def fitted_network(workspace: Workspace, result: Result, items: Mapping[str, Any]) -> list[Picture]:
    network, values = result.outputs["network"], {}
    document = NetworkDocument(network)
    if (drawn := items.get("network")) is not None:
        document = NetworkDocument(network, drawn.drawing.within(network))
    if len(document.drawing.positions) < len(network.nodes):
        document = placed(document)
    if len(network.nodes) <= _MOST_NODES_WITH_BARS:
        with suppress(InputError):
            values = dict(INFER(NetworkInputs(network), InferSettings(), Progress()).values)
    return [_picture(f"{network.name}, as fitted", document, values, result.values["hidden"])]


def _picture(title: str, document: NetworkDocument, values: Mapping[str, Any], hidden: Collection[str] = ()) -> Picture:
    canvas = NetworkCanvas()
    canvas.show_document(document)
    canvas.cards.hidden_nodes = hidden
    canvas.cards.show_beliefs(values, False, (), {"intervals": values})
    return canvas.picture(title)
