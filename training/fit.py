"""The loss, and the resumable loop that lowers it."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from reading import heads
from training.batches import Batch, Item, batches, item
from training.encoder import LAYERS, Encoder, base_tokenizer
from training.example import Example

log = logging.getLogger(__name__)

# Each step is two batches on a thread each. Unlike threads within one operation, these do not
# wait on each other, so training slows only in proportion when something else takes a core.
WORKERS = 2
LAYER_RATE, LAYER_DECAY, HEAD_RATE = 2e-4, 0.92, 1.5e-3
CHECKPOINT_EVERY = 100

_WEIGHTS = dict.fromkeys(heads.EMOTIONS, 0.8) | dict.fromkeys(heads.SAID_OF, 1.5) | {
    "valence": 2.5, "arousal": 1.5, "politeness": 3, "sarcasm": 2, "empathy": 3, "warmth": 3,
    "hostility": 2, "crisis": 2,
}  # fmt: skip
_COLUMN_WEIGHTS = torch.tensor([_WEIGHTS.get(name, 1.0) for name in heads.INDEPENDENT])
_RARE = torch.tensor(
    [2.0 if n in (*heads.EMOTIONS, *heads.FLAGS) else 1 for n in heads.INDEPENDENT]
)
# Ratings crowd the middle of these two scales. They are stretched here; calibration undoes it.
_RATED = torch.tensor([name in ("valence", "arousal") for name in heads.INDEPENDENT])
_STRETCH = 3


@dataclass(frozen=True)
class Schedule:
    """After a warm-up, the learning rate falls in a line from `first` to `last` times its peak."""

    steps: int
    first: float
    last: float

    def rate(self, step: int) -> float:
        done = step / self.steps
        return min((step + 1) / (0.04 * self.steps), 1) * (
            self.first * (1 - done) + self.last * done
        )


def losses(encoder: Encoder, batch: Batch) -> dict[str, Tensor]:
    logits, tags, embeddings = encoder(batch.rows)
    independent = logits[:, : len(heads.INDEPENDENT)]
    each = torch.where(
        _RATED,
        functional.huber_loss(
            independent, _STRETCH * batch.values.logit(0.05), reduction="none", delta=2
        ),
        functional.binary_cross_entropy_with_logits(
            independent, batch.values, pos_weight=_RARE, reduction="none"
        ),
    )
    roles, figures = (
        functional.cross_entropy(tags[:, columns], batch.tags[:, n], reduction="none")
        for n, columns in enumerate((heads.ROLE_COLUMNS, heads.FIGURE_COLUMNS))
    )
    moves = functional.cross_entropy(
        logits[:, heads.MOVE_COLUMNS], batch.moves, reduction="sum", label_smoothing=0.03
    )
    drift = 1 - functional.cosine_similarity(embeddings, batch.embeddings)
    return {
        "labels": (each * batch.trust * _COLUMN_WEIGHTS).sum(),
        "moves": 1.5 * moves,
        "roles": 0.4 * roles @ batch.tag_weights,
        "figures": 0.6 * figures @ batch.tag_weights,
        "embedding": 3 * drift[batch.embeddings.any(1)].sum(),
    }


def fit(encoder: Encoder, items: Iterable[Item], schedule: Schedule, checkpoint: Path) -> None:
    optimizer = _optimizer(encoder)
    start = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        encoder.load_state_dict(saved["encoder"])
        optimizer.load_state_dict(saved["optimizer"])
        start = saved["step"]
    parameters = [p for p in encoder.parameters() if p.requires_grad]

    def gradients(batch: Batch) -> tuple[Sequence[Tensor], dict[str, float]]:
        parts = losses(encoder, batch)
        found = torch.autograd.grad(torch.stack(list(parts.values())).sum(), parameters)
        return found, {name: part.item() for name, part in parts.items()}

    stream = islice((batch for _, batch in batches(items)), start * WORKERS, None)
    recent, since = [], time.monotonic()
    encoder.train()
    with ThreadPoolExecutor(WORKERS) as pool:
        for step in range(start, schedule.steps):
            results = list(pool.map(gradients, islice(stream, WORKERS)))
            for n, parameter in enumerate(parameters):
                parameter.grad = results[0][0][n]
                for found, _ in results[1:]:
                    parameter.grad += found[n]
            torch.nn.utils.clip_grad_norm_(parameters, 300, foreach=True)
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * schedule.rate(step)
            optimizer.step()
            recent += [parts for _, parts in results]
            if (step + 1) % 20 == 0:
                means = (f"{n} {np.mean([parts[n] for parts in recent]):.1f}" for n in recent[0])
                pace = (time.monotonic() - since) * WORKERS / len(recent)
                log.info(
                    "step %d of %d, %.2f s each: %s",
                    step + 1,
                    schedule.steps,
                    pace,
                    ", ".join(means),
                )
                recent, since = [], time.monotonic()
            if (step + 1) % CHECKPOINT_EVERY == 0:
                state = {"encoder": encoder.state_dict(), "optimizer": optimizer.state_dict()}
                save(state | {"step": step + 1}, checkpoint)


def save(state: object, path: Path) -> None:
    """An interruption leaves the old file or the new one, never half of one."""
    partial = path.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(path)


def predict(
    encoder: Encoder, examples: Sequence[Example]
) -> Iterator[tuple[Example, Tensor, Tensor]]:
    """Each example with its logits and its embedding, in no set order."""
    tokenizer, draw = base_tokenizer().compile(), Random(0)
    items = [item(example, tokenizer, draw, {}) for example in examples]
    source = {id(each): example for each, example in zip(items, examples, strict=True)}
    encoder.eval()

    @torch.no_grad()
    def run(packed: tuple[list[Item], Batch]) -> Iterator[tuple[Example, Tensor, Tensor]]:
        logits, _, embeddings = encoder(packed[1].rows)
        return zip((source[id(each)] for each in packed[0]), logits, embeddings, strict=True)

    with ThreadPoolExecutor(WORKERS) as pool:
        for results in pool.map(run, batches(items)):
            yield from results


def _optimizer(encoder: Encoder) -> torch.optim.AdamW:
    groups = []
    for name, parameter in encoder.named_parameters():
        if parameter.requires_grad:
            layer = name.startswith("layers.")
            peak = (
                LAYER_RATE * LAYER_DECAY ** (LAYERS - 1 - int(name.split(".")[1]))
                if layer
                else HEAD_RATE
            )
            if name.startswith("embedding_head"):
                peak = LAYER_RATE
            decay = 0.05 if parameter.ndim == 2 else 0
            groups.append({"params": [parameter], "peak": peak, "weight_decay": decay})
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
