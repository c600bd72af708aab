"""Small ONNX files, as other people's exporters write them."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

FORWARD_Q = (0, 0, 1, 0, 0)


def write_constant_model(
    path, q=FORWARD_Q, shape=("n", 128, 128, 3), name="image", kind=TensorProto.UINT8, output="q", flags=None, **saving
):
    """It gives the same ``q`` for every picture, and each of ``flags`` as an output of that name and value."""
    constants = [numpy_helper.from_array(np.float32([q]), "values"), numpy_helper.from_array(np.float32(0), "zero")]
    nodes = [
        helper.make_node("Cast", [name], ["levels"], to=TensorProto.FLOAT),
        helper.make_node("Flatten", ["levels"], ["flat"]),
        helper.make_node("ReduceMean", ["flat"], ["mean"], axes=[1]),
        helper.make_node("Mul", ["mean", "zero"], ["nothing"]),
        helper.make_node("Add", ["nothing", "values"], [output]),
        helper.make_node("ReduceMean", ["nothing"], ["zeros"], axes=[1], keepdims=0),
    ]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
    for flag, value in (flags or {}).items():
        nodes.append(helper.make_node("Equal" if value else "Less", ["zeros", "zero"], [flag]))
        outputs.append(helper.make_tensor_value_info(flag, TensorProto.BOOL, None))
    graph = helper.make_graph(nodes, "constant", [helper.make_tensor_value_info(name, kind, shape)], outputs, constants)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), str(path), **saving)
    return path
