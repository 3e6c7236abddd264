"""A site's own file: a project with that one item, so it is read, checked and migrated as projects are."""

from pathlib import Path
from typing import BinaryIO

from workbench.engine.progress import Progress
from workbench.errors import InputError
from workbench.formats.files import extension
from workbench.formats.positioning.sites import MARK
from workbench.formats.tables import TABLES
from workbench.models.positioning.fitted_site import FittedSite
from workbench.projects.archive import read_archive, write_archive
from workbench.projects.state import ProjectState


def read(path: Path, progress: Progress) -> FittedSite:
    way_out = "Fit the survey again, and save the site anew."
    if extension(path) in TABLES.readable:
        way_out = "If it is a survey, fit it with Locate and save the site first."
    try:
        with path.open("rb") as file:
            sites = read_archive(file, progress, path.parent).of_kind(FittedSite)
    except InputError as error:
        cause = str(error).partition(". ")[0].replace("project", "site")
        raise InputError(f"{cause}. {way_out}") from error
    if len(sites) != 1:
        raise InputError(f"it holds no fitted site. {way_out}")
    return next(iter(sites.values()))


def write(site: FittedSite, file: BinaryIO, path: Path, progress: Progress) -> tuple[str, ...]:
    if path.suffix.lower() == ".gz":
        raise InputError(f"{path.name}: a site is compressed already. Leave out .gz.")
    write_archive(ProjectState().with_item("site", site), file, progress, MARK)
    return ()
