"""Writes the files that the product embeds. internal/classify/embedded reads them in the same order."""

import hashlib
import struct
from pathlib import Path

import torch
from data import LEVELS
from encoder import Encoder, Pieces, bytewise
from linear import ENCODER, SIZE
from measure import Calibration
from torch import Tensor

PANEL, LOGIT_SCALE = 16, 0.25


def floats(*tensors: Tensor) -> bytes:
    return b"".join(tensor.detach().contiguous().numpy().astype("<f4").tobytes() for tensor in tensors)


def matrix(weight: Tensor, bias: Tensor) -> bytes:
    """The bytes lie in panels of 16 outputs, which is the order in which they are multiplied."""
    steps, scales = bytewise(weight.detach())
    panels = steps.unflatten(0, (-1, PANEL)).transpose(1, 2).contiguous().to(torch.int8)
    return panels.numpy().tobytes() + floats(scales, bias)


def write_encoder(path: Path, model: Encoder, pieces: Pieces) -> None:
    steps = pieces.steps.to(torch.uint8)
    parts = [(steps[:, 0::2] | steps[:, 1::2] << 4).numpy().tobytes(), floats(pieces.scales)]
    parts.append(floats(model.positions + pieces.mean, model.parts, *model.embedded))
    for layer in model.layers:
        for name, weights in layer.named_children():
            parts.append(floats(*weights.parameters()) if name in ("mixed", "done") else matrix(*weights.parameters()))
    path.write_bytes(b"".join([*parts, floats(model.head.weight, model.head.bias)]))


def write_levels(path: Path, words: Tensor, calibration: Calibration, encoder: Path) -> None:
    """One row of weights for each feature. The encoder's logits are features too, and one feature is always 1."""
    rows = words[:SIZE] * calibration.weights[1]
    rows[ENCODER : ENCODER + len(LEVELS)] = torch.eye(len(LEVELS)) * calibration.weights[0] / LOGIT_SCALE
    rows[SIZE - 2] = calibration.foreign
    rows[SIZE - 1] = calibration.offsets
    body = hashlib.sha256(encoder.read_bytes()).digest()[:6] + struct.pack("<H", round(calibration.threshold * 1000))
    body += (rows * 2048).round().numpy().astype("<i2").tobytes()
    path.write_bytes(hashlib.sha256(body).digest()[:6] + body)
