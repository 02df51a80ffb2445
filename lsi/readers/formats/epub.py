"""EPUB books: their chapters, in reading order."""

from collections.abc import Iterator

from lsi.readers.formats.html import add_content, declared_charset, parse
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
    spine = [parts.get(entry.get("idref"), "") for entry in book.iter("itemref")]
    # Notes that only links lead to may be missing from the spine.
    others = [
        parts[item.get("id")]
        for item in book.iter("item")
        if item.get("media-type") == "application/xhtml+xml"
        and "nav" not in item.get("properties", "").split()
    ]
    outline = Outline()
    for chapter in dict.fromkeys(filter(None, spine + others)):
        if chapter in locked:
            raise Unreadable("locked with DRM")
        if chapter in package:
            data = package.read(chapter)
            add_content(parse(source.decode(data, declared_charset(data) or "utf-8")), outline)
        else:
            yield source.bad_part(chapter, "missing from the book")
    title, author = properties(book)
    yield outline.document(title, {"author": author})
