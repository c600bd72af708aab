"""Our transfer: warp the camera's view to the simulator's, then adapt the eye only as far as held-out pairs improve."""

from __future__ import annotations

import copy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from baxter_push.learning.distillation import DistillationStage, Teacher, state_teacher
from baxter_push.learning.encoder_labels import encoder_loss
from baxter_push.perception.settings import Perception
from baxter_push.policy.description import CLOSE, KEYPOINTS, POSITIONS, PROBES, describe
from baxter_push.policy.networks import PixelNetwork
from baxter_push.policy.policy import Policy
from baxter_push.policy.view import Warp, warped
from baxter_push.sim.appearance import set_projection
from baxter_push.sim.settings import Randomisation, WorldSettings
from baxter_push.sim.viewer import Viewer
from baxter_push.sim_to_real.pairs import Pairs
from baxter_push.sim_to_real.report import Agreement, Transferred, in_batches
from baxter_push.sim_to_real.settings import Transfer
from baxter_push.sim_to_real.view_fitting import FittedView, aligned_projection, fit_view
from baxter_push.task import camera
from baxter_push.task.geometry import Geometry

_CHECKS = 6
_GAIN = 0.97  # The held-out error must fall below this share of the unadapted one.
_LOOK = Randomisation(variety=1.0, camera_shift=0.012, camera_roll=1.5, camera_zoom=0.02)
_POSITION_DOUBT = 0.05
_NEAR_PROBES = np.hypot(*PROBES.T) < 0.06


class _Labelled(NamedTuple):
    pictures: np.ndarray
    descriptions: np.ndarray


class _Adaptation(DistillationStage):
    """Distillation as seen from the fitted camera, with some real pictures in every batch.

    The simulated scenes are what keep a few hundred real pictures from being learned by heart.
    """

    def __init__(
        self,
        network: PixelNetwork,
        teacher: Teacher,
        world: WorldSettings,
        fitted: FittedView,
        real: _Labelled,
        settings: Transfer,
        seed: int,
    ) -> None:
        super().__init__(network, teacher, world, settings.adaptation, np.random.default_rng(seed))
        self._position, self._real, self._real_batch = fitted.position, real, settings.real_batch
        self._table_colour = np.median(real.pictures[:, 32:-16, 32:-32].reshape(-1, 3)[::17], axis=0) / 255

    def appearances(self, count: int) -> np.ndarray:
        drawn, geometry, rng = super().appearances(count), self._world.task, self.rng
        moved = aligned_projection(self._position + rng.normal(0, _POSITION_DOUBT, (count, 3)), geometry)
        set_projection(drawn, camera.aligning_homography(moved, drawn["projection"], geometry.cube / 2) @ moved)
        alike = rng.random(count) < 0.5
        drawn["table_colour"][alike] = self._table_colour * rng.uniform(0.85, 1.15, (int(alike.sum()), 1))
        return drawn

    def extra_loss(self) -> Tensor | float:
        if not self._real_batch:
            return 0.0
        rng, count = self.rng, self._real_batch
        chosen = rng.integers(len(self._real.pictures), size=count)
        gains = (rng.uniform(0.7, 1.25, (count, 1, 1, 1)) * rng.uniform(0.92, 1.08, (count, 1, 1, 3))).astype(
            np.float32
        )
        pictures = (self.tensor(self._real.pictures[chosen]) * self.tensor(gains)).clamp(max=255)
        with self._optimiser.precision():
            sight = self.student.encoder(pictures)
        shown = torch.ones((count, len(KEYPOINTS)), dtype=torch.bool, device=self.device)
        share = count / self._settings.optimiser.batch
        return share * encoder_loss(self.student.encoder, sight, self.tensor(self._real.descriptions[chosen]), shown)


def _sight_error(network: PixelNetwork, held: _Labelled, geometry: Geometry) -> float:
    """The eye's mean error in metres, over the keypoints in the picture and the obstacles near the tool."""
    device = next(network.parameters()).device
    errors = np.abs(
        in_batches(lambda x: network.encoder(torch.from_numpy(x).to(device)).description.cpu(), held.pictures)
        - held.descriptions
    )
    present = geometry.on_surface(held.descriptions[:, :POSITIONS].reshape(-1, len(KEYPOINTS), 2), geometry.cube)
    keypoints = np.linalg.norm(errors[:, :POSITIONS].reshape(-1, len(KEYPOINTS), 2), axis=2)[present]
    return float(keypoints.mean() + CLOSE * errors[:, POSITIONS:][:, _NEAR_PROBES].mean())


def _teacher(source: Policy, world: WorldSettings, device: torch.device) -> Teacher:
    network = copy.deepcopy(source.network).to(device)
    if network.convolutions is None:
        return state_teacher(torch.nn.Sequential(network.adapter, network.head), world)
    viewer = Viewer(1, world.model_copy(update={"look": Randomisation()}), np.random.default_rng(0))
    return lambda scenes: torch.cat(
        [network(part) for part in torch.from_numpy(viewer.pictures(scenes)).to(device).split(64)]
    )


def align(
    source: Policy,
    pairs: Pairs,
    world: WorldSettings,
    perception: Perception,
    settings: Transfer,
    seed: int,
    device: torch.device,
    fitted: FittedView | None = None,
) -> Transferred:
    geometry, given = world.task, (pairs.real.shape[2], pairs.real.shape[1])
    parts = pairs.split(settings.held_out)
    fitted = fitted or fit_view(pairs.real, pairs.scenes, geometry, perception)
    warp = Warp(fitted.view(given))
    training, held = (
        _Labelled(in_batches(lambda x: warped(warp, x), part.real), describe(part.scenes, geometry)) for part in parts
    )
    network = copy.deepcopy(source.network).to(device)
    for part in (network.encoder, network.extractor):
        part.requires_grad_(True)
    practice = world.overlaid(
        {"scenes": {"obstacles": (2, 4), "distractors": 1, "distractor_share": 0.1}, "look": _LOOK.model_dump()}
    )
    practice = practice.overlaid({"rules": {"success_radius": 0.9 * source.info.arrival_radius}})
    stage = _Adaptation(network, _teacher(source, practice, device), practice, fitted, training, settings, seed)
    curve = [{"updates": 0, "sight_error": _sight_error(network, held, geometry)}]
    best, best_network, bar_to_beat = curve[0], source.network, _GAIN * curve[0]["sight_error"]
    with tqdm(total=stage.total, desc="adapting", disable=None) as bar:
        for check in range(1, _CHECKS + 1):
            while stage.done < check * stage.total // _CHECKS:
                stage.advance()
                bar.update(stage.done - bar.n)
            curve.append({"updates": stage.done, "sight_error": _sight_error(network, held, geometry)})
            if curve[-1]["sight_error"] < bar_to_beat:
                best, best_network, bar_to_beat = curve[-1], copy.deepcopy(network), curve[-1]["sight_error"]
    policy = Policy(best_network, source.info.model_copy(update={"view": fitted.view(given, pairs.size)}))
    summary = {
        "camera_position": fitted.position.round(3).tolist(),
        "view_error_mm": 1000 * fitted.error,
        "sight_error_mm_view_only": 1000 * curve[0]["sight_error"],
        "sight_error_mm": 1000 * best["sight_error"],
        "updates_kept": best["updates"],
    }
    if parts[1].sim is not None:
        ours = in_batches(lambda x: policy.network(torch.from_numpy(x)), held.pictures)
        summary.update(Agreement.between(ours, in_batches(source.q_values, parts[1].sim))._asdict())
    return Transferred(policy, summary, curve)
