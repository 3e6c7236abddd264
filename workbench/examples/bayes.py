"""An example for the Bayes update panel."""

from workbench.analyses.bayes.hypotheses import UPDATE
from workbench.analyses.bayes.hypothesis_table import CANDY_BAGS
from workbench.projects.pages import PageId
from workbench.projects.state import ProjectState


def candy_bags() -> ProjectState:
    options = {"hypotheses": CANDY_BAGS, "observed": ("chocolate",) * 5}
    return ProjectState().handed_over(PageId("bayes", UPDATE.name), options=options)
