"""Every experiment, by name. None is imported until it is wanted, so that listing them is quick."""

from __future__ import annotations

from importlib import import_module
from typing import Any, Callable

EXPERIMENTS = {
    "curation-pixels": ("curation", "from_pixels"),
    "curation-state": ("curation", "from_state"),
    "field": ("field", "run"),
    "actions": ("generalisation", "actions"),
    "obstacles": ("generalisation", "obstacles"),
    "disturbances": ("generalisation", "disturbances"),
    "transfer": ("sim_to_sim", "methods"),
    "pairs": ("sim_to_sim", "pair_counts"),
    "features": ("sim_to_sim", "features"),
    "cubes": ("locating", "run"),
}
WITH_ARMS = ("curation-pixels", "curation-state", "transfer")  # These can run some of their arms alone.


def experiment_named(name: str) -> Callable[..., Any]:
    """Import an experiment.

    Args:
        name: A key of ``EXPERIMENTS``.

    Returns:
        A function from a Study to its Findings.
    """
    module, function = EXPERIMENTS[name]
    return getattr(import_module(f"{__package__}.{module}"), function)
