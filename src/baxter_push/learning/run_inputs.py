"""What a run depends on. A checkpoint resumes only under the same."""

from __future__ import annotations

import functools
import hashlib
from pathlib import Path
from typing import Any, Mapping, TypeVar

from baxter_push.learning.settings import TrainingSettings

S = TypeVar("S", bound=TrainingSettings)
_DIGEST_CHARACTERS = 12
_ABSENT = "none"


def _qualified_name(function: Any) -> str:
    if isinstance(function, functools.partial):
        return _qualified_name(function.func)
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}.{named.__qualname__}"


def name_inputs(cell: str, start: Path | None, network: object, reward: object) -> dict[str, str]:
    """Name what a run depends on besides its settings.

    Args:
        cell: The simulator's name.
        start: The policy file that it starts from, or None. It is known by its contents.
        network: What makes the user's own network, or None. It is known by its qualified name.
        reward: The user's own reward function, or None. It is known likewise.
    """
    inputs = {"cell": cell, "starting policy": _ABSENT}
    if start is not None:
        inputs["starting policy"] = hashlib.sha256(start.read_bytes()).hexdigest()[:_DIGEST_CHARACTERS]
    if network is not None:
        inputs["network"] = _qualified_name(network)
    if reward is not None:
        inputs["reward"] = _qualified_name(reward)
    return inputs


def input_differences(saved: Mapping[str, str], given: Mapping[str, str]) -> list[str]:
    """``name is saved, not given`` for each input that differs.

    Args:
        saved: The checkpoint's inputs.
        given: Those of the run that would resume it.
    """
    found = []
    for name in {**saved, **given}:
        saved_value = saved.get(name, _ABSENT)
        given_value = given.get(name, _ABSENT)
        if saved_value != given_value:
            found.append(f"{name} is {saved_value}, not {given_value}")
    return found


def stored_settings(settings: TrainingSettings) -> dict[str, Any]:
    """The settings that training depends on, as JSON values.

    Args:
        settings: They may be a whole ``Config``, whose other sections are left out.
    """
    return settings.model_dump(mode="json", include=set(TrainingSettings.model_fields))


def as_when_begun(settings: S, saved: Mapping[str, Any]) -> S:
    """The settings under which a run resumes.

    The recipes once had a keypoint encoder. A run that was begun then goes on with it, under the same command.

    Args:
        settings: Those that the command gives now.
        saved: What ``stored_settings`` gave for the run's checkpoint.
    """
    if "from_shipped" in saved["distillation"]:
        return settings
    changes = {"distillation": {**saved["distillation"], "from_shipped": False, "updates_if_new": 0}}
    if settings.network.kind == "map":
        changes["network"] = {"kind": saved["network"]["kind"]}
    look = {key: value for key, value in settings.practice.look.items() if key not in ("marks", "strangers")}
    practice = settings.practice.model_copy(update={"look": look})
    return settings.model_copy(update={"practice": practice}).overlaid(changes, "checkpoint")


def setting_differences(saved: Mapping[str, Any], given: TrainingSettings, source: str) -> list[str]:
    """``key is saved, not given`` for each setting that differs. A run may resume on another device.

    Args:
        saved: What ``stored_settings`` gave for the checkpoint.
        given: The settings of the run that would resume it.
        source: The checkpoint's name, for errors.
    """
    saved_settings = TrainingSettings.parse({**saved, "device": "auto"}, source)
    given_settings = TrainingSettings.parse({**stored_settings(given), "device": "auto"}, "settings")
    return saved_settings.differences(given_settings)
