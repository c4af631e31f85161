"""Inference code that converts texts to tool calls, excluding the network.

An export contains a copy of this package, so its modules import only each other, NumPy and the standard library.
The exception is `onnx_model`, which runs the network on onnxruntime.
"""
