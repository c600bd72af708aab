"""Safetensors files with a JSON header that names their kind and version. Opening one runs no code."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Mapping

import safetensors.numpy
import safetensors.torch
import torch

from baxter_push.files import write_atomically
from baxter_push.policy.header import KEY, read_header


def write_tensors(
    path: Path, kind: str, version: int, header: Any, tensors: Mapping[str, torch.Tensor], overwrite: bool = True
) -> None:
    """Write a file whole or not at all.

    Args:
        path: The file.
        kind: What it is, such as ``"policy"`` or ``"checkpoint"``.
        version: Its format version.
        header: A mapping of JSON values.
        tensors: By name, on any device.
        overwrite: Whether it may take the place of a file that is there.
    """
    metadata = json.dumps({"kind": kind, "format_version": version, "header": header})
    arrays = {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.numpy.save(arrays, {KEY: metadata}), overwrite)


def read_tensors(path: Path, kind: str, version: int, limit_mb: int) -> tuple[Any, dict[str, torch.Tensor]]:
    """Read a file's header and its tensors, on the CPU.

    Args:
        path: The file.
        kind: What it has to be.
        version: The newest format version that the caller reads. Every one from 1 up to it is accepted.
        limit_mb: The largest size to accept, in megabytes.

    Raises:
        InputError: As ``read_header`` does.
    """
    header = read_header(path, kind, version, limit_mb)
    return header, safetensors.torch.load_file(path)
