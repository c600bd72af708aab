"""Gradient descent: the device, mixed precision, the rate's schedule and the update itself."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Iterable

import torch
from torch import Tensor
from torch.nn import functional as F

from baxter_push.errors import InputError
from baxter_push.learning.determinism import deterministic_convolutions
from baxter_push.learning.settings import OptimiserSettings

# The annealed rate, as a share of the set one: it rises, holds, and falls in a straight line.
_FIRST_SCALE = 0.05
_WARM_UP = 0.02  # The share of training over which it rises.
_DECAY_SLOPE = 1.3
_DECAY_END = 1.005  # Just past the end of training, so that the last steps still count.

# The Muon optimiser (Jordan et al.).
_MOMENTUM = 0.95
_SMALLEST_MATRIX = 20  # Rows and columns. Narrower layers, such as the last, are left to Adam.
_NEWTON_SCHULZ_STEPS = 4
_NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)  # Of x, x^3 and x^5.
_EPSILON = 1e-7
# Of a matrix's norm. A dead unit's momentum decays to where its products are denormal, and ten times slower on Intel.
_NEGLIGIBLE = 1e-12

_BFLOAT16_CAPABILITY = 8  # CUDA's major version of the first GPUs that have it.
_COMPILER_CACHE = "TORCHINDUCTOR_CACHE_DIR"


def choose_device(name: str) -> torch.device:
    """The device to train on.

    Args:
        name: "cpu", "cuda", or "auto" for a GPU if there is one.

    Raises:
        InputError: If "cuda" is asked for and there is no GPU.
    """
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device is cuda, but torch sees no GPU")
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    return torch.device("cuda")


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        major, _ = torch.cuda.get_device_capability(device)
        return major >= _BFLOAT16_CAPABILITY
    return "_bf16" in Path("/proc/cpuinfo").read_text()


def _annealed_scale(progress: float) -> float:
    rising = _FIRST_SCALE + progress / _WARM_UP
    falling = _DECAY_SLOPE * (_DECAY_END - progress)
    return min(rising, 1.0, falling)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by Muon's Newton-Schulz iteration."""
    rows, columns = matrix.shape
    if rows > columns:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ_COEFFICIENTS
    x = F.hardshrink(matrix / (matrix.norm() + _EPSILON), _NEGLIGIBLE)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = x @ x.T
        higher_terms = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        x = torch.addmm(x, higher_terms, x, beta=linear)
    return x


def _adam(parameters: list[Tensor], rate: float, weight_decay: float) -> torch.optim.Adam:
    """Torch's first optimiser imports its compiler, which would leave a variable in the caller's environment."""
    was_set = _COMPILER_CACHE in os.environ
    adam = torch.optim.Adam([{"params": parameters}], rate, weight_decay=weight_decay, fused=True)
    if not was_set:
        os.environ.pop(_COMPILER_CACHE, None)
    return adam


class Optimiser:
    """Adam or, with ``matrix_rate``, orthogonalised momentum (Muon) for the hidden layers and Adam for the rest.

    Args:
        parameters: Those to train, all on one device.
        settings: The rates, their schedule and the precision.
        weight_decay: Adam's.
    """

    def __init__(self, parameters: Iterable[Tensor], settings: OptimiserSettings, weight_decay: float = 0.0) -> None:
        self._settings = settings
        self._parameters = list(parameters)
        self._device = self._parameters[0].device
        self._dtype = torch.float32
        if settings.bfloat16 and _has_bfloat16(self._device):
            self._dtype = torch.bfloat16
        self._matrices = [parameter for parameter in self._parameters if self._is_matrix(parameter)]
        self._momenta = [torch.zeros_like(matrix) for matrix in self._matrices]
        others = [parameter for parameter in self._parameters if not self._is_matrix(parameter)]
        self._adam = _adam(others, settings.rate, weight_decay)

    def _is_matrix(self, parameter: Tensor) -> bool:
        if self._settings.matrix_rate == 0 or parameter.ndim < 2:
            return False
        rows = len(parameter)
        columns = parameter[0].numel()
        return min(rows, columns) >= _SMALLEST_MATRIX

    def precision(self) -> torch.autocast:
        """The context for forward passes."""
        return torch.autocast(self._device.type, torch.bfloat16, enabled=self._dtype == torch.bfloat16)

    def step(self, loss: Tensor, progress: float) -> None:
        """Take one step down the gradient.

        Args:
            loss: A scalar.
            progress: From 0 to 1 over the whole of training.
        """
        scale = _annealed_scale(progress) if self._settings.anneal else 1.0
        for parameter in self._parameters:
            parameter.grad = None
        with deterministic_convolutions():
            loss.backward()
        self._adam.param_groups[0]["lr"] = self._settings.rate * scale
        self._adam.step()
        self._step_matrices(self._settings.matrix_rate * scale)

    @torch.no_grad()
    def _step_matrices(self, rate: float) -> None:
        for matrix, momentum in zip(self._matrices, self._momenta):
            if matrix.grad is None:
                continue
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            nesterov = matrix.grad.lerp_(momentum, _MOMENTUM)
            direction = _orthogonalised(nesterov.flatten(1).to(self._dtype))
            matrix.add_(direction.reshape(matrix.shape), alpha=-rate)

    def state_dict(self) -> dict[str, Any]:
        """Adam's moments and Muon's momenta, by each parameter's index as text."""
        adam = {str(index): moments for index, moments in self._adam.state_dict()["state"].items()}
        momenta = {str(index): momentum for index, momentum in enumerate(self._momenta)}
        return {"adam": adam, "momenta": momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a checkpoint.

        Args:
            state: What ``state_dict`` returned.
        """
        adam = {int(index): moments for index, moments in state["adam"].items()}
        self._adam.load_state_dict({**self._adam.state_dict(), "state": adam})
        for parameter, moments in self._adam.state.items():
            for name in ("exp_avg", "exp_avg_sq"):  # The fused step needs the parameter's own memory layout.
                moments[name] = torch.empty_like(parameter).copy_(moments[name])
        for index, momentum in enumerate(self._momenta):
            momentum.copy_(state["momenta"][str(index)])
