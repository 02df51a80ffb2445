"""Picture files, whose text is read by OCR. Each picture in a TIFF file is a page."""

import io
from collections.abc import Iterator

from PIL import Image, ImageOps, UnidentifiedImageError
from xxhash import xxh3_128_hexdigest

from lsi.readers import limits, registry
from lsi.readers.formats.outline import Outline
from lsi.readers.ocr import OCR_FAILED
from lsi.readers.source import Empty, Item, LeftOut, Scans, Source, Unreadable

# A picture that is smaller than this on a side is an icon or a rule.
LEAST_PIXELS = 24
# The type in a screenshot is too small to be found as it is.
MOST_ZOOM = 2
# Pillow would also hand other formats to outside programs.
_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP", "AVIF")
_NO_TEXT = "a picture with no text"


def read(source: Source) -> Iterator[Item | Scans]:
    if reason := registry.why_unread(source.path, source.options):
        raise LeftOut(reason)
    data = source.data()
    with _open(data) as picture:
        if min(picture.size) < LEAST_PIXELS:
            raise Empty(_NO_TEXT)
        count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    digest = xxh3_128_hexdigest(data)
    pages = {f"{digest} {page}": page for page in range(count)}
    if pages.keys() - source.recognised.keys():
        yield Scans.of(source, data, render, pages)
        return
    outline = Outline()
    for key, page in pages.items():
        outline.page(page + 1 if count > 1 else 0)
        outline.paragraph(source.recognised[key] or "")
    failed = [str(page + 1) for key, page in pages.items() if source.recognised[key] is None]
    if not outline.text:
        raise Unreadable(OCR_FAILED) if failed else Empty(_NO_TEXT)
    yield outline.document()
    if failed:
        yield source.bad_part(f"page {', '.join(failed)}", OCR_FAILED)


def render(source: Source, page: int) -> tuple[str, Image.Image]:
    """A page's digest, and the page as it is shown: upright, and on white paper."""
    source.stream.seek(0)
    data = source.data()
    with _open(data) as picture:
        picture.seek(page)
        scale = min((limits.OCR_PIXELS / (picture.width * picture.height)) ** 0.5, MOST_ZOOM)
        if picture.mode.startswith("I"):  # 16 bits, which a conversion would clip.
            shown = picture.convert("I").point(lambda level: level / 256).convert("RGBA")
        else:
            shown = ImageOps.exif_transpose(picture).convert("RGBA")
    shown = ImageOps.scale(shown, scale)
    paper = Image.new("RGB", shown.size, "white")
    paper.paste(shown, mask=shown)
    return f"{xxh3_128_hexdigest(data)} {page}", paper


def _open(data: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError:
        raise Unreadable("damaged, or not a picture") from None
