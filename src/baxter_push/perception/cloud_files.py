"""Reading clouds from PLY and PCD files, and from depth pictures."""

from __future__ import annotations

import re
import shutil
import tempfile
from codecs import BOM_UTF8
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Iterator

import numpy as np
import open3d

from baxter_push.errors import InputError
from baxter_push.files import check_file
from baxter_push.perception.clouds import Cloud, valid_cloud
from baxter_push.pictures import open_picture, read_picture, size_in_words
from baxter_push.task.camera import rays

MAX_POINTS = 10_000_000
_LIMIT_MB = 500
_FORMATS = ("ply", "pcd")
_LONGEST_HEADER = 4096  # Bytes.
_PLY_TYPE_BYTES = {b"char": 1, b"int8": 1, b"short": 2, b"int16": 2, b"double": 8, b"float64": 8}
_OTHER_PLY_TYPE_BYTES = 4
_GREY = 0.5  # The colour of a cloud that has none.
_WHITES = (1, 255, 65_535)
_SHORTEST_FOCAL_LENGTH = 0.1  # Of the picture's width. Anything shorter is not in pixels.


def read_cloud(path: Path) -> Cloud:
    """Read a saved cloud.

    Args:
        path: A PLY or PCD file with colours, in metres in the sensor's frame.

    Raises:
        InputError: If it is anything else, or is cut short or too large.
    """
    check_file(path, _LIMIT_MB)
    kind = path.suffix.lower().lstrip(".")
    if kind not in _FORMATS:
        raise InputError(f"{path}: expected a .ply or .pcd cloud; give a depth picture with --depth")
    header = _checked_header(path)
    quietly = open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error)
    with _without_byte_order_mark(path) as name, quietly:
        cloud = open3d.t.io.read_point_cloud(name, format=kind)
    if cloud.is_empty():
        raise InputError(f"{path}: not a {kind.upper()} cloud, or cut short")
    promised = re.search(rb"^property (\w+) red", header, re.MULTILINE)
    if promised and "colors" not in cloud.point:
        raise InputError(f"{path}: colours of type {promised[1].decode()} cannot be read; save them as uchar or float")
    points = cloud.point.positions.numpy()
    colours = cloud.point.colors.numpy() if "colors" in cloud.point else np.full(points.shape, _GREY)
    return valid_cloud(points, _levels(colours))


def _levels(colours: np.ndarray) -> np.ndarray:
    """RGB uint8, from colours whose white is 1, 255 or 65,535. Files use each, whatever the type of their numbers."""
    colours = np.nan_to_num(colours)
    brightest = colours.max()
    white = next((white for white in _WHITES if brightest <= white), brightest)
    return (colours * (255 / white)).round().astype(np.uint8)


@contextmanager
def _without_byte_order_mark(path: Path) -> Iterator[str]:
    """The name of the file, or of a copy without the mark, which Open3D refuses."""
    with path.open("rb") as file:
        if file.read(len(BOM_UTF8)) != BOM_UTF8:
            yield str(path)
            return
        with tempfile.NamedTemporaryFile(buffering=0) as copy:
            shutil.copyfileobj(file, copy)
            yield copy.name


def _checked_header(path: Path) -> bytes:
    """Open3D allocates what a header claims, and hands back unread memory for a file that is cut short."""
    with path.open("rb") as file:
        start = file.read(_LONGEST_HEADER)
        count_line = re.search(rb"^(?:element vertex|POINTS)\s+(\d+)", start, re.MULTILINE)
        last_line = re.search(rb"^(end_header|DATA \w+)\s*?\n", start, re.MULTILINE)
        if not count_line or not last_line:
            raise InputError(f"{path}: not a PLY or PCD cloud")
        count = int(count_line[1])
        if count > MAX_POINTS:
            raise InputError(f"{path}: {count:,} points are over the limit of {MAX_POINTS:,}")
        header = start[: last_line.end()]
        if re.search(rb"^(format|DATA) ascii", header, re.MULTILINE):
            file.seek(len(header))
            whole = _has_whole_rows(file, count)
        else:
            whole = path.stat().st_size >= len(header) + count * _ply_vertex_bytes(header)
    if not whole:
        raise InputError(f"{path}: the file is cut short; its header promises {count:,} points")
    return header


def _has_whole_rows(file: BinaryIO, count: int) -> bool:
    """Whether that many rows of text follow, the last with as many numbers as the first."""
    rows = (line.split() for line in file if not line.isspace())
    widths = [len(row) for row in islice(rows, count)]
    return len(widths) == count and widths[-1:] == widths[:1]


def _ply_vertex_bytes(header: bytes) -> int:
    """The size of one vertex. It is 0 for a binary PCD file, whose length Open3D checks itself."""
    before_faces = header.split(b"element face")[0]
    types = re.findall(rb"^property u?(\w+) \w+\s*?\n", before_faces, re.MULTILINE)
    return sum(_PLY_TYPE_BYTES.get(name, _OTHER_PLY_TYPE_BYTES) for name in types)


def read_depth(depth: Path, colour: Path, intrinsics: tuple[float, float, float, float]) -> Cloud:
    """Make a cloud from two pictures.

    Args:
        depth: A 16-bit picture in millimetres, or a float one in metres.
        colour: The colour picture that is aligned with it.
        intrinsics: Their fx, fy, cx and cy, in pixels.

    Raises:
        InputError: If a picture cannot be read, or the three do not fit together.
    """
    with open_picture(depth) as image:
        if not image.mode.startswith(("I", "F")):
            raise InputError(f"{depth}: expected 16-bit depth in millimetres, but the picture's mode is {image.mode}")
        units_per_metre = 1 if image.mode == "F" else 1000
        metres = np.asarray(image, np.float32) / units_per_metre
    colours = read_picture(colour)
    if colours.shape[:2] != metres.shape:
        raise InputError(f"{colour} is {size_in_words(colours)}, but {depth} is {size_in_words(metres)}")
    height, width = metres.shape
    fx, fy, cx, cy = intrinsics
    if not (min(fx, fy) > _SHORTEST_FOCAL_LENGTH * width and 0 < cx < width and 0 < cy < height):
        raise InputError(f"intrinsics {intrinsics} are not fx, fy, cx, cy in pixels for a {width}x{height} picture")
    camera_matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    return valid_cloud(rays(camera_matrix, width, height) * metres[..., None], colours)
