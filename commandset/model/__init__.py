"""The tool-calling network: architecture, training, serialization, prediction and ONNX conversion."""
