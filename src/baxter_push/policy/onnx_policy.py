"""Any ONNX file with the documented signature, as a policy."""

from __future__ import annotations

import copy
import functools
import json
from pathlib import Path
from typing import Any, Mapping, Optional, Tuple

import numpy as np
from pydantic import PositiveInt

from baxter_push.errors import InputError
from baxter_push.files import check_file
from baxter_push.policy.decision import (
    OUTPUT_NAMES,
    BasePolicy,
    Decision,
    check_pictures,
    decisions_from,
    inner_columns,
    middle_share,
)
from baxter_push.policy.header import KEY, POLICY_LIMIT_MB
from baxter_push.settings import Length, Settings
from baxter_push.task.geometry import ACTION_COUNT, PICTURE_SIZE, Geometry
from baxter_push.task.palette_settings import PaletteSettings

INPUT_NAME = "image"
_ERRORS_ONLY = 3  # ONNX Runtime's log level.


class OnnxFacts(Settings):
    """What our own export says of itself in its metadata. Other files say nothing, and get these defaults."""

    task: Optional[Geometry] = None
    palette: Optional[PaletteSettings] = None
    judges: bool = True
    inner_names: Tuple[str, ...] = ()  # Of values inside the model, which our agent reads too.
    arrival_radius: Optional[Length] = None
    reads_descriptions: bool = False
    lab: str = ""
    camera: Optional[Tuple[PositiveInt, PositiveInt]] = None  # The width and height that its view was fitted to.

    def as_metadata(self) -> dict[str, str]:
        """These facts as an ONNX model's ``metadata_props``."""
        return {KEY: self.model_dump_json()}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str], source: str) -> OnnxFacts:
        """The facts in a model's ``metadata``. An error names ``source``."""
        try:
            return cls.parse(json.loads(metadata.get(KEY, "{}")), source)
        except json.JSONDecodeError as error:
            raise InputError(f"{source}: its {KEY} metadata is not JSON ({error})") from None


