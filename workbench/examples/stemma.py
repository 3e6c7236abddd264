"""A simulated tradition, with copying errors, lost copies, lacunae and a known tree."""

from dataclasses import replace

from workbench.engine.stemma.simulator import Tradition, simulate
from workbench.models.stemma.collation import Collation
from workbench.models.stemma.stemma import Stemma
from workbench.projects.pages import PageState
from workbench.projects.state import ProjectState, new_id

_SEED = 7


def as_collation(tradition: Tradition) -> Collation:
    """Its reference is the true tree, less the lost copies that had one copy only and so leave no trace."""
    sigla = [chr(ord("A") + index % 26) + str(index // 26 or "") for index in range(len(tradition.texts))]
    truth = Stemma.of_tree(tradition.tree.without_idle_nodes(), sigla)
    return replace(Collation.of_texts("Simulated tradition", sigla, tradition.texts), reference=truth)


def tradition() -> ProjectState:
    key, collation = new_id(), as_collation(simulate(_SEED, witnesses=20, words=800, contaminated=1))
    state = ProjectState().with_item(key, collation).with_view("stemma", key)
    return state.with_page("stemma", PageState())
