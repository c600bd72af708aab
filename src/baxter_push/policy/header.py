"""Reading a stored file's header without loading torch."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

import safetensors

from baxter_push.errors import InputError
from baxter_push.files import check_file

KEY = "baxter_push"  # Of the safetensors metadata that holds our JSON.
POLICY_VERSION = 2
POLICY_LIMIT_MB = 200


class _Metadata(NamedTuple):
    kind: str
    format_version: Any
    header: dict[str, Any]


def _read_metadata(path: Path, expected_kind: str) -> _Metadata:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            found = json.loads((file.metadata() or {})[KEY])
        return _Metadata(found["kind"], found["format_version"], dict(found["header"]))
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a baxter_push {expected_kind}, or cut short ({error})") from None


def read_header(path: Path, kind: str, version: int, limit_mb: int) -> Any:
    """Read the JSON header of one of our safetensors files.

    Args:
        path: The file.
        kind: What it has to be, such as ``"policy"`` or ``"checkpoint"``.
        version: The newest format version that the caller reads. Every one from 1 up to it is accepted.
        limit_mb: The largest size to accept, in megabytes.

    Raises:
        InputError: If the file is missing, too large, damaged, of another kind or of a newer version.
    """
    check_file(path, limit_mb)
    found = _read_metadata(path, kind)
    if found.kind != kind:
        raise InputError(f"{path}: expected a {kind}, found a {found.kind}")
    if found.format_version not in range(1, version + 1):
        raise InputError(
            f"{path}: its format version is {found.format_version}, but this release reads {version}; upgrade it"
        )
    return found.header


def format_version(path: Path) -> int:
    """The format version of a file that ``read_header`` has accepted.

    Args:
        path: The file.
    """
    return int(_read_metadata(path, "file").format_version)


def lab_of(policy: Path | None) -> str:
    """The name of the stand-in lab that a policy was transferred to, or "" if there is none.

    Args:
        policy: A policy file, or None for the shipped one.
    """
    if policy is None:
        return ""
    header = read_header(policy, "policy", POLICY_VERSION, POLICY_LIMIT_MB)
    return str(header.get("notes", {}).get("lab", ""))
