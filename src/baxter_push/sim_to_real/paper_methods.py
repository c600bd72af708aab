"""The paper's transfer: regress the real picture's Q-values on the simulated picture's (Eq. 17)."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from baxter_push.learning.optimiser import Optimiser
from baxter_push.policy.networks import PixelNetwork
from baxter_push.policy.policy import Policy
from baxter_push.sim_to_real.examples import Examples, labelled
from baxter_push.sim_to_real.pairs import Pairs
from baxter_push.sim_to_real.report import Agreement, Transferred, in_batches
from baxter_push.sim_to_real.settings import Transfer

_CURVE_POINTS = 20


def prepare(method: str, source: Policy) -> PixelNetwork:
    """The network that a method starts from, with only what it adapts left trainable.

    Args:
        method: "afe" adapts the convolutions; "aaf" those and two new dense layers; "finetune" every layer; and "ldn"
            learns every layer anew.
        source: The policy that was learned in simulation.
    """
    architecture = source.info.network
    if method == "aaf":
        architecture = architecture.overlaid({"adapter": True})
    network = PixelNetwork(source.info.task, architecture)
    if method != "ldn":
        network.load_state_dict(source.network.state_dict(), strict=False)
    network.look_for(source.palette)
    network.requires_grad_(False)
    network.encoder.unlabelled = True
    network.extractor.requires_grad_(True)
    if method != "afe":
        network.adapter.requires_grad_(True)
    if method in ("ldn", "finetune"):
        network.head.requires_grad_(True)
    return network


def q_loss(real: Tensor, sim: Tensor, advantage_weight: float) -> Tensor:
    """Eq. 17, for each pair, with more weight on the part of the error that can change the greedy action.

    An error that all five actions share changes no decision, yet it is most of Eq. 17.

    Args:
        real: The Q-values of the real pictures, shape (n, 5).
        sim: Those of the simulated pictures, shape (n, 5).
        advantage_weight: Of the rest of the error. With 1 this is Eq. 17 exactly.
    """
    error = real - sim
    shared = error.mean(1, keepdim=True)
    return (shared.square() + advantage_weight * (error - shared).square()).sum(1).mean()


def transfer_as_in_paper(
    method: str, source: Policy, pairs: Pairs, settings: Transfer, seed: int, device: torch.device
) -> Transferred:
    """Teach a copy of a policy to give, for each real picture, the Q-values of its simulated twin.

    Args:
        method: As for ``prepare``.
        source: The policy that was learned in simulation.
        pairs: With their simulated pictures. Some episodes are held out.
        settings: The epochs, the optimiser and the loss.
        seed: For new weights, the order of the pairs, their mixtures and their shifts.
        device: Where to train.

    Returns:
        The last epoch's policy, which cannot tell arrival or blindness, with its curve. Every reported loss is
        Eq. 17 as printed, on the pairs' own pictures.
    """
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = prepare(method, source).to(device)
    trainable = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = Optimiser(trainable, settings.optimiser, settings.weight_decay)
    training, held = pairs.split(settings.held_out)
    examples = Examples(source, training, settings, rng)
    held_pictures, held_targets = labelled(source, held)

    def q_values(batch: np.ndarray) -> Tensor:
        return network(torch.from_numpy(batch).to(device))

    def agreement(some: np.ndarray, wanted: np.ndarray) -> dict[str, float]:
        return Agreement.between(in_batches(lambda batch: q_values(batch).cpu(), some), wanted)._asdict()

    curve = []
    for epoch in trange(1, settings.epochs + 1, desc=method, disable=None):
        order = rng.permutation(len(examples.pictures))
        for start in range(0, len(order), settings.optimiser.batch):
            pictures, targets = examples.draw(order[start : start + settings.optimiser.batch])
            with optimiser.precision():
                values = q_values(pictures)
            loss = q_loss(values, torch.from_numpy(targets).to(device), settings.advantage_weight)
            optimiser.step(loss, (epoch - 1 + start / len(order)) / settings.epochs)
        if epoch * _CURVE_POINTS // settings.epochs > (epoch - 1) * _CURVE_POINTS // settings.epochs:
            trained = agreement(examples.pictures, examples.targets)
            on_training = {f"training_{key}": value for key, value in trained.items()}
            curve.append({"epoch": epoch, **agreement(held_pictures, held_targets), **on_training})
    info = source.info.model_copy(update={"network": network.architecture, "judges": False})
    return Transferred(Policy(network, info), {key: curve[-1][key] for key in Agreement._fields}, curve)
