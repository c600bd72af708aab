"""A trained policy: it takes a picture and nothing else."""

from __future__ import annotations

import copy
import io
import warnings
from pathlib import Path
from typing import Any, Dict, NamedTuple, Optional

import numpy as np
import torch
from torch import Tensor, nn

from baxter_push.errors import InputError
from baxter_push.policy.architecture import Architecture
from baxter_push.policy.header import POLICY_LIMIT_MB, POLICY_VERSION
from baxter_push.policy.networks import PixelNetwork
from baxter_push.policy.tensor_files import read_tensors, write_tensors
from baxter_push.policy.view import View, Warp, warped
from baxter_push.settings import Length, Settings
from baxter_push.task.geometry import PICTURE_SIZE, Geometry

SHIPPED = Path(__file__).with_name("shipped.safetensors")
ARRIVAL_SHARE = 0.8  # Of the success radius, so that the eye's error cannot end an episode short of it.
_SURE = 0.5
_OUTPUTS = ["q", "arrived", "visible"]


class PolicyInfo(Settings):
    task: Geometry
    network: Architecture
    arrival_radius: Length
    command: str
    view: Optional[View] = None
    judges: bool = True  # Whether it can tell arrival and blindness. The paper's transfer methods do not teach that.
    notes: Dict[str, Any] = {}


class Decision(NamedTuple):
    action: int
    q: np.ndarray
    arrived: bool  # The cube is on the target.
    visible: bool  # The tool, cube and target can all be made out. If not, the rest means nothing.


class _Graph(nn.Module):
    def __init__(self, network: PixelNetwork, view: View | None, info: PolicyInfo) -> None:
        super().__init__()
        self.network, self.warp, self._info = network, Warp(view) if view else nn.Identity(), info

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pictures = self.warp(image)
        sight = self.network.encoder(pictures)
        least, radius = (_SURE, self._info.arrival_radius) if self._info.judges else (-1.0, 0.0)
        visible = sight.certainty() > least
        near = (sight.positions[:, 1] - sight.positions[:, 2]).square().sum(1) < radius**2
        return self.network(pictures, sight), near & visible, visible


class Policy:
    """Pictures are RGB uint8. With a fitted view they are that camera's; without, their middle square is used."""

    def __init__(self, network: PixelNetwork, info: PolicyInfo) -> None:
        self.network, self.info = copy.deepcopy(network).cpu().eval().requires_grad_(False), info
        self._sessions: dict[tuple[int, ...], Any] = {}
        self._graphs: dict[tuple[int, int], _Graph] = {}
        self._centre_share = 1.0

    @classmethod
    def load(cls, path: Path | str | None = None, geometry: Geometry | None = None) -> Policy:
        """The policy at ``path``, or the shipped one. It is refused if it was made for another ``geometry``."""
        path = Path(path or SHIPPED)
        header, tensors = read_tensors(path, "policy", POLICY_VERSION, POLICY_LIMIT_MB)
        info = PolicyInfo.parse(header, str(path))
        differences = info.task.differences(geometry) if geometry else []
        if differences:
            raise InputError(f"{path} was made for another geometry: its task.{'; its task.'.join(differences)}")
        network = PixelNetwork(info.task, info.network)
        if {k: v.shape for k, v in network.state_dict().items()} != {k: v.shape for k, v in tensors.items()}:
            raise InputError(f"{path}: its weights do not fit the network that it describes")
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise InputError(f"{path}: some weights are NaN or infinite")
        network.load_state_dict(tensors)
        return cls(network, info)

    def save(self, path: Path) -> None:
        write_tensors(path, "policy", POLICY_VERSION, self.info.model_dump(mode="json"), self.network.state_dict())

    def for_camera(self, field_of_view: float) -> Policy:
        """A copy for a camera that sees ``field_of_view`` degrees over its height.

        Unless it has a fitted view, it uses the part of each picture that the task's own camera would see.
        """
        policy = Policy(self.network, self.info)
        ours, theirs = np.tan(np.radians([self.info.task.camera.field_of_view, field_of_view]) / 2)
        policy._centre_share = float(ours / theirs)
        return policy

    def decide(self, picture: np.ndarray) -> Decision:
        """One decision, on one core. The first for each picture size takes a second longer."""
        self._graph_for(picture[None])
        if picture.shape not in self._sessions:
            import onnxruntime

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            model = self.to_onnx((picture.shape[1], picture.shape[0]))
            self._sessions[picture.shape] = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        q, arrived, visible = self._sessions[picture.shape].run(None, {"image": picture[None]})
        return Decision(int(q.argmax()), q[0], bool(arrived[0]), bool(visible[0]))

    def q_values(self, pictures: np.ndarray) -> np.ndarray:
        """Shape (n, 5), for a batch of pictures."""
        with torch.inference_mode():
            return self.network(self._graph_for(pictures).warp(torch.from_numpy(pictures))).numpy()

    def keypoints(self, picture: np.ndarray) -> tuple[np.ndarray, bool]:
        """Where it sees the tool, the cube and the target in ``picture``, shape (3, 2), and whether it is sure."""
        with torch.inference_mode():
            sight = self.network.encoder(torch.from_numpy(self.aligned(picture[None])))
            return sight.positions[0].numpy(), bool(sight.certainty()[0] > _SURE)

    def aligned(self, pictures: np.ndarray) -> np.ndarray:
        """A batch of pictures as the network sees them."""
        return warped(self._graph_for(pictures).warp, pictures)

    def to_onnx(self, size: tuple[int, int] | None = None) -> bytes:
        """Input ``image``, uint8 (n, height, width, 3); outputs ``q`` (n, 5), ``arrived`` (n,) and ``visible`` (n,).

        ``size`` is (width, height), by default 128x128. With a fitted view, any resolution of that camera is taken.
        """
        view = self.info.view
        width, height = size or ((view.width, view.height) if view else (PICTURE_SIZE, PICTURE_SIZE))
        example, file = np.zeros((1, height, width, 3), np.uint8), io.BytesIO()
        axes = {name: {0: "n"} for name in _OUTPUTS}
        axes["image"] = {0: "n", 1: "height", 2: "width"} if view else {0: "n"}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # The tracing exporter is deprecated, and ten times quicker.
            torch.onnx.export(
                self._graph_for(example),
                (torch.from_numpy(example),),
                file,  # type: ignore[arg-type]
                input_names=["image"],
                output_names=_OUTPUTS,
                dynamic_axes=axes,
                opset_version=17,
                dynamo=False,
            )
        return file.getvalue()

    def _graph_for(self, pictures: np.ndarray) -> _Graph:
        if pictures.dtype != np.uint8 or pictures.ndim != 4 or pictures.shape[3] != 3:
            raise InputError(f"expected RGB uint8 pictures, got {pictures.dtype} of shape {pictures.shape[1:]}")
        size, view = (pictures.shape[2], pictures.shape[1]), self.info.view
        if view and not view.fits(*size):
            raise InputError(
                f"the policy was fitted to a {view.width}x{view.height} camera, but the picture is {size[0]}x{size[1]}"
            )
        if size not in self._graphs:
            if not view and size != (PICTURE_SIZE, PICTURE_SIZE):
                view = View.centred(*size, self._centre_share)
            self._graphs[size] = _Graph(self.network, view, self.info).eval()
        return self._graphs[size]
