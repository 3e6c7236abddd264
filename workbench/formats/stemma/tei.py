"""TEI critical apparatus by parallel segmentation. Each word outside an `app`, and each `app`, is a place."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from workbench.engine.progress import Progress
from workbench.engine.stemma.alignment import align
from workbench.errors import InputError
from workbench.formats.files import plain_name
from workbench.formats.networks.xml_tree import XmlFile
from workbench.models.stemma.collation import Collation, check_size, plain
from workbench.wording import counted

_ID = "{http://www.w3.org/xml/1998/namespace}id"
_NOT_TEXT = {"note", "witdetail", "wit", "teiheader", "listwit", "del", "fw", "expan", "reg", "corr"}
_WITHIN_WORDS = {"hi", "ex", "am", "abbr", "unclear", "supplied", "add", "c", "g", "choice", "subst", "sic", "orig"}
_LAYERS = {"a.c.": "a.c.", "ac": "a.c.", "p.c.": "p.c.", "pc": "p.c.", "s.l.": "s.l.", "sl": "s.l.", "margin": "margin"}
_LATEST_FIRST = ("p.c.", "s.l.", "margin", "a.c.")
_UNREADABLE = {"illegible", "lac", "lacuna", "lacunose"}
_TURNS = {"witstart": True, "lacunaend": True, "witend": False, "lacunastart": False}

Hand = tuple[str, str]
"""A siglum and a correction layer, "" being the main text."""
Place = dict[Hand, str | None]


def read(path: Path, progress: Progress) -> Collation:
    root = XmlFile(path, progress).root
    if root.find(".//app") is None:
        raise InputError("it has no <app> element. Save it as TEI with parallel segmentation.")
    if any("from" in app.attrib for app in root.iter("app")):
        raise InputError("its apparatus points into a base text. Save it with parallel segmentation.")
    apparatus = _Apparatus(root, progress)
    places = []
    for body in list(_bodies(root)) or [root]:
        for place in apparatus.places(body, apparatus.hands):
            progress.check()
            places.append(place)
            check_size(len(apparatus.hands), len(places))
    sigla = [f"{siglum} ({layer})" if layer else siglum for siglum, layer in apparatus.hands]
    texts = [[place.get(hand, "") for place in places] for hand in apparatus.hands]
    uncited = f"In {counted(apparatus.uncited, 'case')} an <app> does not cite a witness, which was taken to omit it."
    return Collation.of_texts(plain_name(path), sigla, texts, [uncited] if apparatus.uncited else [])


def _bodies(element: Element) -> Iterator[Element]:
    """Of every text in a group or a corpus, and any front or back matter that has an apparatus of its own."""
    for child in element:
        if child.tag == "body" or (child.tag in ("front", "back") and child.find(".//app") is not None):
            yield child
        else:
            yield from _bodies(child)


def _readings(app: Element) -> Iterator[Element]:
    for child in app:
        if child.tag == "rdggrp":
            yield from _readings(child)
        elif child.tag in ("lem", "rdg"):
            yield child


def _pieces(element: Element) -> Iterator[str | Element]:
    """The text, with each `app` and `gap` in its place."""
    yield element.text or ""
    for child in element:
        if child.tag in ("app", "gap"):
            yield child
        elif child.tag not in _NOT_TEXT or (child.tag in ("expan", "reg", "corr") and element.tag != "choice"):
            space = "" if child.tag in _WITHIN_WORDS or child.get("break") == "no" else " "
            yield from (space, *_pieces(child), space)
        yield child.tail or ""


def _aligned(readings: list[list[Place]], progress: Progress) -> Iterable[Iterable[Place]]:
    """The places of an app's readings that share each row."""
    if len(readings) < 2 or max(map(len, readings)) == 1:
        return zip(*readings, strict=True)
    texts = [[plain(next(filter(None, place.values()), "")) for place in reading] for reading in readings]
    rows = align(texts, progress.inner()).tolist()
    return ([reading[at] for reading, at in zip(readings, row, strict=True) if at >= 0] for row in rows)


class _Apparatus:
    """Follows which witnesses are extant as it goes through the text. One that has a `witStart` first begins there."""

    def __init__(self, root: Element, progress: Progress) -> None:
        def name(witness: Element) -> str:
            return witness.get(_ID) or witness.get("n") or ""

        self._groups = {
            group.attrib[_ID]: [name(witness) for witness in group.iter("witness")]
            for group in root.iter("listwit")
            if _ID in group.attrib
        }
        readings = [reading for app in root.iter("app") for reading in _readings(app)]
        cited = [hand for reading in readings for hand in self._cited(reading)]
        sigla = dict.fromkeys([*filter(None, map(name, root.iter("witness"))), *(siglum for siglum, _ in cited)])
        check_size(len(sigla), 0)
        layers = sorted({hand for hand in cited if hand[1]})
        self.hands = [hand for siglum in sigla for hand in ((siglum, ""), *(h for h in layers if h[0] == siglum))]
        self.uncited, self._progress = 0, progress
        self._extant: dict[str, bool] = {}
        for reading in readings:
            for turn in (part.tag for part in reading if part.tag in _TURNS):
                for siglum, _ in self._cited(reading):
                    self._extant.setdefault(siglum, not _TURNS[turn])

    def _cited(self, reading: Element) -> list[Hand]:
        layer = _LAYERS.get(reading.get("type", "").lower(), "")
        names = [name.removeprefix("#") for name in reading.get("wit", "").split()]
        return [(siglum, layer) for name in names for siglum in self._groups.get(name, [name])]

    def places(self, element: Element, hands: list[Hand]) -> Iterator[Place]:
        text = ""
        for piece in (*_pieces(element), None):
            if isinstance(piece, str):
                text += piece
                continue
            yield from (self._unless_lost(dict.fromkeys(hands, word)) for word in text.split())
            text = ""
            if piece is not None:
                yield from self._apparatus_places(piece, hands) if piece.tag == "app" else [dict.fromkeys(hands)]

    def _unless_lost(self, place: Place) -> Place:
        return place | {hand: None for hand in self.hands if not self._extant.get(hand[0], True)}

    def _apparatus_places(self, app: Element, hands: list[Hand]) -> Iterator[Place]:
        """A witness that is cited only by its layers has the latest of them as its main text."""
        readings = list(_readings(app))
        cited = {hand: reading for reading in readings for hand in self._cited(reading)}
        for layer in _LATEST_FIRST:
            cited = {(siglum, ""): reading for (siglum, own), reading in cited.items() if own == layer} | cited
        default = next((reading for reading in readings if not reading.get("wit")), None)
        chosen = {hand: cited.get(hand, cited.get((hand[0], ""), default)) for hand in hands}
        self._turn(readings, True)
        columns = [list(self.places(rdg, [hand for hand in hands if chosen[hand] is rdg])) for rdg in readings]
        unreadable = {hand: None for hand, rdg in chosen.items() if rdg is not None and rdg.get("type") in _UNREADABLE}
        if any(columns):
            self.uncited += sum(
                chosen[hand] is None and self._extant.get(hand[0], True) for hand in hands if not hand[1]
            )
        for places in _aligned([column for column in columns if column], self._progress):
            cells = {hand: word for place in places for hand, word in place.items()}
            yield self._unless_lost(cells | unreadable)
        self._turn(readings, False)

    def _turn(self, readings: Iterable[Element], extant: bool) -> None:
        for reading in readings:
            if any(_TURNS.get(part.tag) is extant for part in reading):
                self._extant.update((siglum, extant) for siglum, _ in self._cited(reading))
