"""A page whose options begin by saying how a table gives its readings."""

from functools import partial
from typing import Any

from workbench.analyses.regression.events import obvious_event_values
from workbench.analyses.regression.response import UnusedEventError
from workbench.models.result import Made
from workbench.ui.widgets.suggesting_page import SuggestingPage


class ReadingsPage(SuggestingPage[Made]):
    deciding = ("response", "lower", "upper")
    _obvious: tuple[object, tuple[str, ...]] = (None, ())

    def options(self) -> dict[str, Any]:
        """Ticks the event's values where they are obvious, so that the user sees what is taken."""
        options = super().options()
        table = self.item_for("table")
        if options["event_values"] or table is None or options["event"] not in table.names:
            return options
        if self._obvious[0] != (subject := (table.revision, options["event"])):
            self._obvious = subject, obvious_event_values(table.column(options["event"]))
        return {**options, "event_values": self._obvious[1]}

    def edit(self, **options: Any) -> None:
        """A 1 ticked in one event column may mean the opposite in another."""
        if "event_values" in options and options.get("event") != self.options()["event"]:
            options["event_values"] = ()
        super().edit(**options)

    def show_problem(self, problem: Exception | None) -> None:
        super().show_problem(problem)
        if isinstance(problem, UnusedEventError):
            as_events = {"given_as": "event", "event": problem.event, "event_values": ()}
            answers = {
                "Use it": partial(self._answer, as_events),
                "Every time is exact": partial(self._answer, {"exact_times": True}),
            }
            self.view.notice.say(problem.question, "warning", answers)

    def _answer(self, options: dict[str, Any]) -> None:
        self.change("Answer about events", options)
        self.run()
