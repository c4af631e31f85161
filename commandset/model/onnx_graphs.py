"""Converts the encoder and decoder to ONNX graphs with dynamic batch size and length, and quantizes them."""

import logging
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx_ir
import onnxscript.optimizer
import torch
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from onnx_ir.passes.common import ClearMetadataAndDocStringPass

from commandset.model.network import PointerNetwork
from commandset.runtime.inference import InferenceEngine
from commandset.runtime.onnx_model import DECODER_FILE, ENCODER_FILE
from commandset.runtime.preprocessing import TokenizedText

# Pinned, so that a newer exporter stays compatible with an older onnxruntime on the robot.
_OPSET_VERSION, _IR_VERSION = 18, 10
# The exporter treats a dimension of size 0 or 1 as static. The lengths differ so that the batch has padding.
_DUMMY_TEXTS = ["one two three four five", "six seven", "eight"]
_MIN_QUANTIZED_SIZE = 4096  # Weights with fewer elements are not worth quantizing.
_WEIGHT_BLOCK_SIZE = 128  # weight elements per scale
_ACTIVATION_BLOCK_SIZE = 32  # activation elements per scale; smaller, because activations have large outliers
_CONTRIB_DOMAIN = "com.microsoft"


def _quantize_to_int8(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `weight` as int8 values, and one dequantization scale per vector along the last axis."""
    scales = np.abs(weight).max(-1, keepdims=True).clip(min=1e-12) / np.float32(127)
    return np.rint(weight / scales).astype(np.int8), scales


def _make_dequantize_nodes(values: str, scales: str, output: str) -> list[NodeProto]:
    return [
        helper.make_node("Cast", [values], [f"{output}.cast"], to=TensorProto.FLOAT),
        helper.make_node("Mul", [f"{output}.cast", scales], [output]),
    ]


def _make_gather_nodes(node: NodeProto, values: str, scales: str) -> list[NodeProto]:
    """Return a replacement for the Gather `node` that dequantizes only the selected rows."""
    indices, (output,) = node.input[1], node.output
    return [
        helper.make_node("Gather", [values, indices], [f"{output}.values"]),
        helper.make_node("Gather", [scales, indices], [f"{output}.scales"]),
        *_make_dequantize_nodes(f"{output}.values", f"{output}.scales", output),
    ]


def _make_matmul_nodes(node: NodeProto, values: str, scales: str, shape: tuple[int, ...]) -> list[NodeProto]:
    """Return a replacement for the MatMul `node`. Accuracy level 4 also quantizes activations to int8, per token."""
    (output,) = node.output
    # The operator needs one scale per activation block. Scales are repeated at load time, to keep the file small.
    scale_indices = np.arange(0, shape[0], _ACTIVATION_BLOCK_SIZE, dtype=np.int64) // _WEIGHT_BLOCK_SIZE
    return [
        helper.make_node("Constant", [], [f"{output}.repeats"], value=numpy_helper.from_array(scale_indices)),
        helper.make_node("Gather", [scales, f"{output}.repeats"], [f"{output}.scales"], axis=1),
        helper.make_node(
            "MatMulNBits",
            [node.input[0], values, f"{output}.scales"],
            [output],
            domain=_CONTRIB_DOMAIN,
            K=shape[0],
            N=shape[1],
            bits=8,
            block_size=_ACTIVATION_BLOCK_SIZE,
            accuracy_level=4,
        ),
    ]


def _classify_input(node: NodeProto, input_index: int) -> str:
    if node.op_type == "Gather" and input_index == 0 and not any(attribute.i for attribute in node.attribute):
        return "gather"
    return "matmul" if node.op_type == "MatMul" and input_index == 1 else "other"


def quantize_weights(model: ModelProto) -> None:
    """Quantize the large weights of `model` to 8 bits, in place.

    onnxruntime's `quantize_dynamic` uses one scale per batch, so a prediction would depend on the other texts in it.
    """
    graph = model.graph
    consumers: dict[str, list[tuple[NodeProto, str]]] = defaultdict(list)
    for node in graph.node:
        for input_index, name in enumerate(node.input):
            consumers[name].append((node, _classify_input(node, input_index)))
    tensors, dequantize_nodes = [], []
    replacements: dict[str, list[NodeProto]] = {}
    for tensor in graph.initializer:
        weight, name = numpy_helper.to_array(tensor), tensor.name
        if weight.dtype != np.float32 or weight.ndim < 2 or weight.size < _MIN_QUANTIZED_SIZE:
            tensors.append(tensor)
            continue
        consumer_nodes, usages = [node for node, _ in consumers[name]], {usage for _, usage in consumers[name]}
        names = f"{name}.values", f"{name}.scales"
        if usages == {"matmul"} and weight.ndim == 2 and len(weight) % _WEIGHT_BLOCK_SIZE == 0:
            values, scales = _quantize_to_int8(weight.T.reshape(weight.shape[1], -1, _WEIGHT_BLOCK_SIZE))
            # MatMulNBits takes uint8 values with a zero point of 128.
            values = (values.astype(np.int16) + 128).astype(np.uint8).reshape(len(values), -1, _ACTIVATION_BLOCK_SIZE)
            scales = scales[..., 0]
            replacements |= {node.output[0]: _make_matmul_nodes(node, *names, weight.shape) for node in consumer_nodes}
        elif usages == {"gather"}:
            values, scales = _quantize_to_int8(weight)
            replacements |= {node.output[0]: _make_gather_nodes(node, *names) for node in consumer_nodes}
        else:
            # onnxruntime dequantizes these once, at load time.
            values, scales = _quantize_to_int8(weight)
            dequantize_nodes += _make_dequantize_nodes(*names, name)
        tensors += map(numpy_helper.from_array, (values, scales), names, strict=False)
    nodes = dequantize_nodes + [new for node in graph.node for new in replacements.get(node.output[0], [node])]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors))
    model.opset_import.append(helper.make_opsetid(_CONTRIB_DOMAIN, 1))


@contextmanager
def _suppress_exporter_warnings() -> Iterator[None]:
    """Suppress the exporter's warnings about torch internals, which users cannot act on."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def _export_graph(
    module: torch.nn.Module, inputs: Mapping[str, np.ndarray], dynamic_axes: Mapping[str, Sequence[int]]
) -> ModelProto:
    with _suppress_exporter_warnings():
        program = torch.onnx.export(
            module,
            kwargs={name: torch.from_numpy(array) for name, array in inputs.items()},
            dynamic_shapes={
                name: dict.fromkeys(dynamic_axes.get(name, (0, 1)), torch.export.Dim.DYNAMIC) for name in inputs
            },
            opset_version=_OPSET_VERSION,
            dynamo=True,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    # Raising the size limits lets constant folding transpose the weights now, instead of at every load.
    onnxscript.optimizer.optimize(program.model, input_size_limit=2**40, output_size_limit=2**40)
    # The metadata contains stack traces with local file paths.
    ClearMetadataAndDocStringPass()(program.model)
    program.model.ir_version = _IR_VERSION
    return program.model_proto


def save_onnx_graphs(network: PointerNetwork, engine: InferenceEngine, directory: Path) -> None:
    """Write the encoder and decoder graphs of `network` to `directory`. `engine` provides the example inputs."""
    texts = [TokenizedText(text, engine.number_parser, engine.feature_extractor.tokenizer) for text in _DUMMY_TEXTS]
    inputs = engine.feature_extractor.build_inputs(texts)
    memory, state, *_ = engine.backend.run_encoder(inputs)
    previous_ids, cursor = np.zeros((2, len(texts), 1), np.int64)
    step_inputs = {"previous_ids": previous_ids, "cursor": cursor, "state": state}
    decoder_inputs = {"memory": memory, "word_ids": inputs["word_ids"], **step_inputs}
    network.cpu().float()
    graphs = {
        ENCODER_FILE: _export_graph(network.encoder, inputs, {"ngram_ids": [0]}),
        DECODER_FILE: _export_graph(network.decoder, decoder_inputs, dict.fromkeys(step_inputs, (0,))),
    }
    for name, graph in graphs.items():
        if network.pretrained:
            quantize_weights(graph)
        # External data is memory-mapped, so only the rows in use occupy memory.
        onnx_ir.save(onnx_ir.from_proto(graph), directory / name, external_data=f"{name}.data")
