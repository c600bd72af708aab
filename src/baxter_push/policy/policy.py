"""A trained policy: it takes a picture and nothing else."""

from __future__ import annotations

import copy
from pathlib import Path
from typing import Any, Dict, Optional

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from typing_extensions import Annotated

from baxter_push.errors import InputError
from baxter_push.policy.architecture import Architecture
from baxter_push.policy.decision import (
    INNER_NAMES,
    OUTPUT_NAMES,
    BasePolicy,
    Decision,
    check_pictures,
    decisions_from,
    inner_columns,
    middle_share,
)
from baxter_push.policy.description import DESCRIPTION_SIZE
from baxter_push.policy.header import POLICY_LIMIT_MB, POLICY_VERSION
from baxter_push.policy.map_encoder import MapEncoder
from baxter_push.policy.networks import PixelNetwork
from baxter_push.policy.onnx_policy import INPUT_NAME, OnnxFacts, open_session
from baxter_push.policy.sight import Sight
from baxter_push.policy.tensor_files import read_tensors, write_tensors
from baxter_push.policy.view import View, Warp, as_tensor, warped
from baxter_push.settings import Length, Settings
from baxter_push.task.geometry import PICTURE_SIZE, Geometry
from baxter_push.task.palette_settings import PaletteSettings
from baxter_push.task.rules import Rules

SHIPPED = Path(__file__).with_name("shipped.safetensors")
ARRIVAL_SHARE = 0.8  # Of the success radius, so that the encoder's error cannot end an episode short of it.
_HEAD = "head"
_GUARD = "guard."  # The prefix of its weights in a file.
# With this many patches that are this likely to show something over the table, the scene does not count as made out.
_OVERHEAD_PATCHES = 10
_OVERHEAD_LOGIT = 1.0
_SURE = 0.5  # The least certainty of every keypoint at which the scene counts as made out.


_Channels = Annotated[int, Field(ge=4, le=128)]


class PolicyInfo(Settings):
    """A policy file's header."""

    task: Geometry
    network: Architecture
    arrival_radius: Length
    command: str
    view: Optional[View] = None
    palette: PaletteSettings = PaletteSettings()
    judges: bool = True  # Whether it can tell arrival and blindness. The paper's transfer methods do not teach that.
    guard: Optional[_Channels] = None  # The channels of a map encoder beside the network, where that cannot judge.
    notes: Dict[str, Any] = {}


class _Graph(nn.Module):
    """From a camera's pictures to the first ``outputs`` of Q-values, arrival, visibility, keypoints, the
    network's own picture, the description and, if it has them, the fields of a Sight.
    """

    def __init__(
        self, network: PixelNetwork, guard: MapEncoder | None, warp: nn.Module, info: PolicyInfo, outputs: int
    ) -> None:
        super().__init__()
        self.network = network
        self.guard = guard
        self.warp = warp
        self._least_certainty = _SURE if info.judges else -1.0
        self._arrival_radius = info.arrival_radius if info.judges else 0.0
        self._outputs = outputs

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        pictures = self.warp(image)
        encoding = (self.guard or self.network.encoder)(pictures)
        keypoints = encoding.positions
        visible = encoding.certainty() > self._least_certainty
        if encoding.maps is not None and self._least_certainty > 0:
            visible = visible & ((encoding.maps.overhead > _OVERHEAD_LOGIT).sum((1, 2)) < _OVERHEAD_PATCHES)
        cube_to_target = keypoints[:, 1] - keypoints[:, 2]
        near = cube_to_target.square().sum(1) < self._arrival_radius**2
        seen = pictures if pictures.dtype == torch.uint8 else pictures.round().byte()
        q = self.network(pictures, None if self.guard else encoding)
        outputs: tuple[Tensor, ...] = (q, near & visible, visible, keypoints, seen, encoding.description)
        if encoding.maps is not None:
            *logits, yaws = encoding.maps
            outputs += (encoding.logits, encoding.votes, yaws, *(each.sigmoid() for each in logits))
        return outputs[: self._outputs]


