"""Image files <-> upright arrays of 8 or 16 bits."""

import io
import os
import struct
import sys
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError
from PIL.PngImagePlugin import putchunk

from lsi.errors import LsiError, SourceError, UsageError
from lsi.linalg.arrays import Array
from lsi.outputs import new_file
from lsi.pca.files import FileName

# The formats in which colour keeps 16 bits. Pillow alone would cut it down to 8.
_DEEP_FORMATS = ("PNG", "TIFF")
_ALPHA_FORMATS = (*_DEEP_FORMATS, "WEBP", "AVIF", "JPEG2000")
_PNG_DEPTH = 24  # The place of the bit depth in a PNG file. The colour type follows it.
_PNG_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # By the number of channels.
_PNG_UP_FILTER = 2
_OTHER_BYTE_ORDER = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
# The format's own losses should not hide those of the approximation.
_SAVE_OPTIONS: dict[str, Any] = {"quality": 95, "lossless": True}


@dataclass(frozen=True, eq=False)
class Picture:
    """Colours (height, width, 1 or 3) in uint8 or uint16, with any alpha and ICC profile."""

    colours: Array
    alpha: Array | None = None
    profile: bytes = b""

    def __post_init__(self) -> None:
        shape, dtype = self.colours.shape, self.colours.dtype
        if shape[2:] not in ((1,), (3,)) or dtype not in (np.uint8, np.uint16):
            raise UsageError(f"Give uint8 or uint16 of shape (h, w, 1 or 3), not {dtype} {shape}.")

    @classmethod
    def read(cls, path: FileName) -> Self:
        """Read a file, or standard input for `-`, turned the way its EXIF data says."""
        try:
            data = sys.stdin.buffer.read() if os.fspath(path) == "-" else Path(path).read_bytes()
            # Pillow warns of large pictures and of flaws in metadata. Neither stops us.
            with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as image:
                profile = None if image.mode in ("CMYK", "LAB") else image.info.get("icc_profile")
                deep = _is_deep_colour(image, data)
                pixels = np.atleast_3d(_deep_pixels(image, data) if deep else _pixels(image))
        except UnidentifiedImageError as error:
            raise SourceError(f"{path} is not an image that lsi reads. Try PNG or JPEG.") from error
        except MemoryError:
            raise
        except Exception as error:  # Decoders raise all kinds of things at damaged files.
            reason = getattr(error, "strerror", None) or str(error).rstrip(".")
            raise SourceError(f"Cannot read {path}: {reason}. Check the file.") from error
        if pixels.shape[2] in (2, 4):
            return cls(pixels[..., :-1], pixels[..., -1], profile or b"")
        return cls(pixels, None, profile or b"")

    @property
    def pixels(self) -> Array:
        """The layout that codecs take: alpha as a last channel, and plain grey in 2-D."""
        pixels = np.dstack([self.colours] if self.alpha is None else [self.colours, self.alpha])
        return pixels[..., 0] if pixels.shape[2] == 1 else pixels

    def to_pillow(self) -> Image.Image:
        """Return the picture with 8 bits a channel."""
        pixels = self.pixels
        if pixels.dtype != np.uint8:
            pixels = np.rint(pixels / np.float32(257)).astype(np.uint8)
        return Image.fromarray(pixels)

    def write(self, path: FileName, force: bool = False) -> None:
        """Save in the format that the name ends with. Only PNG and TIFF keep 16 bits."""
        kind = Image.registered_extensions().get(Path(path).suffix.lower(), "")
        if kind not in Image.SAVE:
            raise UsageError(f"Cannot write {path}. End the name with .png, .jpg, .tif or .webp.")
        opaque = self.alpha is None or self.alpha.min() == np.iinfo(self.alpha.dtype).max
        if not opaque and kind not in _ALPHA_FORMATS:
            raise LsiError(f"{kind} cannot hold this picture's transparency. Write a .png file.")
        picture = self if kind in _ALPHA_FORMATS else Picture(self.colours)
        with new_file(path, force) as draft:
            if self.colours.dtype == np.uint16 and kind in _DEEP_FORMATS:
                with draft.open("wb") as file:
                    (_write_deep_png if kind == "PNG" else _write_deep_tiff)(self, file)
            else:
                options = {} if kind == "TIFF" else _SAVE_OPTIONS
                picture.to_pillow().save(draft, kind, icc_profile=self.profile, **options)


