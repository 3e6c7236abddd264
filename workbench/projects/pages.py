"""What the user has chosen on a page, and the pages that one panel may open for another."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass(frozen=True)
class PageState:
    """`items` gives a project item's id for each input. `options` may be half typed, so they are not yet `Settings`."""

    items: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)

    def with_choices(self, items: Mapping[str, str] | None, options: Mapping[str, Any] | None) -> "PageState":
        return PageState({**self.items, **(items or {})}, {**self.options, **(options or {})})


class PageId(NamedTuple):
    """The page's state and its result are kept under `key`."""

    panel: str
    key: str


APPLY_TO_DATA = PageId("impute", "impute")
ASSOCIATED_COLUMNS = PageId("classify", "classify/associations")
COMPARE_CLASSIFIERS = PageId("classify", "classify/compare")
COMPARE_SCENARIOS = PageId("explain", "explain scenarios")
DIAGNOSIS = PageId("explain", "explain diagnose")
FILL_THE_GAPS = PageId("fill", "fill")
LEARN_OVER_TIME = PageId("structure", "structure over time")
FIND_CLASSES = PageId("structure", "structure/classes")
KALMAN = PageId("sequences", "kalman")
LEARN_STRUCTURE = PageId("structure", "structure/search")
REGRESSION = PageId("regression", "regression")
REVIEW_NETWORK = PageId("structure", "structure/review")
SUMMARY = PageId("regression", "summarise")
TEST_ON_DATA = PageId("impute", "validate")


def explain_key(network_id: str) -> str:
    """Under it lies the choice of nodes that all the pages of Explain share."""
    return f"explain/{network_id}"
