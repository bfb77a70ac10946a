"""The network: a BERT encoder over packed rows, with the reader's heads."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from reading import heads
from reading.tokens import POSITIONS, Case, Gap

BASE_MODEL = "intfloat/e5-small-v2"
WIDTH, INNER, ATTENTION_HEADS, LAYERS = 384, 1536, 12, 12
EPSILON = 1e-12
WORD_BLOCK = 64
FROZEN_LAYERS = 3
DROPOUT = 0.1
# The base model's outputs differ little from text to text, so the heads see them magnified.
GAIN = 4.0


@dataclass(frozen=True)
class Rows:
    """Several texts to a row, so that almost no time goes on padding. Padding is text -1."""

    features: Tensor  # rows, length, 3
    positions: Tensor  # rows, length
    texts: Tensor  # rows, length
    seed: int = 0


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.mix = nn.Linear(WIDTH, WIDTH)
        self.mix_norm = nn.LayerNorm(WIDTH, EPSILON)
        self.up = nn.Linear(WIDTH, INNER)
        self.down = nn.Linear(INNER, WIDTH)
        self.down_norm = nn.LayerNorm(WIDTH, EPSILON)

    def forward(self, hidden: Tensor, mask: Tensor, drop: Callable[[Tensor], Tensor]) -> Tensor:
        qkv = self.qkv(hidden).unflatten(-1, (3, ATTENTION_HEADS, -1)).permute(2, 0, 3, 1, 4)
        # Written out, as the fused kernel's backward pass is several times slower on a CPU.
        query, key, value = qkv.flatten(1, 2).contiguous()
        scores = torch.baddbmm(mask, query, key.mT, alpha=(WIDTH // ATTENTION_HEADS) ** -0.5)
        attended = (scores.softmax(-1) @ value).unflatten(0, (-1, ATTENTION_HEADS))
        hidden = self.mix_norm(hidden + drop(self.mix(attended.transpose(1, 2).flatten(2))))
        return self.down_norm(hidden + drop(self.down(functional.gelu(self.up(hidden)))))


class Encoder(nn.Module):
    """Starts as the base model with untrained heads."""

    def __init__(self) -> None:
        super().__init__()
        base = load_file(hf_hub_download(BASE_MODEL, "model.safetensors"))
        # The word table stays frozen at its shipped precision, so the layers learn around the
        # rounding, and words that training never sees keep their place among those it does.
        self.word_codes, self.word_scales = _four_bits(base["embeddings.word_embeddings.weight"])
        self.words = ((self.word_codes - 7.5) * self.word_scales.float()).flatten(1)
        self.positions = (
            base["embeddings.position_embeddings.weight"][:POSITIONS]
            + base["embeddings.token_type_embeddings.weight"][0]
        )
        self.gaps = nn.Parameter(torch.zeros(len(Gap), WIDTH))
        self.cases = nn.Parameter(torch.zeros(len(Case), WIDTH))
        self.norm = nn.LayerNorm(WIDTH, EPSILON)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.text_head = nn.Linear(2 * WIDTH, len(heads.OUTPUTS))
        self.token_head = nn.Linear(WIDTH, len(heads.ROLES) + len(heads.FIGURES))
        self.embedding_head = nn.Linear(WIDTH, WIDTH)
        self.centre = nn.Buffer(torch.zeros(WIDTH))
        for head in (self.text_head, self.token_head):
            nn.init.normal_(head.weight, std=0.005)
        nn.init.eye_(self.embedding_head.weight)
        nn.init.zeros_(self.embedding_head.bias)
        self.load_state_dict(_renamed(base), strict=False)
        self.norm.requires_grad_(False)
        self.layers[:FROZEN_LAYERS].requires_grad_(False)

    def forward(self, rows: Rows) -> tuple[Tensor, Tensor, Tensor]:
        """Logits for each text, logits for each token, and an embedding of each text."""
        words, gaps, cases = rows.features.unbind(-1)
        hidden = self.norm(self.words[words] + self.positions[rows.positions])
        apart = rows.texts[:, :, None] != rows.texts[:, None, :]
        mask = (apart * -1e4).bfloat16().repeat_interleave(ATTENTION_HEADS, 0)
        drop = _dropout(hidden.numel(), rows.seed) if self.training else _unchanged
        with torch.autocast("cpu", torch.bfloat16):
            for layer in self.layers[:FROZEN_LAYERS]:
                hidden = layer(hidden, mask, _unchanged)
            # Layout enters above the frozen layers, so that no gradient need pass through them.
            hidden = hidden + functional.embedding(gaps, self.gaps)
            hidden = hidden + functional.embedding(cases, self.cases)
            for layer in self.layers[FROZEN_LAYERS:]:
                hidden = layer(hidden, mask, drop)
        hidden = (hidden.flatten(0, 1).float() - self.centre) * GAIN
        members = rows.texts.flatten() == torch.arange(int(rows.texts.max()) + 1)[:, None]
        first = hidden[members.byte().argmax(1)]
        mean = members.float() @ hidden / members.sum(1, keepdim=True)
        return (
            self.text_head(torch.cat([first, mean], 1)),
            self.token_head(hidden),
            self.embedding_head(mean),
        )


def base_tokenizer() -> Tokenizer:
    """The base model's without its special tokens, so that a typed "[SEP]" is only text."""
    spec = json.loads(Path(hf_hub_download(BASE_MODEL, "tokenizer.json")).read_bytes())
    plain = {"added_tokens": [], "truncation": None, "padding": None, "post_processor": None}
    return Tokenizer.from_str(json.dumps(spec | plain))


