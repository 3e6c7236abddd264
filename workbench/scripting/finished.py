"""A script's finished run, and its outputs in the shape in which they are saved or passed on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from workbench.analyses.analysis import AnyAnalysis
from workbench.analyses.outputs import Derivation, Product
from workbench.analyses.settings import Settings
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.models.networks.document import NetworkDocument
from workbench.models.networks.network import Network
from workbench.models.result import Result
from workbench.models.tables.column import Column
from workbench.models.tables.dataset import Dataset
from workbench.scripting.usage import ROWS


@dataclass(frozen=True, eq=False)
class Finished:
    """`items` are the inputs as they were given, by name."""

    analysis: AnyAnalysis
    items: Mapping[str, object]
    inputs: Any
    settings: Settings
    result: Result

    def product(self, product: Product, progress: Progress) -> Derivation:
        if product is ROWS:
            return Derivation(self._rows(), ())
        for later in self.analysis.derived:
            if later.name == product.name:
                return later.make(self.inputs, self.settings, self.result.outputs, progress)
        if (output := self.output(product.name)) is None:
            raise InputError(f"There is no {product.name} to save. {product.saved.way_out}".strip())
        return Derivation(output, ())

    def output(self, name: str) -> object:
        """A network gets a drawing, which is the input's if it had one. Columns join the table that they describe."""
        output = self.result.named_outputs().get(name)
        if isinstance(output, Network):
            from workbench.models.networks.layout import placed

            drawn = self.items.get(name)
            if isinstance(drawn, NetworkDocument) and drawn.network.names == output.names:
                return drawn.with_network(output)
            return placed(NetworkDocument(output))
        table = self.items.get("table")
        if isinstance(output, tuple) and output and isinstance(output[0], Column) and isinstance(table, Dataset):
            from workbench.analyses.tables.preparation.replay import with_results

            return with_results(table, output)
        return output

    def _rows(self) -> Dataset:
        outputs = (self.output(name) for name in self.result.named_outputs())
        if rows := next((output for output in outputs if isinstance(output, Dataset)), None):
            return rows
        if not self.result.tables:
            raise InputError("This result has no table to save. Leave --out out.")
        return self.result.tables[0].as_dataset()
