"""Image files <-> upright arrays of 8 or 16 bits."""

import io
import os
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from lsi.errors import LsiError, SourceError, UsageError
from lsi.linalg.arrays import Array
from lsi.outputs import new_file
from lsi.pca.files import FileName

# Pillow cuts 16-bit colour down to 8 bits, so imagecodecs reads and writes it in these formats.
_DEEP_FORMATS = ("PNG", "TIFF")
_ALPHA_FORMATS = (*_DEEP_FORMATS, "WEBP", "AVIF", "JPEG2000")
_PNG_DEPTH = 24  # The place of the bit depth in a PNG file.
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
                draft.write_bytes(_encode_deep(self, kind))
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
    import imagecodecs

    tags = image.getexif()
    pixels = (
        imagecodecs.png_decode(data) if image.format == "PNG" else imagecodecs.tiff_decode(data)
    )
    by_plane = tags.get(ExifTags.Base.PlanarConfiguration) == 2
    planes = [
        Image.fromarray(plane) for plane in (pixels if by_plane else pixels.transpose(2, 0, 1))
    ]
    for plane in planes:
        plane.getexif()[ExifTags.Base.Orientation] = tags.get(ExifTags.Base.Orientation, 1)
    return np.dstack([_pixels(plane) for plane in planes])


def _encode_deep(picture: Picture, kind: str) -> bytes:
    import imagecodecs

    pixels = np.ascontiguousarray(picture.pixels)
    if kind == "PNG":
        return bytes(imagecodecs.png_encode(pixels))
    return bytes(
        imagecodecs.tiff_encode(
            pixels,
            photometric="rgb" if picture.colours.shape[2] == 3 else "minisblack",
            planarconfig="contig" if pixels.ndim == 3 else None,
            extrasample=None if picture.alpha is None else "unassalpha",
            iccprofile=picture.profile or None,
        )
    )
