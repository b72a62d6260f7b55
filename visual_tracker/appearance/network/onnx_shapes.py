"""Frees an ONNX model of its declared shapes, so that a convolutional network takes pictures of any size.

The file is a protocol buffer, in which leaving a field out needs no schema. That spares a robot the `onnx` package.
"""

from __future__ import annotations

from collections.abc import Sequence

_GRAPH, _INPUT, _OUTPUT, _VALUE_INFO, _TYPE, _TENSOR_TYPE, _SHAPE = 7, 11, 12, 13, 2, 1, 2
"""Field numbers in onnx.proto."""
_VARINT, _LENGTH_PREFIXED = 0, 2
_FIXED_LENGTHS = {1: 8, 5: 4}


def without_shapes(model: bytes) -> bytes:
    """The model must be well formed."""
    for values in (_INPUT, _OUTPUT, _VALUE_INFO):
        model = _without(model, (_GRAPH, values, _TYPE, _TENSOR_TYPE, _SHAPE))
    return model


def _without(message: bytes, path: Sequence[int]) -> bytes:
    """The message, less the fields that these nested field numbers lead to."""
    kept, end = [], 0
    while end < len(message):
        start = end
        key, after_key = _read_varint(message, start)
        number, wire_type = divmod(key, 8)
        if wire_type in (_VARINT, _LENGTH_PREFIXED):
            value, body = _read_varint(message, after_key)
            end = body + value if wire_type == _LENGTH_PREFIXED else body
        else:
            end = after_key + _FIXED_LENGTHS[wire_type]
        if number != path[0] or wire_type != _LENGTH_PREFIXED:
            kept.append(message[start:end])
        elif len(path) > 1:
            inner = _without(message[body:end], path[1:])
            kept += [message[start:after_key], _varint(len(inner)), inner]
    return b"".join(kept)


def _read_varint(message: bytes, start: int) -> tuple[int, int]:
    """Its value, and where it ends. Each byte holds seven bits, lowest first, and its top bit says that more follow."""
    end = start + 1
    while message[end - 1] & 0x80:
        end += 1
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(message[start:end])), end


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
