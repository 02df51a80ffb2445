"""Zip files of XML parts, which is what Office, OpenDocument and EPUB files are."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lsi.readers import limits
from lsi.readers.source import Unreadable, too_large


class Relation(NamedTuple):
    kind: str
    part: str


class Package:
    """The parts of one file. Tags and attributes are known by their names, without namespaces."""

    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        # In all these formats, no two names may differ in case or in percent-encoding alone.
        self._parts = {unquote(part.filename).lower(): part for part in self._zip.infolist()}
        self._unpacked = 0
        self._relations: dict[str, dict[str, Relation]] = {}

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
        return parse_xml(self.read(name))

    def optional_xml(self, name: str) -> Element:
        return self.xml(name) if name in self else Element("missing")

    def relations(self, name: str) -> dict[str, Relation]:
        """What an Office part refers to, by the id of the reference."""
        if name not in self._relations:
            folder, base = posixpath.split(name)
            self._relations[name] = {
                link.get("Id", ""): Relation(
                    link.get("Type", "").rpartition("/")[2], resolve(name, link.get("Target", ""))
                )
                for link in self.optional_xml(posixpath.join(folder, "_rels", f"{base}.rels"))
            }
        return self._relations[name]

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of one kind that an Office part refers to, by the id of the reference."""
        return {id: found.part for id, found in self.relations(name).items() if found.kind == kind}

    @property
    def is_encrypted(self) -> bool:
        """Whether an OpenDocument file has a password. An Office file with one is no package."""
        return self.optional_xml("META-INF/manifest.xml").find(".//encryption-data") is not None

    def main_part(self) -> str:
        for name in self.related("", "officeDocument").values():
            return name
        raise Unreadable("a zip file, but not an Office document")


def parse_xml(data: bytes) -> Element:
    """Parse XML, and take the namespaces off its tags."""
    root = ElementTree.fromstring(data)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def resolve(name: str, reference: str) -> str:
    """The part that a reference in the part `name` points at."""
    path = posixpath.join(posixpath.dirname(name), unquote(reference))
    return posixpath.normpath(path).lstrip("/")


def attribute(element: Element | None, name: str) -> str:
    """An attribute that is in some namespace, or "" if it or its element is missing."""
    if element is not None:
        ending = f"}}{name}"
        for key, value in element.items():
            if key.endswith(ending):
                return value
    return ""


def outermost(element: Element, *tags: str) -> Iterator[Element]:
    """Elements with one of these tags, without those inside them or in a copy for old programs."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag != "Fallback":
            yield from outermost(child, *tags)


def properties(metadata: Element) -> tuple[str, str]:
    """The title and the author in Dublin Core metadata."""
    return metadata.findtext(".//title", ""), metadata.findtext(".//creator", "")
