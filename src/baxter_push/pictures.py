"""Reading and writing picture files."""

from __future__ import annotations

import io
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

import numpy as np
from PIL import Image, ImageOps

from baxter_push.errors import InputError
from baxter_push.files import check_file, write_atomically

MAX_PIXELS = 25_000_000
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP")
_LIMIT_MB = 100
_COLOURLESS_MODES = ("1", "L", "I", "F")  # How the names of Pillow's grey and depth modes begin.
_PNG_COMPRESSION = 1  # The quickest.


@contextmanager
def open_picture(path: Path) -> Iterator[Image.Image]:
    """Open a picture file. A fault that Pillow meets inside the block is reported as the file's.

    Args:
        path: A PNG, JPEG, BMP, TIFF or WebP file.

    Raises:
        InputError: If it is anything else, or is cut short or too large.
    """
    check_file(path, _LIMIT_MB)
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"{path}: {image.width}x{image.height} is over the limit of {MAX_PIXELS:,} pixels")
            yield image
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: not a picture, or cut short ({error})") from None


def read_picture(path: Path) -> np.ndarray:
    """Read a colour picture as RGB uint8, the right way up.

    Args:
        path: A PNG, JPEG, BMP, TIFF or WebP file.

    Raises:
        InputError: If it cannot be read, or has no colour.
    """
    with open_picture(path) as image:
        if image.mode.startswith(_COLOURLESS_MODES):
            raise InputError(f"{path}: expected a colour picture, but this one is grey or a depth picture")
        upright = ImageOps.exif_transpose(image) or image
        return np.array(upright.convert("RGB"))


def write_picture(path: Path, picture: np.ndarray) -> None:
    """Write a PNG file, whole or not at all.

    Args:
        path: It is replaced if it exists.
        picture: RGB uint8.
    """
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG", compress_level=_PNG_COMPRESSION)
    write_atomically(path, file.getvalue())


def size_in_words(picture: np.ndarray) -> str:
    """A picture's width and height as messages give them, such as "640x480".

    Args:
        picture: Shape (height, width, ...).
    """
    height, width = picture.shape[:2]
    return f"{width}x{height}"
