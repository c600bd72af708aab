"""The paper's transfer: regress the real picture's Q-values on the simulated picture's (Eq. 17)."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from baxter_push.learning.optimiser import Optimiser
from baxter_push.policy.networks import PixelNetwork
from baxter_push.policy.policy import Policy
from baxter_push.sim_to_real.pairs import Pairs
from baxter_push.sim_to_real.report import Agreement, Transferred, in_batches
from baxter_push.sim_to_real.settings import Transfer
from baxter_push.task.geometry import PICTURE_SIZE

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


class ShiftedPictures:
    """Gives each picture moved by a few pixels, so that the network cannot learn the few scenes by their pixels.

    Args:
        pictures: Shape (n, 128, 128, 3).
        shift: The most that a picture is moved along an axis, in pixels. Its edge is repeated to fill the gap.
    """

    def __init__(self, pictures: np.ndarray, shift: int) -> None:
        self._padded = np.pad(pictures, ((0, 0), (shift, shift), (shift, shift), (0, 0)), mode="edge")
        self._shift = shift

    def draw(self, indices: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """These pictures, each moved anew; shape (len(indices), 128, 128, 3)."""
        corners = rng.integers(2 * self._shift + 1, size=(len(indices), 2))
        crops = [
            self._padded[index, top : top + PICTURE_SIZE, left : left + PICTURE_SIZE]
            for index, (top, left) in zip(indices, corners)
        ]
        return np.stack(crops)


def _examples(source: Policy, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """The real pictures as the network sees them, and the Q-values that they should give."""
    assert pairs.sim is not None
    return in_batches(source.aligned, pairs.real), in_batches(source.q_values, pairs.sim)


def transfer_as_in_paper(
    method: str, source: Policy, pairs: Pairs, settings: Transfer, seed: int, device: torch.device
) -> Transferred:
    """Teach a copy of a policy to give, for each real picture, the Q-values of its simulated twin.

    Args:
        method: As for ``prepare``.
        source: The policy that was learned in simulation.
        pairs: With their simulated pictures. Some episodes are held out.
        settings: The epochs, the optimiser and the loss.
        seed: For new weights, the order of the pairs and their shifts.
        device: Where to train.

    Returns:
        The last epoch's policy, which cannot tell arrival or blindness, with its curve. Every reported loss is
        Eq. 17 as printed, on unshifted pictures.
    """
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = prepare(method, source).to(device)
    trainable = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = Optimiser(trainable, settings.optimiser, settings.weight_decay)
    training, held = pairs.split(settings.held_out)
    pictures, targets = _examples(source, training)
    held_pictures, held_targets = _examples(source, held)
    shifted = ShiftedPictures(pictures, settings.shift)

    def q_values(batch: np.ndarray) -> Tensor:
        return network(torch.from_numpy(batch).to(device))

    def agreement(some: np.ndarray, wanted: np.ndarray) -> dict[str, float]:
        return Agreement.between(in_batches(lambda batch: q_values(batch).cpu(), some), wanted)._asdict()

    curve = []
    for epoch in trange(1, settings.epochs + 1, desc=method, disable=None):
        order = rng.permutation(len(pictures))
        for start in range(0, len(order), settings.optimiser.batch):
            batch = order[start : start + settings.optimiser.batch]
            with optimiser.precision():
                values = q_values(shifted.draw(batch, rng))
            loss = q_loss(values, torch.from_numpy(targets[batch]).to(device), settings.advantage_weight)
            optimiser.step(loss, (epoch - 1 + start / len(order)) / settings.epochs)
        if epoch * _CURVE_POINTS // settings.epochs > (epoch - 1) * _CURVE_POINTS // settings.epochs:
            on_training = {f"training_{key}": value for key, value in agreement(pictures, targets).items()}
            curve.append({"epoch": epoch, **agreement(held_pictures, held_targets), **on_training})
    info = source.info.model_copy(update={"network": network.architecture, "judges": False})
    return Transferred(Policy(network, info), {key: curve[-1][key] for key in Agreement._fields}, curve)
