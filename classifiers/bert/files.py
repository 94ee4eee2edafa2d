"""The names of the encoder's files in a model folder."""

ENCODER = "encoder.onnx"
CONFIG = "encoder.json"
SCREEN = "screen.onnx"
TOKENIZER = "tokenizer.json"
