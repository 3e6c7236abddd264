"""An example of a report."""

from workbench.engine.progress import Progress
from workbench.examples.networks import diagnosis
from workbench.models.networks.document import NetworkDocument
from workbench.models.report import Block, Report, Request, View
from workbench.projects.reporting import excerpt_of
from workbench.projects.requests import run_again
from workbench.projects.state import ProjectState, new_id

_SUMMARY = (
    "The patient smokes, has visited Asia, is short of breath and has an abnormal X-ray. "
    "The probabilities are those of Lauritzen and Spiegelhalter (1988)."
)


def clinic_report() -> ProjectState:
    """Its pictures are drawn when the panel takes it up."""
    state, progress = diagnosis(), Progress()
    ((key, document),) = state.of_kind(NetworkDocument).items()

    def block(heading: str, analysis: str, note: str, **options: str) -> Block:
        settings = {"evidence": document.scenario.observed_states, **options}
        request = Request(analysis, settings, {"network": (key, document.revision)})
        excerpt = excerpt_of(run_again(request, state, progress), View(), state, lambda *_: (), progress)
        return Block(new_id(), heading, excerpt, note, shown=excerpt.main_part())

    blocks = (
        Block(new_id(), "The case", note=_SUMMARY),
        block("Diagnosis", "infer", "Edit a probability in the Network panel, and this block asks to be refreshed."),
        block("Why lung cancer?", "findings", "", target="Lung cancer"),
        block("The next test", "next observation", "", target="Lung cancer"),
    )
    return state.with_report(Report("A patient at the chest clinic", blocks)).with_view("report", blocks[1].id)
