"""The file of a fitted site."""

from typing import TYPE_CHECKING

from workbench.formats.registry import Format, Formats

if TYPE_CHECKING:
    from workbench.models.positioning.fitted_site import FittedSite

MARK = "fitted-site"
"""The name of the archive's first member, by which the file is known under any name."""

SITES: Formats["FittedSite"] = Formats(
    "fitted sites",
    (
        Format(
            "Fitted site",
            (".wsite",),
            "workbench.projects.site_file:read",
            "workbench.projects.site_file:write",
            signature=rb"(?s)\APK\x03\x04.{26}" + MARK.encode(),
            under_any_name=True,
        ),
    ),
)
