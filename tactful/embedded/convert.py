"""Safetensors to GGUF with NumPy alone: Q4_0 weights, Q8_0 embeddings."""

import math
import os
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Quantisation
from numpy.typing import NDArray

from tactful.embedded.checkpoint import (
    ARCHITECTURES,
    USE_GGUF,
    Config,
    Tensor,
    read_config,
    read_tensors,
)
from tactful.embedded.files import require_space
from tactful.embedded.progress import byte_bar
from tactful.embedded.vocabulary import add_vocabulary
from tactful.errors import TactfulError

_ROWS_AT_A_TIME = 256
_EMBEDDINGS = ("token_embd.weight", "output.weight")


@dataclass(frozen=True)
class _Weight:
    """A tensor as llama.cpp wants it."""

    source: Tensor
    name: str
    quantisation: Quantisation
    rotary_heads: int | None

    @property
    def byte_shape(self) -> tuple[int, ...]:
        return gguf.quant_shape_to_byte_shape(self.source.shape, self.quantisation)

    @property
    def size(self) -> int:
        return math.prod(self.byte_shape)

    def encode(self) -> NDArray[np.uint8]:
        parts = [gguf.quantize(r, self.quantisation) for r in self.source.rows(_ROWS_AT_A_TIME)]
        encoded = np.concatenate(parts).view(np.uint8).reshape(self.byte_shape)
        if self.rotary_heads is None:
            return encoded
        # Transformers rotates the two halves of each head; llama.cpp rotates neighbouring rows.
        halves = encoded.reshape(self.rotary_heads, 2, -1, encoded.shape[-1])
        return halves.swapaxes(1, 2).reshape(encoded.shape)


def convert(folder: Path, target: Path, *, label: str) -> None:
    """Write the model in `folder` to the GGUF file `target`, one tensor at a time."""
    config = read_config(folder)
    writer = gguf.GGUFWriter(target, config.model_type)
    _add_hyperparameters(writer, config)
    try:
        add_vocabulary(writer, folder, config.vocab_size)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise TactfulError(f"The tokenizer of {label} is corrupt: {error!r}") from error
    weights = _plan(read_tensors(folder), config)
    for weight in weights:
        writer.add_tensor_info(
            weight.name, weight.byte_shape, np.dtype(np.uint8), weight.size, weight.quantisation
        )
    sizes = [weight.size for weight in weights]
    total = sum(sizes)
    require_space(target.parent, total)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        with byte_bar(f"Converting {label}", total) as show:
            for weight, done in zip(weights, accumulate(sizes), strict=True):
                writer.write_tensor_data(weight.encode())
                show(done)
    finally:
        writer.close()
    with target.open("rb") as written:
        os.fsync(written.fileno())


def _add_hyperparameters(writer: gguf.GGUFWriter, config: Config) -> None:
    head_size = config.head_dim or config.hidden_size // config.num_attention_heads
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config.rope_theta)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)


def _plan(tensors: list[Tensor], config: Config) -> list[_Weight]:
    names = gguf.get_tensor_name_map(ARCHITECTURES[config.model_type], config.num_hidden_layers)
    rotary_heads = {"attn_q": config.num_attention_heads, "attn_k": config.num_key_value_heads}
    weights = []
    for tensor in tensors:
        name = names.get_name(tensor.name, try_suffixes=(".weight",))
        if name is None:
            raise TactfulError(f"Tactful cannot convert the tensor {tensor.name!r}. {USE_GGUF}")
        heads = rotary_heads.get(name.split(".")[-2])
        weights.append(_Weight(tensor, name, _quantisation(name, tensor.shape), heads))
    return weights


def _quantisation(name: str, shape: tuple[int, ...]) -> Quantisation:
    block_size, _ = gguf.GGML_QUANT_SIZES[Quantisation.Q4_0]
    if len(shape) == 1 or shape[-1] % block_size:
        return Quantisation.F32
    return Quantisation.Q8_0 if name in _EMBEDDINGS else Quantisation.Q4_0
