"""Exporting a torch module to ONNX."""

from __future__ import annotations

import io
import warnings
from typing import Mapping, Sequence

import numpy as np
import onnx
import torch
from torch import nn

INPUT_NAME = "image"
_OPSET = 17


def export_onnx(
    module: nn.Module,
    example: np.ndarray | torch.Tensor,
    output_names: Sequence[str],
    dynamic_axes: Mapping[str, Mapping[int, str]],
    metadata: dict[str, str],
    inner_names: Sequence[str] = (),
) -> bytes:
    """Trace a module in evaluation mode, and return the contents of an ONNX file whose one input is ``image``.

    Args:
        module: It takes a batch of pictures, and is on the CPU.
        example: The batch to trace it with: uint8, shape (n, height, width, 3).
        output_names: A name for each tensor that the module returns.
        dynamic_axes: For ``image`` and each output, the names of the axes whose size may vary, by index.
        metadata: Stored as the model's ``metadata_props``.
        inner_names: Those of ``output_names`` that are to be named values inside the model, and not its outputs.
    """
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracing exporter is deprecated, and ten times quicker.
        torch.onnx.export(
            module,
            (torch.as_tensor(example),),
            file,  # type: ignore[arg-type]
            input_names=[INPUT_NAME],
            output_names=list(output_names),
            dynamic_axes=dynamic_axes,
            opset_version=_OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    for output in [output for output in model.graph.output if output.name in inner_names]:
        model.graph.value_info.append(output)
        model.graph.output.remove(output)
    onnx.helper.set_model_props(model, metadata)
    return model.SerializeToString()
