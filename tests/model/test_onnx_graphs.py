import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from commandset.model.onnx_graphs import quantize_weights

onnxruntime = pytest.importorskip("onnxruntime")

TOKEN_IDS = np.array([[0, 5, 99], [7, 7, 1]])


def create_onnx_model(width):
    """Return a model with a Gather table, a weight shared by two MatMul nodes, and a weight with another use."""
    rng = np.random.default_rng(0)
    shapes = {"table": (100, width), "matrix": (width, width), "offsets": (3, 16, width)}
    tensors = [numpy_helper.from_array(rng.normal(size=shape).astype("f4"), name) for name, shape in shapes.items()]
    nodes = [
        helper.make_node("Gather", ["table", "rows"], ["a"]),
        helper.make_node("MatMul", ["a", "matrix"], ["b"]),
        helper.make_node("MatMul", ["b", "matrix"], ["c"]),
        helper.make_node("ReduceMax", ["offsets"], ["d"], axes=[1], keepdims=0),
        helper.make_node("Add", ["c", "d"], ["out"]),
    ]
    input_info = helper.make_tensor_value_info("rows", TensorProto.INT64, ["texts", 3])
    output_info = helper.make_tensor_value_info("out", TensorProto.FLOAT, ["texts", 3, width])
    graph = helper.make_graph(nodes, "network", [input_info], [output_info], tensors)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=10)


def run_model(model, token_ids):
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"rows": token_ids})[0]


@pytest.mark.parametrize("width", [160, 256])
def test_quantization_reduces_size_and_preserves_outputs(width):
    model = create_onnx_model(width)
    original_size, expected = model.ByteSize(), run_model(model, TOKEN_IDS)
    quantize_weights(model)
    assert model.ByteSize() < 0.28 * original_size
    quantized = run_model(model, TOKEN_IDS)
    assert np.linalg.norm(quantized - expected) < 0.02 * np.linalg.norm(expected)
    assert np.linalg.norm(run_model(model, TOKEN_IDS[1:]) - quantized[1:]) < 0.001 * np.linalg.norm(quantized[1:])
