"""Our transfer: warp the camera's view to the simulator's, then adapt only as far as held-out pairs improve."""

from __future__ import annotations

import copy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from baxter_push.learning.distillation import Teacher, state_teacher
from baxter_push.perception.settings import Perception
from baxter_push.policy.description import CLOSE, KEYPOINTS, POSITIONS, PROBES, describe
from baxter_push.policy.networks import PixelNetwork
from baxter_push.policy.policy import Policy
from baxter_push.policy.view import Warp, warped
from baxter_push.sim.settings import MAP_PRACTICE, Randomisation, WorldSettings
from baxter_push.sim.viewer import Viewer
from baxter_push.sim_to_real.adaptation import AdaptationStage, LabelledPictures
from baxter_push.sim_to_real.pairs import Pairs
from baxter_push.sim_to_real.report import INFERENCE_BATCH, Agreement, Transferred, in_batches
from baxter_push.sim_to_real.settings import Transfer
from baxter_push.sim_to_real.view_fitting import fit_view
from baxter_push.task.geometry import Geometry

_CHECKS = 6  # Of the held-out error, evenly spread over the adaptation.
_LEAST_IMPROVEMENT = 0.97  # The held-out error must fall below this share of the unadapted one.
_NEAR_PROBE_RADIUS = 0.06  # Metres from the tool. Farther obstacles hardly change the next move.
_NEAR_PROBES = np.hypot(*PROBES.T) < _NEAR_PROBE_RADIUS

_PRACTICE_SCENES = {"obstacles": (2, 4), "distractors": 1, "distractor_share": 0.1}
# Every kind of table and light, but only as much camera error as a fitted view leaves.
_PRACTICE_RANDOMISATION = Randomisation(variety=1.0, camera_shift=0.012, camera_roll=1.5, camera_zoom=0.02)
_PRACTICE_RADIUS = 0.9  # Of the policy's arrival radius, so that practice goes on past the point where it stops.


def align(
    source: Policy,
    pairs: Pairs,
    world: WorldSettings,
    perception: Perception,
    settings: Transfer,
    seed: int,
    device: torch.device,
) -> Transferred:
    """Fit the camera's view, and adapt a policy to what that camera shows.

    Args:
        source: A policy that was made in simulation. It is left as it is.
        pairs: Of at least two episodes.
        world: The simulated world, to practise in.
        perception: The cube's colour.
        settings: How much to hold out, and how to train.
        seed: Of everything random.
        device: Where to train.

    Returns:
        A policy that takes the camera's raw pictures. It keeps the source's weights unless adapting did better.

    Raises:
        InputError: If the pairs are too few, or cannot fix the view.
    """
    geometry = world.task
    training_pairs, held_pairs = pairs.split(settings.held_out)
    fitted = fit_view(pairs.real, pairs.scenes, geometry, perception)
    warp = Warp(fitted.view())
    training = _labelled(training_pairs, warp, geometry)
    held = _labelled(held_pairs, warp, geometry)

    network = copy.deepcopy(source.network).to(device)
    network.encoder.requires_grad_(True)
    network.extractor.requires_grad_(True)
    practice = _practice_world(world, source)
    teacher = _teacher(source, practice, device)
    if source.maps_table:
        settings = settings.for_map_encoder()
    stage = AdaptationStage(network, teacher, practice, fitted.position, training, settings, seed)
    adapted, best, curve = _train(stage, held, geometry)

    info = source.info.model_copy(update={"view": fitted.view(pairs.size)})
    policy = Policy(source.network if adapted is None else adapted, info)
    summary: dict[str, Any] = {
        "camera_position": fitted.position.round(3).tolist(),
        "view_error_mm": 1000 * fitted.error,
        "sight_error_mm_view_only": 1000 * curve[0]["sight_error"],
        "sight_error_mm": 1000 * best["sight_error"],
        "updates_kept": best["updates"],
    }
    if held_pairs.sim is not None:
        real_values = in_batches(lambda batch: policy.network(torch.from_numpy(batch)), held.pictures)
        sim_values = in_batches(source.q_values, held_pairs.sim)
        summary.update(Agreement.between(real_values, sim_values)._asdict())
    return Transferred(policy, summary, curve)


def _labelled(pairs: Pairs, warp: Warp, geometry: Geometry) -> LabelledPictures:
    pictures = in_batches(partial(warped, warp), pairs.real)
    return LabelledPictures(pictures, describe(pairs.scenes, geometry), pairs.scenes)


def _practice_world(world: WorldSettings, source: Policy) -> WorldSettings:
    look = _PRACTICE_RANDOMISATION.overlaid(MAP_PRACTICE if source.maps_table else {})
    return world.overlaid(
        {
            "scenes": _PRACTICE_SCENES,
            "look": look.model_dump(),
            "rules": {"success_radius": _PRACTICE_RADIUS * source.info.arrival_radius},
        }
    )


def _teacher(source: Policy, world: WorldSettings, device: torch.device) -> Teacher:
    """The source itself: its Q-head on the true state or, if that needs pictures, all of it on plain ones."""
    network = copy.deepcopy(source.network).to(device)
    if network.convolutions is None:
        return state_teacher(torch.nn.Sequential(network.adapter, network.head), world)
    viewer = Viewer(1, world.model_copy(update={"look": Randomisation()}), np.random.default_rng(0))

    def q_values(scenes: np.ndarray) -> Tensor:
        pictures = torch.from_numpy(viewer.pictures(scenes)).to(device)
        return torch.cat([network(batch) for batch in pictures.split(INFERENCE_BATCH)])

    return q_values


def _train(
    stage: AdaptationStage, held: LabelledPictures, geometry: Geometry
) -> tuple[PixelNetwork | None, dict[str, float], list[dict[str, float]]]:
    """Run the stage. Return its best network (None if none improved enough), that one's check, and every check."""

    def check() -> dict[str, float]:
        return {"updates": stage.done, "sight_error": _encoder_error(stage.student, held, geometry)}

    best = check()
    best_network = None
    curve = [best]
    error_to_beat = _LEAST_IMPROVEMENT * best["sight_error"]
    with tqdm(total=stage.total, desc="adapting", disable=None) as progress:
        for number in range(1, _CHECKS + 1):
            while stage.done < number * stage.total // _CHECKS:
                stage.advance()
                progress.update(stage.done - progress.n)
            latest = check()
            curve.append(latest)
            if latest["sight_error"] < error_to_beat:
                best = latest
                best_network = copy.deepcopy(stage.student)
                error_to_beat = latest["sight_error"]
    return best_network, best, curve


def _encoder_error(network: PixelNetwork, held: LabelledPictures, geometry: Geometry) -> float:
    """The mean error in metres, over the keypoints in the picture and the obstacles near the tool."""
    device = next(network.parameters()).device

    def encode(pictures: np.ndarray) -> Tensor:
        return network.encoder(torch.from_numpy(pictures).to(device)).description.cpu()

    errors = np.abs(in_batches(encode, held.pictures) - held.descriptions)
    true_keypoints = held.descriptions[:, :POSITIONS].reshape(-1, len(KEYPOINTS), 2)
    in_picture = geometry.on_surface(true_keypoints, geometry.cube)
    keypoint_errors = np.linalg.norm(errors[:, :POSITIONS].reshape(true_keypoints.shape), axis=2)
    closeness_errors = errors[:, POSITIONS:][:, _NEAR_PROBES]
    return float(keypoint_errors[in_picture].mean() + CLOSE * closeness_errors.mean())
