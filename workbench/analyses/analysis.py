"""The shape of everything that a user can run."""

import time
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Generic, TypeVar, get_type_hints

from workbench.analyses.settings import Settings
from workbench.engine.progress import Progress
from workbench.models.result import Result

Inputs = TypeVar("Inputs")
Chosen = TypeVar("Chosen", bound=Settings)


@dataclass(frozen=True)
class Analysis(Generic[Inputs, Chosen]):
    """`run` is pure. `Inputs` is a frozen dataclass of models, or None. `warm_up` loads or compiles its kernels."""

    name: str
    settings: type[Chosen]
    run: Callable[[Inputs, Chosen, Progress], Result]
    warm_up: Callable[[], None] | None = None

    @property
    def inputs(self) -> Any:
        """The class of its inputs, or None."""
        kind = next(iter(get_type_hints(self.run).values()))
        return kind if is_dataclass(kind) else None

    def __call__(self, inputs: Inputs, settings: Chosen, progress: Progress) -> Result:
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
            analysis=self.name,
            settings=settings.model_dump(mode="json"),
            inputs=revisions(inputs),
            seconds=time.perf_counter() - began - progress.seconds_waited,
        )


_warmed: set[Callable[[], None]] = set()


def revisions(inputs: Any) -> dict[str, str]:
    models = {} if inputs is None else {part.name: getattr(inputs, part.name) for part in fields(inputs)}
    return {name: model.revision for name, model in models.items() if hasattr(model, "revision")}
