"""A result, as a notebook holds it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from workbench.api.display import Displayed
from workbench.api.things import Table, wrapped
from workbench.engine.progress import Progress
from workbench.models import result
from workbench.scripting.finished import Finished
from workbench.scripting.json_values import json_values
from workbench.wording import listed

if TYPE_CHECKING:
    import pandas


class ResultTable(Table):
    def __init__(self, table: result.Table) -> None:
        super().__init__(table.as_dataset())
        self._table = table

    def to_pandas(self) -> "pandas.DataFrame":
        """Whole numbers stay whole."""
        import pandas

        return pandas.DataFrame(list(self._table.rows), columns=list(self._table.headings))

    def _glance(self) -> result.Result:
        return result.Result("", tables=(self._table,))


class Result(Displayed):
    """What the analysis made is here by name, such as `.network` or `.table`; `.outputs` lists those names."""

    def __init__(self, whole: result.Result, finished: Finished | None = None) -> None:
        self._whole = whole
        self._finished = finished
        self.headline = whole.headline
        self.detail = whole.detail
        self.warnings = whole.warnings

    @cached_property
    def values(self) -> dict[str, Any]:
        """The command's JSON."""
        return json_values(self._whole)

    @cached_property
    def tables(self) -> tuple[ResultTable, ...]:
        return tuple(map(ResultTable, self._whole.tables))

    @property
    def outputs(self) -> tuple[str, ...]:
        if self._finished is None:
            return ()
        given = ("", *self._finished.items)
        derived = (later.name for later in self._finished.analysis.derived if later.saved.needs in given)
        return (*self._whole.named_outputs(), *derived)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._finished is None or name not in self.outputs:
            parts = listed(["headline", "values", "tables", *self.outputs], 20)
            raise AttributeError(f"This result has no “{name}”. It has {parts}.")
        product = next((product for product in self._finished.analysis.products if product.name == name), None)
        made, warnings = self._finished.product(product, Progress()) if product else (self._finished.output(name), ())
        self.warnings = tuple(dict.fromkeys((*self.warnings, *warnings)))
        setattr(self, name, wrapped(made))
        return getattr(self, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.outputs})

    def _glance(self) -> result.Result:
        return self._whole
