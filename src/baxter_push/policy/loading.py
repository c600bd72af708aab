"""Opening whichever kind of policy file a user names."""

from __future__ import annotations

from pathlib import Path

from baxter_push.policy import header
from baxter_push.policy.decision import BasePolicy
from baxter_push.policy.onnx_policy import OnnxPolicy
from baxter_push.shipped import policy_file


def load_policy(path: Path | str | None = None) -> BasePolicy:
    """Open a policy.

    Args:
        path: A file of ours, an ONNX file whose name ends in .onnx, or "paper". The shipped policy if not given.
    """
    found = policy_file(Path(path).expanduser() if path else None)
    if found is not None and _is_onnx(found):
        return OnnxPolicy(found)
    from baxter_push.policy.policy import Policy  # An ONNX file needs no torch.

    return Policy.load(found)


def lab_of(path: Path | None) -> str:
    """The stand-in lab that the policy at ``path`` was transferred to, if any. It does not load torch."""
    if path is not None and _is_onnx(path):
        return OnnxPolicy(path).lab
    return header.lab_of(path)


def _is_onnx(path: Path) -> bool:
    return path.suffix.lower() == ".onnx"
