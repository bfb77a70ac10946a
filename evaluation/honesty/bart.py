"""facebook/bart-large-mnli, run from its published weights. Importing this needs PyTorch."""

import numpy as np
import torch  # type: ignore[import-not-found, unused-ignore]
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer

from pragmatics.core import Array

_LAYERS, _HEADS, _WIDTH = 12, 16, 1024
_END = 2
_FIRST_POSITION = 2
_LONGEST = 1024

_F = torch.nn.functional


class Bart:
    def __init__(self, repository: str, revision: str) -> None:
        weights, tokenizer = (
            hf_hub_download(repository, name, revision=revision)
            for name in ("model.safetensors", "tokenizer.json")
        )
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        self._weights = {
            name.removeprefix("model."): values.bfloat16() if _is_matrix(name) else values
            for name, values in load_file(weights).items()
        }

    def logits(self, premise: str, hypothesis: str) -> list[float]:
        """The logits of contradiction, neutral and entailment."""
        tokens = self._tokens(premise, hypothesis)
        with torch.inference_mode():
            read = self._stack("encoder", tokens, None)
            last = self._stack("decoder", [_END, *tokens[:-1]], read)[-1]
            pooled = self._linear("classification_head.dense", last).tanh()
            return list(self._linear("classification_head.out_proj", pooled).tolist())

    def states(self, premise: str, hypothesis: str) -> Array:
        """The encoder's mean output over the premise, and over the hypothesis."""
        tokens = self._tokens(premise, hypothesis)
        end = len(tokens) - len(self._ids(hypothesis)) - 1
        with torch.inference_mode():
            read = self._stack("encoder", tokens, None)
        return np.array([span.mean(0).tolist() for span in (read[1:end], read[end + 2 : -1])])

    def _tokens(self, premise: str, hypothesis: str) -> list[int]:
        first, second = self._ids(premise), self._ids(hypothesis)
        return [*first[:-1][: _LONGEST - len(second) - 1], _END, _END, *second[1:]]

    def _ids(self, text: str) -> list[int]:
        """With the marks of its start and its end."""
        return list(self._tokenizer.encode(text, padding=None, truncation=None).ids)

    def _stack(self, name: str, tokens: list[int], read: torch.Tensor | None) -> torch.Tensor:
        places = self._weights[f"{name}.embed_positions.weight"][_FIRST_POSITION:]
        hidden = self._weights["shared.weight"][tokens] + places[: len(tokens)]
        hidden = self._norm(f"{name}.layernorm_embedding", hidden)
        for layer in (f"{name}.layers.{n}" for n in range(_LAYERS)):
            hidden = self._attend(f"{layer}.self_attn", hidden, hidden, causal=read is not None)
            if read is not None:
                hidden = self._attend(f"{layer}.encoder_attn", hidden, read, causal=False)
            inner = _F.gelu(self._linear(f"{layer}.fc1", hidden))
            hidden = hidden + self._linear(f"{layer}.fc2", inner)
            hidden = self._norm(f"{layer}.final_layer_norm", hidden)
        return hidden

    def _attend(
        self, name: str, hidden: torch.Tensor, to: torch.Tensor, *, causal: bool
    ) -> torch.Tensor:
        qkv = (
            self._linear(f"{name}.{part}_proj", source).unflatten(1, (_HEADS, -1)).transpose(0, 1)
            for part, source in (("q", hidden), ("k", to), ("v", to))
        )
        mixed = _F.scaled_dot_product_attention(*qkv, is_causal=causal).transpose(0, 1).flatten(1)
        return self._norm(f"{name}_layer_norm", hidden + self._linear(f"{name}.out_proj", mixed))

    def _linear(self, name: str, values: torch.Tensor) -> torch.Tensor:
        weight = self._weights[f"{name}.weight"]
        return _F.linear(values.to(weight.dtype), weight) + self._weights[f"{name}.bias"]

    def _norm(self, name: str, values: torch.Tensor) -> torch.Tensor:
        scale, bias = (self._weights[f"{name}.{part}"] for part in ("weight", "bias"))
        return _F.layer_norm(values, (_WIDTH,), scale, bias)


def _is_matrix(name: str) -> bool:
    """Only the layers' products are taken in half precision, which doubles their speed."""
    return ".layers." in name and name.endswith("weight") and "norm" not in name