def _pixels(image: Image.Image) -> Array:
    image = ImageOps.exif_transpose(image)
    if image.mode[0] in "IF":
        pixels = np.asarray(image)
        if image.mode == "F" or pixels.min() < 0 or pixels.max() >= 1 << 16:
            raise ValueError("its samples are not unsigned integers of 8 or 16 bits")
        return pixels.astype(np.uint16)
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    return np.asarray(image.convert(f"{mode}A" if image.has_transparency_data else mode))


def _is_deep_colour(image: Image.Image, data: bytes) -> bool:
    if image.format not in _DEEP_FORMATS or not image.mode.startswith("RGB"):
        return False
    if image.format == "PNG":
        return data[_PNG_DEPTH] == 16
    return 16 in image.getexif().get(ExifTags.Base.BitsPerSample, ())


def _deep_pixels(image: Image.Image, data: bytes) -> Array:
    """Pillow keeps only a sample's high byte, so decode again with the byte order swapped."""
    tags = image.getexif()
    if tags.get(ExifTags.Base.PlanarConfiguration) == 2:  # Here Pillow chooses its own raw modes.
        import tifffile

        planes = list(map(Image.fromarray, tifffile.imread(io.BytesIO(data), key=0)))
        for plane in planes:
            plane.getexif()[ExifTags.Base.Orientation] = tags.get(ExifTags.Base.Orientation, 1)
        return np.dstack(list(map(_pixels, planes)))
    if data[_PNG_DEPTH + 1] == _PNG_COLOUR_TYPES[2] and image.format == "PNG":
        return _decode(data, lambda _: "RGBA").view(">u2").astype(np.uint16)  # Grey and alpha.
    high = _decode(data, lambda mode: mode)
    low = _decode(data, lambda mode: mode[:-1] + _OTHER_BYTE_ORDER[mode[-1]])
    pixels: Array = high.astype(np.uint16) << 8 | low
    if key := image.info.get("transparency"):
        return np.dstack([pixels, (pixels != key).any(axis=2) * np.uint16(0xFFFF)])
    return pixels


def _decode(data: bytes, change: Callable[[str], str]) -> Array:
    """Decode a picture after changing its raw mode, which is how Pillow unpacks its bytes."""
    with Image.open(io.BytesIO(data)) as image:
        assert isinstance(image, ImageFile.ImageFile)
        for place, tile in enumerate(image.tile):
            mode, *rest = tile.args if isinstance(tile.args, tuple) else [tile.args]
            mode = change(str(mode).replace("RGBa", "RGBA"))
            image.tile[place] = tile._replace(args=(mode, *rest) if rest else mode)
        return np.asarray(ImageOps.exif_transpose(image))


def _write_deep_png(picture: Picture, file: BinaryIO) -> None:
    """Write the chunks of the PNG specification, with each row filtered by the one above it."""
    height, width, channels = np.atleast_3d(pixels := picture.pixels).shape
    rows = pixels.astype(">u2", order="C").reshape(height, -1).view(np.uint8)
    filtered = np.insert(np.diff(rows, axis=0, prepend=np.uint8(0)), 0, _PNG_UP_FILTER, axis=1)
    file.write(b"\x89PNG\r\n\x1a\n")
    putchunk(file, b"IHDR", struct.pack(">2I2B3x", width, height, 16, _PNG_COLOUR_TYPES[channels]))
    if picture.profile:
        putchunk(file, b"iCCP", b"ICC\0\0", zlib.compress(picture.profile))
    putchunk(file, b"IDAT", zlib.compress(filtered.tobytes()))
    putchunk(file, b"IEND")


def _write_deep_tiff(picture: Picture, file: BinaryIO) -> None:
    import tifffile

    pixels = picture.pixels
    tifffile.imwrite(
        file,
        pixels,
        photometric="rgb" if picture.colours.shape[2] == 3 else "minisblack",
        planarconfig="contig" if pixels.ndim == 3 else None,
        extrasamples=None if picture.alpha is None else ["unassalpha"],
        iccprofile=picture.profile or None,
        metadata=None,
    )
