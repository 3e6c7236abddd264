"""Each module here declares one `FEATURE`. Its code is named as `module:name` and imported only when it is needed."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Page:
    """A tab of a panel, by its caption. `help` and `words` are as for the panel."""

    title: str
    help: str
    words: str = ""


@dataclass(frozen=True)
class PanelEntry:
    """`formats` names the files that the panel opens and `item` the type of project item that it shows.

    `help` is what F1 shows: a page of docs/, perhaps with `#section`. `words` lead the command search here.
    """

    name: str
    title: str
    icon: str
    group: str
    build: str
    formats: str | None = None
    item: str | None = None
    has_menu: bool = False
    at_side: bool = False
    help: str = ""
    words: str = ""
    pages: tuple[Page, ...] = ()


@dataclass(frozen=True)
class Example:
    """`build` names a function that returns a `ProjectState` holding the example, with its `view` set.

    An example is generated or typed from published figures, and its `blurb` says which.
    """

    title: str
    blurb: str
    panel: str
    build: str


@dataclass(frozen=True)
class AnalysisEntry:
    """`reference` names the `Analysis`. With a `command`, which sums it up, it is also a subcommand of its own.

    `drawings` names a `Drawings` function for what its panel shows besides plots and tables.
    """

    name: str
    reference: str
    command: str = ""
    drawings: str = ""

    @property
    def word(self) -> str:
        """Its name as scripts write it."""
        return self.name.replace(" ", "-")


@dataclass(frozen=True)
class FileKind:
    """The `Formats` in which scripts read and save a type of `model`. The first listed for a type is its usual one."""

    name: str
    model: str
    formats: str


@dataclass(frozen=True)
class Feature:
    """`rank` orders the navigator and the help.

    `saved_types` are the only types that a project file can hold. Their tags and field names are the file format.
    """

    rank: int
    panels: tuple[PanelEntry, ...] = ()
    analyses: tuple[AnalysisEntry, ...] = ()
    files: tuple[FileKind, ...] = ()
    examples: tuple[Example, ...] = ()
    saved_types: Mapping[str, str] = field(default_factory=dict)
