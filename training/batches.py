"""Examples to tensors: one window of each, packed into rows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from tokenizers import CompiledTokenizer
from torch import Tensor

from reading import Move, Role, heads
from reading.labels import Floats
from reading.tokens import CORE, POSITIONS, WINDOW, Ints, Window, tokenize, window_around, windows
from training.encoder import WIDTH, Rows
from training.example import Example

# Rows and their length. Attention costs the square of the length, so most texts go in short rows.
SHORT, LONG = (12, 64), (4, POSITIONS)
UNLABELLED = -100  # PyTorch's `ignore_index`


@dataclass(frozen=True)
class Item:
    features: Ints
    tags: Ints  # a role and a figure for each token
    tag_weights: Floats
    values: Floats
    trust: Floats
    move: int
    embedding: Floats  # all zero when there is none to match

    def __len__(self) -> int:
        return len(self.features)


@dataclass(frozen=True)
class Batch:
    rows: Rows
    tags: Tensor
    tag_weights: Tensor
    values: Tensor
    trust: Tensor
    moves: Tensor
    embeddings: Tensor


def item(
    example: Example, tokenizer: CompiledTokenizer, draw: Random, embeddings: Mapping[str, Floats]
) -> Item:
    tokens = tokenize(tokenizer, example.text)
    ends = np.cumsum([len(piece.text) for piece in example.pieces])
    owners = np.searchsorted(ends, tokens.spans[:, 0], side="right")
    table = [(_index(heads.ROLES, p.role), _index(heads.FIGURES, p.figure)) for p in example.pieces]
    tags = np.array(table)[owners]
    keys = np.flatnonzero(np.array([piece.key for piece in example.pieces])[owners])
    window = _window(tags[:, 0], keys, draw)
    seen = owners[window.indices]

    values, trust = np.zeros((2, len(heads.INDEPENDENT)), dtype=np.float32)
    own = tags[:, 0] == heads.ROLES.index(Role.OWN)
    voice_cut = own[window.indices].sum() < own.sum() and example.has_role(Role.WORK)
    for name, target in example.targets.items():
        # A flag may rest on words that this window leaves out.
        if not (voice_cut and name in heads.FLAGS and target.value):
            values[heads.COLUMN[name]], trust[heads.COLUMN[name]] = target
    return Item(
        features=window.features(tokens),
        tags=np.pad(tags[window.indices], ((1, 1), (0, 0)), constant_values=UNLABELLED),
        # A short framing must count for something beside a long work.
        tag_weights=np.pad(np.bincount(seen)[seen] ** -0.5, 1).astype(np.float32),
        values=values,
        trust=trust,
        move=_index(tuple(Move), example.move),
        embedding=embeddings.get(example.text, np.zeros(WIDTH, dtype=np.float32)),
    )


def _index(options: tuple[object, ...], choice: object) -> int:
    return UNLABELLED if choice is None else options.index(choice)


def _window(roles: Ints, keys: Ints, draw: Random) -> Window:
    length = len(roles)
    if length > WINDOW and len(keys):
        start = keys[0] - draw.randint(0, max(CORE - len(keys), 0))
        start = min(max(start, 0), length - CORE)
        return window_around(range(start, start + CORE), length)
    options = windows(length)
    framing = roles != heads.ROLES.index(Role.WORK)
    return draw.choices(options, [1 + 2 * framing[w.core].any() for w in options])[0]


def batches(items: Iterable[Item]) -> Iterator[tuple[list[Item], Batch]]:
    """Packs every item once, in nearly the order given."""
    short: list[Item] = []
    long: list[Item] = []
    for each in items:
        (short if len(each) <= SHORT[1] else long).append(each)
        if sum(map(len, long)) >= 1.5 * LONG[0] * LONG[1]:
            yield _pack(LONG, long, short)
        if sum(map(len, short)) >= 2 * SHORT[0] * SHORT[1]:
            yield _pack(SHORT, short)
    while long or short:
        yield _pack(LONG, long, short) if long else _pack(SHORT, short)


def _pack(shape: tuple[int, int], *queues: list[Item]) -> tuple[list[Item], Batch]:
    """Fills each row with the first items that fit, and takes them off their queues."""
    features = np.zeros((*shape, 3), dtype=np.int64)
    positions, texts = np.zeros(shape, dtype=np.int64), np.full(shape, -1)
    tags, tag_weights = np.full((*shape, 2), UNLABELLED), np.zeros(shape, dtype=np.float32)
    used = [0] * shape[0]
    packed: list[Item] = []
    for queue in queues:
        left = []
        for each in queue:
            row = next((n for n, taken in enumerate(used) if taken + len(each) <= shape[1]), None)
            if row is None:
                left.append(each)
                continue
            at = row, slice(used[row], used[row] + len(each))
            features[at], positions[at], texts[at] = each.features, range(len(each)), len(packed)
            tags[at], tag_weights[at] = each.tags, each.tag_weights
            used[row] += len(each)
            packed.append(each)
        queue[:] = left
    tensor = torch.from_numpy
    return packed, Batch(
        Rows(tensor(features), tensor(positions), tensor(texts), seed=int(features.sum())),
        tags=tensor(tags).flatten(0, 1),
        tag_weights=tensor(tag_weights).flatten(),
        values=tensor(np.stack([each.values for each in packed])),
        trust=tensor(np.stack([each.trust for each in packed])),
        moves=torch.tensor([each.move for each in packed]),
        embeddings=tensor(np.stack([each.embedding for each in packed])),
    )
