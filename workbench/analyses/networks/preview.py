"""A fit's tables part-way through, together with the network that they belong to."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats
from workbench.engine.em import EmModel, Pass
from workbench.engine.em_history import EmHistory
from workbench.models.decisions.nodes import chance_part, is_decision, is_utility
from workbench.models.networks.definitions.linear_gaussian import as_cells
from workbench.models.networks.mixed_form import MixedForm, mixed_form
from workbench.models.networks.network import Network
from workbench.models.networks.sheet import Sheet
from workbench.models.temporal.form import temporal_form, with_flat_tables
from workbench.models.temporal.nodes import is_temporal


@dataclass(frozen=True, eq=False)
class Preview:
    """`tables` are the parameters of `form`. A fit may change states, so `network` can differ from the user's."""

    network: Network
    tables: Floats

    def __post_init__(self) -> None:
        own = temporal_form(self.network).tables if is_temporal(self.network) else self.form.parameters
        if self.tables.shape != own.shape:
            raise ValueError("the tables of a preview do not fit its network")

    @property
    def form(self) -> MixedForm:
        return mixed_form(chance_part(self.network))

    def sheet(self, name: str) -> Sheet:
        if is_temporal(self.network):
            return with_flat_tables(self.network, self.tables).sheet(name)
        sheet = self.network.sheet(name)
        if is_decision(self.network[name]) or is_utility(self.network[name]):
            return sheet
        form = self.form
        tables, equations = form.split(self.tables)
        if name in form.places:
            return replace(sheet, cells=as_cells(form.equations.rows(equations, form.places[name])))
        if not sheet.rule.is_distribution:
            return sheet
        return replace(sheet, cells=form.discrete.table_in(tables, name).reshape(sheet.cells.shape))


class Previewed:
    """A model of flat tables whose parameters reach the monitor as previews."""

    def __init__(self, model: EmModel[Floats], network: Network) -> None:
        self._model = model
        self._network = network
        self.objective_name = model.objective_name

    def start(self, index: int, random: np.random.Generator) -> Preview:
        return Preview(self._network, self._model.start(index, random))

    def one_pass(self, parameters: Preview) -> Pass[Preview]:
        done = self._model.one_pass(parameters.tables)
        improved = Preview(self._network, done.improved)
        return Pass(parameters, done.objective, done.log_likelihood, improved, done.statistics, done.degenerate)

    def to_vector(self, parameters: Preview) -> Floats:
        return self._model.to_vector(parameters.tables)

    def from_vector(self, vector: Floats) -> Preview | None:
        tables = self._model.from_vector(vector)
        return None if tables is None else Preview(self._network, tables)


def with_bare_frames(history: EmHistory) -> EmHistory:
    """As it is saved. The frames belong to the fitted network, which is saved once beside them."""
    return replace(history, frames=tuple((iteration, preview.tables) for iteration, preview in history.frames))
