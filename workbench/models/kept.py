"""A result that the user has set aside, so that the next run does not replace it."""

from dataclasses import dataclass, replace

from workbench.models.report import Request
from workbench.models.result import Result

_WITHHELD = "Only the options of this result were saved, since it used a column that had been dropped."


@dataclass(frozen=True, eq=False)
class KeptResult:
    """Unless `is_whole`, the result lacks what its own page needs in order to show it."""

    name: str
    request: Request
    result: Result
    is_whole: bool = True

    def withheld(self) -> "KeptResult":
        return replace(self, result=Result(_WITHHELD, analysis=self.result.analysis), is_whole=False)
