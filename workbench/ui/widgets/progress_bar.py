"""A job's progress on a bar."""

from PySide6.QtWidgets import QProgressBar

from workbench.ui.jobs import Job


def show_progress(bar: QProgressBar, job: Job | None) -> None:
    """Hides the bar when there is no job, and lets it sweep while the job cannot tell how far it is."""
    bar.setVisible(job is not None)
    if job is not None:
        fraction = job.progress.fraction
        # Left to itself the bar repaints at once, and with it every plot that is waiting to be painted.
        bar.setUpdatesEnabled(False)
        bar.setMaximum(0 if fraction is None else 1000)
        bar.setValue(round(1000 * (fraction or 0)))
        bar.setUpdatesEnabled(True)
