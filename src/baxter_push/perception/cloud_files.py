"""Saved clouds, and depth pictures."""

from __future__ import annotations

import re
import shutil
import tempfile
from codecs import BOM_UTF8
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Iterator

import numpy as np
import open3d

from baxter_push.errors import InputError
from baxter_push.files import check_file
from baxter_push.perception.clouds import Cloud, valid_cloud
from baxter_push.pictures import open_picture, read_picture
from baxter_push.task.camera import rays

MAX_POINTS = 10_000_000
_FORMATS = ("ply", "pcd")
_QUIET = open3d.utility.VerbosityLevel.Error
_PLY_BYTES = {b"char": 1, b"int8": 1, b"short": 2, b"int16": 2, b"double": 8, b"float64": 8}


def read_cloud(path: Path) -> Cloud:
    """A PLY or PCD file with colours, in metres, in the sensor's frame."""
    check_file(path, limit_mb=500)
    kind = path.suffix.lower().lstrip(".")
    if kind not in _FORMATS:
        raise InputError(f"{path}: expected a .ply or .pcd cloud; give a depth picture with --depth")
    _check_header(path)
    with _unmarked(path) as name, open3d.utility.VerbosityContextManager(_QUIET):
        cloud = open3d.io.read_point_cloud(name, format=kind)
    if not cloud.has_points():
        raise InputError(f"{path}: not a {kind.upper()} cloud, or cut short")
    points = np.asarray(cloud.points)
    colours = np.asarray(cloud.colors) if cloud.has_colors() else np.full(points.shape, 0.5)
    return valid_cloud(points, (255 * colours).round().astype(np.uint8))


@contextmanager
def _unmarked(path: Path) -> Iterator[str]:
    """The name of the file, or of a copy without the byte-order mark that Open3D refuses."""
    with path.open("rb") as file:
        if file.read(len(BOM_UTF8)) != BOM_UTF8:
            yield str(path)
            return
        with tempfile.NamedTemporaryFile(buffering=0) as copy:
            shutil.copyfileobj(file, copy)
            yield copy.name


def _check_header(path: Path) -> None:
    """Open3D allocates what a header claims, and hands back unread memory for a file that is cut short."""
    with path.open("rb") as file:
        head = file.read(4096)
        claimed = re.search(rb"(?:element vertex|POINTS)\s+(\d+)", head)
        end = re.search(rb"(end_header|DATA \w+)\s*?\n", head)
        if not claimed or not end:
            raise InputError(f"{path}: not a PLY or PCD cloud")
        count, head = int(claimed[1]), head[: end.end()]
        if count > MAX_POINTS:
            raise InputError(f"{path}: {count:,} points are over the limit of {MAX_POINTS:,}")
        file.seek(len(head))
        if b"ascii" in head:
            widths = [len(words) for words in islice(filter(None, map(bytes.split, file)), count)]
            whole = len(widths) == count and widths[-1:] == widths[:1]
        else:
            types = re.findall(rb"property (\w+) \w+\s*?\n", head.split(b"element face")[0])
            whole = path.stat().st_size - len(head) >= count * sum(
                _PLY_BYTES.get(name.lstrip(b"u"), 4) for name in types
            )
    if not whole:
        raise InputError(f"{path}: the file is cut short; its header promises {count:,} points")


def read_depth(depth: Path, colour: Path, intrinsics: tuple[float, float, float, float]) -> Cloud:
    """A 16-bit picture in millimetres, or a float one in metres, and the colour picture aligned with it."""
    with open_picture(depth) as image:
        if image.mode[0] not in "IF":
            raise InputError(f"{depth}: expected 16-bit depth in millimetres, but the picture's mode is {image.mode}")
        metres = np.asarray(image, np.float32) / (1 if image.mode == "F" else 1000)
    colours, (height, width), (fx, fy, cx, cy) = read_picture(colour), metres.shape, intrinsics
    if colours.shape[:2] != metres.shape:
        raise InputError(f"{colour} is {colours.shape[1]}x{colours.shape[0]}, but {depth} is {width}x{height}")
    if not (min(fx, fy) > width / 10 and 0 < cx < width and 0 < cy < height):
        raise InputError(f"intrinsics {intrinsics} are not fx, fy, cx, cy in pixels for a {width}x{height} picture")
    return valid_cloud(
        rays(np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), width, height) * metres[..., None], colours
    )