def _unchanged(values: Tensor) -> Tensor:
    return values


def _dropout(size: int, seed: int) -> Callable[[Tensor], Tensor]:
    """Each use takes a different stretch of one mask, as drawing masks is slow on a CPU."""
    generator = torch.Generator().manual_seed(seed)
    keep = ((torch.rand(2 * size, generator=generator) > DROPOUT) / (1 - DROPOUT)).bfloat16()

    def drop(values: Tensor) -> Tensor:
        start = int(torch.randint(size, (), generator=generator))
        return values * keep[start : start + size].view_as(values)

    return drop


def _four_bits(table: Tensor) -> tuple[Tensor, Tensor]:
    """Codes 0 to 15 and a scale for each block: the best of a few clippings."""
    blocks = table.unflatten(1, (-1, WORD_BLOCK))
    peak = blocks.abs().amax(-1, keepdim=True)

    def codes(scales: Tensor) -> Tensor:
        return (blocks / scales + 7.5).round().clamp(0, 15)

    options = torch.stack([(peak / steps).half().float() for steps in (7.5, 8, 8.5, 9.25, 10)])
    errors = torch.stack(
        [((codes(s) - 7.5) * s - blocks).norm(dim=-1, keepdim=True) for s in options]
    )
    scales = options.gather(0, errors.argmin(0)[None])[0]
    return codes(scales).byte(), scales.half()


def _renamed(base: dict[str, Tensor]) -> dict[str, Tensor]:
    names = {
        "mix": "attention.output.dense",
        "mix_norm": "attention.output.LayerNorm",
        "up": "intermediate.dense",
        "down": "output.dense",
        "down_norm": "output.LayerNorm",
    }
    state = {}
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = base[f"embeddings.LayerNorm.{kind}"]
        for n in range(LAYERS):
            layer = f"encoder.layer.{n}"
            parts = [base[f"{layer}.attention.self.{p}.{kind}"] for p in ("query", "key", "value")]
            state[f"layers.{n}.qkv.{kind}"] = torch.cat(parts)
            for ours, theirs in names.items():
                state[f"layers.{n}.{ours}.{kind}"] = base[f"{layer}.{theirs}.{kind}"]
    return state
