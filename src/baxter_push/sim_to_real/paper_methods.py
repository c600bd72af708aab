"""The paper's transfer: regress the real picture's Q-values on the simulated picture's (Eq. 17)."""

from __future__ import annotations

import numpy as np
import torch
from tqdm import trange

from baxter_push.learning.optimiser import Optimiser
from baxter_push.policy.networks import PixelNetwork
from baxter_push.policy.policy import Policy
from baxter_push.sim_to_real.pairs import Pairs
from baxter_push.sim_to_real.report import Agreement, Transferred, in_batches
from baxter_push.sim_to_real.settings import Transfer

_POINTS = 20


def prepare(method: str, source: Policy) -> PixelNetwork:
    """The network that a method starts from, with only what it adapts left trainable.

    ldn learns everything anew; afe adapts the convolutions; aaf those and two new dense layers; finetune everything.
    """
    architecture = source.info.network
    network = PixelNetwork(
        source.info.task, architecture.overlaid({"adapter": True}) if method == "aaf" else architecture
    )
    if method != "ldn":
        network.load_state_dict(source.network.state_dict(), strict=False)
    network.requires_grad_(False).encoder.unlabelled = True
    for part in (
        network.extractor,
        *([] if method == "afe" else [network.adapter]),
        *([network.head] * (method in ("ldn", "finetune"))),
    ):
        part.requires_grad_(True)
    return network


def transfer_as_in_paper(
    method: str, source: Policy, pairs: Pairs, settings: Transfer, seed: int, device: torch.device
) -> Transferred:
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), prepare(method, source).to(device)
    descent = Optimiser([p for p in network.parameters() if p.requires_grad], settings.optimiser, settings.weight_decay)
    training, held = pairs.split(settings.held_out)
    assert training.sim is not None and held.sim is not None
    pictures, held_pictures = (in_batches(source.aligned, part.real) for part in (training, held))
    wanted, held_wanted = in_batches(source.q_values, training.sim), in_batches(source.q_values, held.sim)
    inputs, targets, curve = torch.from_numpy(pictures).to(device), torch.from_numpy(wanted).to(device), []

    def judge(some: np.ndarray, theirs: np.ndarray) -> Agreement:
        return Agreement.between(in_batches(lambda x: network(torch.from_numpy(x).to(device)).cpu(), some), theirs)

    for epoch in trange(1, settings.epochs + 1, desc=method, disable=None):
        for batch in torch.from_numpy(rng.permutation(len(inputs))).to(device).split(settings.optimiser.batch):
            with descent.precision():
                values = network(inputs[batch])
            descent.step((values - targets[batch]).square().sum(1).mean(), epoch / settings.epochs)
        if epoch * _POINTS // settings.epochs > (epoch - 1) * _POINTS // settings.epochs:
            own = {f"training_{key}": value for key, value in judge(pictures, wanted)._asdict().items()}
            curve.append({"epoch": epoch, **judge(held_pictures, held_wanted)._asdict(), **own})
    info = source.info.model_copy(update={"network": network.architecture, "judges": False})
    return Transferred(Policy(network, info), {key: curve[-1][key] for key in Agreement._fields}, curve)
