"""Gestures on the Network panel."""

from PySide6.QtCore import QPointF

from workbench.models.networks.layout import STATE_HEIGHT, TITLE_HEIGHT

WET_GRASS = """
variable Rain { type discrete [ 2 ] { yes, no }; property "position = (0, 0)" ; }
variable Sprinkler { type discrete [ 2 ] { on, off }; property "position = (300, 0)" ; }
variable Grass { type discrete [ 2 ] { wet, dry }; property "position = (150, 160)" ; }
probability ( Rain ) { table 0.2, 0.8; }
probability ( Sprinkler ) { table 0.4, 0.6; }
probability ( Grass | Rain, Sprinkler ) {
  (yes, on) 0.99, 0.01; (yes, off) 0.8, 0.2; (no, on) 0.9, 0.1; (no, off) 0, 1;
}
"""


class NetworkUser:
    def __init__(self, user):
        self.user, self.panel = user, user.go_to("network")
        self.canvas = self.panel.canvas

    @classmethod
    def on_wet_grass(cls, user, folder):
        (folder / "garden.bif").write_text(WET_GRASS)
        user.open(folder / "garden.bif")
        return cls(user)

    @property
    def document(self):
        return self.panel.editing.document

    @property
    def network(self):
        return self.document.network

    def place(self, name, across, down):
        """A point of a node's card on screen: a share of its width, and a distance below its top."""
        box = self.canvas.graph.box(self.canvas.graph.index[name])
        return self.canvas.transform.map(QPointF(box.left() + across * box.width(), box.top() + down))

    def title(self, name):
        return self.place(name, 0.4, 17)

    def rim(self, name):
        return self.place(name, 0.5, -2)

    def select(self, name, **modifier):
        self.user.click(self.canvas, self.title(name), **modifier)

    def draw_arc(self, parent, child):
        self.user.drag(self.canvas, self.rim(parent), self.canvas.position_of(child))

    def observe(self, name, state):
        line = self.network[name].states.index(state)
        self.user.click(self.canvas, self.place(name, 0.5, TITLE_HEIGHT + (line + 0.4) * STATE_HEIGHT))
        self.user.settle()

    def belief(self, name, state):
        self.user.settle()
        return self.canvas.posteriors[name][state]

    def number(self, name):
        self.user.settle()
        return self.canvas.cards.shown.beliefs.numbers[name]

    def type_finding(self, name, text):
        self.user.click(self.canvas, self.place(name, 0.5, TITLE_HEIGHT + STATE_HEIGHT))
        self.user.keys("Backspace")
        self.user.type(text)
        self.user.keys("Return")
        self.user.settle()

    def open_fit_dialog(self):
        self.user.click(self.panel.fit_button)
        dialog = self.user.dialog()
        self.user.settle()
        return dialog

    def fit(self, dialog=None):
        self.user.click((dialog or self.open_fit_dialog()).confirm)
        self.user.activate(self.user.window)
        self.user.settle()
        return self.user.state.results[self.user.state.view["monitor"]]

    def choose(self, *path):
        """Follows submenus of the Network menu to an entry."""
        entries = [entry for entry in self.panel.menu_actions() if entry]
        for text in path:
            found = next(entry for entry in entries if entry.text() == text)
            assert found.isEnabled(), text
            if found.menu():
                found.menu().aboutToShow.emit()
                entries = found.menu().actions()
        found.trigger()
