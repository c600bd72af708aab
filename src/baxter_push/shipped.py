"""The scene files and policies that come with the package, which commands take by name."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).parent
BENCHMARK_SCENES = {f"obstacles-{count}": _PACKAGE / f"task/scenes/obstacles-{count}.jsonl" for count in (2, 3, 4)}
NAMED_POLICIES = {"paper": _PACKAGE / "policy/paper.safetensors"}


def scene_file(given: Path) -> Path:
    """Find the scene file that a user means.

    Args:
        given: A path, or the name of a set of benchmark scenes. A file of that name takes precedence.
    """
    if given.is_file():
        return given
    return BENCHMARK_SCENES.get(str(given), given)


def policy_file(given: Path | None) -> Path | None:
    """Find the policy file that a user means.

    Args:
        given: A path, or "paper" for the paper recipe's policy. A file of that name takes precedence. None, which
            means the default policy, stays None.
    """
    if given is None or given.is_file():
        return given
    return NAMED_POLICIES.get(str(given), given)
