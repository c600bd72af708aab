"""Checkpoints: nested dictionaries of tensors, arrays and JSON values, in one safetensors file.

The file's header is the dictionary's outline, in which each tensor or array is replaced by its name.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Mapping

import numpy as np
import torch

from baxter_push.errors import InputError
from baxter_push.learning.migrations import migrate_from_version_1
from baxter_push.policy.header import format_version, read_header
from baxter_push.policy.tensor_files import read_tensors, write_tensors

FORMAT_VERSION = 2
_KIND = "checkpoint"
_LIMIT_MB = 100_000
_TENSOR = "$tensor"
_ARRAY = "$array"


def save_checkpoint(path: Path, state: Mapping[str, Any]) -> None:
    """Write a checkpoint, whole or not at all.

    Args:
        path: The file.
        state: Its values are tensors, arrays of numbers, JSON values, or more such mappings.
    """
    tensors: dict[str, torch.Tensor] = {}
    outline = _outline(state, "", tensors)
    write_tensors(path, _KIND, FORMAT_VERSION, outline, tensors)


def load_checkpoint(path: Path) -> dict[str, Any]:
    """Read a checkpoint of this format version or an earlier one. The file is not changed.

    Args:
        path: The file.

    Returns:
        The state that was saved, as this version would have saved it.

    Raises:
        InputError: If the file is not a checkpoint, is damaged, or is of a later version.
    """
    outline, tensors = read_tensors(path, _KIND, FORMAT_VERSION, limit_mb=_LIMIT_MB)
    state = _filled(outline, tensors)
    if format_version(path) == 1:
        try:
            migrate_from_version_1(state)
        except (KeyError, ValueError) as error:
            raise InputError(f"{path}: this version 1 checkpoint is damaged ({error})") from None
    return state


def saved_settings(path: Path) -> dict[str, Any]:
    """The settings of the run whose checkpoint is at ``path``, without reading its tensors."""
    return dict(json.loads(read_header(path, _KIND, FORMAT_VERSION, _LIMIT_MB)["settings"]))


def _outline(value: Any, name: str, tensors: dict[str, torch.Tensor]) -> Any:
    """``value`` as JSON, with its tensors and arrays moved into ``tensors``."""
    if isinstance(value, Mapping):
        return {key: _outline(item, f"{name}/{key}", tensors) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        tensors[name] = torch.as_tensor(value)
        return {_ARRAY: name}
    if isinstance(value, torch.Tensor):
        tensors[name] = value
        return {_TENSOR: name}
    return value


def _filled(outline: Any, tensors: Mapping[str, torch.Tensor]) -> Any:
    """The inverse of ``_outline``."""
    if not isinstance(outline, dict):
        return outline
    if _ARRAY in outline:
        return tensors[outline[_ARRAY]].numpy()
    if _TENSOR in outline:
        return tensors[outline[_TENSOR]]
    return {key: _filled(item, tensors) for key, item in outline.items()}
