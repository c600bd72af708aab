"""Reading a stored file's header without loading torch."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import safetensors

from baxter_push.errors import InputError
from baxter_push.files import check_file

KEY = "baxter_push"
POLICY_VERSION = 1
POLICY_LIMIT_MB = 200


def read_header(path: Path, kind: str, version: int, limit_mb: int) -> Any:
    check_file(path, limit_mb)
    try:
        with safetensors.safe_open(path, "numpy") as file:
            found = json.loads((file.metadata() or {})[KEY])
        theirs, their_version, header = found["kind"], found["format_version"], dict(found["header"])
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a baxter_push {kind}, or cut short ({error})") from None
    if theirs != kind:
        raise InputError(f"{path}: expected a {kind}, found a {theirs}")
    if their_version != version:
        raise InputError(f"{path}: its format version is {their_version}, but this release reads {version}; upgrade it")
    return header


def lab_of(policy: Path | None) -> str:
    """The stand-in lab that a policy was transferred to, if any."""
    header = read_header(policy, "policy", POLICY_VERSION, POLICY_LIMIT_MB) if policy else {}
    return str(header.get("notes", {}).get("lab", ""))
