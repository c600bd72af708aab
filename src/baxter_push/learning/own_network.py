"""A user's own network under our DQN: what it has to be, and the files that it is left in."""

from __future__ import annotations

import copy
from pathlib import Path
from typing import Callable

import numpy as np
import onnxruntime
import torch
from torch import nn

from baxter_push.config import is_users_choice
from baxter_push.errors import InputError
from baxter_push.files import write_atomically
from baxter_push.learning.settings import TrainingSettings
from baxter_push.policy.export import INPUT_NAME, export_onnx
from baxter_push.policy.tensor_files import write_tensors
from baxter_push.task.geometry import ACTION_COUNT, PICTURE_SIZE

NetworkMaker = Callable[[], nn.Module]
ONNX_FILE = "policy.onnx"
WEIGHTS_FILE = "weights.safetensors"

_WEIGHTS_VERSION = 1
_OUTPUT_NAME = "q"
_TRACED_BATCH = 2
_TRIED_BATCHES = (1, 3)  # Any but the traced one, to find a size that was traced as a constant.
_CONTRACT = (
    f"network must take uint8 pictures of shape (n, {PICTURE_SIZE}, {PICTURE_SIZE}, 3) "
    f"and return float32 Q-values of shape (n, {ACTION_COUNT})"
)


def check_settings(settings: TrainingSettings) -> None:
    """Refuse the settings that only our own networks can honour.

    Args:
        settings: The run's. A ``network`` section that is the default or a recipe's merely does not apply.

    Raises:
        InputError: It names the setting.
    """
    if settings.dqn.observe != "pixels":
        raise InputError("your own network learns from pictures: set dqn.observe to pixels, or use the paper recipe")
    if settings.dqn.sight_weight:
        raise InputError("your own network has no keypoint encoder to teach: set dqn.sight_weight to 0")
    if is_users_choice(settings.network):
        raise InputError("the network section of the settings shapes only our networks: with your own, leave it out")


def build(make_network: NetworkMaker) -> nn.Module:
    """Make the network on the CPU, and check all that would otherwise fail only during or after training.

    Args:
        make_network: A function or class that takes no arguments.

    Raises:
        InputError: If the network has nothing to train, does not map pictures to Q-values, or cannot be exported.
    """
    if isinstance(make_network, nn.Module) or not callable(make_network):
        raise InputError(
            f"network must be a class or function that makes a torch.nn.Module, got a {type(make_network).__name__}"
        )
    network = make_network()
    if not isinstance(network, nn.Module):
        raise InputError(f"network must make a torch.nn.Module, but it made a {type(network).__name__}")
    if not any(parameter.requires_grad for parameter in network.parameters()):
        raise InputError("network has no parameters to train")
    network.cpu().eval()
    _check_output(network)
    _check_export(network)
    return network


def save(network: nn.Module, folder: Path, command: str) -> None:
    """Write the weights, and then the ONNX file, which marks the run as finished.

    Args:
        network: The trained network.
        folder: The run's.
        command: How the run was started. Both files record it.
    """
    write_tensors(folder / WEIGHTS_FILE, "weights", _WEIGHTS_VERSION, {"command": command}, network.state_dict())
    write_atomically(folder / ONNX_FILE, _to_onnx(network, {"command": command}))


def _blank_pictures(count: int) -> np.ndarray:
    return np.zeros((count, PICTURE_SIZE, PICTURE_SIZE, 3), np.uint8)


def _to_onnx(network: nn.Module, metadata: dict[str, str]) -> bytes:
    on_cpu = copy.deepcopy(network).cpu().eval()
    dynamic_axes = {INPUT_NAME: {0: "n"}, _OUTPUT_NAME: {0: "n"}}
    return export_onnx(on_cpu, _blank_pictures(_TRACED_BATCH), [_OUTPUT_NAME], dynamic_axes, metadata)


def _check_output(network: nn.Module) -> None:
    for count in _TRIED_BATCHES:
        try:
            values = network(torch.from_numpy(_blank_pictures(count)))
        except (RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"{_CONTRACT}, but for n = {count} it failed: {error}") from error
        if not isinstance(values, torch.Tensor):
            raise InputError(f"{_CONTRACT}, but it returned a {type(values).__name__}")
        if values.shape != (count, ACTION_COUNT) or values.dtype != torch.float32:
            raise InputError(f"{_CONTRACT}, but for n = {count} it returned {values.dtype} of {tuple(values.shape)}")
        if not values.requires_grad:
            raise InputError("network's Q-values do not depend on any parameter that can be trained")


def _check_export(network: nn.Module) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    for_users = "network cannot be exported to ONNX, which is how its policy is kept"
    try:
        session = onnxruntime.InferenceSession(_to_onnx(network, {}), options, ["CPUExecutionProvider"])
        outputs = [session.run(None, {INPUT_NAME: _blank_pictures(count)})[0] for count in _TRIED_BATCHES]
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        raise InputError(f"{for_users}: {error}") from error
    if tuple(len(values) for values in outputs) != _TRIED_BATCHES:
        raise InputError(f"{for_users}: its batch size was traced as a constant; use x.shape[0], not len(x)")