def open_session(model: bytes | str) -> Any:
    """An ONNX Runtime session on one core, for ``model``: a file's contents or its path."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class OnnxPolicy(BasePolicy):
    """Its input is ``image``, uint8 (n, height, width, 3). It gives ``q``, and maybe ``arrived`` and ``visible``.

    If its height and width are 128, it is shown the middle square of each picture. Otherwise it gets pictures raw.

    Args:
        path: The file. Weights that were saved beside it are read too.
    """

    def __init__(self, path: Path) -> None:
        check_file(path, POLICY_LIMIT_MB)
        self.path = path
        self._middle_share = 1.0
        self._warps: dict[tuple[int, int], Any] = {}
        session = self._open()
        self._facts = OnnxFacts.from_metadata(session.get_modelmeta().custom_metadata_map, str(path))
        self._batch, self._size = self._read_input(session.get_inputs())
        names = [output.name for output in session.get_outputs()]
        if "q" not in names:
            raise InputError(f"{path}: expected an output named q, with a value for each action; found {names}")
        self._outputs = [name for name in OUTPUT_NAMES if name in names] + list(self._facts.inner_names)
        width, height = self._size or self._facts.camera or (PICTURE_SIZE, PICTURE_SIZE)
        self.decide(np.zeros((height, width, 3), np.uint8))  # So that a wrong output shows before anything moves.

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_session", "_head")}

    @property
    def tells_arrival(self) -> bool:
        return "arrived" in self._outputs and self._facts.judges

    @property
    def geometry(self) -> Geometry | None:
        return self._facts.task

    @property
    def palette(self) -> PaletteSettings | None:
        if self._facts.task is None:
            return None
        return self._facts.palette or PaletteSettings()

    @property
    def fitted(self) -> bool:
        return self._facts.camera is not None or self._size not in (None, (PICTURE_SIZE, PICTURE_SIZE))

    @property
    def lab(self) -> str:
        return self._facts.lab

    @property
    def arrival_radius(self) -> float:
        assert self._facts.arrival_radius is not None
        return self._facts.arrival_radius

    @property
    def reads_descriptions(self) -> bool:
        return self._facts.reads_descriptions

    def values_of(self, description: np.ndarray) -> np.ndarray:
        ((values,),) = self._head.run(None, {"description": description[None]})
        return values

    def for_camera(self, field_of_view: float) -> OnnxPolicy:
        policy = copy.copy(self)
        policy._middle_share = middle_share(self.geometry or Geometry(), field_of_view)
        policy._warps = {}
        return policy

    def decide(self, picture: np.ndarray) -> Decision:
        (decision,) = self.decide_batch(picture[None])
        return decision

    def decide_batch(self, pictures: np.ndarray) -> list[Decision]:
        pictures = self.aligned(pictures)
        if self._batch == 1:
            return [decision for picture in pictures for decision in self._run(picture[None])]
        return self._run(pictures)

    def aligned(self, pictures: np.ndarray) -> np.ndarray:
        size = check_pictures(pictures, self._facts.camera)
        if self._size in (None, size):
            return pictures
        if self._size != (PICTURE_SIZE, PICTURE_SIZE):
            raise InputError(f"{self.path} takes pictures whose width and height are {self._size}, not {size}")
        from baxter_push.policy.view import View, Warp, warped  # Only this needs torch.

        if size not in self._warps:
            self._warps[size] = Warp(View.centred(*size, self._middle_share))
        return warped(self._warps[size], pictures)

    @functools.cached_property
    def _session(self) -> Any:
        return self._open([INPUT_NAME], self._outputs) if self._facts.inner_names else self._open()

    @functools.cached_property
    def _head(self) -> Any:
        return self._open(["description"], ["q"])

    def _open(self, inputs: list[str] | None = None, outputs: list[str] | None = None) -> Any:
        """A session for the whole model, or for its part between some of its named values."""
        try:
            if inputs is None or outputs is None:
                return open_session(str(self.path))
            import onnx.utils

            part = onnx.utils.Extractor(onnx.load(str(self.path))).extract_model(inputs, outputs)
            return open_session(part.SerializeToString())
        except Exception as error:  # ONNX Runtime's errors have no other base in common.
            raise InputError(f"{self.path}: not an ONNX model that can be run ({error!s:.300})") from None

    def _read_input(self, inputs: list[Any]) -> tuple[int | None, tuple[int, int] | None]:
        """The batch size, and the width and height, where the model fixes them."""
        found = "; ".join(f"{each.name}, {each.type} {each.shape}" for each in inputs)
        refusal = InputError(
            f"{self.path}: expected one input, {INPUT_NAME}, tensor(uint8) [n, height, width, 3]; found {found}"
        )
        if [(each.name, each.type, len(each.shape)) for each in inputs] != [(INPUT_NAME, "tensor(uint8)", 4)]:
            raise refusal
        batch, height, width, channels = (axis if isinstance(axis, int) else None for axis in inputs[0].shape)
        if batch not in (None, 1) or channels not in (None, 3):
            raise refusal
        if width is None or height is None:
            return batch, None
        return batch, (width, height)

    def _run(self, pictures: np.ndarray) -> list[Decision]:
        try:
            values = self._session.run(self._outputs, {INPUT_NAME: np.ascontiguousarray(pictures)})
        except Exception as error:
            raise InputError(f"{self.path} fails on pictures of shape {pictures.shape} ({error!s:.300})") from None
        outputs = dict(zip(self._outputs, map(np.asarray, values)))
        count = len(pictures)
        q = outputs["q"]
        arrived = outputs.get("arrived", np.zeros(count, bool))
        visible = outputs.get("visible", np.ones(count, bool))
        if q.shape != (count, ACTION_COUNT) or q.dtype.kind != "f":
            raise InputError(f"{self.path}: expected q to be float (n, {ACTION_COUNT}), got {q.dtype} {q.shape}")
        if np.isnan(q).any():
            raise InputError(f"{self.path}: its q has NaN in it")
        for name, flags in (("arrived", arrived), ("visible", visible)):
            if flags.shape != (count,) or flags.dtype != bool:
                raise InputError(f"{self.path}: expected {name} to be bool (n,), got {flags.dtype} {flags.shape}")
        if self._facts.inner_names:
            inner = [outputs[name] for name in self._facts.inner_names]
            return decisions_from(q, arrived, visible, *inner_columns(inner, self._facts.judges))
        is_aligned = not self.fitted and pictures.shape[1:3] == (PICTURE_SIZE, PICTURE_SIZE)
        return decisions_from(q, arrived & visible, visible, None, pictures if is_aligned else None)