class Policy(BasePolicy):
    """A network of ours. With a fitted view it takes that camera's pictures; without, their middle square is used.

    Args:
        network: It is copied.
        info: What it was made for, and how.
        guard: The map encoder that ``info.guard`` speaks of. It is copied.
    """

    def __init__(self, network: PixelNetwork, info: PolicyInfo, guard: MapEncoder | None = None) -> None:
        self.network = copy.deepcopy(network).cpu().eval().requires_grad_(False)
        self.info = info
        self._output_names: tuple[str, ...] = (*OUTPUT_NAMES, *INNER_NAMES)
        self.guard = copy.deepcopy(guard)
        self.network.look_for(info.palette)
        if self.guard is not None:
            self.guard.cpu().eval().requires_grad_(False).look_for(info.palette)
        if self.maps_table:
            self._output_names += Sight._fields
        self._middle_share = 1.0
        self._warps: dict[tuple[int, int], nn.Module] = {}
        self._sessions: dict[tuple[int, int] | str, Any] = {}  # For each size of picture, and for the head alone.

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_sessions": {}}  # They cannot be copied, and are made again when needed.

    @classmethod
    def load(cls, path: Path | str | None = None, geometry: Geometry | None = None) -> Policy:
        """Read a policy file.

        Args:
            path: The shipped policy if not given.
            geometry: If given, a policy that was made for another is refused.
        """
        path = Path(path or SHIPPED)
        header, tensors = read_tensors(path, "policy", POLICY_VERSION, POLICY_LIMIT_MB)
        info = PolicyInfo.parse(header, str(path))
        with torch.random.fork_rng(devices=[]):  # A new network draws its weights.
            network = PixelNetwork(info.task, info.network)
            guard = None if info.guard is None else MapEncoder(info.task, info.guard)
        weights = _weights(network, guard)
        if _shapes(weights) != _shapes(tensors):
            raise InputError(f"{path}: its weights do not fit the network that it describes")
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise InputError(f"{path}: some weights are NaN or infinite")
        for name, weight in weights.items():
            weight.copy_(tensors[name])
        policy = cls(network, info, guard)
        policy.path = path
        if geometry is not None:
            policy.check_geometry(geometry, str(path))
        return policy

    def save(self, path: Path, overwrite: bool = True) -> None:
        """Write it to ``path``, whole or not at all. Without ``overwrite``, a file that is there is an InputError."""
        header = self.info.model_dump(mode="json")
        write_tensors(path, "policy", POLICY_VERSION, header, _weights(self.network, self.guard), overwrite)

    @property
    def tells_arrival(self) -> bool:
        return self.info.judges

    @property
    def geometry(self) -> Geometry:
        return self.info.task

    @property
    def fitted(self) -> bool:
        return self.info.view is not None

    @property
    def lab(self) -> str:
        return str(self.info.notes.get("lab", ""))

    @property
    def palette(self) -> PaletteSettings:
        return self.info.palette

    @property
    def arrival_radius(self) -> float:
        return self.info.arrival_radius

    @property
    def maps_table(self) -> bool:
        """Whether its decisions come with a sight."""
        return self.guard is not None or self.reads_descriptions

    @property
    def reads_descriptions(self) -> bool:
        return self.guard is None and isinstance(self.network.encoder, MapEncoder) and self.info.judges

    def for_palette(self, palette: PaletteSettings) -> Policy:
        if palette == self.palette or not self.reads_descriptions:
            super().for_palette(palette)
            return self
        return self._copy(self.info.model_copy(update={"palette": palette}), self._middle_share)

    def values_of(self, description: np.ndarray) -> np.ndarray:
        from baxter_push.policy.export import export_onnx

        if _HEAD not in self._sessions:
            head = nn.Sequential(self.network.adapter, self.network.head).eval()
            self._sessions[_HEAD] = open_session(export_onnx(head, torch.zeros(1, DESCRIPTION_SIZE), ["q"], {}, {}))
        ((values,),) = self._sessions[_HEAD].run(None, {INPUT_NAME: description[None]})
        return values

    def for_camera(self, field_of_view: float) -> Policy:
        return self._copy(self.info, middle_share(self.geometry, field_of_view))

    def for_rules(self, rules: Rules) -> Policy:
        radius = ARRIVAL_SHARE * rules.success_radius
        if radius >= self.info.arrival_radius:
            return self
        return self._copy(self.info.model_copy(update={"arrival_radius": radius}), self._middle_share)

    def decide(self, picture: np.ndarray) -> Decision:
        """One decision on ``picture``, on one core. The first for each picture size takes a second longer."""
        pictures = picture[None]
        size = self._size_of(pictures)
        if size not in self._sessions:
            self._sessions[size] = open_session(self._export(size, ()))
        (decision,) = self._decisions(*self._sessions[size].run(None, {INPUT_NAME: pictures}))
        return decision

    def decide_batch(self, pictures: np.ndarray) -> list[Decision]:
        graph = _Graph(
            self.network, self.guard, self._warp(self._size_of(pictures)), self.info, len(self._output_names)
        )
        with torch.inference_mode():
            outputs = graph(as_tensor(pictures))
        return self._decisions(*(output.numpy() for output in outputs))

    def q_values(self, pictures: np.ndarray) -> np.ndarray:
        """Shape (n, 5), for a batch of n ``pictures``."""
        warp = self._warp(self._size_of(pictures))
        with torch.inference_mode():
            return self.network(warp(as_tensor(pictures))).numpy()

    def keypoints(self, picture: np.ndarray) -> np.ndarray:
        """Where it sees the tool, the cube and the target in ``picture``, shape (3, 2), however unsure it is."""
        with torch.inference_mode():
            encoder = self.guard or self.network.encoder
            return encoder(torch.from_numpy(self.aligned(picture[None]))).positions[0].numpy()

    def aligned(self, pictures: np.ndarray) -> np.ndarray:
        return warped(self._warp(self._size_of(pictures)), pictures)

    def to_onnx(self, size: tuple[int, int] | None = None) -> bytes:
        """An ONNX file's contents. Its input is ``image``, uint8 (n, height, width, 3).

        Its outputs are ``q`` (n, 5), ``arrived`` (n,) and ``visible`` (n,). What our agent needs besides is named
        inside it.

        Args:
            size: The pictures' width and height, by default 128 by 128. With a fitted view, any resolution of that
                camera is taken.
        """
        view = self.info.view
        usual = (view.width, view.height) if view else (PICTURE_SIZE, PICTURE_SIZE)
        return self._export(size or usual, self._output_names[len(OUTPUT_NAMES) :])

    def _copy(self, info: PolicyInfo, share: float) -> Policy:
        policy = Policy(self.network, info, self.guard)
        policy.path = self.path
        policy._middle_share = share
        return policy

    def _export(self, size: tuple[int, int], inner_names: tuple[str, ...]) -> bytes:
        from baxter_push.policy.export import export_onnx  # Scoring in batches never needs the onnx package.

        names = self._output_names
        width, height = size
        example = np.zeros((1, height, width, 3), np.uint8)
        graph = _Graph(self.network, self.guard, self._warp(self._size_of(example)), self.info, len(names)).eval()
        axes = {name: {0: "n"} for name in (INPUT_NAME, *names)}
        if self.fitted:
            axes[INPUT_NAME].update({1: "height", 2: "width"})
        view = self.info.view
        facts = OnnxFacts(
            task=self.geometry,
            palette=self.palette,
            judges=self.tells_arrival,
            inner_names=inner_names,
            arrival_radius=self.arrival_radius,
            reads_descriptions=self.reads_descriptions,
            lab=self.lab,
            camera=(view.width, view.height) if view else None,
        )
        return export_onnx(graph, example, names, axes, facts.as_metadata(), inner_names)

    def _decisions(self, *outputs: np.ndarray) -> list[Decision]:
        q, arrived, visible, *inner = outputs
        return decisions_from(q, arrived, visible, *inner_columns(inner, self.info.judges))

    def _size_of(self, pictures: np.ndarray) -> tuple[int, int]:
        """The width and height of pictures that it can take."""
        view = self.info.view
        return check_pictures(pictures, (view.width, view.height) if view else None)

    def _warp(self, size: tuple[int, int]) -> nn.Module:
        if size not in self._warps:
            if self.info.view:
                self._warps[size] = Warp(self.info.view)
            elif size == (PICTURE_SIZE, PICTURE_SIZE):
                self._warps[size] = nn.Identity()
            else:
                self._warps[size] = Warp(View.centred(*size, self._middle_share))
        return self._warps[size]


def _weights(network: PixelNetwork, guard: MapEncoder | None) -> dict[str, Tensor]:
    """By their names in a file. They share the networks' memory."""
    if guard is None:
        return network.state_dict()
    return {**network.state_dict(), **guard.state_dict(prefix=_GUARD)}


def _shapes(tensors: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}
