"""Makes every picture in docs/images, and the tutorial's table: `uv run python -m docs.screenshot [PANEL…]`.

The name `tutorial` stands for the tutorial's pictures. No display is needed.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from docs.tutorial_table import tutorial_table
from tests.journeys.tutorial import follow_tutorial
from tests.support.network_user import NetworkUser
from tests.support.user import User
from workbench.features.catalogue import EXAMPLES

_DOCS = Path(__file__).parent
_TUTORIAL_STAGES = ("opened", "asked", "reported")
_OTHER_EXAMPLES = {
    "decisions": "Oil wildcatter",
    "temporal": "Pump wear",
    "diagnose": "Diagnose a breathless patient",
    "validate": "Test a published network",
}
_MIXED_COLOURS, _EXACT_COLOURS = 112, 16


def save(user: User, widget: QWidget, name: str) -> None:
    user.window.notice.clear()
    user.qtbot.wait(400)
    user.settle()
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
    pixels = Image.frombytes(
        "RGB", image.size().toTuple(), bytes(image.constBits()), "raw", "RGB", image.bytesPerLine()
    )
    with_few_colours(pixels).save(_DOCS / "images" / f"{name}.png", optimize=True)


def with_few_colours(picture: Image.Image) -> Image.Image:
    """The commonest colours stay exact, or the theme's pale shades would merge."""
    few = picture.quantize(_MIXED_COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    palette, places, pixels = few.getpalette(), np.array(few), np.array(picture)
    for _, exact in sorted(picture.getcolors(picture.width * picture.height))[-_EXACT_COLOURS:]:
        places[(pixels == exact).all(axis=2)] = len(palette) // 3
        palette += exact
    indexed = Image.fromarray(places)
    indexed.putpalette(palette)
    return indexed


def picture_panel(user: User, name: str) -> None:
    """By default, of the panel's first example. The Network's is the README's too, so it is of the whole window."""
    example = next(each for each in EXAMPLES if each.panel == name or each.title == _OTHER_EXAMPLES.get(name))
    if name == "network":
        user.window.resize(1440, 860)
    user.open_example(example.title)
    if name == "network":
        editor = NetworkUser(user)
        for finding in ("Smoker", "Abnormal X-ray", "Short of breath"):
            editor.observe(finding, "yes")
        save(user, user.window, name)
        save(user, user.window.docks.docks["monitor"], "monitor")
    else:
        user.window.docks.docks["monitor"].hide()
        save(user, user.window.docks.docks[example.panel], name)


def picture_number_nodes(user: User) -> None:
    user.open_example("Blood tests")
    editor = NetworkUser(user)
    user.window.docks.docks["monitor"].hide()
    user.qtbot.wait(400)
    editor.canvas.zoom_to_fit()
    editor.type_finding("HbA1c", ">48")
    editor.select("Glucose")
    save(user, user.window.docks.docks["network"], "number-nodes")


def picture_tutorial(user: User, folder: Path) -> None:
    (_DOCS / "visits.csv").write_text(tutorial_table(), encoding="utf-8")
    for stage in follow_tutorial(user, folder):
        if stage in _TUTORIAL_STAGES:
            save(user, user.window, f"tutorial-{stage}")


def main(names: list[str]) -> None:
    qt_api.set_qt_api("pyside6")
    application = QApplication(["", "-platform", "offscreen"])
    for name in names or [
        "tutorial",
        "number-nodes",
        *_OTHER_EXAMPLES,
        *dict.fromkeys(example.panel for example in EXAMPLES),
    ]:
        with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patches:
            os.environ["WORKBENCH_STATE"] = folder
            user = User(QtBot(None), patches)
            if name == "tutorial":
                picture_tutorial(user, Path(folder))
            elif name == "number-nodes":
                picture_number_nodes(user)
            else:
                picture_panel(user, name)
            user.leave()
    application.clipboard().clear()


if __name__ == "__main__":
    main(sys.argv[1:])
