"""The one declaration of anything that a user can run."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, is_dataclass, replace
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar, cast, get_args, get_type_hints, runtime_checkable

from workbench.analyses.inputs import Source, revisions, sources_of
from workbench.analyses.outputs import Derived, Product, products_of, with_tables_marked
from workbench.analyses.settings import Settings
from workbench.engine.progress import Progress
from workbench.models.result import Made, Result

Inputs = TypeVar("Inputs")
Chosen = TypeVar("Chosen", bound=Settings)


@dataclass(frozen=True, eq=False)
class Analysis(Generic[Inputs, Chosen, Made]):
    """`run` is pure, and its signature declares the rest: `(inputs, settings, progress) -> Result[outputs]`.

    Inputs and outputs are frozen dataclasses, or None; see `Input` and `Saved`. `warm_up` loads or compiles kernels.
    `remarks` says what a script's user should know of the items given, which the window would have shown them.
    """

    name: str
    title: str
    run: Callable[[Inputs, Chosen, Progress], Result[Made]]
    warm_up: Callable[[], None] | None = None
    derived: tuple[Derived[Inputs, Chosen, Made], ...] = ()
    remarks: Callable[[Mapping[str, object], Chosen], Iterable[str]] | None = None
    prints_tables: bool = True

    @cached_property
    def _signature(self) -> list[Any]:
        return list(get_type_hints(self.run).values())

    @property
    def inputs(self) -> type[Inputs] | None:
        return _if_declared(self._signature[0])

    @property
    def settings(self) -> type[Chosen]:
        return self._signature[1]

    @property
    def outputs(self) -> type[Made] | None:
        return _if_declared(next(iter(get_args(self._signature[-1])), None))

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        return sources_of(self.inputs)

    @cached_property
    def products(self) -> tuple[Product, ...]:
        return products_of(self.outputs, self.derived)

    def inputs_from(self, items: Mapping[str, object]) -> Inputs:
        """`items` are a project's, by input. One that holds the model, as a drawing holds a network, gives it up."""
        if self.inputs is None:
            return cast(Inputs, None)
        given = ((source, items.get(source.name)) for source in self.sources)
        return self.inputs(**{source.name: _model(item, source) for source, item in given if item is not None})

    def own(self, result: Result | None) -> Result[Made] | None:
        """The result with its outputs' type, if this analysis made it."""
        return cast(Result[Made], result) if result is not None and result.analysis == self.name else None

    def __call__(self, inputs: Inputs, settings: Chosen, progress: Progress) -> Result[Made]:
        """Runs, and stamps the result with what it came from."""
        if self.warm_up is not None and self.warm_up not in _warmed:
            progress.report(None, "Preparing the engine (slow only the first time)")
            self.warm_up()
            _warmed.add(self.warm_up)
            progress.report(None, "")
        began = time.perf_counter()
        result = self.run(inputs, settings, progress)
        return replace(
            result,
            outputs=with_tables_marked(result, inputs),
            analysis=self.name,
            settings=settings.model_dump(mode="json"),
            inputs=revisions(inputs),
            seconds=time.perf_counter() - began - progress.seconds_waited,
        )


AnyAnalysis = Analysis[Any, Any, Any]
_warmed: set[Callable[[], None]] = set()


def _if_declared(hint: Any) -> Any:
    return hint if is_dataclass(hint) else None


@runtime_checkable
class _Drawn(Protocol):
    def finished_network(self) -> object: ...


def _model(item: object, source: Source) -> object:
    return item.finished_network() if isinstance(item, _Drawn) and not isinstance(item, source.kind) else item
