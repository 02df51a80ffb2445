"""EPUB books: their chapters, in reading order."""

from collections.abc import Iterator

from lsi.readers.formats.html import add_content, parse
from lsi.readers.formats.outline import Outline
from lsi.readers.formats.package import Package, properties, resolve
from lsi.readers.source import Item, Source, Unreadable


def read(source: Source) -> Iterator[Item]:
    package = Package(source.data())
    name = package.xml("META-INF/container.xml").findall(".//rootfile")[0].attrib["full-path"]
    book = package.xml(name)
    parts = {item.get("id"): resolve(name, item.attrib["href"]) for item in book.iter("item")}
    encryption = package.optional_xml("META-INF/encryption.xml")
    locked = {resolve("", cipher.attrib["URI"]) for cipher in encryption.iter("CipherReference")}
    outline = Outline()
    for entry in book.iter("itemref"):
        chapter = parts.get(entry.get("idref"), "")
        if chapter in locked:
            raise Unreadable("locked with DRM")
        if chapter in package:
            add_content(parse(package.read(chapter)), outline)
    yield outline.document(*properties(book))
