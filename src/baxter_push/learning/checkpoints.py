"""Checkpoints: nested dictionaries of tensors, arrays and JSON values, in one safetensors file."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping

import numpy as np
import torch

from baxter_push.policy.tensor_files import read_tensors, write_tensors

FORMAT_VERSION = 1
_TENSOR, _ARRAY = "$tensor", "$array"


def save_checkpoint(path: Path, state: Mapping[str, Any]) -> None:
    tensors: dict[str, torch.Tensor] = {}

    def outline(value: Any, name: str) -> Any:
        if isinstance(value, Mapping):
            return {key: outline(item, f"{name}/{key}") for key, item in value.items()}
        if isinstance(value, (torch.Tensor, np.ndarray)):
            tensors[name] = torch.as_tensor(value)
            return {_ARRAY if isinstance(value, np.ndarray) else _TENSOR: name}
        return value

    write_tensors(path, "checkpoint", FORMAT_VERSION, outline(state, ""), tensors)


def load_checkpoint(path: Path) -> dict[str, Any]:
    header, tensors = read_tensors(path, "checkpoint", FORMAT_VERSION, limit_mb=100_000)

    def filled(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if _ARRAY in value:
            return tensors[value[_ARRAY]].numpy()
        return tensors[value[_TENSOR]] if _TENSOR in value else {key: filled(item) for key, item in value.items()}

    return filled(header)
