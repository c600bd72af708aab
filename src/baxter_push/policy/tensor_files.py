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


def write_tensors(path: Path, kind: str, version: int, header: Any, tensors: Mapping[str, torch.Tensor]) -> None:
    text = json.dumps({"kind": kind, "format_version": version, "header": header})
    plain = {name: tensor.detach().cpu().contiguous().numpy() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.numpy.save(plain, {KEY: text}))


def read_tensors(path: Path, kind: str, version: int, limit_mb: int) -> tuple[Any, dict[str, torch.Tensor]]:
    return read_header(path, kind, version, limit_mb), safetensors.torch.load_file(path)
