"""The text of paragraphs, charts and diagrams, which Word and PowerPoint write alike.

The format is Office Open XML, ECMA-376.
"""

import posixpath
from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element

from lsi.readers.formats.office.outline import OfficeOutline, ruby_field, superscript
from lsi.readers.formats.package import Package, attribute, outermost

_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FORMATTING = {"pPr", "rPr", "sdtPr", "spPr", "nvSpPr", "bodyPr", "lstStyle"}
# Besides those: tracked deletions, and a text box's copy for old programs.
_UNSEEN = _FORMATTING | {"del", "moveFrom", "Fallback"}
_NOTE_REFERENCES = {"footnoteReference", "endnoteReference", "commentReference"}
_FORMULA_PARTS = {"oMath", "num", "den", "sub", "sup", "deg", "fName", "lim", "e"}
# Symbol fonts keep their pictures in Unicode's private use area, which starts here.
_PRIVATE_USE = 0xE000

# The notes and comments of a document, by the tag of their references and their id.
Notes = dict[tuple[str, str], list[str]]


class Part:
    """An XML part of a package, with the charts, diagrams and notes that it refers to."""

    def __init__(
        self,
        package: Package,
        name: str,
        outline: OfficeOutline,
        notes: Notes | None = None,
        raised_styles: Collection[str] = (),
    ) -> None:
        self.root = package.xml(name)
        self._package, self._name, self._outline = package, name, outline
        self._notes = {} if notes is None else notes
        self._raised_styles = raised_styles
        self._asides: list[str] = []
        self._readings: list[str] = []

    def texts(self, element: Element) -> list[str]:
        """The text in an element's line, and then that of its ruby, boxes, notes and charts."""
        outer = self._asides, self._readings
        self._asides, self._readings = [], []
        texts = [self._inline(element), " ".join(self._readings), *self._asides]
        self._asides, self._readings = outer
        return texts

    def lines(self, element: Element) -> list[str]:
        """All the text in an element that holds paragraphs."""
        return [text for text in self.texts(element) if text.strip()]

    def target(self, element: Element, name: str = "id") -> str:
        """The part that an element refers to."""
        return self._package.relations(self._name)[attribute(element, name)].part

    def _inline(self, element: Element) -> str:
        pieces = []
        for child in element:
            tag = child.tag
            if tag == "t" and not len(child):
                pieces.append(child.text or "")
            elif tag == "r":
                text = self._inline(child)
                pieces.append(superscript(text) if self._is_raised(child.find("rPr")) else text)
            elif tag not in _UNSEEN:
                pieces.append(_MARKS.get(tag) or self._special(child))
        return "".join(pieces)

    def _special(self, element: Element) -> str:
        """What an element puts in the line. Whatever it shows elsewhere is set aside."""
        match element.tag:
            case "p":
                self._asides += self.texts(element)
            case "rt":
                self._readings.append(self._inline(element))
            case "instrText":
                base, reading = ruby_field(element.text or "")
                self._readings += filter(None, [reading])
                return base
            case tag if tag in _NOTE_REFERENCES:
                self._asides += self._notes.pop((tag, attribute(element, "id")), [])
                return "" if tag == "commentReference" else superscript("")
            case tag if tag in _FORMULA_PARTS:
                return f" {self._inline(element).strip()} "
            case "fld" if element.get("type", "").startswith(("slidenum", "datetime")):
                pass
            case "sym":
                code = int(attribute(element, "char") or "20", 16)
                return chr(code) if code < _PRIVATE_USE else " "
            case "ddList":
                chosen = int(attribute(element.find("result"), "val") or 0)
                entries = element.findall("listEntry")[chosen : chosen + 1]
                return "".join(attribute(entry, "val") for entry in entries)
            case "textpath":  # WordArt and watermarks.
                self._asides.append(element.get("string", ""))
            case "chart" | "relIds" | "OLEObject" | "oleObj":
                with self._outline.part(f"an object in {self._name}"):
                    self._add_object(element)
            case _:
                return self._inline(element)
        return ""

    def _add_object(self, element: Element) -> None:
        name = self.target(element, "dm" if element.tag == "relIds" else "id")
        if element.tag in ("chart", "relIds"):
            lines = []
            for source in (name, *self._package.related(name, "chartUserShapes").values()):
                part = Part(self._package, source, self._outline)
                for paragraph in outermost(part.root, "p"):
                    lines += part.lines(paragraph)
                lines += dict.fromkeys(_chart_labels(part.root))
            self._asides.append("\n".join(lines))
        elif name in self._package:  # Otherwise the object is a link to another file.
            self._outline.embed(self._package.read(name), posixpath.basename(name))

    def _is_raised(self, properties: Element | None) -> bool:
        return properties is not None and (
            is_superscript(properties)
            or attribute(properties.find("rStyle"), "val") in self._raised_styles
        )


def is_superscript(properties: Element) -> bool:
    """Whether a run's properties raise it, in Word's way or in PowerPoint's."""
    return (
        attribute(properties.find("vertAlign"), "val") == "superscript"
        or properties.get("baseline", "0")[:1] not in "0-"
    )


def _chart_labels(chart: Element) -> Iterator[str]:
    """The names of series and categories, and the values if they are printed."""
    shows_values = any(flag.get("val", "1") in ("1", "true") for flag in chart.iter("showVal"))
    for data in outermost(chart, "tx", "cat", "xVal", "strDim", *["val"] * shows_values):
        # Dates are stored as counts of days, which nobody sees.
        if "yy" not in data.findtext(".//formatCode", ""):
            values = (e for e in data.iter() if e.tag in ("v", "pt") and not len(e))
            yield from (value.text for value in values if value.text)
