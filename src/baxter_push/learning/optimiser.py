"""Gradient descent: the device, mixed precision, the rate's schedule and the update itself."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Iterable

import torch
from torch import Tensor

from baxter_push.errors import InputError
from baxter_push.learning.settings import OptimiserSettings
from baxter_push.memory import keep_freed_memory

_WARM_UP = 0.02
_MOMENTUM = 0.95
_SMALLEST_MATRIX = 20


def choose_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device is cuda, but torch sees no GPU")
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    torch.backends.cudnn.deterministic = True
    return torch.device("cuda")


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return "_bf16" in Path("/proc/cpuinfo").read_text()


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by the Newton-Schulz iteration of the Muon optimiser (Jordan et al.)."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = matrix.T if tall else matrix
    x = x / (x.norm() + 1e-7)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.T if tall else x


class Optimiser:
    """Adam or, with ``matrix_rate``, orthogonalised momentum for the hidden layers and Adam for the rest."""

    def __init__(self, parameters: Iterable[Tensor], settings: OptimiserSettings, weight_decay: float = 0.0) -> None:
        keep_freed_memory()
        self._settings, self._parameters = settings, list(parameters)
        device = self._parameters[0].device
        self._device = device.type
        self._dtype = torch.bfloat16 if settings.bfloat16 and _has_bfloat16(device) else torch.float32
        self._matrices = [p for p in self._parameters if self._is_matrix(p)]
        self._momenta = [torch.zeros_like(p) for p in self._matrices]
        others = [p for p in self._parameters if not self._is_matrix(p)]
        self._adam = torch.optim.Adam(others, settings.rate, weight_decay=weight_decay, fused=True)

    def _is_matrix(self, parameter: Tensor) -> bool:
        sides = len(parameter), parameter[0].numel()
        return self._settings.matrix_rate > 0 and min(sides) >= _SMALLEST_MATRIX

    def precision(self) -> torch.autocast:
        """The context for forward passes."""
        return torch.autocast(self._device, torch.bfloat16, enabled=self._dtype == torch.bfloat16)

    def step(self, loss: Tensor, progress: float) -> None:
        """``progress`` runs from 0 to 1 over the whole of training."""
        settings = self._settings
        scale = min(0.05 + progress / _WARM_UP, 1.0, 1.3 * (1.005 - progress)) if settings.anneal else 1.0
        for parameter in self._parameters:
            parameter.grad = None
        loss.backward()
        self._adam.param_groups[0]["lr"] = settings.rate * scale
        self._adam.step()
        with torch.no_grad():
            for matrix, momentum in zip(self._matrices, self._momenta):
                if matrix.grad is not None:
                    momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                    direction = _orthogonalised(matrix.grad.lerp_(momentum, _MOMENTUM).flatten(1).to(self._dtype))
                    matrix.add_(direction.reshape(matrix.shape), alpha=-settings.matrix_rate * scale)

    def state_dict(self) -> dict[str, Any]:
        adam = {str(index): state for index, state in self._adam.state_dict()["state"].items()}
        return {"adam": adam, "momenta": {str(index): value for index, value in enumerate(self._momenta)}}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        adam = {int(index): value for index, value in state["adam"].items()}
        self._adam.load_state_dict({**self._adam.state_dict(), "state": adam})
        for parameter, moments in self._adam.state.items():
            for name in ("exp_avg", "exp_avg_sq"):  # The fused step needs the parameter's own memory layout.
                moments[name] = torch.empty_like(parameter).copy_(moments[name])
        for index, momentum in enumerate(self._momenta):
            momentum.copy_(state["momenta"][str(index)])
