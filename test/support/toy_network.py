"""Weights in NanoTrack's form that a test can reason about. They find the template's colour, in a square box."""

import pytest

REACH = 32
"""Pixels of the window from a cell to each side of its box, which makes that the size of a square target."""

_BACKBONE = """
<ir_version: 7, opset_import: ["" : 14]>
backbone (float[1, 3, 255, 255] input) => (float[1, 3, 16, 16] output) {
    output = AveragePool <kernel_shape = [15, 15], strides = [16, 16]> (input)
}
"""
_HEAD = """
<ir_version: 7, opset_import: ["" : 14]>
head (float[1, 3, 8, 8] template, float[1, 3, 16, 16] window) => (float[1, 2, N, N] classes, float[1, 4, N, N] reaches)
<int64[2] from = {{3, 3}}, int64[2] to = {{5, 5}}, int64[2] axes = {{2, 3}}, float sure = {{10}}, float fall = {{0.1}},
 float[1, 4, 1, 1] sides = {{{reach}, {reach}, {reach}, {reach}}}> {{
    middle = Slice (template, from, to, axes)
    colour = GlobalAveragePool (middle)
    cells = AveragePool <kernel_shape = [{pool}, {pool}]> (window)
    difference = Sub (cells, colour)
    distance = ReduceL2 <axes = [1]> (difference)
    background = Mul (distance, fall)
    zero = Sub (distance, distance)
    target = Add (zero, sure)
    classes = Concat <axis = 1> (background, target)
    reaches = Add (zero, sides)
}}
"""


def write_toy_weights(folder, version=3):
    """The backbone and the head, as paths. Like the published backbone, this one declares the window's size."""
    pytest.importorskip("onnxruntime", reason="needs the extra `network`")
    onnx = pytest.importorskip("onnx", reason="needs the onnx package, to build a model")
    files = folder / "toy_backbone.onnx", folder / "toy_head.onnx"
    for file, text in zip(files, (_BACKBONE, _HEAD.format(reach=REACH, pool=version - 1)), strict=True):
        onnx.save(onnx.shape_inference.infer_shapes(onnx.parser.parse_model(text)), file)
    return files
