"""Finds NanoTrack's two files in a folder, checks that they are its, and runs them on ONNX Runtime."""

from __future__ import annotations

import functools
import os
from pathlib import Path
from typing import Any

import numpy as np

from visual_tracker.appearance.network.onnx_shapes import without_shapes
from visual_tracker.vision.arrays import Array, Image

TEMPLATE_SIZE, SEARCH_SIZE, STRIDE = 127, 255, 16
"""Pixels: the two pictures that the network was trained on, and a cell of its features."""
MAX_FILE_BYTES = 50_000_000
"""NanoTrack's files are under 2 MB."""
MODEL_DIR_HOLDS = "NanoTrack's two weight files, `*backbone*.onnx` and `*head*.onnx`"
_FATAL_ONLY = 4


def weight_files(model_dir: str) -> tuple[Path, Path]:
    """The backbone and the head. ValueError says what is missing."""
    folder = Path(os.path.expanduser(model_dir))
    try:
        # Hidden files are left out, because macOS writes a ._ twin beside each file that it copies.
        names = sorted(name for name in os.listdir(folder) if not name.startswith(".")) if model_dir else []
    except OSError as error:
        raise ValueError(f"model_dir must be a folder with {MODEL_DIR_HOLDS}; {folder}: {error.strerror}") from None
    files = []
    for part in ("backbone", "head"):
        found = [name for name in names if part in name.lower() and name.lower().endswith(".onnx")]
        if len(found) != 1:
            raise ValueError(
                f"model_dir must be a folder with one *{part}*.onnx of NanoTrack's weights; "
                f"{model_dir!r} has {' and '.join(found) or 'none'}"
            )
        files.append(folder / found[0])
    return files[0], files[1]


def load_weights(model_dir: str) -> Weights:
    """Every caller gets the same sessions, for as long as the files hold the same. ValueError names what is wrong."""
    backbone, head = weight_files(model_dir)
    try:
        return _shared_weights(_read(backbone), _read(head))
    except ValueError as error:
        raise ValueError(f"cannot load the weights in {model_dir}: {error}") from None


class Weights:
    """It keeps nothing of a target."""

    def __init__(self, backbone: bytes, head: bytes) -> None:
        _session(backbone, "backbone")  # Only a well-formed file can be rewritten.
        # The published backbone declares the search window's size, and the template is smaller.
        self._backbone, self._head = _session(without_shapes(backbone), "backbone"), _session(head, "head")
        self._backbone_inputs = [each.name for each in self._backbone.get_inputs()]
        self._head_inputs = [each.name for each in self._head.get_inputs()]
        try:
            blanks = (np.zeros((size, size, 3), np.uint8) for size in (TEMPLATE_SIZE, SEARCH_SIZE))
            log_odds, reaches = self.compare(*map(self.features, blanks))
            fits = log_odds.shape in ((15, 15), (16, 16)) and reaches.shape == (4, *log_odds.shape)
            fits = fits and bool(np.isfinite(log_odds).all())
        except Exception:  # ONNX Runtime's errors have no base class of their own.
            fits = False
        if not fits:
            raise ValueError("they are not the backbone and the head of one version of NanoTrack, 2 or 3")
        self.version = 3 if len(log_odds) == 15 else 2

    def features(self, patch: Image) -> Array:
        """(1, channels, rows, columns), of a BGR patch."""
        pixels = np.ascontiguousarray(patch.transpose(2, 0, 1)[None], np.float32)
        return self._backbone.run(None, {self._backbone_inputs[0]: pixels})[0]

    def compare(self, template: Array, window: Array) -> tuple[Array, Array]:
        """For each cell: the log odds that it is in the target, and the pixels to its left, top, right and bottom."""
        classes, reaches = self._head.run(None, dict(zip(self._head_inputs, (template, window), strict=True)))
        background, target = classes[0]
        return target - background, reaches[0]


_shared_weights = functools.lru_cache(maxsize=4)(Weights)


def _read(file: Path) -> bytes:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"{file.name} is over {MAX_FILE_BYTES // 1_000_000} MB, which is too large for NanoTrack")
        return file.read_bytes()
    except OSError as error:
        raise ValueError(f"{file.name}: {error.strerror}") from None


def _session(model: bytes, part: str) -> Any:
    try:
        import onnxruntime
    except ImportError as error:
        raise ValueError(f"they need ONNX Runtime, which `pip install onnxruntime` gives ({error})") from None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise ValueError(
            f"the {part} file ({len(model):,} bytes) is not a whole ONNX model; "
            f"it may be cut short, or a web page that was saved in its place ({error})"
        ) from None
