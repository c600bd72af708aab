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


@contextmanager
def open_picture(path: Path) -> Iterator[Image.Image]:
    check_file(path, limit_mb=100)
    try:
        with Image.open(path, formats=("PNG", "JPEG", "BMP", "TIFF", "WEBP")) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"{path}: {image.width}x{image.height} is over the limit of {MAX_PIXELS:,} pixels")
            yield image
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: not a picture, or cut short ({error})") from None


def read_picture(path: Path) -> np.ndarray:
    """RGB uint8, the right way up."""
    with open_picture(path) as image:
        if image.mode[0] in "1LIF":
            raise InputError(f"{path}: expected a colour picture, but this one is grey or a depth picture")
        return np.array((ImageOps.exif_transpose(image) or image).convert("RGB"))


def write_picture(path: Path, picture: np.ndarray) -> None:
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG", compress_level=1)
    write_atomically(path, file.getvalue())
