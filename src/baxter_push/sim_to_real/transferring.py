"""A whole transfer as users start it."""

from __future__ import annotations

import shlex
import time
from functools import partial
from pathlib import Path
from typing import Any

import torch

from baxter_push.config import Config, as_config
from baxter_push.errors import InputError
from baxter_push.files import claim_new_file
from baxter_push.learning.optimiser import choose_device
from baxter_push.policy.map_encoder import MapEncoder
from baxter_push.policy.policy import Policy
from baxter_push.policy.view import Warp, warped
from baxter_push.shipped import policy_file
from baxter_push.sim_to_real import METHODS
from baxter_push.sim_to_real.alignment import align
from baxter_push.sim_to_real.pairs import Pairs, read_pairs
from baxter_push.sim_to_real.paper_methods import transfer_as_in_paper
from baxter_push.sim_to_real.report import Transferred, in_batches


def transfer(
    pairs: str | Path,
    out: str | Path,
    config: Config | None = None,
    *,
    method: str = "align",
    policy: str | Path | None = None,
) -> dict[str, Any]:
    """Carry a policy over to the camera that took some pairs, as ``baxter-push transfer`` does.

    Args:
        pairs: The pairs folder: the camera's pictures, and the scene in each.
        out: The policy file to write. It must not exist.
        config: From ``load_config``. By default, the default settings.
        method: "align", which is ours, or one of the paper's: "ldn", "afe", "aaf" or "finetune".
        policy: A policy file that was made in simulation, or "paper" for the paper recipe's policy. By default, the
            shipped one.

    Returns:
        The summary that the command prints. Every method gives ``method``, ``pairs``, ``seconds``, and the ``loss``
        and ``agreement`` on held-out episodes. "align" adds where it found the camera, and its errors in millimetres.

    Raises:
        InputError: If the method is unknown, ``out`` exists, or the pairs or the policy cannot be used.
    """
    _check_method(method)
    folder = Path(pairs).expanduser()
    out = Path(out).expanduser()
    claim_new_file(out)
    config = as_config(config)
    source_path = None if policy is None else Path(policy).expanduser()
    command = shlex.join(["baxter-push", "transfer", "--pairs", folder.name, "--out", out.name, "--method", method])
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):  # Building a network draws from it.
        source = simulation_policy(source_path, config)
        done = adapt(method, source, read_pairs(folder, config.task, palette=config.palette), config, command)
    done.policy.save(out, overwrite=False)
    return done.summary


def simulation_policy(path: Path | None, config: Config) -> Policy:
    """Load a policy from which a transfer can start.

    Args:
        path: A policy file, or the name of a shipped one. None is the default policy.
        config: Its geometry must be the policy's.

    Raises:
        InputError: If the policy cannot be loaded, or has already been transferred.
    """
    policy = Policy.load(policy_file(path), config.task)
    if policy.info.view or not policy.info.judges:
        raise InputError(f"{path} has already been transferred; start from a policy made in simulation")
    return policy.for_palette(config.palette)


def adapt(method: str, source: Policy, pairs: Pairs, config: Config, command: str) -> Transferred:
    """Run one method on pairs that are in memory. Nothing is written.

    Args:
        method: One of ``METHODS``.
        source: A policy that was made in simulation. It is left as it is.
        pairs: Of at least two episodes.
        config: The settings, the seed and the device.
        command: How to repeat this, which the new policy records.
    """
    _check_method(method)
    started = time.monotonic()
    device = choose_device(config.device)
    if method == "align":
        done = align(source, pairs, config.world, config.finder, config.transfer, config.seed, device)
    elif source.maps_table:
        done = _as_in_paper_under_guard(method, source, pairs, config, device)
    else:
        done = transfer_as_in_paper(method, source, pairs, config.transfer, config.seed, device)
    summary: dict[str, Any] = {"method": method, "pairs": len(pairs.scenes), **done.summary}
    notes = {"lab": pairs.lab, "made_from": source.info.command, "transfer": summary}
    done.policy.info = done.policy.info.model_copy(update={"command": command, "notes": notes})
    return done._replace(summary={**summary, "seconds": time.monotonic() - started})


def _as_in_paper_under_guard(
    method: str, source: Policy, pairs: Pairs, config: Config, device: torch.device
) -> Transferred:
    """The paper's methods teach only Q-values, and spoil the maps. So an aligned copy of the encoder goes on mapping.

    Both take the warped picture: the method's network chooses the pushes, and the agent checks them against the maps.
    """
    aligned = align(source, pairs, config.world, config.finder, config.transfer, config.seed, device).policy
    view = aligned.info.view
    assert view is not None and isinstance(aligned.network.encoder, MapEncoder)
    warped_pairs = pairs._replace(real=in_batches(partial(warped, Warp(view)), pairs.real))
    settings = config.transfer if method == "ldn" else config.transfer.for_map_encoder()
    done = transfer_as_in_paper(method, source, warped_pairs, settings, config.seed, device)
    info = done.policy.info.model_copy(update={"view": view, "judges": True, "guard": source.info.network.channels})
    return done._replace(policy=Policy(done.policy.network, info, aligned.network.encoder))


def _check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"unknown method '{method}'; the methods are {', '.join(METHODS)}")


def in_words(summary: dict[str, Any]) -> str:
    """Lay a summary out for people to read, one figure a line.

    Args:
        summary: Figures by name.
    """
    lines = []
    for key, value in summary.items():
        label = key.replace("_", " ")
        shown = f"{value:.4g}" if isinstance(value, float) else value
        lines.append(f"{label}: {shown}")
    return "\n".join(lines)
