"""Opens floor plans, keeps them in the project, and decodes them for the map."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QImage, QImageReader
from PySide6.QtWidgets import QMenu, QWidget

from workbench import limits
from workbench.arrays import Array, Floats
from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.examples.positioning import PLAN_KEY
from workbench.formats.files import extension, read_bytes, reading
from workbench.formats.positioning import world_file
from workbench.models.positioning.floor_plan import FloorPlan
from workbench.models.positioning.frame import Frame
from workbench.projects.state import ProjectState
from workbench.ui.jobs import Job
from workbench.ui.panels.positioning.plan_dialog import PlanDialog
from workbench.ui.panels.positioning.scene import PlacedPicture
from workbench.ui.widgets.controls import literal
from workbench.ui.widgets.file_dialogs import ask_files_to_open
from workbench.ui.workspace import Workspace

_IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp")
_MOST_PIXELS_ACROSS = 4096


def decoded(content: Array) -> tuple[QImage, tuple[int, int]]:
    """The picture, small enough to paint quickly, and its full size."""
    buffer = QBuffer()
    buffer.setData(QByteArray(content.tobytes()))
    reader = QImageReader(buffer)
    size = reader.size()
    limits.IMAGE_PIXELS.check(size.width() * size.height(), "The picture", "Save it at a lower resolution.")
    if (image := reader.read()).isNull():
        raise InputError("it cannot be read as a picture. Save it as PNG or JPEG.")
    full_size = (image.width(), image.height())
    if max(full_size) > _MOST_PIXELS_ACROSS:
        fitting = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        image = image.scaled(_MOST_PIXELS_ACROSS, _MOST_PIXELS_ACROSS, *fitting)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied), full_size


def _plans(state: ProjectState) -> dict[str, FloorPlan]:
    """By the name of their floor; the one under "" serves every floor that has none."""
    return {floor: plan for floor, plan in state.page(PLAN_KEY).options.items() if plan}


def plan_for(state: ProjectState, floor: str) -> FloorPlan | None:
    return _plans(state).get(floor) or _plans(state).get("")


class Plans(QObject):
    """`frame` is that of the survey on view."""

    decoded = Signal()

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._owner, self._workspace, self.frame, self._floor = parent, workspace, Frame(), ""
        self._images: dict[FloorPlan, QImage | None] = {}
        self._placed: tuple[object, PlacedPicture | None] = (None, None)
        self.menu = QMenu(parent)
        self.menu.aboutToShow.connect(self._fill_menu)

    def picture(self, floor: str) -> PlacedPicture | None:
        """For the floor on view, which is "" in a survey without floors. None until it has been decoded."""
        state, self._floor = self._workspace.state, floor
        self._images = {plan: image for plan, image in self._images.items() if plan in _plans(state).values()}
        if (plan := plan_for(state, floor)) is None:
            return None
        if plan not in self._images:
            self._images[plan] = None
            key, keep = f"{PLAN_KEY}/{id(plan)}", partial(self._keep, plan)
            self._workspace.jobs.start(Job(key, "", lambda _: decoded(plan.content)[0], keep))
        if (image := self._images[plan]) is None:
            return None
        if self._placed[0] != (plan, self.frame):
            self._placed = ((plan, self.frame), PlacedPicture(image, self.frame.to_metres(plan.corners)))
        return self._placed[1]

    def _fill_menu(self) -> None:
        self.menu.clear()
        floor, plans = self._floor, _plans(self._workspace.state)
        if floor:
            self.menu.addAction(literal(f"Open a plan for floor {floor}…"), partial(self._ask_to_open, floor))
        general = "Open a plan or map for all floors…" if floor else "Open a floor plan or map…"
        self.menu.addAction(general, partial(self._ask_to_open, ""))
        owner = floor if floor in plans else ""
        if (plan := plans.get(owner)) and (image := self._images.get(plan)) is not None:
            again = partial(self._calibrate, owner, plan.name, plan.content, image)
            self.menu.addAction(literal(f"Place “{plan.name}” again…"), again)
            self.menu.addAction(literal(f"Remove “{plan.name}”"), partial(self._file, "Remove floor plan", owner, None))

    def _ask_to_open(self, floor: str) -> None:
        paths = ask_files_to_open(
            self._owner, self._workspace, {"Pictures and world files": (*_IMAGES, *world_file.EXTENSIONS)}
        )
        worlds = [path for path in paths if extension(path) in world_file.EXTENSIONS]
        if images := [path for path in paths if path not in worlds]:
            self._open(floor, images[0], worlds[0] if worlds else world_file.beside(images[0]))
        elif worlds:
            self._workspace.notified.emit("Choose the picture together with its world file.", "error")

    def _open(self, floor: str, path: Path, world: Path | None) -> None:
        in_degrees = self.frame.centre is not None

        def read(progress: Progress) -> tuple[Array, QImage, Floats | None]:
            with reading(path):
                content = np.frombuffer(read_bytes(path, progress), np.uint8)
                image, size = decoded(content)
            corners = None if world is None else world_file.read_corners(world, size, progress)
            if corners is not None and in_degrees and (np.abs(corners) > (360, 90)).any():
                raise InputError(
                    f"The survey is in latitude and longitude, but the world file of {path.name} is not. "
                    "Export the map in WGS 84, or move the world file away and place the picture by two clicks."
                )
            return content, image, corners

        def opened(outcome: tuple[Array, QImage, Floats | None]) -> None:
            content, image, corners = outcome
            if corners is None:
                self._calibrate(floor, path.name, content, image)
            else:
                self._file("Add floor plan", floor, FloorPlan(path.name, content, corners))

        self._workspace.jobs.start(Job(f"open/{path}", f"Opening {path.name}", read, opened))

    def _calibrate(self, floor: str, name: str, content: Array, image: QImage) -> None:
        def place(corners: Floats) -> None:
            self._file("Place floor plan", floor, FloorPlan(name, content, corners))

        PlanDialog(self._owner, image, self.frame, place).open()

    def _file(self, step: str, floor: str, plan: FloorPlan | None) -> None:
        self._workspace.project.apply(step, self._workspace.state.with_choices(PLAN_KEY, options={floor: plan}))

    def _keep(self, plan: FloorPlan, image: QImage) -> None:
        self._images[plan] = image
        self.decoded.emit()
