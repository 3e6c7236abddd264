"""A hidden Markov model with the names that make sense of it."""

from dataclasses import dataclass

from workbench.checks import Checked, check_shapes, require
from workbench.engine.sequences.emissions import Categorical, FullGaussian, Poisson
from workbench.engine.sequences.hmm import Hmm
from workbench.engine.sequences.hmm_starts import Family
from workbench.models.revision import Revised
from workbench.models.tables.row_set import RowSet
from workbench.wording import counted, quoted


@dataclass(frozen=True, eq=False)
class HiddenMarkovModel(Revised, Checked):
    """`categories` has the labels of each column's values, for categorical emissions."""

    hmm: Hmm
    states: tuple[str, ...]
    columns: tuple[str, ...]
    categories: tuple[tuple[str, ...], ...] = ()
    trained_on: RowSet | None = None

    def check(self) -> None:
        check_shapes(
            (self.states, "n"),
            (self.hmm.start, "n"),
            (self.columns, "columns"),
            (self.hmm.emission.means, "n columns"),
        )
        if isinstance(emission := self.hmm.emission, Categorical):
            check_shapes((self.categories, "columns"), (self.columns, "columns"))
            require(max(map(len, self.categories)) <= emission.probabilities.shape[2], "a category has no chance")

    @property
    def family(self) -> Family:
        families: dict[type, Family] = {FullGaussian: "full", Poisson: "poisson", Categorical: "categorical"}
        return families.get(type(self.hmm.emission), "gaussian")

    def summary(self) -> str:
        return f"{counted(len(self.states), 'hidden state')} behind {quoted(self.columns)}"
