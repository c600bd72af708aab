"""Safetensors files with a JSON header that names their kind and version. Opening one runs no code."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Mapping

import safetensors
import safetensors.torch
import torch

from baxter_push.errors import InputError
from baxter_push.files import check_file, write_atomically

_KEY = "baxter_push"


def write_tensors(path: Path, kind: str, version: int, header: Any, tensors: Mapping[str, torch.Tensor]) -> None:
    text = json.dumps({"kind": kind, "format_version": version, "header": header})
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(plain, {_KEY: text}))


def read_tensors(path: Path, kind: str, version: int, limit_mb: int) -> tuple[Any, dict[str, torch.Tensor]]:
    check_file(path, limit_mb)
    try:
        with safetensors.safe_open(path, "pt") as file:
            found = json.loads((file.metadata() or {})[_KEY])
            if found["kind"] != kind:
                raise InputError(f"{path}: expected a {kind}, found a {found['kind']}")
            if found["format_version"] != version:
                raise InputError(
                    f"{path}: its format version is {found['format_version']} and this release reads {version}; "
                    "upgrade baxter_push"
                )
            return found["header"], {name: file.get_tensor(name) for name in list(file.keys())}
    except (safetensors.SafetensorError, KeyError, TypeError, json.JSONDecodeError) as error:
        raise InputError(f"{path}: not a baxter_push {kind}, or cut short ({error})") from None
