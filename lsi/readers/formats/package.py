"""Zip files of XML parts, which is what Office, OpenDocument and EPUB files are."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lsi.readers import limits
from lsi.readers.source import Unreadable, too_large

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


class Package:
    """The parts of one file. Tags and attributes are known by their names, without namespaces."""

    def __init__(self, data: bytes) -> None:
        if data.startswith(_COMPOUND_FILE):
            raise Unreadable("locked with a password, or in the Office format of before 2007")
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        # In all these formats, no two names may differ in case or in percent-encoding alone.
        self._parts = {unquote(part.filename).lower(): part for part in self._zip.infolist()}
        self._unpacked = 0

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def read(self, name: str) -> bytes:
        # zipfile gives no more bytes than the size that a part declares.
        part = self._parts[name.lower()]
        self._unpacked += part.file_size
        if self._unpacked > limits.WHOLE_BYTES:
            raise too_large("the unpacked text")
        with self._zip.open(part) as stream:
            return stream.read(part.file_size)

    def xml(self, name: str) -> Element:
        root = ElementTree.fromstring(self.read(name))
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root

    def optional_xml(self, name: str) -> Element:
        return self.xml(name) if name in self else Element("missing")

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of one kind that an Office part refers to, by the id of the reference."""
        folder, base = posixpath.split(name)
        return {
            link.attrib["Id"]: resolve(name, link.attrib["Target"])
            for link in self.optional_xml(posixpath.join(folder, "_rels", f"{base}.rels"))
            if link.get("Type", "").endswith(f"/{kind}")
        }

    def main_part(self) -> str:
        for name in self.related("", "officeDocument").values():
            return name
        raise Unreadable("a zip file, but not an Office document")


def resolve(name: str, reference: str) -> str:
    """The part that a reference in the part `name` points at."""
    path = posixpath.join(posixpath.dirname(name), unquote(reference))
    return posixpath.normpath(path).lstrip("/")


def attribute(element: Element | None, name: str) -> str:
    """An attribute that is in some namespace, or "" if it or its element is missing."""
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.endswith(f"}}{name}")), "")


def outermost(element: Element, *tags: str) -> Iterator[Element]:
    """Elements with one of these tags, without those inside them or in a copy for old programs."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag != "Fallback":
            yield from outermost(child, *tags)


def properties(metadata: Element) -> tuple[str, dict[str, str]]:
    """The title and the fields in Dublin Core metadata."""
    return metadata.findtext(".//title", ""), {"author": metadata.findtext(".//creator", "")}
