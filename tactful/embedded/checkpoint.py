"""A publisher's model folder: its configuration and its safetensors weights."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, PositiveFloat, PositiveInt, ValidationError
from safetensors import SafetensorError, safe_open

from tactful.errors import TactfulError

ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
WEIGHTS = "model*.safetensors"
USE_GGUF = "Use a GGUF file or repository of this model instead."

_STORED_AS = {
    "BF16": gguf.GGMLQuantizationType.BF16,
    "F16": gguf.GGMLQuantizationType.F16,
    "F32": gguf.GGMLQuantizationType.F32,
}


class Config(BaseModel, frozen=True):
    """The fields of config.json that llama.cpp needs."""

    model_type: str
    vocab_size: PositiveInt
    hidden_size: PositiveInt
    intermediate_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    num_key_value_heads: PositiveInt
    max_position_embeddings: PositiveInt
    rms_norm_eps: PositiveFloat
    rope_theta: PositiveFloat
    head_dim: PositiveInt | None = None


@dataclass(frozen=True)
class Tensor:
    """Where one tensor lies on disk."""

    name: str
    shape: tuple[int, ...]
    stored_as: gguf.GGMLQuantizationType
    file: Path
    offset: int

    def rows(self, count: int) -> Iterator[NDArray[np.float32]]:
        """The tensor as float32, `count` rows at a time, so that memory stays bounded."""
        row_bytes = self.shape[-1] * gguf.GGML_QUANT_SIZES[self.stored_as][1]
        total = math.prod(self.shape[:-1])
        with self.file.open("rb") as stream:
            stream.seek(self.offset)
            for first in range(0, total, count):
                raw = np.frombuffer(stream.read(min(count, total - first) * row_bytes), np.uint8)
                yield gguf.dequantize(raw.reshape(-1, row_bytes), self.stored_as)


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise TactfulError(f"The model in {path.parent} has no {path.name}.") from None
    except ValueError as error:
        raise TactfulError(f"{path} is corrupt: {error}") from error
    if not isinstance(content, dict):
        raise TactfulError(f"{path} is corrupt: it is not a JSON object.")
    return content


def read_config(folder: Path) -> Config:
    """The model's configuration, or an error if it is not one that can be converted."""
    fields = read_json(folder / "config.json")
    architecture = str(fields.get("model_type"))
    if architecture not in ARCHITECTURES:
        raise TactfulError(
            f"Tactful converts the architectures {' and '.join(ARCHITECTURES)}, "
            f"and this model is {architecture!r}. {USE_GGUF}"
        )
    rope = fields.get("rope_scaling") or fields.get("rope_parameters") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise TactfulError(f"Tactful cannot convert a model with scaled RoPE. {USE_GGUF}")
    defaults = {"num_key_value_heads": fields.get("num_attention_heads"), "rope_theta": 10_000}
    try:
        return Config.model_validate(defaults | rope | fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise TactfulError(
            f"{folder / 'config.json'} is corrupt: {problem['loc'][0]}: {problem['msg']}."
        ) from error


def read_tensors(folder: Path) -> list[Tensor]:
    files = sorted(folder.glob(WEIGHTS))
    if not files:
        raise TactfulError(f"The model in {folder} has no {WEIGHTS} weights.")
    return [tensor for file in files for tensor in _tensors_in(file)]


def _tensors_in(file: Path) -> Iterator[Tensor]:
    # The library checks the file, but cannot hand bfloat16 to NumPy, so the bytes are read here.
    try:
        safe_open(file, "numpy")
    except SafetensorError as error:
        raise TactfulError(f"{file} is corrupt: {error}") from error
    with file.open("rb") as stream:
        header = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))
        start = stream.tell()
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] not in _STORED_AS:
            raise TactfulError(f"Tactful cannot convert {entry['dtype']} weights. {USE_GGUF}")
        offset = start + entry["data_offsets"][0]
        yield Tensor(name, tuple(entry["shape"]), _STORED_AS[entry["dtype"]], file, offset)
